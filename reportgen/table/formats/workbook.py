"""XLSX workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from reportgen import limits
from reportgen.errors import TableError, listed
from reportgen.table.formats.values import as_text, column_of
from reportgen.table.grid import HEADER_SEARCH_ROWS, Grid, HeaderFit, find_header, without_empty_rows
from reportgen.text import caseless, tidy

FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
CELL = re.compile(rb'<(?:\w+:)?c\b([^>]*?\br="([A-Z]+)(\d+)"[^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
STORED = re.compile(rb"<(?:\w+:)?v>([^<]+)<")
FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
FAR_ROW = re.compile(rb' r="[A-Z]+(\d{5,})"[^>/]*>')


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each worksheet's name, in order, with its file in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links if link.get("Type", "").endswith("/worksheet")}
    return {
        sheet.attrib["name"]: targets[link][1:] if targets[link].startswith("/") else f"xl/{targets[link]}"
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def uncalculated(xml: bytes, recalculates: bool) -> list[tuple[int, int]]:
    """The row and column of each formula with no stored value, which calamine reads as empty."""
    if not FORMULA.search(xml):
        return []
    formulas = [
        ((int(row), column_number(letters)), STORED.search(content), b't="str"' in attributes)
        for attributes, letters, row, content in CELL.findall(xml)
        if FORMULA.search(content)
    ]
    # Some writers store 0 for every formula and leave the calculation to Excel.
    placeholders = recalculates and all(value and value[1] == b"0" for _, value, _ in formulas)
    return [place for place, value, is_text in formulas if placeholders or not (value or is_text)]


def read_sheet(book: CalamineWorkbook, name: str, xml: bytes, title: str) -> list[list[object]]:
    # calamine allocates the whole rectangle, so one far cell could exhaust memory.
    width = max(map(column_number, set(FAR_COLUMN.findall(xml))), default=26)
    if width > 26:
        limits.SHEET_CELLS.enforce(width * max(map(int, FAR_ROW.findall(xml)), default=0), title)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return list(map(list, sheet.to_python(skip_empty_area=False, preserve_errors=True))) if sheet.height else []


def read_workbook(data: bytes, title: str, wanted: Sequence[str], sheet: str | None) -> Grid:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        limits.UNPACKED_BYTES.enforce(sum(part.file_size for part in archive.infolist()), title)
        parts = sheet_parts(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = {each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible}
        chosen = [name for name in parts if (name in visible if sheet is None else caseless(name) == caseless(sheet))]
        if not chosen:
            raise TableError(f"{title} has no sheet {sheet or 'on show'!r}. Its sheets: {listed(parts)}.")
        readings = []
        for name in chosen:
            xml = archive.read(parts[name])
            rows = read_sheet(book, name, xml, title)
            opening = [[as_text(cell) or "" for cell in row] for row in rows[:HEADER_SEARCH_ROWS]]
            fit, header = find_header(opening, wanted)
            readings.append((fit, name, header, rows, xml))
            if wanted and fit == HeaderFit(len(wanted), 2, tops_a_table=True):
                break
        recalculates = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError, CalamineError) as error:
        raise TableError(
            f"{title} is not a readable XLSX workbook ({error}). Remove any password and save it again as XLSX."
        ) from error
    fit, name, header, rows, xml = max(readings, key=lambda reading: reading[0])
    if not fit.width:
        raise TableError(f"{title} is empty. Give a table with a header and rows.")
    return grid_of(f"{title} (sheet {name!r})", name, rows, header, uncalculated(xml, recalculates))


def grid_of(title: str, sheet: str, rows: list[list[object]], header: int, formulas: list[tuple[int, int]]) -> Grid:
    names = [tidy(as_text(cell) or "") for cell in rows[header]]
    columns = [column_of(cells[1:]) for cells in zip(*rows[header:], strict=True)]
    columns, lines = without_empty_rows(columns, np.arange(header + 2, len(rows) + 1))
    first_formula = {column - 1: row for row, column in reversed(formulas) if row > header + 1}

    def cells(index: int) -> pa.ChunkedArray:
        if index in first_formula:
            raise TableError(
                f"{title}, row {first_formula[index]}, column {names[index]!r}: a formula has no stored value, "
                "as it was never calculated. Open the workbook in Excel or LibreOffice, recalculate and save it."
            )
        return columns[index]

    return Grid(title, names, cells, lines, sheet=sheet)
