"""Reads the user's own files, whatever their columns are called."""
