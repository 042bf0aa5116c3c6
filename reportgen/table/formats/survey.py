"""Reading from a workbook's own markup what calamine, which reads its cells, does not tell.

That is the hidden rows, the cells that it would wrongly read as empty, and how far the cells spread. calamine holds the
whole rectangle round a sheet's cells, so one stray cell could cost gigabytes, and is refused beforehand.
"""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from functools import cache, reduce
from xml.etree import ElementTree

from reportgen import limits

LARGE_XML_BYTES = 1 << 22
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
UNCALCULATED = (
    "a formula has no stored value, as it was never calculated. "
    "Open the workbook in Excel or LibreOffice, recalculate and save it."
)

Place = tuple[int, int]  # row and column, from 0


@dataclass
class Layout:
    """What the survey of one sheet found."""

    hidden_rows: set[int] = field(default_factory=set)
    faults: dict[Place, str] = field(default_factory=dict)  # what is wrong with each cell that only seems empty
    merged: list[tuple[Place, Place]] = field(default_factory=list)


@cache
def column_index(letters: str) -> int:
    """Give the position, from 0, of a column such as AB."""
    return reduce(lambda total, letter: 26 * total + ord(letter) - ord("@"), letters.upper(), 0) - 1


def find_linked_parts(archive: zipfile.ZipFile, part: str, kind: str) -> dict[str, str]:
    """An XLSX workbook is a set of linked XML files. Give those of one kind that `part` links to, by link."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in links
        if link.get("Type", "").endswith(f"/{kind}")
    }


def can_skip_survey(xml: bytes) -> bool:
    """Whether a large sheet has no formula, no hidden row, and about as many cells as its stated size."""
    if len(xml) < LARGE_XML_BYTES or any(sign in xml for sign in (b"<f", b":f", b"hidden")):
        return False
    last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:10_000])
    cells = (column_index(last[1].decode()) + 1) * int(last[2]) if last else 0
    return len(xml) / 200 < cells < min(len(xml) / 10, limits.SHEET_CELLS.most)


def survey_xlsx(archive: zipfile.ZipFile, sheet: str, title: str) -> Layout:
    [main] = find_linked_parts(archive, "", "officeDocument").values()
    book, parts = ElementTree.fromstring(archive.read(main)), find_linked_parts(archive, main, "worksheet")
    entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    xml, layout = archive.read(next(parts[link] for key, link in entry.items() if key.endswith("}id"))), Layout()
    if can_skip_survey(xml):
        return layout
    formulas, row, widest = {}, -1, 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        row, column, width = int(element.get("r", row + 2)) - 1, -1, 0
        if element.get("hidden") in ("1", "true"):
            layout.hidden_rows.add(row)
        for cell in element:
            column = column_index(cell.attrib["r"].rstrip("0123456789")) if "r" in cell.attrib else column + 1
            if len(cell):
                width = column + 1
                if cell[0].tag.endswith("}f"):
                    formulas[row, column] = cell.findtext("{*}v") or cell.get("t") in ("str", "inlineStr")
        if width:
            limits.SHEET_CELLS.enforce((row + 1) * (widest := max(widest, width)), title)
        element.clear()
    # Some writers store 0 for every formula and leave the calculation to Excel.
    recalculates = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    placeholders = recalculates and set(formulas.values()) == {"0"}
    layout.faults = {place: UNCALCULATED for place, stored in formulas.items() if placeholders or not stored}
    return layout


def survey_ods(archive: zipfile.ZipFile, title: str) -> dict[str, Layout]:
    """Survey every sheet, since calamine reads them all."""
    layouts, areas = {}, {}
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ["start", "end"]):
        if event == "start" and element.tag == f"{TABLE}table":
            sheet, row, widest = element.get(f"{TABLE}name", ""), 0, 0
            layouts[sheet] = Layout()
        elif event == "end" and element.tag == f"{TABLE}table-row":
            # Identical rows are written once, so one element may stand for several.
            rows = range(row, row := row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            if width := survey_ods_row(element, rows[0], layouts[sheet]):
                areas[sheet] = row * (widest := max(widest, width))
                limits.SHEET_CELLS.enforce(sum(areas.values()), title)
                if element.get(f"{TABLE}visibility") in ("collapse", "filter"):
                    layouts[sheet].hidden_rows.update(rows)
            element.clear()
    return layouts


def survey_ods_row(element: ElementTree.Element, row: int, layout: Layout) -> int:
    """Add a row's faults and merged cells to `layout`, and give its width."""
    end = width = 0
    for cell in element:
        columns = range(end, end := end + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
        kind, text = cell.get(f"{CALC}value-type") or cell.get(f"{OFFICE}value-type"), "".join(cell.itertext())
        if kind or len(cell):
            width = end
        elif cell.get(f"{TABLE}formula"):
            layout.faults[row, columns[0]] = UNCALCULATED
        if kind == "error" and text != "#N/A":
            problem = f"{text!r} is a spreadsheet error. Mend the cell, or empty it if the value is unknown."
            layout.faults |= {(row, column): problem for column in columns[: limits.COLUMNS.most]}
        down, across = (int(cell.get(f"{TABLE}number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        if down or across:
            layout.merged.append(((row, columns[0]), (row + down, columns[0] + across)))
    return width
