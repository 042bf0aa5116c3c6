"""Reading a table: `formats` turns a file into cells, `columns` says what they mean, and `load` gives them roles."""
