"""From a file to its cells, through the library for its format."""
