"""Reading from a workbook's own markup what calamine, which reads its cells, does not tell.

That is the hidden rows, the formulas with no stored value, and how far the cells spread. calamine holds the whole
rectangle round a sheet's cells, so one stray cell can cost gigabytes. Such a sheet is handed to it "closed up", which
means without its empty rows and columns.
"""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from itertools import groupby, product
from operator import itemgetter
from xml.etree import ElementTree
from xml.sax import parseString
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from reportgen import limits

SPARSE_CELLS = 500_000
LARGE_XML_BYTES = 1 << 22
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
DURATION = re.compile(r"PT(?P<hours>\d{1,9})H(?P<minutes>\d\d?)M(?P<seconds>\d\d?(\.\d+)?)S")

Place = tuple[int, int]  # row and column, from 0


@dataclass
class Layout:
    """What the survey of one sheet found."""

    hidden_rows: set[int] = field(default_factory=set)
    uncalculated: list[Place] = field(default_factory=list)  # formulas with no stored value, which read as empty
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    values: dict[Place, object] = field(default_factory=dict)  # to take instead of what calamine reads
    rows: list[int] | None = None  # once closed up, where each of calamine's rows is in the sheet
    columns: list[int] | None = None


def rewrite_part(archive: zipfile.ZipFile, part: str, edit: Callable[[str, dict[str, str]], None]) -> bytes:
    """Copy the workbook, calling `edit` on the name and the attributes of each tag in one of its XML files."""

    class Editor(XMLGenerator):
        def startElement(self, name: str, attrs: AttributesImpl) -> None:
            attributes = dict(attrs.items())
            edit(name.rpartition(":")[2], attributes)
            super().startElement(name, AttributesImpl(attributes))

    xml, packed = io.BytesIO(), io.BytesIO()
    parseString(archive.read(part), Editor(xml, "utf-8"))
    with zipfile.ZipFile(packed, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, xml.getvalue() if name == part else archive.read(name))
    return packed.getvalue()


@cache
def column_index(letters: str) -> int:
    """Give the position, from 0, of a column such as AB."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def parse_reference(reference: str) -> Place:
    """Give the row and the column, from 0, of a cell such as B7."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, column_index(letters)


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
    for _, element in ElementTree.iterparse(io.BytesIO(xml), ["start"]):
        if element.tag.endswith(("}dimension", "}sheetData")):
            row, column = parse_reference(element.get("ref", "A1").rpartition(":")[2])
            return len(xml) / 200 < (row + 1) * (column + 1) < min(len(xml) / 10, limits.SHEET_CELLS.most)
    return False


def survey_xlsx(archive: zipfile.ZipFile, sheet: str, title: str) -> tuple[Layout, bytes | None]:
    """Survey one sheet. If its cells are scattered, also give a closed-up copy of the workbook."""
    [main] = find_linked_parts(archive, "", "officeDocument").values()
    book, parts = ElementTree.fromstring(archive.read(main)), find_linked_parts(archive, main, "worksheet")
    entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    part = next(parts[link] for key, link in entry.items() if key.endswith("}id"))
    xml, layout = archive.read(part), Layout()
    if can_skip_survey(xml):
        return layout, None

    rows, columns, formulas, row = set(), set(), {}, -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            layout.hidden_rows.add(row)
        for cell in element:
            column = column_index(cell.attrib["r"].rstrip("0123456789")) if "r" in cell.attrib else column + 1
            if len(cell):
                rows.add(row)
                columns.add(column)
                if cell[0].tag.endswith("}f"):
                    formulas[row, column] = cell.findtext("{*}v") or cell.get("t") in ("str", "inlineStr")
        element.clear()
    # Some writers store 0 for every formula and leave the calculation to Excel.
    recalculates = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    placeholders = recalculates and set(formulas.values()) == {"0"}
    layout.uncalculated = [place for place, stored in formulas.items() if placeholders or not stored]

    limits.SHEET_CELLS.enforce(len(rows) * len(columns), title)
    if (max(rows, default=0) + 1) * (max(columns, default=0) + 1) < SPARSE_CELLS + 2 * len(rows) * len(columns):
        return layout, None
    layout.rows, layout.columns = sorted(rows), sorted(columns)
    return layout, rewrite_part(archive, part, make_gap_remover(layout.rows, layout.columns))


