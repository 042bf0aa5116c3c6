"""The report's figures and tables as files of their own."""

import io
import re
from xml.etree import ElementTree

import openpyxl
import pytest
from matplotlib.image import imsave
from support import awkward_patients, plain, write

import reportgen
from reportgen.render.markup.tree import parse
from reportgen.render.page import Renderer

SVG = "{http://www.w3.org/2000/svg}"


def export(report, format):
    return Renderer(report._build.settings).export(report._build.document, format)


def workbook(report):
    return openpyxl.load_workbook(io.BytesIO(export(report, "tables")["tableaux.xlsx"]))


@pytest.fixture(scope="module", params=["lab", "evaluation"])
def report(request):
    if request.param == "lab":
        return reportgen.analyse(seeds=2)
    return reportgen.analyse(awkward_patients(), target="y", positive="_non <i>")


@pytest.fixture(scope="module")
def page(report):
    return parse(report.html())


def test_each_figure_is_a_file_with_its_number_its_caption_and_its_words(report, page):
    files = export(report, "figures")
    figures = page.css("figure")
    assert list(files) == [f"figures/figure-{number}.svg" for number in range(1, len(figures) + 1)]
    for number, (content, figure) in enumerate(zip(files.values(), figures, strict=True), 1):
        root = ElementTree.fromstring(content)
        assert plain(root.find(f"{SVG}title").text).startswith(f"Figure {number}. ")
        shown = [text.text().replace("\ufdd0", "'") for text in figure.css("svg text")]
        assert [text.text for text in root.iter(f"{SVG}text")] == shown
        ids = [element.get("id") for element in root.iter() if element.get("id")]
        assert len(ids) == len(set(ids))
        assert set(re.findall(r'(?:url\(|href=")#([\w-]+)', content.decode())) <= set(ids)
        assert b"var(--" not in content
        assert float(root.get("width").removesuffix("pt")) <= 470 + 2 * 40  # The text's width, and the margins.


def test_each_table_is_a_sheet_with_its_number_and_its_cells(report, page):
    book, tables = workbook(report), [caption.parent for caption in page.css("caption")]
    assert book.sheetnames == [f"Tableau {number}" for number in range(1, len(tables) + 1)]
    for sheet, table in zip(book, tables, strict=True):
        assert plain(sheet["A1"].value).startswith(f"{sheet.title}. ")
        assert sheet.max_row == 2 + len(table.css("tr"))
        for cells, row in zip(sheet.iter_rows(min_row=3), table.css("tr"), strict=True):
            for cell, shown in zip(cells, row.css("th, td"), strict=False):
                text = plain(shown.text().replace("\ufdd0", "'").replace("\ufdd1", " "))
                if isinstance(cell.value, int | float):
                    digits = float(text.translate(str.maketrans(",−", ".-", " %")))
                    assert cell.value == pytest.approx(digits / 100 if "%" in text else digits)
                elif not shown.css_first(".math"):
                    assert plain(cell.value or "") == text


def with_only(markup):
    write("own/editions/lab.html", markup)
    return reportgen.analyse(edition="statement", templates="own", seeds=0)


def test_numbers_are_numbers_and_text_is_never_a_formula():
    report = with_only(
        '{% call grid("=1+1", ["=A1", "2020"]) %}{{ row("01", 1234.5 | number(2), -0.669 | percent, 12 | number(0)) }}'
        '{{ row("=HYPERLINK(1)", "+10", "@a", "007", "https://example.org", 0.0001 | p_value(false)) }}'
        '<tr><th rowspan="2">a</th><td colspan="2">b</td><td>c</td></tr><tr><td>d</td></tr>{% endcall %}'
    )
    [sheet] = workbook(report)
    assert [[cell.value for cell in row if cell.value] for row in sheet.iter_rows(min_row=3, max_row=5)] == [
        ["=A1", "2020"],
        ["01", 1234.5, -0.669, 12],
        ["=HYPERLINK(1)", "+10", "@a", "007", "https://example.org", "<\xa00,001"],
    ]
    assert [cell.number_format for cell in sheet[4][1:4]] == ["#,##0.00", "#,##0.0 %", "#,##0"]
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n"}
    assert (sheet["D6"].value, sheet["B7"].value, sheet["E5"].hyperlink) == ("c", "d", None)
    assert export(report, "tables") == export(report, "tables")


def test_a_figure_keeps_its_number_after_one_that_has_no_picture():
    imsave("a.png", [[0, 1]])
    files = export(
        with_only(
            "<figure><pre>a</pre><figcaption>Code.</figcaption></figure>"
            '<figure><img src="a.png" alt="a"><figcaption>Plan.</figcaption></figure>'
        ),
        "figures",
    )
    assert list(files) == ["figures/figure-2.svg"]
    assert b'xlink:href="data:image/png;base64,' in files["figures/figure-2.svg"]
