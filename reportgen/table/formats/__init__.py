"""From a file or a data frame to a `Grid` of raw cells. Nothing here decides what a column means."""
