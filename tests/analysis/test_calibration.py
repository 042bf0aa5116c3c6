"""The calibration's bins, its curve, and the cases that have no estimate. R checks the estimates themselves."""

import numpy as np
import pytest
from scipy.special import expit, logit

from reportgen.analysis.metrics.calibration import measure_calibration
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import recalibrate

approx = pytest.approx


def calibrated(truth, scores, groups=None, curve_at=()):
    ranking = Ranking(np.array(truth, dtype=bool), np.array(scores, dtype=float), groups)
    return measure_calibration(ranking, recalibrate(ranking), np.arange(len(ranking.flagged)), curve_at)


def test_bins_are_of_equal_size_each_with_its_interval():
    bins = calibrated(np.arange(60) % 3 == 0, np.arange(1, 61) / 100).bins
    assert [each.rows for each in bins] == [15] * 4
    assert [each.predicted for each in bins] == approx([0.08, 0.23, 0.38, 0.53])
    assert bins[0].observed_ci == approx((0.1182411, 0.6161963))  # R: binom.test(5, 15)


@pytest.mark.parametrize(
    ("rows", "sizes"),
    [(4, []), (5, [5]), (9, [9]), (10, [5, 5]), (44, [22, 22]), (50, [17, 17, 16]), (200, [20] * 10)],
)
def test_there_are_two_to_ten_bins_but_none_of_under_five_rows(rows, sizes):
    assert [each.rows for each in calibrated(np.arange(rows) % 2, np.linspace(0.1, 0.9, rows)).bins] == sizes


@pytest.mark.parametrize(("rarer", "knots"), [(19, 0), (20, 3), (99, 3), (100, 4)])
@pytest.mark.parametrize("is_positive", [True, False])
def test_the_curves_knots_follow_the_rarer_class(rarer, knots, is_positive):
    truth = np.isin(np.arange(400), np.linspace(5, 395, rarer).round()) == is_positive
    assert calibrated(truth, np.linspace(0.01, 0.99, 400), curve_at=[0.3, 0.6]).curve.knots == knots


def test_a_weak_score_keeps_its_knots():
    scores = expit(np.linspace(-0.4, 0.4, 2000))
    assert calibrated(np.arange(2000) % 2, scores, curve_at=[0.49, 0.51]).curve.knots == 5


@pytest.mark.parametrize(
    ("scores", "knots"),
    [
        ([0.01] * 80 + [0.02] * 8 + [0.03] * 4 + [0.05] * 4 + [0.1] * 4, 4),  # ties, as rounding makes them
        ([0.1, 0.4, 0.8], 3),
        ([0.1, 0.8], 0),
        ([*np.linspace(0.2, 0.21, 10), *np.linspace(0.7, 0.71, 7)], 0),  # out of fold, from one yes/no predictor
    ],
)
def test_knots_go_where_the_scores_differ(scores, knots):
    scores = np.repeat(scores, 2 * (500 // len(scores)))
    assert calibrated(np.arange(len(scores)) % 2, scores, curve_at=[0.02, 0.1, 0.3, 0.6]).curve.knots == knots


def test_the_curve_goes_no_further_than_the_scores():
    truth, scores = np.arange(61) % 2, np.arange(20, 81) / 100
    assert calibrated(truth, scores, curve_at=[0.19, 0.2, 0.5, 0.8, 0.81]).curve.predicted == [0.2, 0.5, 0.8]
    assert calibrated(truth, scores, curve_at=[0.1, 0.5]).curve is None


@pytest.mark.parametrize(
    ("truth", "has_intercept"),
    [([0, 0, 1, 1], True), ([1, 1, 0, 0], True), ([0, 0, 0, 0], False), ([1, 1, 1, 1], False)],
)
def test_classes_that_only_touch_have_no_slope_and_one_class_no_intercept(truth, has_intercept):
    found = calibrated(truth, [0.2, 0.5, 0.5, 0.8], curve_at=[0.3, 0.6])
    assert (found.slope, found.curve) == (None, None)
    assert found.intercept == (approx(0) if has_intercept else None)


# A quarter are positive at the score 0.1 and three quarters at 0.9, so the slope is logit(0.75) / logit(0.9).
TRUTH, SCORES = [1, 0, 0, 0] * 24 + [1, 1, 1, 0] * 24, [0.1] * 96 + [0.9] * 96


def test_the_recalibration_intercept_goes_with_the_slope():
    # The logits are ±ln 9 + 1, and the true ones ±ln 3.
    found = calibrated(TRUTH, expit(logit(SCORES) + 1))
    assert (found.recalibration_intercept, found.slope, found.intercept) == approx((-0.5, 0.5, -1))


@pytest.mark.parametrize("wrong", [0, 5])
def test_probabilities_of_0_or_1_are_counted_and_move_no_estimate(wrong):
    found = calibrated(TRUTH + [1] * wrong + [0] * (20 - wrong) + [1], SCORES + [0] * 20 + [1])
    assert (found.slope, found.intercept, found.clipped) == approx((0.5, 0, 21))


def test_one_group_gives_estimates_without_intervals():
    found = calibrated(TRUTH, SCORES, groups=np.zeros(192, dtype=int), curve_at=[0.3, 0.6])
    assert (found.slope, found.slope_ci, found.intercept_ci, found.curve) == (approx(0.5), None, None, None)


@pytest.mark.parametrize("scores", [[2e-16] * 8, [1 - 2e-16] * 8, [0] * 8, [1e-9, 1e-7] * 4])
@pytest.mark.parametrize("positives", [0, 1, 8])
def test_probabilities_that_expect_one_class_only_have_no_observed_over_expected(scores, positives):
    found = calibrated(np.arange(8) < positives, scores)
    assert (found.observed_expected, found.observed_expected_ci) == (None, None)


def test_an_estimate_that_the_rows_say_nothing_of_is_undefined():
    truth = np.array([1, 0, 0, 0, 1, 1, 1, 0] * 20)
    assert calibrated(truth, np.where(truth, 1 - 1e-12, 1e-12)).intercept is None
    assert calibrated(truth, 0.5 + 1e-7 * np.sin(np.arange(160))).slope is None