def make_gap_remover(rows: list[int], columns: list[int]) -> Callable[[str, dict[str, str]], None]:
    """Make an edit for `rewrite_part` that renumbers cells, so that these rows and columns follow one another."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    def edit(tag: str, attributes: dict[str, str]) -> None:
        if tag == "row" and "r" in attributes:
            attributes["r"] = str(bisect_left(rows, int(attributes["r"]) - 1) + 1)
        elif tag == "c" and "r" in attributes:
            row, column = parse_reference(attributes["r"])
            attributes["r"] = xl_rowcol_to_cell(bisect_left(rows, row), bisect_left(columns, column))
        elif tag == "dimension":
            attributes["ref"] = "A1"

    return edit


def survey_xls(data: bytes, sheet: str) -> Layout:
    """Find the hidden rows of a sheet in the old binary format."""
    import xlrd

    with suppress(Exception):  # xlrd fails in many ways on an uneven file, which calamine will read or refuse
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
        return Layout({row for row, about in book.sheet_by_name(sheet).rowinfo_map.items() if about.hidden})
    return Layout()


def ods_rows(archive: zipfile.ZipFile) -> Iterator[tuple[str, ElementTree.Element]]:
    """Go through the rows of every sheet, each with its sheet's name."""
    sheet = ""
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ["start", "end"]):
        if event == "start" and element.tag == f"{TABLE}table":
            sheet = element.get(f"{TABLE}name", "")
        elif event == "end" and element.tag == f"{TABLE}table-row":
            yield sheet, element
            element.clear()


def misread_value(cell: ElementTree.Element, kind: str | None) -> object:
    """Give the true value of a cell that calamine would misread, or None for any other cell.

    calamine reads an error as an empty cell, and a duration of a day or more as the text PT36H00M00S.
    """
    if kind == "error":
        return "".join(cell.itertext())
    if duration := DURATION.fullmatch(cell.get(f"{OFFICE}time-value", "")):
        return timedelta(**{unit: float(amount) for unit, amount in duration.groupdict().items()})
    return None


def survey_ods_row(element: ElementTree.Element, rows: range, layout: Layout) -> int:
    """Add a row's formulas, misread values and merged cells to `layout`, and give its width.

    ODS writes identical rows once, so one element stands for all of `rows`.
    """
    column = width = 0
    for cell in element:
        columns = range(column, column := column + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
        kind = cell.get(f"{CALC}value-type") or cell.get(f"{OFFICE}value-type")
        if kind or len(cell):
            width = column
        if not kind and cell.get(f"{TABLE}formula") and not len(cell):
            layout.uncalculated.append((rows[0], columns[0]))
        if (value := misread_value(cell, kind)) is not None:
            limits.SHEET_CELLS.enforce(len(rows) * len(columns), "A repeated cell")
            layout.values |= dict.fromkeys(product(rows, columns), value)
        down, across = (int(cell.get(f"{TABLE}number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        if down or across:
            layout.merged.append(((rows[0], columns[0]), (rows[0] + down, columns[0] + across)))
    return width


def survey_ods(archive: zipfile.ZipFile, title: str) -> tuple[dict[str, Layout], bytes | None]:
    """Survey every sheet, since calamine reads them all. If their cells are scattered, also give a closed-up copy."""
    layouts: dict[str, Layout] = {}
    gaps: list[bool] = []  # for each row in the XML, whether it is an empty one
    area = closed_area = 0
    for sheet, elements in groupby(ods_rows(archive), key=itemgetter(0)):
        layout, kept = layouts.setdefault(sheet, Layout()), list[int]()
        row = height = widest = 0
        for _, element in elements:
            rows = range(row, row := row + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            width = survey_ods_row(element, rows, layout)
            height, widest = row if width else height, max(widest, width)
            limits.SHEET_CELLS.enforce(closed_area + widest * (len(kept) + len(rows) * bool(width)), title)
            gaps.append(not width)
            kept.extend(rows if width else rows[:1])
            if width and element.get(f"{TABLE}visibility") in ("collapse", "filter"):
                layout.hidden_rows.update(rows)
        layout.rows, area, closed_area = kept, area + height * widest, closed_area + len(kept) * widest
    if area < SPARSE_CELLS + 2 * closed_area:
        return {sheet: replace(layout, rows=None) for sheet, layout in layouts.items()}, None
    is_gap = iter(gaps)

    def edit(tag: str, attributes: dict[str, str]) -> None:
        if tag == "table-row" and next(is_gap):
            attributes.pop("table:number-rows-repeated", None)

    return layouts, rewrite_part(archive, "content.xml", edit)
