"""One module for each rule. Its `run_stage` fills a directory and returns the metadata."""
