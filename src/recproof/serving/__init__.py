"""Trained models at work: recommendations and their evidence, under external ids."""
