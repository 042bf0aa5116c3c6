"""What is stored of an evaluation's curves: fine enough to choose a threshold, too coarse to single out a row."""

import numpy as np
import pandas as pd
import pytest
from support import patients

import reportgen
from reportgen.analysis.evaluation import evaluate
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.steps import every_hundredth, roundest, spaced_steps
from reportgen.analysis.people import People


def scored(seed, rows=None, centre=None):
    random = np.random.default_rng(seed)
    rows, centre = rows or int(random.integers(12, 600)), random.uniform(-4, 4) if centre is None else centre
    score = 1 / (1 + np.exp(-random.normal(centre, 1.2, rows)))
    if seed % 3 == 2:
        score = score.round(2)
    return np.append([True, False], random.random(rows - 2) < score[2:]), score


def in_full(truth, score, threshold=0.5, kind="probability"):
    ranking = Ranking(truth, score)
    return evaluate(ranking, threshold, ranking, People(ranking.groups), kind=kind, in_full=True)


def rows_at_each_point(evaluation):
    """For each stored series, how many rows lie above each of its points."""
    positives, negatives, roc = evaluation.positives, evaluation.rows - evaluation.positives, evaluation.roc
    counts = evaluation.distribution
    series = {
        "roc": np.multiply(roc.sensitivity, positives) + np.multiply(roc.false_positive_rate, negatives),
        "thresholds": [cut.flagged for cut in evaluation.thresholds],
        "histogram": np.cumsum([0, *np.add(counts.negatives, counts.positives)[::-1]]),
    }
    if evaluation.calibration:
        series["bins"] = np.cumsum([0, *(each.rows for each in evaluation.calibration.bins[::-1])])
    return {name: np.unique(np.round(rows)) for name, rows in series.items()}


def closest(rows):
    return np.diff(np.unique(rows)).min(initial=999)


@pytest.mark.parametrize("seed", range(60))
def test_no_two_points_are_under_five_rows_apart_even_across_curves(seed):
    truth, score = scored(seed)
    for found in (in_full(truth, score, 0.37), in_full(truth, 300 * score - 20, None, "marker")):
        series = rows_at_each_point(found)
        assert {name: closest(rows) for name, rows in series.items() if closest(rows) < 5} == {}
        together = np.concatenate(list(series.values()))
        assert closest(together[(together > 0) & (together < len(truth))]) >= 5
        assert (series["roc"][0], series["roc"][-1], series["histogram"][-1]) == (0, len(truth), len(truth))


@pytest.mark.parametrize("seed", range(20))
def test_each_stored_threshold_gives_its_counts(seed):
    truth, score = scored(seed)
    found = in_full(truth, score, 0.325)
    assert 0.325 in [cut.threshold for cut in found.thresholds]
    for cut in (*found.thresholds, found.at(0.37)):
        assert (cut.tp, cut.fp) == ((score[truth] > cut.threshold).sum(), (score[~truth] > cut.threshold).sum())
    edges = np.array(found.distribution.edges)
    assert 0 <= edges[0] <= np.sort(score)[4] <= np.sort(score)[-5] <= edges[-1] <= 1
    bins = np.searchsorted(edges[1:-1], score[truth])
    assert found.distribution.positives == np.bincount(bins, minlength=len(edges) - 1).tolist()
    best = found.youden
    if best.threshold is not None:
        assert ((score > best.round_threshold) == (score > best.threshold)).all()
        assert len(repr(best.round_threshold)) <= len(repr(best.threshold))


@pytest.mark.parametrize("centre", [-6.5, -3, 0, 6.5])
def test_round_thresholds_reach_any_rate_to_within_four_points(centre):
    truth, score = scored(0, rows=40_000, centre=centre)
    found = in_full(truth, score)
    for rate in ("sensitivity", "specificity"):
        assert np.diff(sorted({0, 1, *(getattr(cut, rate) for cut in found.thresholds)})).max() <= 0.04
    rarer = [min(cut.threshold, 1 - cut.threshold) for cut in found.thresholds]
    assert rarer == pytest.approx([float(f"{each:.3g}") for each in rarer], abs=1e-12)
    assert len(found.thresholds) < 220


