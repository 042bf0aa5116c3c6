"""CSV and TSV files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen import limits
from reportgen.analysis.common import Ints
from reportgen.errors import TableError
from reportgen.table.grid import HEADER_SEARCH_ROWS, Grid, find_header, without_empty_rows
from reportgen.text import decode, tidy

SEPARATORS = ",;\t"
OPENING_BYTES = 1 << 20
BATCH_CELLS = 500_000

Record = tuple[int, list[str]]


def records(lines: Iterator[str], separator: str, strict: bool = False) -> Iterator[Record]:
    """Each row's cells, with the number of its last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for cells in reader:
        yield reader.line_num, cells


def opening_records(lines: list[str], separator: str) -> list[Record]:
    found: list[Record] = []
    with suppress(csv.Error):  # the full read reports it, if this is the right separator
        found.extend(islice(records(iter(lines), separator), HEADER_SEARCH_ROWS))
    return found


def read_delimited(data: bytes, title: str, wanted: Sequence[str]) -> Grid:
    if (lines_below := data.count(b"\n") - 1) > limits.ROWS.most + HEADER_SEARCH_ROWS:  # too many, whatever the header
        limits.ROWS.enforce(lines_below, title)
    if not data.isascii() or b"\0" in data:
        data = decode(data, title, TableError).encode()
    if b"\0" in data:
        raise TableError(f"{title} is not a text table: it holds NUL bytes. Save it as CSV, XLSX or Parquet.")
    raw_opening = data[:OPENING_BYTES].splitlines(keepends=True)[: 2 * HEADER_SEARCH_ROWS]
    opening = [line.decode(errors="ignore") for line in raw_opening]

    # The separator is the one that brings out the header.
    readings = {separator: opening_records(opening, separator) for separator in SEPARATORS}
    headers = {separator: find_header([cells for _, cells in rows], wanted) for separator, rows in readings.items()}
    separator = max(headers, key=lambda each: headers[each][0])
    fit, index = headers[separator]
    if not fit.width:
        raise TableError(f"{title} is empty. Give a table with a header and rows.")
    (header_line, header), *following = readings[separator][index:]
    limits.COLUMNS.enforce(len(header), title)

    names = [tidy(name) for name in header]
    body = memoryview(data)[sum(map(len, raw_opening[:header_line])) :]
    width = next((len(cells) for _, cells in following if cells), len(names))
    read = read_regular(data, body, separator, names, width)
    columns, lines = read or read_irregular(body, separator, names, title, header_line)
    columns, lines = without_empty_rows(columns, lines + header_line)
    return Grid(title, names[: len(columns)], columns.__getitem__, lines, unit="line", separator=separator)


def named_width(names: list[str]) -> int:
    return max(index for index, name in enumerate(names, 1) if name)


def read_regular(
    data: bytes, body: memoryview, separator: str, names: list[str], width: int
) -> tuple[list[pa.ChunkedArray], Ints] | None:
    """Arrow's fast reader, for a body with one row on each line and the same number of cells in each."""
    start = len(data) - len(body)
    if width < named_width(names) or (b'"' in data and (b' "' in data or data.count(b'"', start) % 2)):
        return None
    keys = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    rows, columns = table.num_rows, table.columns
    one_per_line = b'"' not in data or rows == data.count(b"\n", start) + (not data.endswith(b"\n"))
    if not one_per_line or any(column.null_count < rows for column in columns[len(names) :]):
        return None
    return columns[: len(names)], np.arange(1, rows + 1)


def read_irregular(
    body: memoryview, separator: str, names: list[str], title: str, header_line: int
) -> tuple[list[pa.ChunkedArray], Ints]:
    """Row by row, to accept what is harmless and to name the line of what is not."""
    after_quote = re.compile(f'" +(?={separator}|\r?$)')
    text = (after_quote.sub('"', line) for line in io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=""))
    size, named = len(names), named_width(names)
    lines: list[int] = []
    widths: list[int] = []

    def ragged(line: int, cells: int) -> TableError:
        return TableError(
            f"{title}, line {line + header_line}: {cells} cells where the header has {named}. Add or remove a "
            f"separator ({separator!r}), or put quotes round a cell that holds one."
            + " R's write.table needs row.names = FALSE."
            * (line == 1 and cells == named + 1)
        )

    def rows() -> Iterator[list[str]]:
        previous = 0
        try:
            for line, cells in records(text, separator, strict=True):
                if "".join(cells).strip():
                    if len(cells) < named or "".join(cells[size:]).strip():
                        raise ragged(previous + 1, len(cells))
                    lines.append(previous + 1)
                    widths.append(len(cells))
                    yield cells[:size] + [""] * (size - len(cells))
                previous = line
        except csv.Error as error:
            problem = 'a quote (") is misplaced or never closed. Close it, or double a quote inside a cell'
            raise TableError(f"{title}, line {previous + 1 + header_line}: {problem} ({error}).") from error

    chunks: list[list[pa.Array]] = [[] for _ in names]
    stream = rows()
    while batch := list(islice(stream, BATCH_CELLS // size + 1)):
        for chunk, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(pa.array([cell or None for cell in cells], pa.string()))
    columns = [pa.chunked_array(chunk, pa.string()) for chunk in chunks]

    # Trailing separators on some rows only are harmless unless one could hide a shifted row.
    usual = np.bincount(widths, minlength=1).argmax()
    odd = np.flatnonzero(np.array(widths) != usual)
    if len(odd) and (columns[named - 1].null_count or any(c.null_count < len(lines) for c in columns[named:])):
        raise ragged(lines[odd[0]], widths[odd[0]] - max(usual - named, 0))
    return columns, np.array(lines, dtype=np.int64)
