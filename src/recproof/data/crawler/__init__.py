"""Collects reviews from a site, or from its saved pages, into a snapshot."""
