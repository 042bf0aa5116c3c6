"""Notices on how the table was read."""

from reportgen.notices import Notice


class LinesSkipped(Notice, code="lines_skipped", place="data"):
    lines: list[int]
    unit: str
    text = "skipped {unit}(s) {lines}, taken for labels, units or a caption, and not for data."


class HiddenRows(Notice, code="hidden_rows", place="data"):
    rows: int
    text = "{rows} row(s) are hidden or filtered out in the sheet, and were read with the others."


class ColumnsLeftOut(Notice, code="columns_left_out", place="data"):
    reason: str
    columns: list[str]


class LevelsMerged(Notice, code="levels_merged", place="data"):
    columns: list[str]


class TickBoxes(Notice, code="tick_boxes", place="data"):
    columns: list[str]
    text = "one value and blanks, read as ticked or not: {columns}. If a blank means unknown, --exclude the column."


class NaMayBeALevel(Notice, code="na_may_be_a_level", place="data"):
    columns: list[str]
    text = "NA was read as missing in {columns}, among codes that look like it. If it is one, give --not-missing NA."


class PossiblePeople(Notice, code="possible_people", place="terminal"):
    column: str
    text = "{column!r} could be people, but the rows are taken as independent. Say which with --group or --no-group."


class ZerosApart(Notice, code="zeros_apart", place="data", gravity=42):
    columns: list[str]
    text = (
        "0 lies far below the other values of {columns}, and was taken as a true value. If it means unknown, write "
        "missing = [0] in the column's [columns.NAME]. If not, not_missing = [0] there ends this note."
    )


class RowsGrouped(Notice, code="rows_grouped", place="data"):
    column: str
    groups: int
    rows: int
    text = "the {rows} rows are kept in {groups} groups by {column!r}. --no-group takes them as independent."


class CopiesGrouped(Notice, code="copies_grouped", place="data"):
    rows: int
    text = "{rows} rows are copies of another, and stay with it. --no-group takes them as independent."


class PeopleOnBothSides(Notice, code="people_on_both_sides", place="data", gravity=75):
    column: str
    people: int
    rows: int
    text = (
        "{people} value(s) of {column!r} are in both the development and the test rows. "
        "If they are the same people, {rows} test row(s) are not new and the validation is optimistic."
    )


class CopiesOnBothSides(Notice, code="copies_on_both_sides", place="data", gravity=70):
    rows: int
    text = "{rows} test row(s) are copies of a development row, so the validation is optimistic."
