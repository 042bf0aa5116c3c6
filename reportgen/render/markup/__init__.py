"""What is done to the parsed page: numbering, formulas, embedded files and typography."""
