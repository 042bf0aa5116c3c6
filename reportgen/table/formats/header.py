"""Which of a file's first rows is the header, and which of the next ones are not data either."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from reportgen.errors import TableError, listed
from reportgen.notices import Notice
from reportgen.notices.table import LinesSkipped
from reportgen.table.formats.grid import positions
from reportgen.text import name_key

SEARCHED_ROWS = 200
JUDGED_COLUMNS = 100
FURTHER_HEADER_ROWS = 3
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "."}
FIGURE = re.compile(r"[-+]?[.,]?\d[-+\d\s.,:/et]*")  # a number, a date or a time

Rows = Sequence[Sequence[str]]


class Fit(NamedTuple):
    """How well a row suits as the header, most telling first. Of rows that suit equally, the first is the header."""

    names_found: int = 0
    width: int = 0  # once a name is found, it only tells a header from a title of one cell
    tops_a_table: bool = False  # unlike a row of notes or of a data dictionary that mentions the name


class Header(NamedTuple):
    fit: Fit
    row: int
    is_data: bool = False  # no better row was found: the table has no header


class Look(Enum):
    """A cell beside the rest of its column."""

    ALIKE = auto()
    UNLIKE = auto()
    UNKNOWN = auto()  # in a column of names or free text, anything can stand


def look_of(cell: str, column: list[str]) -> Look:
    if sum(bool(FIGURE.fullmatch(each)) for each in column) > len(column) / 2:
        return Look.ALIKE if FIGURE.fullmatch(cell) or cell in column else Look.UNLIKE
    if cell in column:
        return Look.ALIKE
    return Look.UNLIKE if len(set(column)) <= len(column) / 3 else Look.UNKNOWN


def looks_of(row: Sequence[str], others: Rows) -> dict[int, Look]:
    """By position, for the filled cells that have something to be compared with."""
    looks = {}
    for index, cell in enumerate(row[:JUDGED_COLUMNS]):
        column = [other[index] for other in others if index < len(other) and other[index] not in BLANKS]
        if cell not in BLANKS and column:
            looks[index] = look_of(cell, column)
    return looks


def keys_of(rows: Rows) -> list[list[str]]:
    keys = {cell: name_key(cell) for cell in set().union(*rows)}
    return [[keys[cell] for cell in row] for row in rows]


def counts_up(row: Sequence[str]) -> bool:
    """Whether the columns are numbered, as pandas does when they have no names, or are one for each year."""
    numbers = [int(cell) for cell in row[1:] if cell.isdecimal() and len(cell) < 10]
    in_order = len(numbers) == len(row) - 1 and all(after == before + 1 for before, after in pairwise(numbers))
    return list(row) == ["0", "1", "2"] or (in_order and len(numbers) > 2)


def tally_of(rows: Rows, index: int, names: set[str]) -> Counter[Look]:
    """How a row's cells look beside those below, the wanted names aside."""
    row = rows[index]
    if counts_up(row):
        return Counter([Look.UNLIKE])
    looks = looks_of(row, [other for other in rows[index + 1 :] or rows if other != row])
    return Counter(look for position, look in looks.items() if row[position] not in names)


def is_plain_data(rows: Rows, index: int) -> bool:
    tally = tally_of(rows, index, set())
    return tally[Look.ALIKE] > 0 and not tally[Look.UNLIKE]


def holds_values(rows: Rows, index: int, names: set[str], fit: Fit) -> bool:
    """Whether the names are values in this row. Their columns repeat them, or the row is inside the table."""
    places = [(place, cell) for place, cell in enumerate(rows[index]) if cell in names]
    others = [other for other in rows if other != rows[index]]
    recur = all(any(cell in other[place : place + 1] for other in others) for place, cell in places)
    if fit.tops_a_table and not recur:
        return False
    tally = tally_of(rows, index, names)
    return tally[Look.ALIKE] >= max(tally[Look.UNLIKE], 1)


def find_header(opening: Rows, wanted: Sequence[str]) -> Header:
    """The first row that holds the most of the wanted names, unless they are values there; else the table's top."""
    rows, names = keys_of(opening), set(map(name_key, wanted)) - {""}
    widths = [len(row) - row.count("") for row in rows]
    if not any(widths):
        return Header(Fit(), 0)
    fits = [
        Fit(len(names.intersection(row)), min(width, 2), max(widths[:at], default=0) < width >= max(widths[at:]) - 1)
        for at, (row, width) in enumerate(zip(rows, widths, strict=True))
    ]
    best = fits.index(max(fits))
    if fits[best].names_found and not holds_values(rows, best, names, fits[best]):
        return Header(fits[best], best)

    top = widths.index(max(widths))
    if fits[top].names_found or is_plain_data(rows, top):  # the header is narrower, as when a column has no name
        top = next(index for index, width in enumerate(widths) if width > max(widths) / 2)
    return Header(Fit(0, widths[top]), top, is_data=bool(fits[top].names_found) or is_plain_data(rows, top))


def require_header(header: Header, opening: Rows, wanted: Sequence[str], title: str) -> None:
    if not header.fit.width:
        raise TableError(f"{title} is empty. Give a table with a header and rows.")
    if wanted and not header.fit.names_found:
        for cell in (row[0] for row in opening[: header.row + 1] if row):
            if len(pieces := re.split('"?[,;\t]"?', cell)) > 2 and positions(pieces, wanted):
                raise TableError(
                    f"{title}: the names of the columns are all in one cell ({cell[:40]!r}). Give the text file that "
                    "it was made from, or split the cells in a spreadsheet with Data > Text to Columns."
                )
    if header.is_data:
        raise TableError(
            f"{title} has no header: its first row ({listed(opening[header.row], 4)}) looks like the others. "
            "Add a first row that names the columns."
        )


def further_header_rows(names: Sequence[str], following: Rows, wanted: Sequence[str]) -> int:
    """How many rows under the header hold labels, units or types: none of their cells could be a value."""
    rows, asked_for = keys_of([row[:JUDGED_COLUMNS] for row in following]), positions(names, wanted)
    for count, row in enumerate(rows[:FURTHER_HEADER_ROWS]):
        looks = looks_of(row, rows[count + 1 :])
        tally = Counter(looks.values())
        could_be_someone = any(looks.get(index) is Look.UNKNOWN for index in asked_for)  # as in a class list
        if len(names) < 2 or tally[Look.ALIKE] or tally[Look.UNLIKE] <= tally[Look.UNKNOWN] or could_be_someone:
            return count
    return min(len(rows), FURTHER_HEADER_ROWS)


def skipped(lines: Sequence[int], unit: str) -> tuple[Notice, ...]:
    return (LinesSkipped(lines=list(lines), unit=unit),) if lines else ()
