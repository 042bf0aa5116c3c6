"""Which of a file's first rows is the header, and which of the next ones are not data either."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from reportgen.analysis.common import Notice, notice
from reportgen.errors import TableError, listed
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


def find_header(opening: Rows, wanted: Sequence[str]) -> Header:
    """The first row that holds the most of the wanted names, unless they are values there; else the table's top."""
    rows, names = keys_of(opening), set(map(name_key, wanted)) - {""}
    widths = [len(row) - row.count("") for row in rows]
    if not any(widths):
        return Header(Fit(), 0)

    def fit(index: int) -> Fit:
        width = widths[index]
        tops = max(widths[:index], default=0) < width >= max(widths[index:]) - 1
        return Fit(len(names.intersection(rows[index])), min(width, 2), tops)

    def tally(index: int) -> Counter[Look]:
        row = rows[index]
        if len(row) > 2 and row[1:] == [str(number) for number in range(len(row))][(row[0] == "0") :][: len(row) - 1]:
            return Counter([Look.UNLIKE])  # pandas numbers the columns that have no name
        looks = looks_of(row, [other for other in rows[index + 1 :] or rows if other != row])
        return Counter(look for position, look in looks.items() if row[position] not in names)

    def holds_values(index: int) -> bool:
        places = [(position, cell) for position, cell in enumerate(rows[index]) if cell in names]
        others = [other for other in rows if other != rows[index]]
        recur = all(any(other[place : place + 1] == [cell] for other in others) for place, cell in places)
        if not recur and fit(index).tops_a_table:
            return False
        looks = tally(index)
        return looks[Look.ALIKE] >= max(looks[Look.UNLIKE], 1)

    def is_plain_data(index: int) -> bool:
        looks = tally(index)
        return looks[Look.ALIKE] > 0 and not looks[Look.UNLIKE]

    best = max(range(len(rows)), key=fit)
    if fit(best).names_found and not holds_values(best):
        return Header(fit(best), best)
    # A header may be narrower than its rows, as when the first column has no name.
    top = next(index for index, width in enumerate(widths) if width > max(widths) / 2)
    widest = widths.index(max(widths))
    top = top if widest == top or is_plain_data(widest) or fit(widest).names_found else widest
    return Header(Fit(0, widths[top]), top, is_data=bool(fit(top).names_found) or is_plain_data(top))


def require_header(header: Header, opening: Rows, title: str) -> None:
    if not header.fit.width:
        raise TableError(f"{title} is empty. Give a table with a header and rows.")
    if header.is_data:
        raise TableError(
            f"{title} has no header: its first row ({listed(opening[header.row], 4)}) looks like the others. "
            "Add a first row that names the columns."
        )


def further_header_rows(names: Sequence[str], following: Rows, wanted: Sequence[str]) -> int:
    """How many rows under the header hold labels, units or types: none of their cells could be a value."""
    rows, keys = keys_of([row[:JUDGED_COLUMNS] for row in following]), set(map(name_key, wanted))
    for count, row in enumerate(rows[:FURTHER_HEADER_ROWS]):
        looks = looks_of(row, rows[count + 1 :])
        tally = Counter(looks.values())
        could_be_someone = any(look is Look.UNKNOWN and name_key(names[at]) in keys for at, look in looks.items())
        if tally[Look.ALIKE] or tally[Look.UNLIKE] <= tally[Look.UNKNOWN] or could_be_someone:
            return count
    return min(len(rows), FURTHER_HEADER_ROWS)


def skipped(lines: Sequence[int], unit: str) -> tuple[Notice, ...]:
    return (notice("lines_skipped", lines=list(lines), unit=unit),) if lines else ()
