"""Creates a workspace, and runs the workflow in it."""