def test_a_rare_outcome_is_also_judged_at_its_prevalence():
    truth, score = scored(0, rows=40_000, centre=-6.5)
    found = in_full(truth, score)
    assert round(truth.mean(), 3) == found.at_prevalence.threshold == 0.003
    assert found.at_prevalence.metrics.sensitivity == (score[truth] > 0.003).mean()
    assert found.distribution.edges[-2] < 0.05
    assert in_full(~truth, 1 - score).at_prevalence.threshold == 0.997


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.2, 0.21, 0.2),
        (0.201, 0.21, 0.205),
        (0.19, 0.2, 0.19),
        (-3, 8, 0),
        (1234, 1870, 1600),
        (-0.0042, -0.0031, -0.004),
    ],
)
def test_the_roundest_number(low, high, expected):
    assert roundest(low, high) == pytest.approx(expected, abs=0.0011 if low == 0.201 else 0)


def test_zero_is_never_written_with_a_sign():
    assert repr(roundest(-3, 2)) == "0.0"


def alternating(scores):
    return Ranking(np.arange(len(scores)) % 2 == 0, np.array(scores, dtype=float))


@pytest.mark.parametrize(
    ("scores", "edges"),
    [
        (np.linspace(0.05, 99.95, 1000), range(0, 101, 5)),
        ([-1002] * 5 + [*np.linspace(0.05, 99.95, 990)] + [2001] * 5, [-1005, *range(0, 101, 5), 2005]),
        # The first and the last hundredth do not stretch the equal bins.
        ([-17] * 9 + [*np.linspace(0.05, 99.95, 982)] + [117] * 9, [-20, *range(0, 101, 5), 120]),
        ([0] * 995 + [97] * 5, [0, 100]),
    ],
)
def test_the_histogram_has_equal_bins_and_one_for_each_far_tail(scores, edges):
    assert spaced_steps(alternating(scores), People(), None, None, None).edges == list(edges)


def test_the_histogram_of_probabilities_stops_at_one():
    assert spaced_steps(alternating(1 - np.linspace(0, 1e-4, 100)), People(), None, 0.5, None).edges[-1] == 1


@pytest.mark.parametrize(("above", "crowds"), [(4, True), (5, False)])
def test_the_working_threshold_is_on_the_curve_unless_it_crowds_an_end(above, crowds):
    ranking, working = alternating(np.arange(0.5, 100) / 100), (100 - above) / 100
    steps = spaced_steps(ranking, People(), working, 0.5, None)
    assert working in steps.thresholds
    assert (above not in ranking.flagged[steps.points], 1 not in steps.thresholds) == (crowds, crowds)


def test_the_labs_long_curve_keeps_points_at_equal_distances():
    ranking = Ranking(*scored(0, rows=40_000, centre=-2))
    steps = every_hundredth(ranking, None)
    travelled = ranking.tp[steps.points] / ranking.positives + ranking.fp[steps.points] / ranking.negatives
    assert travelled == pytest.approx(np.linspace(0, 2, 200), abs=1 / ranking.positives)
    assert (travelled[0], travelled[-1]) == (0, 2)
    assert steps.edges == [step / 20 for step in range(21)]


@pytest.mark.parametrize("value", [0, 0.5, 1, 7, -2])
def test_a_constant_score_has_one_bin(value):
    table = pd.DataFrame({"y": [0, 1] * 10, "score": value})
    found = reportgen.analyse(table, target="y", scores=["score"]).results.scores["score"]
    assert (found.roc.auc, found.distribution.positives) == (0.5, [10])
    low, high = found.distribution.edges
    assert low <= value <= high
    assert low < high


def test_the_whole_evaluation_is_spaced_and_the_lab_is_not():
    report = reportgen.analyse(patients(), target="y")
    results = report.results
    assert min(map(closest, rows_at_each_point(results.validation).values())) >= 5
    assert "hundredths" not in report.json()
    lab = reportgen.analyse(patients(), target="y", edition="lab", threshold=0.325, seeds=0).results.holdout
    assert [cut.threshold for cut in lab.thresholds] == sorted([0.325, *(step / 100 for step in range(101))])
    with pytest.raises(ValueError, match="neither a stored threshold"):
        lab.at(0.123)
