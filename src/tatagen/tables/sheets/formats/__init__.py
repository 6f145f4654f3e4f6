"""A reader for each format, which gives the cells of a file as its own program would show them."""
