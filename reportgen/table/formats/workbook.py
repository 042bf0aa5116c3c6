"""XLSX, XLS and ODS workbooks, through calamine."""

import io
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen import limits
from reportgen.errors import TableError, listed
from reportgen.notices.table import HiddenRows
from reportgen.table.formats.grid import Grid, matching_columns
from reportgen.table.formats.header import (
    FURTHER_HEADER_ROWS,
    SEARCHED_ROWS,
    HeaderScore,
    count_further_header_rows,
    find_header,
    report_skipped,
    require_header,
)
from reportgen.table.formats.survey import Layout, survey_ods, survey_xlsx
from reportgen.table.formats.values import cell_text, make_column
from reportgen.text import name_key, tidy

DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, CalamineError, KeyError, ValueError, StopIteration)


@dataclass
class Sheet:
    """The rows of a sheet that hold something. `numbers` and `first_column` give their places in it, from 0."""

    name: str
    rows: list[list[object]]
    numbers: list[int]
    first_column: int
    layout: Layout

    def opening(self, first: int = 0) -> list[list[str]]:
        """Give, as text, the rows among which a header is looked for."""
        return [[cell_text(cell) or "" for cell in row] for row in self.rows[first : first + SEARCHED_ROWS]]

    @cached_property
    def merged(self) -> list[tuple[range, range]]:
        """The positions in `rows` of each merged range that starts among them: its rows, then its columns."""
        positions = {number: position for position, number in enumerate(self.numbers)}
        return [
            (
                range(positions[top], bisect_right(self.numbers, bottom)),
                range(len(self.rows[0]))[left - self.first_column : right + 1 - self.first_column],
            )
            for (top, left), (bottom, right) in self.layout.merged
            if top in positions and 0 <= left - self.first_column < len(self.rows[0])
        ]

    def fill_merged(self, first_row: int, across: bool) -> None:
        """Give a merged value to the cells below it, and with `across` to those beside it too."""
        for rows, columns in self.merged:
            if rows[0] >= first_row:
                value, width = self.rows[rows[0]][columns[0]], len(columns) if across else 1
                for row in rows:
                    self.rows[row][columns[0] : columns[0] + width] = [value] * width


class Workbook:
    """An open workbook, whose sheets are surveyed and read one at a time."""

    def __init__(self, data: bytes, title: str) -> None:
        self._title = title
        self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        self._ods_layouts: dict[str, Layout] = {}
        if self._archive:
            limits.UNPACKED_BYTES.enforce(sum(part.file_size for part in self._archive.infolist()), title)
            if "content.xml" in self._archive.namelist():
                self._ods_layouts = survey_ods(self._archive, title)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def candidates(self, sheet: str | None) -> list[str]:
        """Name the sheets that may hold the table: the one that the user named, or else all the visible ones."""
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        if sheet is None:
            chosen = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        else:
            chosen = [sheet] if sheet in names else [name for name in names if name_key(name) == name_key(sheet)]
        if not chosen:
            raise TableError(f"{self._title} has no sheet {sheet or 'on show'!r}. Its sheets: {listed(names)}.")
        return chosen

    def sheet(self, name: str) -> Sheet:
        is_ods = name in self._ods_layouts
        layout = self._ods_layouts.get(name, Layout())
        if self._archive and not is_ods:
            layout = survey_xlsx(self._archive, name, self._title)
        cells = self._book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        if not is_ods:
            layout.merged = cells.merged_cell_ranges
        # calamine starts at the sheet's first row, but at the first column that is used.
        sheet = Sheet(name, [], [], cells.start[1] if cells.start else 0, layout)
        rows: Any = cells.iter_rows(preserve_errors=True) if cells.start else ()
        for number, row in enumerate(rows):
            if row.count("") < len(row):
                sheet.rows.append(row)
                sheet.numbers.append(number)
        sheet.fill_merged(0, across=False)
        return sheet


