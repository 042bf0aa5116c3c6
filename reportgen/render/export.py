"""Exporting the report's figures and tables as separate files, for a manuscript.

They are taken from the rendered report, so they bear its numbers and disclose nothing that it does not.
"""

import base64
import datetime
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import xlsxwriter

from reportgen.render.figures.drawing import LINE_POINTS, parse_svg, prepare_for_embedding
from reportgen.render.folders import SHIPPED
from reportgen.render.french import NARROW
from reportgen.render.markup.assets import data_url
from reportgen.render.markup.tree import Node, Tree, as_typed, attribute
from reportgen.render.markup.typography import read_words

FIGURE_FILE, TABLES_FILE = "figures/figure-{number}.svg", "tableaux.xlsx"
FONT_FILE = SHIPPED / "fonts" / "SourceSans3-Regular.ttf.woff2"
# Editors ignore an embedded font, and LibreOffice reads only the first name. So that is one that editors have, and is
# about as narrow as ours. The embedded font goes by that name too, and browsers use it.
FONT_NAME = "Calibri"
PICTURE_HEIGHT, ROW_GAP = 300, 6  # points
SIDE_MARGIN = 40  # points. Without Calibri an editor may take DejaVu Sans, in which a long name is this much wider.

# A whole part has at most 15 digits, which is all that a spreadsheet keeps. A longer number stays text.
WHOLE_PART = rf"−?(0|[1-9]\d{{0,2}}({NARROW}\d{{3}}){{0,4}})"
FRENCH_NUMBER = re.compile(rf"(?P<whole>{WHOLE_PART})(,(?P<decimals>\d+))?(?P<percent>\s%)?")
FIRST_ROW = 2  # under the caption and an empty row
WIDEST_COLUMN = 320  # pixels
LONGEST_SPAN = 1000  # HTML's limit on colspan, which keeps a mistyped span from filling the memory
CREATED = datetime.datetime(2000, 1, 1)  # the clock's time would change the bytes at each build


@dataclass(frozen=True)
class Block:
    """A rectangle of a figure: a panel, a picture, or several of them put together. Its sizes are in points."""

    element: Element
    width: float
    height: float


def write_figures(tree: Tree) -> dict[str, bytes]:
    """Return an SVG for each numbered figure, by file name. Its panels and pictures are arranged as in the PDF."""
    files = {}
    for number, caption in enumerate(tree.css("main figure > figcaption"), 1):
        assert caption.parent
        if blocks := list(read_blocks(caption.parent, count(1))):
            figure = arrange(blocks, LINE_POINTS)
            files[FIGURE_FILE.format(number=number)] = write_svg(figure, as_typed(read_words(caption)))
    return files


def read_blocks(element: Node, numbers: Iterator[int]) -> Iterator[Block]:
    """Give a block for each picture under an element. The panels in a <div class="stack"> make a single one."""
    for child in element.iter():
        if child.tag == "img":
            yield read_picture(child, next(numbers))
        elif "stack" in attribute(child, "class").split():
            yield arrange(read_blocks(child, numbers), room=0)
        elif child.tag != "figcaption":
            yield from read_blocks(child, numbers)


def read_picture(picture: Node, number: int) -> Block:
    """Return an <img> as a block. A panel is copied as editable shapes and text, and a user's picture whole."""
    url = attribute(picture, "src")
    if "panel" not in attribute(picture, "class").split() or not url.startswith("data:image/svg+xml;base64,"):
        sizes = {"width": str(LINE_POINTS), "height": str(PICTURE_HEIGHT)}
        return Block(Element("image", {"xlink:href": url, **sizes}), LINE_POINTS, PICTURE_HEIGHT)
    panel = parse_svg(base64.b64decode(url.partition(",")[2]).decode())
    _, _, width, height = map(float, panel.attrib["viewBox"].split())
    prepare_for_embedding(panel, number)
    for element in panel.iter():
        if "href" in element.attrib:  # Word and Illustrator know only the older name
            element.set("xlink:href", element.attrib.pop("href"))
    panel.tag, panel.attrib = "g", {}
    return Block(panel, width, height)


