"""Making tables, pictures and boxes of any size fit the sheet and the screen.

WeasyPrint lets a table that is too wide run off the sheet, and runs no script that could measure it. So widths are
estimated here from the number of characters. In the page, page.js measures them instead.
"""

import re
from collections.abc import Sequence

from reportgen.render.markup.tree import Node, Tree, add_class, as_typed, attribute, insert_before

# A large block that is kept whole leaves much of the previous page empty. Past these sizes, it may break across pages.
MOST_ROWS = 9
MOST_TABLE_TEXT, MOST_CALLOUT_TEXT = 700, 1300  # characters
# Past these numbers of characters, the cells of a row, or a column's heading, may wrap.
MOST_ROW_TEXT, MOST_HEADING_TEXT = 70, 24
# Past these lengths, a word may be cut anywhere. WeasyPrint measures such a cell letter by letter, so few cells may.
LONGEST_WORD, LONGEST_NUMBER = 16, 40

# Widths on the sheet, in ems of a table's text.
LINE_WIDTH, CHARACTER_WIDTH, CELL_PADDING = 49.5, 0.5, 1.0
SMALLEST_SCALE = 0.8


def add_layout_classes(tree: Tree) -> None:
    """Give the classes by which the stylesheets let a large block break across pages or lines."""
    for picture in tree.css("main svg[width][height]:not([viewBox], [width$='%'], svg svg)"):  # It could not shrink.
        picture.attrs["viewBox"] = re.sub("[a-z]", "", f"0 0 {picture.attrs['width']} {picture.attrs['height']}")
    for table in tree.css("main table:not(.scroll table, .slider table, table table)"):
        put_in_scrolling_box(table)
    for table in tree.css(".scroll > table"):
        if len(table.css("tbody tr")) > MOST_ROWS or count_characters(table.css("tbody")) > MOST_TABLE_TEXT:
            add_class(table, "long")
        if any(count_characters(row.css("td")) > MOST_ROW_TEXT for row in table.css("tr")):
            add_class(table, "crowded")
    for selector, most, name in ((".callout", MOST_CALLOUT_TEXT, "long"), ("thead th", MOST_HEADING_TEXT, "wordy")):
        for element in tree.css(selector):
            if count_characters([element]) > most:
                add_class(element, name)
    for selector, most in (
        ("th, .text td, :is(.effects, .pairs) td:nth-child(2)", LONGEST_WORD),
        ("td", LONGEST_NUMBER),
    ):
        for cell in tree.css(selector):
            if measure_longest_word(cell) > most:
                add_class(cell, "long-word")


def put_in_scrolling_box(table: Node) -> None:
    insert_before(table, '<div class="scroll" tabindex="0"></div>')
    assert table.prev
    table.prev.insert_child(table, move=True)


def count_characters(elements: Sequence[Node]) -> int:
    return sum(len(" ".join(element.text().split())) for element in elements)


def measure_longest_word(cell: Node) -> int:
    """Count the characters of the longest run that a line cannot break. A no-break space is part of such a run."""
    return max(map(len, re.split(r"[ \n]+", cell.text())))


def fit_tables_to_sheet(tree: Tree) -> None:
    """Make each table fit the PDF's width.

    One that is too wide has its cells wrapped. If that is not enough its text is made smaller, and as a last resort
    each row becomes a card of named values, as on a phone.
    """
    for table in tree.css(".scroll > table"):
        rows = [row.css("th, td") for row in table.css("tr")]
        columns = [[row[index] for row in rows if index < len(row)] for index in range(max(map(len, rows), default=0))]
        if sum(map(estimate_unwrapped, columns)) > LINE_WIDTH:
            add_class(table, "crowded")
        scale = LINE_WIDTH / max(sum(map(estimate_narrowest, columns)), LINE_WIDTH)
        if scale < SMALLEST_SCALE and not table.css_first("[colspan], [rowspan]"):
            add_class(table, "cards")
            for heading, *cells in columns:
                for cell in cells:
                    cell.attrs["data-heading"] = as_typed(heading.text())
        elif scale < 1:
            table.attrs["style"] = f"font-size: {0.95 * scale:.2f}em; {attribute(table, 'style')}"


def estimate_unwrapped(column: Sequence[Node]) -> float:
    """Estimate a column's width as the stylesheet has it at first: headings wrap, and values do not."""
    longest_value = max((count_characters([cell]) for cell in column if cell.tag == "td"), default=0)
    return max(longest_value * CHARACTER_WIDTH + CELL_PADDING, estimate_narrowest(column))


def estimate_narrowest(column: Sequence[Node]) -> float:
    """Estimate a column's width once all its cells are wrapped."""
    lengths = [
        LONGEST_WORD if "long-word" in attribute(cell, "class") else measure_longest_word(cell) for cell in column
    ]
    return max(lengths) * CHARACTER_WIDTH + CELL_PADDING
