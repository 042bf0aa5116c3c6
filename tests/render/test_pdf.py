import datetime
import errno
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pdfplumber
import pytest
from oversized import COLUMNS, PICTURES, write_oversized_section
from pypdf import PdfReader
from support import COMMAND, awkward_patients, output_of, patients, pdf_text, predictions, program, write

import reportgen
from reportgen.render.folders import Folders
from reportgen.render.markup.assets import Assets
from reportgen.render.pdf import to_pdf

MARGIN, TEXT_BOTTOM = 22 * 72 / 25.4, 841.89 - 18 * 72 / 25.4
MARKDOWN = """
# Le coefficient $\\beta_0$

Soit $v^2$ et ($\\hat{p}$), *voir* [ce site](https://example.org) : $$\\frac{a}{b}$$

1. `code`

| A | B |
| - | - |
| $x$ | 2 |
"""


def forty_long_terms():
    random = np.random.default_rng(0)
    names = [
        f"Concentration moyenne du marqueur n° {i} à l’admission" if i % 2 else "x" * 90 + str(i) for i in range(40)
    ]
    table = pd.DataFrame(random.normal(size=(600, 40)) * np.geomspace(1e-6, 1e6, 40), columns=names)
    return table.assign(y=(table.iloc[:, 20] > random.normal(size=600)).map({True: "Décès " * 9, False: "Survie " * 9}))


@pytest.fixture(scope="module")
def pdfs(lab, tmp_path_factory):
    own = tmp_path_factory.mktemp("own")
    write(own / "sections/mine.md", MARKDOWN)
    oversized = write_oversized_section(tmp_path_factory.mktemp("oversized"))
    wide = {"target": "y", "positive": "Décès " * 9}
    ten = patients().join(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 7))).add_prefix("z"))
    reports = {
        "statement": reportgen.analyse(edition="statement", listings="python"),
        "evaluation": reportgen.analyse(ten, target="y", author="Équipe", date=datetime.date(2027, 3, 1)),
        "awkward": reportgen.analyse(awkward_patients(), target="y", positive="_non <i>"),
        "markdown": reportgen.analyse(edition="statement", sections=["introduction"], templates=own),
        "oversized": reportgen.analyse(edition="statement", sections=["introduction"], templates=oversized),
        "scores": reportgen.analyse(predictions(), target="y", scores=["forest", "boosting", "marker"]),
        "wide evaluation": reportgen.analyse(forty_long_terms(), **wide),
        "wide lab": reportgen.analyse(forty_long_terms(), **wide, edition="lab"),
    }
    saved = {name: each.save(tmp_path_factory.mktemp("pdf"), ["pdf"]).written[0] for name, each in reports.items()}
    return saved | {"lab": lab / "rapport.pdf"}


def test_every_edition_passes_pdf_ua_1(pdfs):
    command = [program("verapdf"), "--flavour", "ua1", "--format", "text", "--verbose", *pdfs.values()]
    verdicts = subprocess.run(command, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in verdicts.splitlines()] == ["PASS"] * len(pdfs), verdicts


def test_the_lab_is_an_a4_document_with_its_results_inside(lab):
    reader = PdfReader(lab / "rapport.pdf")
    assert [round(side) for side in reader.pages[0].mediabox[2:]] == [595, 842]
    assert (reader.root_object["/Lang"], reader.metadata.creation_date) == ("fr", None)
    assert reader.attachments["results.json"] == [(lab / "results.json").read_bytes()]
    assert not any(page.images for page in reader.pages)
    contents = reader.pages[0].extract_text()
    sections = [entry for entry in reader.outline[1] if not isinstance(entry, list)]
    assert len(sections) == 8
    for entry in sections:
        title = re.escape(entry.title.partition(" ")[2])
        assert re.search(rf"{title}[ .]+{reader.get_destination_page_number(entry) + 1}\b", contents)
    assert "validation croisée" in reader.pages[3].extract_text()


def test_the_evaluation_is_short_with_the_answer_first(pdfs):
    reader = PdfReader(pdfs["evaluation"])
    assert len(reader.pages) <= 10
    assert all(
        words in reader.pages[0].extract_text()
        for words in ("Synthèse", "AUC", "Pente de calibration", "1er mars 2027")
    )


@pytest.mark.parametrize("name", ["lab", "statement", "evaluation", "scores", "wide evaluation", "wide lab"])
def test_pages_are_well_filled_and_nothing_is_stranded_or_overflows(pdfs, name):
    with pdfplumber.open(pdfs[name]) as pdf:
        for page in pdf.pages:
            marks = [char for char in page.chars if char["text"].strip()]
            assert min(char["x0"] for char in marks) > MARGIN - 1
            assert max(char["x1"] for char in marks) < page.width - MARGIN + 1
            body = page.crop((0, MARGIN - 12, page.width, TEXT_BOTTOM + 4))
            lines = sorted(body.extract_text_lines(), key=lambda line: line["bottom"])
            assert not re.match(r"Figure \d+\.", lines[0]["text"])
            assert not re.match(r"Tableau \d+\.|Question \d+$", lines[-1]["text"])
            assert lines[-1]["chars"][-1]["size"] < 11, "a heading ends the page"
            end = max(each["bottom"] for each in (*lines, *body.curves))  # a displayed formula is drawn as curves
            assert page is pdf.pages[-1] or end > 0.6 * page.height


