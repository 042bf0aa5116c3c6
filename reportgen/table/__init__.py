"""From a file as people save it to the analysis's Dataset."""
