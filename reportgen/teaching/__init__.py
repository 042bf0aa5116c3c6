"""A class's handouts, key and quiz."""
