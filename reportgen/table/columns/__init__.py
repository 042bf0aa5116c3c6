"""From one column's cells to a quantity, a set of levels, or a reason to leave the column out."""
