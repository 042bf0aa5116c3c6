"""The terminal's wording of each notice on how the table was read."""

TABLE_NOTICES = {
    "columns_left_out": "left out {columns}: {reason}.",
    "levels_merged": "levels that differ only by letter case or a final period were merged in {columns}.",
    "rows_dropped": "dropped {rows} incomplete row(s). Missing cells: {missing}.",
}
