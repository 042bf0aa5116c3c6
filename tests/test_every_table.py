"""Whatever gives results.json gives a page and a PDF, with no absurd number in them."""

import re

import numpy as np
import pandas as pd
import pytest
from support import Page, pdf_text, plain

import reportgen

SEEDS = [*range(72), 104, 137, 252, 342, 365, 410]  # the last ones give odds ratios far beyond a million
WITH_PDF = range(0, 72, 7)  # a PDF costs seconds; these cover each way of building
# Ten digits before the decimal comma, a large power of ten, what Python prints for a value that is not there, or a
# sentence that takes « non défini » for a number.
ABSURD = re.compile(
    r"\d(?: \d{3}){3,}|× 10[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]|\b(?:nan|inf|None|True|False)\b|\b(?:de|à|vaut|contre) non défini"
)


def awkward_columns(random, y):
    rows = len(y)
    x = random.normal(size=rows)
    return {
        "constant": np.full(rows, 0.1),
        "one_level": np.full(rows, "France"),
        "rare_levels": [f"v{row // 4}" if row < 40 else "v0" for row in range(rows)],
        "one_exception": np.where(np.arange(rows) == 3, "oui", "non"),
        "rare_flag": (np.arange(rows) % 17 == 0).astype(int),
        "level_of_one_class": np.where(y & (random.random(rows) < 0.4), "sud", random.choice(["est", "nord"], rows)),
        "separating": y + random.random(rows) / 2,
        "x": x + y,
        "double": 2 * (x + y),
        "bent": np.where(y, 2, 0.5) * random.normal(size=rows),
        "skewed": np.exp(2 * x).round(2),
        "mostly_zero": np.maximum(x - 0.7, 0).round(1),
        "gaps": np.where(random.random(rows) < 0.3 + 0.2 * y, np.nan, x**2),
        "gaps_of_one_class": np.where(y, np.nan, x),
        "text_gaps": np.where(random.random(rows) < 0.3, None, random.choice(["a", "b", "c"], rows)),
        "ticked": np.where(random.random(rows) < 0.3, "x", None),
    }


def awkward_scores(random, y):
    p = 1 / (1 + np.exp(-random.normal(2 * y - 1)))
    return {
        "probability": p,
        "rounded": p.round(1),
        "test_result": (p > 0.5).astype(int),
        "perfect": y.astype(float),
        "flat": np.full(len(y), 0.3),
        "tiny": p * 1e-13,
        "backwards": 1 - p,
        "marker": (100 - 30 * p).round(),
    }


def awkward_case(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([24, 60, 250]))
    y = random.random(rows) < random.choice([0.06, 0.5, 0.5, 0.93])
    y[:8] = [True, False] * 4 if seed % 4 else [True, False, False, True, True, False, False, False]
    columns, scores = awkward_columns(random, y), awkward_scores(random, y)
    table = pd.DataFrame({"y": y.astype(int), **columns, **scores, "person": np.arange(rows) // 2})
    table["side"] = np.where(np.arange(rows) % 3 == 0, "test", "development")
    table["z"] = random.normal(size=rows)

    def some(names, most):
        return [str(name) for name in random.choice(list(names), random.integers(1, most + 1), replace=False)]

    by = some(["one_level", "one_exception", "level_of_one_class", "text_gaps", "rare_flag"], 2)
    model = {"features": ["z", *some(columns, 4)], "folds": 4}
    ways = [
        model | {"by": by},
        model | {"edition": "lab", "seeds": 0},
        model | {"test_where": "side=test", "by": by},
        {"scores": some(scores, 3), "by": by},
        model | {"edition": "statement", "seeds": 2},
        model | {"complete_rows": True, "straight": True},
    ]
    return table, ways[seed % len(ways)] | ({"group": "person"} if random.random() < 0.3 else {"no_group": True})


def analysed(seed):
    """None if the table is refused with a message, which a few of them deserve."""
    table, options = awkward_case(seed)
    try:
        return reportgen.analyse(table, target="y", **options)
    except reportgen.ReportgenError:
        return None


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_that_is_analysed_gets_its_page(seed):
    if report := analysed(seed):
        page = Page(report.html())
        assert ABSURD.findall(plain(" | ".join([page.prose, *page.alts]))) == []


@pytest.mark.parametrize("seed", WITH_PDF)
def test_it_gets_its_pdf_too(seed, pango):
    if report := analysed(seed):
        report.save("out", format=["pdf"])
        assert "Données" in pdf_text("out/rapport.pdf") or "données" in pdf_text("out/rapport.pdf")


def test_few_of_those_tables_are_refused():
    refused = [seed for seed in SEEDS if not analysed(seed)]
    assert len(refused) <= len(SEEDS) / 8
    assert len({seed % 6 for seed in WITH_PDF if seed not in refused}) == 6
