"""One module per raw format. Its `read_dataset` takes the files by role, and returns `Tables`."""