def read_workbook(data: bytes, title: str, wanted: Sequence[str], sheet: str | None) -> Grid:
    """Read the sheet whose header best matches the `wanted` names, stopping at the first that has them all."""
    try:
        book, readings = Workbook(data, title), []
        for each in map(book.sheet, book.candidates(sheet)):
            header = find_header(each.opening(), wanted)
            readings.append((header, each))
            if wanted and header.score == HeaderScore(len(set(map(name_key, wanted))), 2, tops_a_table=True):
                break
    except DAMAGE as error:
        raise TableError(
            f"{title} is not a readable XLSX, XLS or ODS workbook ({error}). "
            "Open it in Excel or LibreOffice, and save it again as XLSX without a password."
        ) from error
    header, chosen = max(readings, key=lambda reading: reading[0].score)
    title = f"{title} (sheet {chosen.name!r})"
    require_header(header, chosen.opening(), title)
    return make_grid(title, chosen, header.row, wanted)


def last_header_row(sheet: Sheet, header: int) -> int:
    """Give the last row of a header that spans several.

    In such a header, a heading is merged across its columns, whose names are on the row below. A column without a
    heading has its name merged down through both rows.
    """
    spans = [(rows, columns) for rows, columns in sheet.merged if header in rows]
    if not any(len(rows) == 1 < len(columns) for rows, columns in spans):
        return header
    names = [rows for rows, columns in spans if len(columns) == 1 and len(rows) <= FURTHER_HEADER_ROWS]
    return max((rows[-1] for rows in names), default=header)


def split_rows(sheet: Sheet, header: int, names: list[str], wanted: Sequence[str]) -> tuple[list[int], list[int]]:
    """Give the rows of data, and those to skip: more header, the header again, and captions across the table."""
    named = [index for index, name in enumerate(names) if name]
    below = range(header + 1, len(sheet.rows))
    others = set(below[: count_further_header_rows(names, sheet.opening(header + 1), wanted)])
    if len(named) > 1:
        others.update(row for row in below if sheet.rows[row] == sheet.rows[header])
        across = [row for rows, columns in sheet.merged if len(columns) > 1 for row in rows if row in below]
        others.update(row for row in across if sum(sheet.rows[row][index] != "" for index in named) == 1)
    # A note beside the table, or far below it, makes no row.
    data = [row for row in below if row not in others and any(sheet.rows[row][index] != "" for index in named)]
    return data, sorted(others)


def make_grid(title: str, sheet: Sheet, top: int, wanted: Sequence[str]) -> Grid:
    """Make the grid of a sheet whose header starts at the row `top`."""
    header = last_header_row(sheet, top)
    stacks = zip(*sheet.opening(top)[: header - top + 1], strict=True)
    names = [tidy(next(filter(None, reversed(stack)), "")) for stack in stacks]
    limits.COLUMNS.enforce(len(names), title)

    rows, others = split_rows(sheet, header, names, wanted)
    sheet.fill_merged(header + 1, across=True)
    body, numbers = [sheet.rows[row] for row in rows], [sheet.numbers[row] for row in rows]
    skipped = [sheet.numbers[row] for row in others]
    notices = report_skipped([number + 1 for number in skipped], "row")
    if hidden := len(sheet.layout.hidden_rows.intersection(numbers)):
        notices += (HiddenRows(rows=hidden),)
    in_body = (place for place in reversed(sheet.layout.faults) if place[0] > sheet.numbers[header])
    first_faults = {place[1] - sheet.first_column: place for place in in_body}

    @cache
    def cells(index: int) -> pa.ChunkedArray:
        if place := first_faults.get(index):
            raise TableError(f"{title}, row {place[0] + 1}, column {names[index]!r}: {sheet.layout.faults[place]}")
        return make_column([values[index] for values in body])

    if not body:  # perhaps because every cell is a formula
        for index in matching_columns(names, wanted):
            cells(index)
    below = np.setdiff1d(range(sheet.numbers[header] + 1, max(numbers, default=0) + 1), skipped)
    lines = np.array(numbers, dtype=np.int64) + 1
    return Grid(title, names, cells, lines, sheet=sheet.name, notices=notices, is_kept=np.isin(below, numbers))
