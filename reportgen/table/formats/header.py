"""Finding the header among a file's first rows, and the rows under it that are not data either."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from reportgen.errors import TableError, listed
from reportgen.notices import Notice
from reportgen.notices.table import LinesSkipped
from reportgen.table.formats.grid import column_key, matching_columns

SEARCHED_ROWS = 200
JUDGED_COLUMNS = 100
LAST_ROWS = 15  # of those searched. They are below any notes, and show how wide the table is.
FURTHER_HEADER_ROWS = 3
SEVERAL_CELLS = 3
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "."}
NUMBER_OR_DATE = re.compile(r"[-+]?[.,]?\d[-+\d\s.,:/et]*")  # a number, a date or a time

Rows = Sequence[Sequence[str]]


class HeaderScore(NamedTuple):
    """How well a row would do as the header. Scores are compared field by field, and the first best row wins."""

    names_found: int = 0
    width: int = 0  # its filled cells. Once a name is found, this stops at 2: it only rules out a title.
    tops_a_table: bool = False  # the table starts here, which is not so of a note or of a data dictionary's row


class Header(NamedTuple):
    """The row that was taken for the header, counted from 0 among the first rows."""

    score: HeaderScore
    row: int
    is_data: bool = False  # no better row was found: the table has no header


class Likeness(Enum):
    """Whether a cell is like the other cells of its column."""

    ALIKE = auto()
    UNLIKE = auto()
    UNKNOWN = auto()  # in a column of names or free text, anything can stand


def compare_cell(cell: str, column: list[str]) -> Likeness:
    """A cell is alike if its column holds it too, or if it is a number among numbers."""
    if sum(bool(NUMBER_OR_DATE.fullmatch(each)) for each in column) > len(column) / 2:
        return Likeness.ALIKE if NUMBER_OR_DATE.fullmatch(cell) or cell in column else Likeness.UNLIKE
    if cell in column:
        return Likeness.ALIKE
    return Likeness.UNLIKE if len(set(column)) <= len(column) / 3 else Likeness.UNKNOWN


def compare_row(row: Sequence[str], others: Rows) -> dict[int, Likeness]:
    """Compare each filled cell of a row with its column in the `others`. The result is by position."""
    likenesses = {}
    for index, cell in enumerate(row[:JUDGED_COLUMNS]):
        column = [other[index] for other in others if index < len(other) and other[index] not in BLANKS]
        # A survey's second header row gives each tick box the very text that its ticks have, so that proves nothing.
        is_a_tick = set(column) == {cell} and len(column) < len(others)
        if cell not in BLANKS and column and not is_a_tick:
            likenesses[index] = compare_cell(cell, column)
    return likenesses


def normalise(rows: Rows) -> list[list[str]]:
    """Spell each cell as names are matched, without letter case or accents."""
    keys = {cell: column_key(cell) for cell in set().union(*rows)}
    return [[keys[cell] for cell in row] for row in rows]


def is_numbered_header(row: Sequence[str]) -> bool:
    """Whether the row numbers its columns: 0, 1, 2 as pandas does for want of names, or one year after another."""
    numbers = [int(cell) for cell in row[1:] if cell.isdecimal() and len(cell) < 10]
    in_order = len(numbers) == len(row) - 1 and all(after == before + 1 for before, after in pairwise(numbers))
    return list(row) == ["0", "1", "2"] or (in_order and len(numbers) > 2)


def count_likenesses(rows: Rows, index: int, names: set[str]) -> Counter[Likeness]:
    """Count the cells of one row that are like, and unlike, those below, but for cells that hold one of `names`."""
    row = rows[index]
    if is_numbered_header(row):
        return Counter([Likeness.UNLIKE])
    likenesses = compare_row(row, [other for other in rows[index + 1 :] or rows if other != row])
    return Counter(likeness for position, likeness in likenesses.items() if row[position] not in names)


def looks_like_data(rows: Rows, index: int) -> bool:
    """Whether this row has cells like those below it, and none that is unlike them."""
    tally = count_likenesses(rows, index, set())
    return tally[Likeness.ALIKE] > 0 and not tally[Likeness.UNLIKE]


def names_are_values(rows: Rows, index: int, names: set[str], score: HeaderScore) -> bool:
    """Whether the wanted names were found in a row of data, as when a user gives a level for a column."""
    places = [(place, cell) for place, cell in enumerate(rows[index]) if cell in names]
    others = [other for other in rows if other != rows[index]]
    recur = all(any(cell in other[place : place + 1] for other in others) for place, cell in places)
    tally = count_likenesses(rows, index, names)
    # A survey may name most columns after one of their answers, but no row of data has several cells out of place.
    if score.tops_a_table and (not recur or tally[Likeness.UNLIKE] >= SEVERAL_CELLS):
        return False
    return tally[Likeness.ALIKE] >= max(tally[Likeness.UNLIKE], 1)


def flag_table_tops(rows: Rows, filled: list[int]) -> list[bool]:
    """Flag the rows at which a table starts: they fill more cells than any row above, and about as many as any below.

    `filled` counts each row's filled cells. Where spaces separate the cells, a note can have more words than the
    table has columns. Such a row is passed over.
    """
    usual_length = mode([len(row) for row in rows if any(row)][-LAST_ROWS:])
    widths = [width if width <= usual_length else 0 for width in filled]
    tops = []
    for index, width in enumerate(widths):
        is_wider_than_above = width > max(widths[:index], default=0)
        is_as_wide_as_below = width >= max(widths[index:]) - 1
        tops.append(is_wider_than_above and is_as_wide_as_below)
    return tops


def find_header(opening: Rows, wanted: Sequence[str]) -> Header:
    """Choose the first row that holds the most of the `wanted` names.

    If no row holds any, or only as values, choose the top of the table, so that a message can list its columns.
    """
    rows, names = normalise(opening), set(map(column_key, wanted)) - {""}
    widths = [len(row) - row.count("") for row in rows]
    if not any(widths):
        return Header(HeaderScore(), 0)
    scores = [
        HeaderScore(len(names.intersection(row)), min(width, 2), is_top)
        for row, width, is_top in zip(rows, widths, flag_table_tops(rows, widths), strict=True)
    ]
    best = scores.index(max(scores))
    if scores[best].names_found and not names_are_values(rows, best, names, scores[best]):
        return Header(scores[best], best)

    top = widths.index(max(widths))
    if scores[top].names_found or looks_like_data(rows, top):  # the header is narrower, as when a column has no name
        top = next(index for index, width in enumerate(widths) if width > max(widths) / 2)
    return Header(HeaderScore(0, widths[top]), top, is_data=bool(scores[top].names_found) or looks_like_data(rows, top))


def require_header(header: Header, opening: Rows, title: str) -> None:
    """Stop if the file is empty or has no header."""
    if not header.score.width:
        raise TableError(f"{title} is empty. Give a table with a header and rows.")
    if header.is_data:
        raise TableError(
            f"{title} has no header: its first row ({listed(opening[header.row], 4)}) looks like the others. "
            "Add a first row that names the columns."
        )


def count_further_header_rows(names: Sequence[str], following: Rows, wanted: Sequence[str]) -> int:
    """Count the rows under the header that hold labels, units or types: none of their cells could be a value."""
    rows, asked_for = normalise([row[:JUDGED_COLUMNS] for row in following]), matching_columns(names, wanted)
    for count, row in enumerate(rows[:FURTHER_HEADER_ROWS]):
        likenesses = compare_row(row, rows[count + 1 :])
        tally = Counter(likenesses.values())
        could_be_someone = any(likenesses.get(index) is Likeness.UNKNOWN for index in asked_for)  # as in a class list
        if (
            len(names) < 2
            or tally[Likeness.ALIKE]
            or tally[Likeness.UNLIKE] <= tally[Likeness.UNKNOWN]
            or could_be_someone
        ):
            return count
    return min(len(rows), FURTHER_HEADER_ROWS)


def report_skipped(lines: Sequence[int], unit: str) -> tuple[Notice, ...]:
    """Make the notice that lists the skipped lines, if there are any."""
    return (LinesSkipped(lines=list(lines), unit=unit),) if lines else ()
