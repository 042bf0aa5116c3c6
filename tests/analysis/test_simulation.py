"""The verdicts' error rates, on a few of the simulation's tables. The bounds allow for so small a number of them."""

import runpy

import pytest
from support import ROOT

SIMULATION = runpy.run_path(ROOT / "benchmarks" / "simulation.py")


def rate(lines, truth, verdict, tables=120):
    (table,) = (table for name, table, *_ in SIMULATION[lines] if name == truth)
    return SIMULATION["measure"](truth, table, verdict, tables=tables, seed=1)[0]


@pytest.mark.parametrize(
    ("truth", "verdict"),
    [
        ("Noise, 600 rows in 4 groups", "discriminates"),
        ("Right probabilities, 1,000 rows", "poor"),
        ("Right probabilities, 600 rows in 4 groups that differ", "poor"),
        ("Right probabilities with two decimals, 5,000 rows, 2 % positive", "poor"),
        ("A weak score that bends by 7 points, 8,000 rows", "good"),
        ("16 equal centres, 6,000 rows", "unequal"),
    ],
)
def test_a_wrong_verdict_is_rare(truth, verdict):
    assert rate("WRONG", truth, verdict) <= 0.08


@pytest.mark.parametrize(
    ("truth", "verdict", "least"),
    [
        ("Right probabilities, 4,000 rows", "good", 0.8),
        ("Halved probabilities, 600 rows in 4 groups", "poor", 0.9),
        ("1 centre of 10 at chance, 1,500 rows", "unequal", 0.9),
    ],
)
def test_a_right_verdict_is_usual(truth, verdict, least):
    assert rate("RIGHT", truth, verdict) >= least


def test_a_useless_marker_is_seldom_said_to_add_something():
    assert rate("WRONG", "The same, 5 predictors, 3,000 rows", "adds something", tables=60) <= 0.1


def test_the_out_of_fold_auc_is_near_the_truth():
    _, model = SIMULATION["INTERVALS"][0]
    _, _, error, holds_auc, _ = SIMULATION["measure_intervals"](model, tables=40)
    # Hanley and McNeil's standard error is 0.033 for these 250 rows, and 0.074 for the 50 of one holdout.
    assert error <= 0.048
    assert holds_auc >= 0.85


def test_the_manual_gives_a_rate_for_every_line():
    manual = (ROOT / "docs" / "verdicts.md").read_text("utf-8")
    for truth, _, *verdicts in (*SIMULATION["WRONG"], *SIMULATION["RIGHT"]):
        assert f"| {truth} | {', '.join(verdicts)} |" in manual
