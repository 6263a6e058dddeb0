"""Downloads, file readers and value parsers. Splitting and training import none of them."""
