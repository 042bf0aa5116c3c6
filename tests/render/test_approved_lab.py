"""The whole text of the solution and the statement, on unlike tables."""

import pytest
from support import ROOT, assert_approved

import reportgen

PATIENTS = ROOT / "tests" / "released" / "format-1" / "patients.csv"
REPORTS = {
    "lab": (None, {}),
    "statement": (None, {"edition": "statement"}),
    "lab-with-a-factor": (PATIENTS, {"target": "y", "edition": "lab", "sampling": "stratified", "folds": 5}),
    "statement-with-a-factor": (PATIENTS, {"target": "y", "edition": "statement", "listings": "python"}),
}


@pytest.mark.parametrize("name", REPORTS)
def test_the_text_is_the_approved_one(name):
    table, options = REPORTS[name]
    assert_approved(name, reportgen.analyse(table, **options).html())
