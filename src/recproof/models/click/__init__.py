"""Models that predict a click probability from a user's earlier events."""