def arrange(blocks: Iterable[Block], room: float) -> Block:
    """Join blocks in centred lines, each as full as this width allows, with their bottoms level."""
    lines: list[list[Block]] = []
    for block in blocks:
        if not lines or measure_line(lines[-1]) + block.width > room:
            lines.append([])
        lines[-1].append(block)
    group, top, width = Element("g"), 0.0, max(map(measure_line, lines), default=0)
    for line in lines:
        left, bottom = (width - measure_line(line)) / 2, top + max(block.height for block in line)
        for block in line:
            SubElement(group, "g", transform=f"translate({left:g} {bottom - block.height:g})").append(block.element)
            left += block.width
        top = bottom + ROW_GAP
    return Block(group, width, max(top - ROW_GAP, 0))


def measure_line(line: Iterable[Block]) -> float:
    return sum(block.width for block in line)


def write_svg(figure: Block, caption: str) -> bytes:
    """Return a self-contained SVG file, which holds the font and has the caption as its title."""
    width, height = figure.width + 2 * SIDE_MARGIN, figure.height + 2 * ROW_GAP
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", width=f"{width:g}pt", height=f"{height:g}pt")
    root.attrib |= {
        "xmlns:xlink": "http://www.w3.org/1999/xlink",
        "viewBox": f"{-SIDE_MARGIN} {-ROW_GAP} {width:g} {height:g}",
        "font-family": f"{FONT_NAME}, Carlito, sans-serif",
        "stroke-linejoin": "round",
    }
    SubElement(root, "title").text = caption
    font = data_url(FONT_FILE.read_bytes(), "font/woff2")
    SubElement(root, "style").text = f"@font-face {{ font-family: {FONT_NAME}; src: url({font}) }}"
    root.append(figure.element)
    svg: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return svg


def write_tables(tree: Tree) -> dict[str, bytes]:
    """Return one workbook under its file name, with a sheet for each numbered table."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        for caption in tree.css("main table > caption"):
            add_sheet(book, caption)
    return {TABLES_FILE: content.getvalue()}


def add_sheet(book: xlsxwriter.Workbook, caption: Node) -> None:
    """Copy a table under its caption. Text is always written as text, so that a spreadsheet never runs it."""
    label, table = caption.css_first(".number"), caption.parent
    assert label and table
    # The user may reword "Tableau", and a sheet's name takes neither these signs nor more than 31 characters.
    sheet = book.add_worksheet(" ".join(re.sub(r"[][:*?/\\'’.]", " ", label.text())[-31:].split()))
    for row, column, cell in locate_cells(table):
        text = as_typed(read_words(cell))
        # A heading stays text even if it looks like a number, since it may be a level's name.
        if cell.tag == "td" and (number := FRENCH_NUMBER.fullmatch(text)):
            value, pattern = read_number(number)
            sheet.write_number(FIRST_ROW + row, column, value, book.add_format({"num_format": pattern}))
        elif text:
            is_column_heading = cell.tag == "th" and attribute(cell, "scope") != "row"
            sheet.write_string(FIRST_ROW + row, column, text, book.add_format({"bold": is_column_heading}))
    sheet.autofit(WIDEST_COLUMN)
    sheet.write_string(0, 0, as_typed(read_words(caption)))  # It comes last, so that it widens no column.


def locate_cells(table: Node) -> Iterator[tuple[int, int, Node]]:
    """Give each cell with its row and its column. One that spans several is placed in the first of them."""
    covered: set[tuple[int, int]] = set()
    for row, line in enumerate(table.css("tr")):
        column = 0
        for cell in line.css("th, td"):
            while (row, column) in covered:
                column += 1
            yield row, column, cell
            spans = [attribute(cell, name) for name in ("rowspan", "colspan")]
            rows, columns = (min(int(span), LONGEST_SPAN) if span.isdecimal() else 1 for span in spans)
            covered |= {(row + down, column + right) for down in range(rows) for right in range(columns)}
            column += 1


def read_number(number: re.Match[str]) -> tuple[float, str]:
    """Give the value of a French number, and the spreadsheet's pattern that shows it as the report does."""
    whole, decimals = number["whole"].replace(NARROW, "").replace("−", "-"), number["decimals"] or ""
    pattern = "#,##0" + ("." + "0" * len(decimals) if decimals else "")
    if number["percent"]:
        return float(f"{whole}.{decimals}e-2"), pattern + " %"
    return float(f"{whole}.{decimals}"), pattern
