"""One module a kind of output, each with `table` and, if it is drawn, `figure`."""
