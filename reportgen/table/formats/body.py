"""The rows of a text table, under its header.

Arrow parses them. Python sees only the uneven ones, which have more or fewer cells than the rest, and either accepts
them or names their line.
"""

import csv
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen import limits
from reportgen.analysis.common import Flags, Ints, count_true
from reportgen.errors import TableError
from reportgen.table.formats.grid import HEAD_ROWS, LazyColumns
from reportgen.table.formats.header import NUMBER_OR_DATE
from reportgen.table.formats.values import filled_rows
from reportgen.text import tidy

if TYPE_CHECKING:
    from _csv import Reader

BLOCK_BYTES = 1 << 20
LARGE_BYTES = 1 << 23  # below this, reading every column costs nothing worth saving

Columns = list[pa.ChunkedArray]


def csv_reader(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    """Make a reader from Python's csv module that takes cells of any length."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES.most))
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def without_padding(data: bytes, start: int, separator: str) -> bytes:
    """Remove the spaces round quoted cells, since Arrow takes a quote for a plain character after a space."""
    mark = re.escape(separator).encode()
    if separator == " " or not re.search(rb' "(?<=[\n %b] ")' % mark, data):
        return data
    quoted_cell = rb'(?m)(?<![^\n%b]) *+("(?:[^"]++|"")*+") *+(?=%b|\r?$)' % (mark, mark)
    return data[:start] + re.sub(quoted_cell, rb"\1", data[start:])


def count_line_breaks(text: memoryview) -> int:
    """This is several times as fast as `bytes.count`, and lets other threads run."""
    blocks = (np.frombuffer(text[start : start + BLOCK_BYTES], np.uint8) for start in range(0, len(text), BLOCK_BYTES))
    return sum(count_true(block == ord("\n")) for block in blocks)


class Body:
    """The text under the header, which begins at the byte `start`. Most of its rows have `width` cells."""

    def __init__(
        self, data: bytes, start: int, lines_above: int, separator: str, names: list[str], width: int, title: str
    ) -> None:
        self._has_quotes = data.find(b'"', start) >= 0
        if data.endswith((b"\n\n", b"\n\r\n")):  # Empty lines at the end are no rows.
            data = data.rstrip(b"\r\n")
        self._data = without_padding(data, start, separator) if self._has_quotes else data
        self._start, self._lines_above = start, lines_above
        self._separator, self._names, self._title = separator, names, title
        self._named = max(index for index, name in enumerate(names, 1) if name)  # the width up to the last name
        self._width = max(width, self._named)
        self._text = memoryview(self._data)[start:]
        self._line_count = count_line_breaks(self._text) + (len(data) > start and not data.endswith(b"\n"))

    def read(self, wanted: list[int]) -> tuple[Callable[[int], pa.ChunkedArray], Ints, list[int], Flags | None]:
        """Give a function that returns a column's cells, each row's line, the lines that repeat the header, and which
        rows were not empty."""
        if self._line_count > limits.ROWS.most:  # Count the rows before every column is held in memory.
            [first] = self._parse(self._text, [0], lambda _: "skip")
            limits.ROWS.enforce(len(first) - first.null_count, self._title)
        if lazy := self._read_lazily(wanted):
            return *lazy, [], None

        columns, lines = self._read_every_column()
        repeats = self._find_repeated_headers(dict(enumerate(columns)))
        if not (kept := filled_rows(columns) & ~repeats).all():
            columns = [column.filter(kept) for column in columns]
        columns += [pa.chunked_array([pa.nulls(kept.sum(), pa.string())])] * (len(self._names) - len(columns))
        return columns.__getitem__, lines[kept], lines[repeats].tolist(), kept[~repeats]

    def _parse(
        self,
        text: memoryview,
        indices: Iterable[int],
        on_uneven_row: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
        block_bytes: int = BLOCK_BYTES,
    ) -> Columns:
        """Have Arrow read these columns as text."""
        keys = [str(index) for index in range(self._width)]
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text or b"\n")),
            # With threads, Arrow does not number uneven rows, and holds every parsed block at once.
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=block_bytes),
            pyarrow.csv.ParseOptions(
                delimiter=self._separator,
                ignore_empty_lines=False,
                newlines_in_values=self._has_quotes,
                invalid_row_handler=on_uneven_row,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(keys, pa.string()),
                include_columns=[keys[index] for index in indices],
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return list(table.columns)

    def _read_lazily(self, wanted: list[int]) -> tuple[LazyColumns, Ints] | None:
        """Read only the `wanted` columns of a large file, and the others if they are asked for.

        Return None if that would save little, or if any line is not a plain row and needs a closer look.
        """
        too_large = self._width > limits.TERMS.most or self._width * self._line_count > limits.CELLS.most
        few_wanted = len(wanted) != 1 and 4 * len(wanted) < self._width
        if len(self._text) < LARGE_BYTES or self._width < len(self._names) or not (too_large or few_wanted):
            return None
        text, rows, middle = self._text, self._line_count, self._start
        unnamed = range(len(self._names), self._width)
        for _ in range(HEAD_ROWS):
            middle = self._data.find(b"\n", middle) + 1 or len(self._data)
        try:
            first_rows = self._parse(text[: middle - self._start], range(len(self._names)))
            columns = LazyColumns(lambda indices: self._parse(text, indices), first_rows)
            columns.load([0, *wanted, *unnamed])
        except pa.ArrowInvalid:
            return None
        read = columns.loaded
        if (
            len(read[0]) != rows
            or not filled_rows(list(read.values())).all()
            or self._find_repeated_headers(read).any()
            or any(read[index].null_count < rows for index in unnamed)
        ):
            return None
        return columns, self._lines_above + np.arange(1, rows + 1)

    def _read_every_column(self) -> tuple[Columns, Ints]:
        """Give all the columns and each row's line, or stop at a row that may be shifted."""
        columns, widths = self._read_rows()
        lines = self._number_lines(columns)

        # Trailing separators are harmless, unless only some rows have them and one could hide a shifted row.
        if beyond := columns[len(self._names) :]:
            for row in np.flatnonzero(filled_rows(beyond))[:1]:
                raise self._wrong_width(lines[row], widths[row])
        if (widths != self._width).any():
            filled = filled_rows(columns)
            usual = np.bincount(widths[filled], minlength=1).argmax()
            last, *unnamed = (column.filter(filled) for column in columns[self._named - 1 :])
            if last.null_count or any(column.null_count < len(column) for column in unnamed):
                for row in np.flatnonzero(filled & (widths != usual))[:1]:
                    raise self._wrong_width(lines[row], widths[row] - max(usual - self._named, 0))
        return columns[: len(self._names)], lines

    def _read_rows(self, block_bytes: int = BLOCK_BYTES) -> tuple[Columns, Ints]:
        """Give the columns and each row's count of cells.

        Arrow skips uneven rows. One that is blank, or differs only by empty cells at its end, is put back in its place.
        """
        uneven: dict[int, list[str]] = {}
        refused: list[str] = []

        def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
            cells = uneven[row.number - 1] = self._split(row.text)
            if "".join(cells).strip() and (len(cells) < self._named or "".join(cells[self._width :]).strip()):
                refused.append(row.text)
            return "error" if refused else "skip"

        try:
            columns = self._parse(self._text, range(self._width), on_uneven_row, block_bytes)
        except pa.ArrowInvalid as error:
            if refused:
                raise self._explain_refused_row(refused[0]) from error
            if block_bytes < len(self._text):  # a row is longer than a block
                return self._read_rows(len(self._text))
            raise TableError(f"{self._title} is not a readable text table ({error}). Save it again.") from error

        widths = np.full(len(columns[0]) + len(uneven), self._width)
        if not uneven:
            return columns, widths
        places = list(uneven)
        widths[places] = [len(cells) for cells in uneven.values()]
        order = np.argsort(np.concatenate([np.delete(np.arange(len(widths)), places), places]), kind="stable")

        def completed(index: int) -> pa.ChunkedArray:
            added = [cells[index].strip() or None if index < len(cells) else None for cells in uneven.values()]
            return pa.chunked_array([*columns[index].chunks, pa.array(added, pa.string())]).take(order)

        return [completed(index) for index in range(self._width)], widths

    def _number_lines(self, columns: Columns) -> Ints:
        """Give the line on which each row starts. A row on several lines may come from a stray quote, so check it."""
        rows = len(columns[0])
        if rows >= self._line_count:
            return self._lines_above + np.arange(1, rows + 1)
        breaks = np.zeros(rows, dtype=np.int64)
        for column in columns:
            breaks += pc.count_substring(column, "\n").fill_null(0).to_numpy()
        offsets: Ints = np.arange(rows) + np.cumsum(breaks) - breaks
        lines = self._data[self._start :].split(b"\n")
        for row in np.flatnonzero(breaks):
            text = b"\n".join(lines[offsets[row] : offsets[row] + breaks[row] + 1]).decode()
            self._check_quotes(text, self._lines_above + offsets[row] + 1)
        return self._lines_above + offsets + 1

    def _find_repeated_headers(self, columns: dict[int, pa.ChunkedArray]) -> Flags:
        """Flag the rows that repeat the header, as happens where two exports were put end to end."""
        named = {index: column for index, column in columns.items() if index < self._named and self._names[index]}
        flags = np.zeros(len(columns[0]), dtype=bool)
        if len(named) > 1:
            # Names with accents may differ in their bytes, as the first may by a byte order mark.
            probe = max(named, key=lambda index: (self._names[index].isascii(), index))
            for row in np.flatnonzero(pc.equal(named[probe], self._names[probe]).fill_null(False))[:HEAD_ROWS]:
                flags[row] = all(
                    tidy(column[row].as_py() or "").strip('"') == self._names[index] for index, column in named.items()
                )
        return flags

    def _split(self, text: str) -> list[str]:
        return next(csv_reader([text], self._separator), [])

    def _explain_refused_row(self, text: str) -> TableError:
        """Make the error for a row that Arrow gave as text, whose line must be found again."""
        place = re.compile(rb"(?m)^%b\r?$" % re.escape(text.encode())).search(self._data, self._start)
        line = self._data.count(b"\n", 0, place.start() if place else self._start) + 1
        if "\n" in text:
            self._check_quotes(text, line)
        return self._wrong_width(line, len(self._split(text)))

    def _check_quotes(self, text: str, line: int) -> None:
        """Refuse a row on several lines if its quotes are amiss, or if each of its lines is a row by itself."""
        pieces = [piece.split(self._separator) for piece in text.strip().splitlines() if piece]
        swallows_rows = all(len(cells) >= self._named for cells in pieces) and (
            self._separator == "\t"
            or '"' in pieces[0]
            or any(all(NUMBER_OR_DATE.fullmatch(cell) for cell in column) for column in zip(*pieces, strict=False))
        )
        with suppress(csv.Error):
            if list(csv_reader([text], self._separator, strict=True)) and not swallows_rows:
                return
        raise TableError(
            f'{self._title}, line {line}: a quote (") opens a cell and is not closed on that line, so the next rows '
            'would be read as part of the cell. Delete the quote, or close it; a cell of one quote is written """".'
        )

    def _wrong_width(self, line: int, cells: int) -> TableError:
        """Make the error for a row that has too many or too few cells."""
        remedy = f"Add or remove a separator ({self._separator!r}), or put quotes round a cell that holds one."
        if cells == 1:
            remedy = "If it is a note, delete it."
        elif cells == self._named + 1 and line == self._lines_above + 1:
            remedy += " If each row starts with its name, start the header with a separator."
        return TableError(
            f"{self._title}, line {line}: {cells} cell{'s' if cells > 1 else ''} where the header has {self._named}. "
            + remedy
        )
