"""Models that rank the catalogue from a user's earlier items."""
