"""Models that predict a star rating."""
