"""A table's raw cells, and how its header and columns are found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.analysis.common import Ints
from reportgen.errors import TableError, listed, nearest
from reportgen.text import caseless, tidy

HEADER_SEARCH_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """Columns of text, numbers, booleans or dates. An empty cell is null."""

    title: str
    names: list[str]
    cells: Callable[[int], pa.ChunkedArray]
    lines: Ints  # each row's number, as its owner sees it
    unit: str = "row"
    sheet: str | None = None
    separator: str | None = None

    def __post_init__(self) -> None:
        limits.ROWS.enforce(len(self.lines), self.title)
        limits.COLUMNS.enforce(len(self.names), self.title)

    @classmethod
    def counted(cls, title: str, names: list[str], cells: Callable[[int], pa.ChunkedArray], rows: int) -> "Grid":
        """For a table whose rows have no number but their position."""
        limits.ROWS.enforce(rows, title)
        return cls(title, names, cells, np.arange(1, rows + 1))

    def find(self, name: str) -> int:
        for same in (tidy, caseless):
            found = [index for index, candidate in enumerate(self.names) if same(candidate) == same(name) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                places = " and ".join(str(index + 1) for index in found)
                raise TableError(f"{self.title}: the name {name!r} is used twice (columns {places}). Rename one.")
        named = [candidate for candidate in self.names if candidate]
        raise TableError(
            f"{self.title} has no column {name!r}. The closest: {nearest(name, named, 3) or 'none'}. "
            f"Its columns: {listed(named) or 'none'}."
        )

    def fault(self, column: int, row: int, problem: str) -> TableError:
        return TableError(f"{self.title}, {self.unit} {self.lines[row]}, column {self.names[column]!r}: {problem}")


class HeaderFit(NamedTuple):
    """How well a row suits as the header, most telling first. Of rows that suit equally, the first is the header."""

    names_found: int = 0
    width: int = 0  # once a name is found, it only tells a header from a title of one cell
    tops_a_table: bool = False  # unlike a row of notes or of a data dictionary that mentions the name


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> tuple[HeaderFit, int]:
    """The best row's fit and its index."""
    filled = [[caseless(cell) for cell in row if cell.strip()] for row in rows[:HEADER_SEARCH_ROWS]]
    widths, names = list(map(len, filled)), set(map(caseless, wanted))

    def fit(index: int) -> HeaderFit:
        found, width = len(names.intersection(filled[index])), widths[index]
        tops = max(widths[:index], default=0) < width >= max(widths[index:]) - 1
        return HeaderFit(found, min(width, 2) if found else width, tops)

    fits = list(map(fit, range(len(filled)))) or [HeaderFit()]
    return max(fits), fits.index(max(fits))


def without_empty_rows(columns: list[pa.ChunkedArray], lines: Ints) -> tuple[list[pa.ChunkedArray], Ints]:
    if not columns or not all(column.null_count for column in columns):
        return columns, lines
    filled = np.zeros(len(lines), dtype=bool)
    for column in columns:
        filled |= pc.is_valid(column).to_numpy()
    return [column.filter(filled) for column in columns], lines[filled]
