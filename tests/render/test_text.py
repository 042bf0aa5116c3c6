"""What a reader sees."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader
from support import (
    AWKWARD_NAMES,
    Page,
    awkward_patients,
    flat,
    french,
    page_text,
    patients,
    pdf_text,
    plain,
    predictions,
)

import reportgen
from reportgen.render import french as write

AWKWARD = {"target": "y", "positive": "$oui$ & {{ y }}"}


def test_the_published_figures_stand_in_the_page_and_the_pdf(lab):
    for text in (plain(Page.at(lab).text.replace("|", " ")), pdf_text(lab / "rapport.pdf")):
        cells = {"vrais négatifs": 103, "faux négatifs": 51, "faux positifs": 7, "vrais positifs": 14}
        assert [name for name, count in cells.items() if f"{count} {name}" not in text] == []
        for figure in ("0,2153846", "0,9363636", "0,5758741", "validation croisée est de 0,669", "p = 0,15"):
            assert figure in text
        assert "n’est pas significatif" in text
        assert "biais" not in text


def rounds_from(shown, numbers):
    """Whether a number as printed is one of these, rounded."""
    digits = shown.removesuffix("%").strip().replace(",", ".").replace("−", "-")
    scale, decimals = 100 if shown.endswith("%") else 1, len(digits.partition(".")[2])
    return bool((np.abs(numbers * scale - float(digits)) <= 0.5001 * 10.0**-decimals).any())


@pytest.mark.parametrize(
    ("table", "options"),
    [(None, {}), (None, {"seed": 7, "seeds": 5}), (patients(), {"target": "y", "edition": "lab", "seed": 3})],
)
def test_every_decimal_shown_is_in_results_json(pango, table, options):
    reportgen.analyse(table, **options).save("out")
    results = json.loads(Path("out/results.json").read_text(encoding="utf-8"))
    curves = re.compile(r"roc\.(false|sens)|precision_recall|calibration|edges|cloud|fold_|\.accuracy\.\d|thresholds")
    stored = [v for path, v in flat(results).items() if isinstance(v, float) and not curves.search(path)]
    for cut in (results["holdout"]["thresholds"][step] for step in (30, 50)):
        stored += [cut["tp"] / (cut["tp"] + cut["fn"]), cut["tp"] / (cut["tp"] + cut["fp"])]
    stored.append((cut["tp"] + cut["fn"]) / results["holdout"]["test_rows"])
    page = Page(re.sub(r"(?s)(<svg.*?>).*?</svg>", r"\1", Path("out/index.html").read_text(encoding="utf-8")))
    shown = set(re.findall(r"(?<!< )(?<![\d,])−?\d+,(?:\d{3,}|\d %)(?! ×)", plain(page.prose)))
    assert len(shown) > 25
    assert [each for each in shown if not rounds_from(each, np.array(stored))] == []
    printed = pdf_text("out/rapport.pdf")
    assert [each for each in shown if each not in printed] == []
    holdout = results["holdout"]
    for value in (holdout["roc"]["auc"], holdout["metrics"]["accuracy"], results["cross_validation"]["accuracy"]):
        assert french(value) in shown


REPORTS = {
    "lab": (None, {}),
    "statement": (None, {"edition": "statement"}),
    "lab with one predictor": (patients(), {"target": "y", "edition": "lab", "features": ["dose"], "threshold": 1}),
    "lab with groups": (patients().assign(g=lambda t: t.index // 3), {"target": "y", "edition": "lab", "group": "g"}),
    "evaluation": (patients(20_000), {"target": "y", "sampling": "stratified", "seeds": 2}),
    "tiny and separated": (patients(12), {"target": "y", "folds": 12}),
    "test set and subgroups": (patients(), {"target": "y", "test_where": "dose=3", "by": ["ward"], "threshold": 0.3}),
    "scores": (predictions(), {"target": "y", "scores": ["forest", "boosting", "marker"]}),
}


@pytest.mark.parametrize("name", REPORTS)
def test_typography_is_french_in_text_figures_and_alternative_text(name):
    table, options = REPORTS[name]
    page = Page(re.sub(r'class="number"[^>]*>[\d.]+<', "><", reportgen.analyse(table, **options).html()))
    text = "|".join([page.prose, *page.alts]).replace("version 3.6", "")
    faults = {
        "decimal point": r"\d\.\d",
        "hyphen for minus": r"(?<![\w’])-\d",
        "straight quote": "['\"]",
        "space before ; ! ? %": r"(?<!\u202f)[;!?%]",
        "space before :": r"(?<!\u00a0):",
        "space in guillemets": r"«(?!\u00a0)|(?<!\u00a0)»",
        "stray space": r" [,.)]|\( ",
        "ungrouped thousands": r"(?<![\d,])\d{5,}",
        "plural": r"(?<![\d,\u202f])[01]\u00a0(lignes|plis|observations|positives)|\b[2-9]\u00a0(ligne|pli)\b",
        "Python": r"\b(None|nan|inf|True|False)\b|0,000(?!\d)\)",
    }
    found = {kind: re.findall(f".{{0,25}}(?:{pattern}).{{0,15}}", text) for kind, pattern in faults.items()}
    assert {kind: places for kind, places in found.items() if places} == {}


def test_number_formats():
    assert write.number(-1234.5678, 2) == "−1\u202f234,57"
    assert write.number(-0.0001) == "0,000"
    assert write.significant(0.000012345) == "1,23\u00a0×\u00a010⁻⁵"
    assert [plain(write.p_value(p)) for p in (1e-9, 0.0498, 0.1545)] == ["p < 0,001", "p = 0,0498", "p = 0,15"]
    assert [plain(write.percent(share)) for share in (0.9999, 1, 0.25)] == ["99,99 %", "100,0 %", "25,0 %"]
    assert write.odds(1.00002) == "1,000020"
    assert [write.ratio(1.002, bounds) for bounds in ((1.002, 2), (1.01, 2))] == ["1,002", "1,00"]
    assert [write.ratio(value) for value in (0.0567, 56.78)] == ["0,057", "56,8"]
    assert [plain(write.ratio(value)) for value in (1e-7, 1e6, 2e6)] == ["< 10⁻⁶", "1 000 000", "> 10⁶"]


def test_the_text_follows_the_results():
    strong = page_text(features=["Sex", "Pclass", "Age"], seeds=0)
    assert "ce gain est significatif" in strong
    assert "ne fait donc pas mieux" in page_text(threshold=0.3, seeds=0)
    assert "C’est une coïncidence" in page_text(seeds=0)
    assert "C’est une coïncidence" not in page_text(seed=1, seeds=0)
    flipped = predictions().assign(forest=lambda table: 1 - table["forest"])
    assert "à l’envers" in page_text(flipped, target="y", scores=["forest"])


@pytest.mark.parametrize("edition", ["lab", "evaluation"])
def test_users_text_stays_text(pango, edition):
    title = "</title><b>L'été</b> : {% x %} $5$"
    reportgen.analyse(awkward_patients(), **AWKWARD, edition=edition, title=title, author="<i>A</i>").save(".")
    html = Path("index.html").read_text(encoding="utf-8")
    page, printed = Page(html), pdf_text("rapport.pdf")
    for typed in (*AWKWARD_NAMES, title, "<i>A</i>", '$a$ <b> "q"', AWKWARD["positive"]):
        assert typed in page.text
        assert typed.replace(" ", "") in printed.replace(" ", "")
    assert "<script>alert" not in html
    assert not re.search(r"&(#\d+|[a-z]+);", " ".join([page.text, printed, *page.alts])), "escaped twice"
    assert PdfReader("rapport.pdf").metadata.title == title
    figures = Page("".join(re.findall(r"(?s)<svg.*?</svg>", html))).text
    assert f"|{AWKWARD['positive']}|" in figures
    assert "|_non <i>|" in figures


def test_the_evaluation_holds_no_row_identifier_score_or_path(pango, tmp_path):
    table = predictions(60).assign(patient_id=[f"PAT-{row:04}" for row in range(60)])
    table["boosting"] = table["boosting"].round(7)
    table["marker"] += table["boosting"]
    table.to_csv("t.csv", index=False)
    for options in ({"scores": ["boosting", "marker"]}, {"group": "patient_id"}, {"folds": 60}):
        reportgen.analyse(tmp_path / "t.csv", target="y", **options).save("out")
        written = [Path("out", name).read_text(encoding="utf-8") for name in ("index.html", "results.json")]
        everything = " ".join([*written, pdf_text("out/rapport.pdf")])
        assert "PAT-" not in everything
        assert tmp_path.name not in everything
        numbers = np.array([value for value in flat(json.loads(written[1])).values() if isinstance(value, float)])
        assert np.abs(numbers[:, None] - table[["boosting", "marker"]].to_numpy().ravel()).min() > 1e-8


def test_the_page_is_small_and_does_not_grow_with_the_rows(lab):
    assert (lab / "index.html").stat().st_size < 1_000_000
    options = {"target": "y", "edition": "lab", "features": ["age", "dose"]}
    small, large = (len(reportgen.analyse(patients(rows), **options).html()) for rows in (2_000, 60_000))
    assert large < 1.03 * small
