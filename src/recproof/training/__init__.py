"""The training loop and its devices."""
