"""List models, which serve the top-n and next-item tasks."""
