"""Text tables: the first lines give the separator and the header, then Arrow reads the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from reportgen import limits
from reportgen.errors import TableError
from reportgen.table.formats.body import Body, csv_reader
from reportgen.table.formats.grid import Grid, matching_columns
from reportgen.table.formats.header import (
    SEARCHED_ROWS,
    Header,
    count_further_header_rows,
    find_header,
    report_skipped,
    require_header,
)
from reportgen.table.formats.values import make_column
from reportgen.text import decode, tidy

SEPARATORS = ",;\t|"
OPENING_BYTES = 1 << 20
FEWEST_OPENING_LINES = 12


class Record(NamedTuple):
    """One row of cells. It spans several lines if a quoted cell holds a line break."""

    cells: list[str]
    first_line: int
    last_line: int


@dataclass(frozen=True)
class Attempt:
    """The first rows as one separator splits them, and the header that was found among them."""

    separator: str
    records: list[Record]
    header: Header

    @property
    def following(self) -> list[Record]:
        """The filled rows under the header."""
        return [record for record in self.records[self.header.row + 1 :] if any(record.cells)]

    @property
    def is_regular(self) -> bool:
        """Whether nearly all rows are as wide as the header, or have a row name more."""
        width = len(self.records[self.header.row].cells) if self.records else 0
        fitting = sum(len(record.cells) - width in (0, 1) for record in self.following)
        return width > 1 and fitting >= 0.8 * len(self.following)

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """What two attempts are compared on, the weightiest first."""
        return self.header.score.names_found, self.is_regular, not self.header.is_data


def as_utf8(data: bytes, title: str) -> bytes:
    """Give the text in UTF-8, with the line endings that Arrow reads. A file in plain ASCII is not copied."""
    if not data.isascii():
        data = decode(data, title, TableError).encode(errors="replace")
    if b"\0" in data:
        raise TableError(f"{title} is not a text table: it holds NUL bytes. Save it as CSV in UTF-8, or as XLSX.")
    if b"\r" in data[:OPENING_BYTES].replace(b"\r\n", b""):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    return data.removesuffix(b"\x1a")  # MS-DOS ended files with it


def opening_lines(data: bytes, title: str) -> Iterator[bytes]:
    """Give the first lines, among which the separator and the header are looked for."""
    stream = io.BytesIO(data)
    for count, line in enumerate(islice(stream, 5 * SEARCHED_ROWS), 1):
        limits.LINE_BYTES.enforce(len(line), title)
        yield line
        if stream.tell() > OPENING_BYTES and count >= FEWEST_OPENING_LINES:
            return


def without_spreadsheet_padding(data: bytes, title: str) -> bytes:
    """Remove the separators of another kind that end each line, as in `age,dose,y;;;`.

    A spreadsheet adds them when it opens a table with the wrong separator, and saves it again.
    """
    first, *others = [line.rstrip() for line in opening_lines(data, title)] or [b""]
    for separator, padding in ((b",", b";"), (b";", b",")):
        names = first.rstrip(padding)
        is_padded = names != first and separator in names and padding not in names
        alike = [line for line in others if line.endswith(padding) and line.count(separator) >= names.count(separator)]
        if is_padded and len(alike) > len(others) / 2:
            return re.sub(rb"(?m)%b+(?=\r?$)" % padding, b"", data)
    return data


def try_separator(data: bytes, separator: str, title: str, wanted: Sequence[str]) -> Attempt:
    """Split the first rows with this separator, and look for the header among them."""
    reader = csv_reader((line.decode("utf-8-sig") for line in opening_lines(data, title)), separator)
    records: list[Record] = []
    with suppress(csv.Error):  # a stray carriage return, at which Arrow will end the row
        for cells in islice(reader, SEARCHED_ROWS):
            records.append(Record(cells, records[-1].last_line + 1 if records else 1, reader.line_num))
    return Attempt(separator, records, find_header([record.cells for record in records], wanted))


def single_spaced(data: bytes, title: str) -> bytes:
    """Rewrite columns that are aligned with spaces or tabs so that one space separates them.

    R's write.table escapes a quote with a backslash. That becomes the doubled quote of CSV.

    A file is not aligned if all its lines have as many spaces as its single-spaced header. Two spaces in a row then
    mark an empty cell, so they are kept.
    """
    data = data.replace(b"\t", b" ").replace(b'\\"', b'""')
    header, *rows = [line.rstrip(b"\r\n").split(b" ") for line in opening_lines(data, title) if line.strip()] or [[]]
    if all(header) and all(len(row) == len(header) for row in rows):
        return data
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r").strip(b" ")


def choose_separator(data: bytes, title: str, wanted: Sequence[str]) -> Attempt:
    """Try each separator, and keep the one that gives a header with the `wanted` names.

    Spaces also separate the words of a cell, so they are chosen only if they do better than any other separator.
    """
    opening = b"".join(opening_lines(data, title))
    present = [separator for separator in SEPARATORS if separator.encode() in opening] or [","]
    best = max((try_separator(opening, each, title, wanted) for each in present), key=lambda each: each.header.score)
    if not best.header.score.width or (best.is_regular and best.header.score.names_found):
        return best
    spaced = try_separator(single_spaced(opening, title), " ", title, wanted)
    return spaced if spaced.is_regular and spaced.rank > best.rank else best


def has_row_names(rows: list[list[str]], width: int, separator: str, first_line: bytes) -> bool:
    """Whether each row starts with a name that has no cell in the header, as R's write.table writes them."""
    longer = [row for row in rows if len(row) == width + 1]
    if len(longer) <= len(rows) / 2 or not any(row[-1].strip() for row in longer):
        return False
    # Between commas, the cell too many could also be the decimals of a number.
    could_be_decimals = separator == "," and not re.match(rb'"|.*\d\.\d', first_line)
    return len({row[0] for row in longer}) == len(longer) and not could_be_decimals


def read_delimited(data: bytes, title: str, wanted: Sequence[str]) -> Grid:
    """Read a text table, whose header is the row that holds the `wanted` names."""
    data = without_spreadsheet_padding(as_utf8(data, title), title)
    attempt = choose_separator(data, title, wanted)
    require_header(attempt.header, [record.cells for record in attempt.records], title)
    header, following, separator = attempt.records[attempt.header.row], attempt.following, attempt.separator
    limits.COLUMNS.enforce(len(header.cells), title)
    if separator == " ":
        data = single_spaced(data, title)

    lines = list(opening_lines(data, title))
    names, rows = [tidy(name) for name in header.cells], [record.cells for record in following]
    if rows and has_row_names(rows, len(names), separator, lines[following[0].first_line - 1]):
        names.insert(0, "")
    if wanted and not attempt.header.score.names_found:  # report the unknown name before a bad row can hide it
        Grid.numbered_from_one(title, names, lambda index: make_column([]), 0).find(wanted[0])
    count = count_further_header_rows(names, [row[: len(names)] for row in rows], wanted)
    lines_above = [header, *following][count].last_line
    width = Counter(map(len, rows[count:]) if rows else [len(names)]).most_common(1)[0][0]
    body = Body(data, sum(map(len, lines[:lines_above])), lines_above, separator, names, width, title)

    cells, numbers, repeated_headers, is_kept = body.read(matching_columns(names, wanted))
    notices = report_skipped([record.first_line for record in following[:count]] + repeated_headers, "line")
    return Grid(title, names, cells, numbers, unit="line", separator=separator, notices=notices, is_kept=is_kept)
