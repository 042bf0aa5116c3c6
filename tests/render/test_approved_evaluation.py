"""The whole text of the evaluation edition, on unlike tables."""

import pytest
from support import LAB_TABLE, ROOT, assert_approved

import reportgen

TABLES = ROOT / "tests" / "released" / "format-1"
REPORTS = {
    "evaluation-small": (TABLES / "patients.csv", {"target": "y"}),
    "evaluation-with-gaps": (LAB_TABLE, {"target": "Survived", "edition": "evaluation", "threshold": 0.2}),
    "evaluation-on-a-test-set": (
        LAB_TABLE,
        {"target": "Survived", "edition": "evaluation", "test_where": "Pclass=2", "by": "Sex"},
    ),
    "evaluation-of-scores": (TABLES / "predictions.csv", {"target": "y", "scores": ["forest", "boosting", "marker"]}),
}


@pytest.mark.parametrize("name", REPORTS)
def test_the_text_is_the_approved_one(name):
    table, options = REPORTS[name]
    assert_approved(name, reportgen.analyse(table, **options).html())
