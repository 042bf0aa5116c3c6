"""The statistics: arrays in, frozen dataclasses out. Nothing here opens a file, draws or holds French."""
