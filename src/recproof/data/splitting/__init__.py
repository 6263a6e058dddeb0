"""Partitions a cleaned table, and stores what is fitted to its training rows."""
