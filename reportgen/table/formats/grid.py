"""A table's raw cells, and how a column is found by its name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.analysis.common import Flags, Ints
from reportgen.errors import TableError, listed, nearest
from reportgen.notices import Notice
from reportgen.text import caseless, name_key, tidy

HEAD_ROWS = 1_000


class LazyColumns:
    """The columns of a file that is costly to go through, read only when they are needed.

    `load` reads some columns in one pass. Asking for a column that was not loaded reads all the others too, so that the
    file is not gone through once for each.
    """

    def __init__(self, read: Callable[[list[int]], list[pa.ChunkedArray]], first_rows: list[pa.ChunkedArray]) -> None:
        self.first_rows = first_rows
        self.loaded: dict[int, pa.ChunkedArray] = {}
        self._read, self._lock = read, Lock()

    def load(self, indices: Iterable[int]) -> None:
        with self._lock:
            if lacking := sorted(set(indices) - set(self.loaded)):
                self.loaded.update(zip(lacking, self._read(lacking), strict=True))

    def __call__(self, index: int) -> pa.ChunkedArray:
        if index not in self.loaded:
            self.load(range(len(self.first_rows)))
        return self.loaded[index]


@dataclass(frozen=True)
class Grid:
    """A table as it was stored, before anything is decided about its meaning.

    `cells(index)` gives one column: text, numbers, booleans, dates or declared levels (an Arrow dictionary). An empty
    cell is null.
    """

    title: str
    names: list[str]
    cells: Callable[[int], pa.ChunkedArray]
    lines: Ints  # each row's number, as a spreadsheet or a text editor shows it
    unit: str = "row"  # what `lines` count: the rows of a sheet, or the lines of a text file
    sheet: str | None = None
    separator: str | None = None
    notices: tuple[Notice, ...] = ()
    codes: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # by column, the code behind each label
    is_kept: Flags | None = None  # among all the rows under the header, those that are not empty

    def __post_init__(self) -> None:
        limits.ROWS.enforce(len(self.lines), self.title)
        limits.COLUMNS.enforce(len(self.names), self.title)

    @classmethod
    def numbered_from_one(
        cls, title: str, names: list[str], cells: Callable[[int], pa.ChunkedArray], rows: int
    ) -> "Grid":
        """Make the grid of a table that has no line numbers, such as a DataFrame."""
        limits.ROWS.enforce(rows, title)
        return cls(title, names, cells, np.arange(1, rows + 1))

    def head(self) -> "Grid":
        """Give the first rows as a grid, at little cost however large the file is."""
        cells = self.cells.first_rows.__getitem__ if isinstance(self.cells, LazyColumns) else self.cells
        return replace(self, cells=lambda index: cells(index).slice(0, HEAD_ROWS), lines=self.lines[:HEAD_ROWS])

    def with_empty_rows(self) -> "Grid":
        """Put the empty rows back in their places."""
        if self.is_kept is None or self.is_kept.all() or not len(self.lines):
            return self
        rows = pa.array(self.is_kept.cumsum() - 1, mask=~self.is_kept)
        return replace(self, cells=lambda index: self.cells(index).take(rows), lines=self.lines[rows.fill_null(0)])

    def preload(self, indices: Iterable[int]) -> None:
        """Say which columns are about to be used, so that a large file's others are never read."""
        if isinstance(self.cells, LazyColumns):
            self.cells.load(indices)

    def all_named(self, name: str) -> list[int]:
        """Give the positions of the columns that have this name: exactly, or in any case, or without accents."""
        for same in (str, caseless, column_key):
            key = same(tidy(name))
            if found := [index for index, candidate in enumerate(self.names) if key and same(candidate) == key]:
                break
        return found

    def find(self, name: str) -> int:
        """Give the position of the column that a user means by this name, or stop with the closest names.

        Several columns may have it only if they hold the same cells.
        """
        if found := self.all_named(name):
            if all(self.cells(found[0]).equals(self.cells(other)) for other in found[1:]):
                return found[0]
            places = " and ".join(str(index + 1) for index in found)
            raise TableError(f"{self.title}: the name {name!r} is used twice (columns {places}). Rename one.")
        named = [candidate for candidate in self.names if candidate]
        hint = f"The closest: {nearest(name, named, 3) or 'none'}."
        raise TableError(f"{self.title} has no column {name!r}. {hint} Its columns: {listed(named) or 'none'}.")

    def locate(self, column: int, row: int) -> str:
        """Say where a cell is, to start a message about it."""
        return f"{self.title}, {self.unit} {self.lines[row]}, column {self.names[column]!r}"

    def fault(self, column: int, row: int, problem: str) -> TableError:
        """Make the error for a problem in one cell."""
        return TableError(f"{self.locate(column, row)}: {problem}")


def column_key(name: str) -> str:
    """Give the form in which names are matched. Some programs write a header in single quotes, which do not count."""
    return name_key(name).strip("'")


def matching_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Give the positions of all the columns that the `wanted` names could stand for."""
    keys = set(map(column_key, wanted))
    return [index for index, name in enumerate(names) if column_key(name) in keys]
