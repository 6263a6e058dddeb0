"""Errors, typed settings and artifact storage, shared by all packages."""
