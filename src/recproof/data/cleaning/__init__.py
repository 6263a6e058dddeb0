"""Filters that turn raw rows into a cleaned table."""
