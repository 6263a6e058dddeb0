"""Turns settings into jobs and their keys. Imports no numerical library, so it is quick."""
