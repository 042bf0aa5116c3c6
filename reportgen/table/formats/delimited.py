"""Text tables: the first lines give the separator and the header, then Arrow reads the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from reportgen import limits
from reportgen.errors import TableError
from reportgen.table.formats.body import Body, cells_reader
from reportgen.table.formats.grid import Grid, positions
from reportgen.table.formats.header import (
    SEARCHED_ROWS,
    Header,
    find_header,
    further_header_rows,
    require_header,
    skipped,
)
from reportgen.table.formats.values import column_of
from reportgen.text import decode, tidy

SEPARATORS = ",;\t|"
OPENING_BYTES = 1 << 20
FEWEST_OPENING_LINES = 12


class Record(NamedTuple):
    cells: list[str]
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Reading:
    """The first rows under one separator."""

    separator: str
    records: list[Record]
    header: Header

    @property
    def following(self) -> list[Record]:
        return [record for record in self.records[self.header.row + 1 :] if any(record.cells)]

    @property
    def is_regular(self) -> bool:
        """Whether nearly all rows are as wide as the header, or have a row name more."""
        width = len(self.records[self.header.row].cells) if self.records else 0
        fitting = sum(len(record.cells) - width in (0, 1) for record in self.following)
        return width > 1 and fitting >= 0.8 * len(self.following)

    @property
    def merit(self) -> tuple[int, bool, bool]:
        return self.header.fit.names_found, self.is_regular, not self.header.is_data


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def as_utf8(data: bytes, title: str) -> bytes:
    """What Arrow reads. Most files are that already, and a large one is not worth copying twice."""
    if not is_utf8(data):
        data = decode(data, title, TableError).encode(errors="replace")
    if b"\0" in data:
        raise TableError(f"{title} is not a text table: it holds NUL bytes. Save it as CSV in UTF-8, or as XLSX.")
    if b"\r" in data[:OPENING_BYTES].replace(b"\r\n", b""):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data.removesuffix(b"\x1a")  # MS-DOS ended files with it


def opening_lines(data: bytes, title: str) -> Iterator[bytes]:
    stream = io.BytesIO(data)
    for count, line in enumerate(islice(stream, 5 * SEARCHED_ROWS), 1):
        limits.LINE_BYTES.enforce(len(line), title)
        yield line
        if stream.tell() > OPENING_BYTES and count >= FEWEST_OPENING_LINES:
            return


def reading_of(data: bytes, separator: str, title: str, wanted: Sequence[str]) -> Reading:
    reader = cells_reader((line.decode("utf-8-sig") for line in opening_lines(data, title)), separator)
    records: list[Record] = []
    with suppress(csv.Error):  # a stray carriage return, at which Arrow will end the row
        for cells in islice(reader, SEARCHED_ROWS):
            records.append(Record(cells, records[-1].last_line + 1 if records else 1, reader.line_num))
    return Reading(separator, records, find_header([record.cells for record in records], wanted))


def single_spaced(data: bytes) -> bytes:
    """Aligned columns as R's write.table would have written them, and its \\" as CSV's doubled quote."""
    data = data.replace(b"\t", b" ").replace(b'\\"', b'""')
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r").strip(b" ")


def best_reading(data: bytes, title: str, wanted: Sequence[str]) -> Reading:
    """The separator is the one that brings out the header. Spaces also part words, so they must do better."""
    opening = b"".join(opening_lines(data, title))
    present = [separator for separator in SEPARATORS if separator.encode() in opening] or [","]
    best = max((reading_of(opening, each, title, wanted) for each in present), key=lambda each: each.header.fit)
    if not best.header.fit.width or (best.is_regular and best.header.fit.names_found):
        return best
    spaced = reading_of(single_spaced(opening), " ", title, wanted)
    return spaced if spaced.is_regular and spaced.merit > best.merit else best


def has_row_names(rows: list[list[str]], width: int, separator: str, first_line: bytes) -> bool:
    """R's write.table starts each row with its name, and has no header for that column."""
    longer = [row for row in rows if len(row) == width + 1]
    if len(longer) <= len(rows) / 2 or not any(row[-1].strip() for row in longer):
        return False
    # Between commas, the cell too many could also be the decimals of a number.
    could_be_decimals = separator == "," and not re.match(rb'"|.*\d\.\d', first_line)
    return len({row[0] for row in longer}) == len(longer) and not could_be_decimals


def read_delimited(data: bytes, title: str, wanted: Sequence[str]) -> Grid:
    data = as_utf8(data, title)
    reading = best_reading(data, title, wanted)
    require_header(reading.header, [record.cells for record in reading.records], wanted, title)
    header, following, separator = reading.records[reading.header.row], reading.following, reading.separator
    limits.COLUMNS.enforce(len(header.cells), title)
    if separator == " ":
        data = single_spaced(data)

    lines = list(opening_lines(data, title))
    names, rows = [tidy(name) for name in header.cells], [record.cells for record in following]
    if rows and has_row_names(rows, len(names), separator, lines[following[0].first_line - 1]):
        names.insert(0, "")
    if wanted and not reading.header.fit.names_found:  # say so before a fault in the rows hides it
        first_rows = list(zip_longest(names, *rows))
        Grid.counted(title, names, lambda index: column_of(first_rows[index][1:]), len(rows)).find(wanted[0])
    count = further_header_rows(names, [row[: len(names)] for row in rows], wanted)
    lines_above = [header, *following][count].last_line
    width = Counter(map(len, rows[count:]) if rows else [len(names)]).most_common(1)[0][0]
    body = Body(data, sum(map(len, lines[:lines_above])), lines_above, separator, names, width, title)

    cells, numbers, repeated_headers = body.read(positions(names, wanted))
    notices = skipped([record.first_line for record in following[:count]] + repeated_headers, "line")
    return Grid(title, names, cells, numbers, unit="line", separator=separator, notices=notices)
