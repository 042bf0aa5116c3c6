"""What the statement holds, and what it must not."""

import re
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader
from support import Page, flat, french, patients, pdf_text, plain

import reportgen

STARTERS = ("tp.R", "tp.py", "tp.ipynb", "tp.qmd")


def searchable(folder):
    """The text, alternative text, attributes, blocks, metadata and attachments of a page, its scripts and a PDF."""
    source, reader = (folder / "index.html").read_text(encoding="utf-8"), PdfReader(folder / "rapport.pdf")
    # Glyphs and the figures' coordinates are full of unrelated digits.
    outlines = re.compile(r"""data:(font|image/svg)[^"]*?(?="|'\))| (d|x|y|width|height|transform|viewBox)="[^"]*.""")
    page = f"{Page(source).text} {outlines.sub('', source)}"
    attached = [file.decode() for files in reader.attachments.values() for file in files]
    page += "".join((folder / name).read_text(encoding="utf-8") for name in STARTERS)
    return plain(page), " ".join([pdf_text(folder / "rapport.pdf"), str(reader.metadata), *attached])


def test_no_answer_is_in_the_statement_and_all_are_in_the_solution(lab, lab_results):
    reportgen.analyse(edition="statement").save("out")
    written = {path.name for path in Path("out").glob("[!.]*")}
    assert written == {"index.html", "rapport.pdf", "donnees.csv", *STARTERS}
    asked = re.compile(
        r"holdout\.metrics\.(accuracy(_ci.*)?|sensitivity|specificity|precision|balanced_accuracy|no_information_rate)"
        r"|holdout\.roc\.auc.*|cross_validation\.(majority_)?accuracy|fisher\.(direction|standardised).*"
        r"|holdout\.coefficients\..*\.estimate"
    )
    values = [value for path, value in flat(lab_results).items() if asked.fullmatch(path)]
    answers = [*map(french, values), "0,000392", "0,000362", "38,9", "0,908", "0,369"]
    assert len(answers) > 20
    for statement, solution in zip(searchable(Path("out")), searchable(lab), strict=True):
        assert [each for each in answers if each in statement or each.replace(",", ".") in statement] == []
        assert [each for each in answers if each not in solution] == []
        assert all(f"Question {number}" in text for text in (statement, solution) for number in range(1, 14))
    assert not PdfReader("out/rapport.pdf").attachments


def test_the_students_table_has_the_used_columns_the_split_and_the_folds(titanic):
    reportgen.analyse(edition="statement").save(".", ["html"])
    table = pd.read_csv("donnees.csv")
    assert list(table) == ["Survived", "Fare", "Fam", "partie", "pli"]
    assert table.iloc[:, :3].equals(titanic[["Survived", "Fare", "Fam"]])
    assert set(table["partie"][[283, 847, 100]]) == {"apprentissage"}  # R's first draws, less 1
    assert table["pli"][:5].tolist() == [4, 8, 1, 3, 5]


def test_a_spreadsheet_finds_no_formula_in_the_students_table():
    guarded, harmless = ["=1+1", "'=1+1", "+65 ans", "-2+A1", "@SUM(A1)", '=""'], ["-1", "+2,5", "++", "+/-", "a=b"]
    table = patients(330).assign(**{"=note": (guarded + harmless) * 30, "ward": lambda t: "-" + t["ward"]})
    table["y"] = table["y"].map({0: "-", 1: "+oui"})
    report = reportgen.analyse(table, target="y", positive="+oui", also=["=note"], edition="statement")
    report.save(".", ["html"])
    written = pd.read_csv("donnees.csv", dtype=str)
    assert written["'=note"][:11].tolist() == [f"'{text}" for text in guarded] + harmless
    assert set(written["ward"]) == {"'-Urgences", "'-Gériatrie", "'-cardio"}
    assert set(written["y"]) == {"-", "'+oui"}
    assert "valeur positive : '+oui|" in plain(Page.at(".").text)


def test_a_statements_templates_cannot_reach_the_results():
    Path("own/sections").mkdir(parents=True)
    Path("own/sections/leak.html").write_text("{{ results.holdout.roc.auc }}")
    with pytest.raises(reportgen.ReportgenError, match="'results' is undefined"):
        reportgen.analyse(edition="statement", templates="own").html()


@pytest.mark.parametrize(("language", "other"), [("r", r"Python|pandas|statsmodels"), ("python", r"\bR\b|caret|pROC")])
def test_the_pdf_speaks_of_one_language_and_has_no_methods(pango, language, other):
    reportgen.analyse(edition="statement", listings=language).save(".", ["pdf"])
    text = pdf_text("rapport.pdf")
    assert re.findall(other, text) == []
    assert "Méthodes" not in text
    assert "apprentissage si la ligne sert à ajuster le modèle" in text
    assert "pli de 1 à 10" in text