def test_pictures_tables_and_formulas_of_any_size_fit_the_sheet(pdfs):
    with pdfplumber.open(pdfs["oversized"]) as pdf:
        for page in pdf.pages:
            shapes = [*page.images, *page.rects, *page.curves]
            for mark in [*shapes, *(char for char in page.chars if char["text"].strip())]:
                assert MARGIN - 1 < mark["x0"] <= mark["x1"] < page.width - MARGIN + 1
            assert all(shape["bottom"] < TEXT_BOTTOM + 1 for shape in shapes)
        proportions = [image["width"] / image["height"] for page in pdf.pages for image in page.images]
        digits = [char for page in pdf.pages for char in page.chars if "Sans" in char["fontname"]]
    wide, tall = (width / height for width, height in PICTURES.values())
    assert proportions == pytest.approx([wide, tall, wide], rel=0.01)
    assert min(char["size"] for char in digits) > 7.5
    text = pdf_text(pdfs["oversized"])
    assert re.findall(r"10(\d\d),25", text) == [f"{column:02}" for column in range(COLUMNS)]
    assert text.count("Tableau 1.") == 1


def test_a_figure_that_may_span_pages_keeps_its_caption_with_its_last_panel(pango):
    write(
        "own/editions/evaluation.html",
        """{% for room in range(170, 290, 12) %}
        <div style="break-before: page; height: {{ 730 - room }}pt"></div>
        <figure class="many">{% for _ in range(2) %}
        {% call plot("odds_ratios", table.terms, results.model.effects, table.labels) %}Cotes.{% endcall %}
        {% endfor %}<figcaption>{{ "Une longue légende. " * 15 }}</figcaption></figure>{% endfor %}""",
    )
    reportgen.analyse(patients(), target="y", straight=True, templates="own").save("out", ["pdf"])
    pages = [page.extract_text() for page in PdfReader("out/rapport.pdf").pages]
    with_caption = [text for text in pages if "légende" in text]
    assert len(with_caption) == 10
    assert {text.count("Rapport de cotes") for text in with_caption} == {1, 2}


def test_an_option_is_never_cut_at_its_dashes_and_long_code_still_wraps(pango):
    # Each paragraph is a little longer than the last, so that one of the options falls at the end of a line.
    sentences = ["mot " * 15 + "i " * count + "(`--categorical`)." for count in range(40)]
    write("own/sections/options.md", "\n\n".join(["# Options", *sentences, "`" + "long_name " * 30 + "`"]))
    reportgen.analyse(edition="statement", sections=["introduction"], templates="own").save("out", format=["pdf"])
    with pdfplumber.open("out/rapport.pdf") as pdf:
        words = [word for page in pdf.pages for word in page.extract_words()]
        right_edge = pdf.pages[0].width - MARGIN
    assert [word["text"] for word in words if "categorical" in word["text"]] == ["(--categorical)."] * 40
    assert max(word["x1"] for word in words) <= right_edge + 1


def test_the_same_inputs_give_the_same_bytes_in_another_process_and_folder(lab):
    Path("matplotlibrc").write_text("lines.linewidth: 9\nfont.size: 30\n")
    output_of([*COMMAND, "build", "--out", "a/b"], PYTHONHASHSEED="17", TZ="Asia/Tokyo", LC_ALL="C")
    for name in ("index.html", "rapport.pdf", "results.json"):
        assert Path("a/b", name).read_bytes() == (lab / name).read_bytes()


def test_the_bytes_repeat_without_harfbuzzs_subsetter(pango, monkeypatch):
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    report = reportgen.analyse(predictions(), target="y", scores=["marker"])
    first = report.save("a", ["pdf"]).written[0].read_bytes()
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert report.save("b", ["pdf"]).written[0].read_bytes() == first


def test_without_pango_nothing_is_written_and_the_remedy_is_given():
    Path("weasyprint.py").write_text("print('banner')\nraise OSError('cannot load library')")
    done = subprocess.run([*COMMAND, "build"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, Path("output").exists()) == (2, "", False)
    assert re.search(r"cannot load library\n.*\n(.*pango.*\n)+.*--format html,json", done.stderr)
    output_of([*COMMAND, "build", "--format", "html,json"])
    assert json.loads(Path("output/results.json").read_bytes())["holdout"]


def test_homebrews_folder_is_searched_while_pango_loads():
    Path("weasyprint.py").write_text("import os\nraise OSError(os.environ['DYLD_FALLBACK_LIBRARY_PATH'])")
    done = subprocess.run([*COMMAND, "build", "--edition", "statement"], capture_output=True, text=True)
    assert "/opt/homebrew/lib" in done.stderr


def small_pdf(text):
    style = "@font-face { font-family: a; src: url(asset:fonts/SourceSans3-Regular.ttf) } p { font-family: a }"
    html = f"<html lang=fr><title>a</title><style>{style}</style><p>{text}"
    return to_pdf(html, Assets(Folders(Path.cwd())), "", None)


def test_a_character_that_no_font_has_is_named(pango):
    command = [*COMMAND, "build", "--edition", "statement", "--title", "a\u0378\uf0b7"]  # no script has the first
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, Path("output/rapport.pdf").exists()) == (0, True)
    assert re.search(r"the PDF shows a box for .*U\+0378", done.stderr)
    assert re.search(r"the PDF shows a box for .*U\+F0B7", done.stderr)


def test_nothing_is_left_in_the_temporary_folder(pango):
    Path("temporary").mkdir()
    output_of([*COMMAND, "build", "--edition", "statement", "--format", "pdf"], TMPDIR=str(Path("temporary").resolve()))
    assert list(Path("temporary").iterdir()) == []


def test_a_full_temporary_folder_is_a_clear_error(pango, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(reportgen.ReportgenError, match="temporary folder: No space left"):
        small_pdf("a")


def test_a_setting_picks_the_language_of_the_listings(pdfs):
    assert "import pandas" in pdf_text(pdfs["statement"])
    assert "import pandas" not in pdf_text(pdfs["lab"])
    assert "library(caret)" in pdf_text(pdfs["lab"])
