"""The terminal's wording of each notice on how the table was read."""

TABLE_NOTICES = {
    "lines_skipped": "skipped {unit}(s) {lines}, taken for labels, units or a caption, and not for data.",
    "hidden_rows": "{rows} row(s) are hidden or filtered out in the sheet, and were read with the others.",
    "columns_left_out": "left out {columns}: {reason}.",
    "levels_merged": "levels that differ only by letter case or a final period were merged in {columns}.",
    "rows_dropped": "dropped {rows} incomplete row(s). Missing cells: {missing}.",
    "coded_numbers": "a few whole values, taken as a quantity with one slope: {columns}. If they are codes, "
    'name the column in --categorical. If not, kind = "quantity" in its [columns.NAME] ends this note.',
    "rows_grouped": "the {rows} rows are kept in {groups} groups by {column!r}. --no-group takes them as independent.",
    "copies_grouped": "{rows} rows are copies of another, and stay with it. --no-group takes them as independent.",
    "people_on_both_sides": "{people} value(s) of {column!r} are in both the development and the test rows. "
    "If they are the same people, {rows} test row(s) are not new and the validation is optimistic.",
    "copies_on_both_sides": "{rows} test row(s) are copies of a development row, so the validation is optimistic.",
    "levels_pooled": "levels of under five rows were pooled as '(other)' in {columns}.",
    "rare_levels": "the rare levels of {column!r}, which the report does not name: {levels}.",
    "reference_passed_over": "the declared reference of {column!r} has too few rows or a single class, "
    "so {reference!r} is the reference.",
    "unseen_levels": "{rows} test row(s) have a level of {column!r} that no development row has, "
    "and count as {counted_as!r}.",
}
