"""The statement, and listings that run."""

import html
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader
from support import Page, awkward_patients, flat, french, output_of, patients, pdf_text, plain, rscript

import reportgen

AWKWARD = {
    "positive": "$oui$ & {{ y }}",
    "seed": -3,
    "split": 0.7,
    "threshold": 0.4,
    "folds": 4,
    "sampling": "stratified",
}
LABS = {
    "the lab": (None, {}),
    "text, gaps and awkward names": (awkward_patients(), {"target": "y", **AWKWARD}),
    "groups and redundant terms": (
        patients().assign(g=lambda t: t.index // 3, pli=lambda t: 2 * t["age"], same="a", X=7),
        {"target": "y", "group": "g", "positive": 0},
    ),
    "wild units, invisible marks": (
        patients()
        .assign(age=lambda t: t["age"] * 1e-9, dose=lambda t: t["dose"] * 1e7)
        .replace("cardio", "\u202av\u202c"),
        {"target": "y"},
    ),
    "one predictor": (patients(), {"target": "y", "features": ["dose"]}),
}


@pytest.mark.parametrize("language", ["R", "py"])
@pytest.mark.parametrize("name", LABS)
def test_the_script_prints_the_reports_numbers(name, language):
    table, options = LABS[name]
    report = reportgen.analyse(table, **options, edition="lab", seeds=0)
    report.save("out", [language])
    printed = rscript("tp.R", folder="out") if language == "R" else output_of([sys.executable, "tp.py"], "out")

    def after(label):
        return [float(word) for word in re.search(f"{label} :(.*)", printed)[1].split()]

    holdout, counts = report.results.holdout, report.results.holdout.confusion
    assert f" 0 {counts.tn} {counts.fn} 1 {counts.fp} {counts.tp} " in plain(printed)
    assert after("AUC") == pytest.approx([holdout.roc.auc])
    assert after("Précision") == pytest.approx([holdout.metrics.precision])
    assert after("Validation croisée") == pytest.approx([report.results.cross_validation.accuracy])
    assert after("Axe de Fisher") == pytest.approx(list(report.results.fisher.direction.values()))
    assert "reportgen" not in Path("out", f"tp.{language}").read_text(encoding="utf-8")


def test_the_scripts_are_the_pages_listings():
    reportgen.analyse(seeds=0).save(".", ["html", "r", "py"])
    page = Path("index.html").read_text(encoding="utf-8")
    listings = re.findall(r'(?s)data-language="(\w+)".*?<code>(.*?)</code>', page)
    assert len(listings) == 16
    for language, code in listings:
        script = Path("tp.R" if language == "R" else "tp.py").read_text(encoding="utf-8")
        assert html.unescape(re.sub("<[^>]*>", "", code)) in script


def test_the_report_says_when_the_listings_may_differ():
    table = patients().assign(y=lambda t: t["age"] > 60)
    assert "Limite du code" in reportgen.analyse(table, target="y", edition="lab").html()
    assert "Limite du code" not in reportgen.analyse(patients(), target="y", edition="lab").html()


def searchable(folder):
    """The text, alternative text, attributes, blocks, metadata and attachments of a page and a PDF."""
    source, reader = (folder / "index.html").read_text(encoding="utf-8"), PdfReader(folder / "rapport.pdf")
    outlines = re.compile(r"""data:(font|image/svg)[^"]*?(?="|'\))""")  # glyphs, full of unrelated digits
    page = f"{Page(source).text} {outlines.sub('', source)}"
    attached = [file.decode() for files in reader.attachments.values() for file in files]
    return plain(page), " ".join([pdf_text(folder / "rapport.pdf"), str(reader.metadata), *attached])


def test_no_answer_is_in_the_statement_and_all_are_in_the_solution(lab, lab_results):
    reportgen.analyse(edition="statement").save("out")
    assert {path.name for path in Path("out").glob("[!.]*")} == {"index.html", "rapport.pdf", "donnees.csv"}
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
        assert [f"Question {number}" in text for text in (statement, solution) for number in range(1, 13)] == [
            True
        ] * 24
    assert not PdfReader("out/rapport.pdf").attachments


def test_the_students_table_has_the_used_columns_the_split_and_the_folds(titanic):
    reportgen.analyse(edition="statement").save(".", ["html"])
    table = pd.read_csv("donnees.csv")
    assert list(table) == ["Survived", "Fare", "Fam", "partie", "pli"]
    assert table.iloc[:, :3].equals(titanic[["Survived", "Fare", "Fam"]])
    assert set(table["partie"][[283, 847, 100]]) == {"apprentissage"}  # R's first draws, less 1
    assert table["pli"][:5].tolist() == [4, 8, 1, 3, 5]


def test_a_statements_templates_cannot_reach_the_results():
    Path("own/sections").mkdir(parents=True)
    Path("own/sections/leak.html").write_text("{{ results.holdout.roc.auc }}")
    with pytest.raises(reportgen.ReportgenError, match="'results' is undefined"):
        reportgen.analyse(edition="statement", templates="own").html()
