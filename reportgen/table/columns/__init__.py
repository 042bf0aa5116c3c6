"""What a column holds: its cells become a quantity, levels, or a reason to leave it out."""
