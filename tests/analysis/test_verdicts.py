"""Each verdict's rule, on values worked by hand. test_simulation.py checks how often the rules are wrong."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import mannwhitneyu, norm

from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.findings import significance
from reportgen.analysis.findings.lab import defensible_signs
from reportgen.analysis.findings.thresholds import judge_benefit
from reportgen.analysis.findings.warnings import benefit_cautions
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.covariance import Covariance
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.metrics.delong import Auc, FoldRankings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import Correction, recalibrate
from reportgen.analysis.metrics.summary import metrics_at, metrics_from_counts
from reportgen.analysis.metrics.uncertainty import StandardError
from reportgen.analysis.models.inference import Coefficient
from reportgen.analysis.verdicts import heterogeneity, judge
from reportgen.analysis.verdicts.discrimination import beats_chance
from reportgen.analysis.verdicts.heterogeneity import Estimate, find_outliers, rank_levels
from reportgen.analysis.verdicts.reliability import CalibrationChecks, check_calibration, check_line, has_enough_events
from reportgen.analysis.verdicts.usefulness import find_useful_range

approx = pytest.approx


def counted(*scores):
    """A ranking, from (score, negatives, positives)."""
    rows = np.array([(score, y) for score, *counts in scores for y, count in enumerate(counts) for _ in range(count)])
    return Ranking(rows[:, 1] == 1, rows[:, 0].astype(float))


def without_luck(risks):
    """Classes that follow these risks as closely as whole numbers can."""
    return np.diff(np.floor(np.cumsum(risks) + 0.5), prepend=0) == 1


def judged(truth, scores, columns=(), groups=None):
    ranking = Ranking(truth, scores, groups)
    recalibration = recalibrate(ranking)
    checks = check_calibration(ranking, recalibration, out_of_fold=False)
    levels = {column.name: rank_levels(ranking, column, None) for column in columns}
    departures = heterogeneity.compare_levels(levels, recalibration, columns)
    verdicts = judge(ranking, Auc.of(ranking), "probability", checks, departures)
    return SimpleNamespace(verdicts=verdicts, calibration_checks=checks, departures=departures)


@pytest.mark.parametrize(
    ("auc", "interval", "expected"),
    [
        (None, None, "undefined"),
        (0.8, None, "unknown"),
        (1, (1, 1), "perfect"),
        (0, (0, 0), "inverse"),
        (0.6, (0.501, 0.7), "better"),
        (0.6, (0.5, 0.7), "not_shown"),
        (0.4, (0.3, 0.5), "not_shown"),
        (0.4, (0.3, 0.499), "backwards"),
    ],
)
def test_against_chance(auc, interval, expected):
    assert significance.against_chance(Roc(auc, interval, [], [])) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((50, 10, 5, 35), "better"),
        ((55, 5, 33, 7), "not_shown"),
        ((60, 0, 40, 0), "no_gain"),
        ((0, 6, 4, 0), "no_gain"),
    ],
)
def test_against_the_majority(counts, expected):
    assert significance.against_majority(metrics_from_counts(Confusion(*counts))) == expected


@pytest.mark.parametrize(
    ("coefficient", "expected"),
    [
        (Coefficient(), []),
        (Coefficient(2), []),
        (Coefficient(0.2, p_value=0.04), ["positive"]),
        (Coefficient(-0.2, p_value=0.01), ["negative"]),
        (Coefficient(5, p_value=0.06), ["not_shown"]),
        (Coefficient(5, p_value=0.05), ["not_shown", "positive"]),
    ],
)
def test_a_coefficients_sign_is_read_only_if_it_is_significant(coefficient, expected):
    assert defensible_signs(coefficient) == expected


def test_an_interval_is_the_wider_of_students_and_that_of_independent_rows():
    assert StandardError(1, 2, 3).margin == approx(2 * 3.182446)  # R: qt(0.975, 3)
    assert StandardError(1, 0.1, 3).margin == approx(1.959964)
    assert StandardError(1, 2, 3).p_value(2 * 3.182446) == StandardError(1, 2, 3).p_value(-2 * 3.182446) == approx(0.05)
    assert StandardError(1, 0.1, 3).p_value(1.959964) == approx(0.05)


def test_the_aucs_error_under_chance_is_that_of_mann_and_whitney():
    ranking = counted((1, 30, 10), (2, 20, 15), (3, 5, 10))
    sides = ranking.row_scores[ranking.truth], ranking.row_scores[~ranking.truth]
    z = norm.isf(mannwhitneyu(*sides, use_continuity=False, alternative="greater").pvalue)
    assert (ranking.auc - 0.5) / Auc.of(ranking).error_by_chance == approx(z)


def test_a_few_positives_that_score_high_by_luck_do_not_beat_chance():
    lucky = Ranking(np.isin(np.arange(100), [70, 71, 72]), np.arange(100.0))
    assert Auc.of(lucky).interval[0] > 0.6
    assert not beats_chance(Auc.of(lucky))
    assert not beats_chance(Auc.of(counted((1, 2, 0), (2, 0, 2))))
    assert beats_chance(Auc.of(counted((1, 5, 0), (2, 0, 5))))


def test_copies_of_a_few_people_do_not_make_a_perfect_auc_beat_chance():
    copies = counted((1, 20, 0), (2, 0, 20))
    assert not beats_chance(Auc.of(Ranking(copies.truth, copies.row_scores, np.arange(40) // 10)))


@pytest.mark.parametrize(("right", "expected"), [(56, (False, False)), (59, (True, False)), (60, (True, True))])
def test_out_of_fold_an_auc_needs_a_wider_margin(right, expected):
    # The standard error is 0.0354, so the margin is 0.069, and 0.098 if the variance is doubled.
    ranking = counted((0, right, 100 - right), (1, 100 - right, right))
    folds = FoldRankings([(np.arange(200), ranking)], widening=2)
    assert (beats_chance(Auc.of(ranking)), beats_chance(Auc.of(ranking, folds))) == expected


def test_out_of_fold_only_rows_that_one_model_scored_are_compared():
    # Each fold ranks its own rows rightly, but the second model gives higher scores than the first.
    truth, scores = np.array([0, 1, 1, 0, 0, 1], dtype=bool), np.array([1.0, 2, 3, 4, 5, 6])
    folds = FoldRankings([(rows, Ranking(truth[rows], scores[rows])) for rows in (np.arange(3), np.arange(3, 6))])
    ranking = Ranking(truth, scores)
    assert (Auc.of(ranking).value, Auc.of(ranking, folds).value) == (approx(5 / 9), 1)
    level = rank_levels(ranking, Subgroups("site", ("a", "b"), np.array([0, 0, 1, 0, 1, 0])), folds)["a"]
    assert (level.ranking.auc, level.auc.value) == (0.75, 1)


def correction(*params, error):
    covariance = np.eye(len(params)) * error**2
    return Correction((), np.array(params), Covariance(covariance, 0 * covariance))


@pytest.mark.parametrize(
    ("slope", "error", "expected"),
    [
        (0.9, 0.06, "consistent"),
        (0.85, 0.2, "imprecise"),
        (1.5, 0.3, "imprecise"),
        (0.91, 0.01, "slight"),
        (1.09, 0.01, "slight"),
        (0.8, 0.1, "doubtful"),
        (0.76, 0.1, "doubtful"),  # R: qnorm(1 - 0.015 / 2) is 2.43
        (0.75, 0.1, "too_extreme"),
        (1.11, 0.01, "too_timid"),
        (-0.1, 0.1, "too_extreme"),
        (-1, 0.1, "backwards"),
    ],
)
def test_the_slope(slope, error, expected):
    alone = SimpleNamespace(line=correction(0, slope - 1, error=error), shift=None)
    assert check_line(alone, 0, out_of_fold=False) == (expected, "unknown")
    assert check_line(alone, 0, out_of_fold=True) == (expected.replace("backwards", "too_extreme"), "no_evidence")


@pytest.mark.parametrize(
    ("intercept", "error", "expected"),
    [
        (-0.2, 0.15, "consistent"),
        (0.2, 0.16, "imprecise"),
        (-0.2, 0.16, "imprecise"),
        (-0.1, 0.01, "slight"),
        (0.28, 0.1, "doubtful"),  # R: sqrt(qchisq(1 - 0.015, 2)) is 2.90
        (0.29, 0.1, "too_low"),
        (-0.11, 0.01, "too_high"),
    ],
)
def test_the_level(intercept, error, expected):
    fits = SimpleNamespace(line=correction(0, 0, error=0.1), shift=correction(intercept, error=error))
    assert check_line(fits, 0, out_of_fold=False) == ("consistent", expected)


def test_a_level_and_a_slope_that_are_each_doubtful_are_together_a_fault():
    fits = SimpleNamespace(line=correction(0, -0.22, error=0.1), shift=correction(0.22, error=0.1))
    assert check_line(fits, 0, out_of_fold=False) == ("too_extreme", "too_low")  # R: 1 - pchisq(2 * 2.2^2, 2) is 0.008


@pytest.mark.parametrize(
    ("changes", "faults", "verdict"),
    [
        ({}, [], "good"),
        ({"slope": "slight", "level": "no_evidence"}, [], "good"),
        ({"enough_events": False}, [], "unknown"),
        *(({check: "unknown"}, [], "unknown") for check in ("slope", "level", "shape")),
        ({"shape": "imprecise"}, [], "unknown"),
        ({"level": "doubtful"}, [], "unknown"),
        ({"shape": "bent"}, ["bent"], "poor"),
        ({"shape": "bent", "slope": "too_timid", "level": "too_low"}, ["too_timid", "too_low"], "poor"),
        ({"extremes": "too_certain", "slope": "unknown"}, ["too_certain"], "poor"),
    ],
)
def test_only_checks_that_were_all_made_and_passed_vouch_for_probabilities(changes, faults, verdict):
    passed = dict.fromkeys(["slope", "level", "shape", "extremes"], "consistent") | {"enough_events": True}
    checks = CalibrationChecks(**passed | changes)
    assert (checks.faults, checks.verdict) == (faults, verdict)


@pytest.mark.parametrize(
    ("rows", "bend", "expected"),
    [
        (400, 0, "imprecise"),
        (4000, 0, "consistent"),
        (8000, 0.07, "bent"),
        (1000, 0.06, "doubtful"),
        (60_000, 0.015, "consistent"),
        (60_000, 0.035, "small_bend"),
    ],
)
def test_the_shape_of_a_weak_score(rows, bend, expected):
    ranks = np.linspace(0, 1, rows)
    scores = 0.15 + 0.3 * ranks
    truth = without_luck(scores + bend * np.cos(2 * np.pi * ranks))
    assert judged(truth, scores).calibration_checks.shape == expected


def test_a_shape_that_cannot_be_checked_is_not_vouched_for_but_two_values_have_none():
    crowded = np.repeat([0.2, 0.201, 0.7, 0.701], [3000, 3000, 1000, 1000])
    assert judged(without_luck(crowded), crowded).verdicts.calibration == "unknown"
    assert judged(without_luck(crowded), crowded.round(1)).verdicts.calibration == "good"


@pytest.mark.parametrize(
    ("decimals", "wrong", "verdict"), [(2, 5, "good"), (2, 30, "poor"), (1, 30, "good"), (1, 90, "poor")]
)
def test_a_probability_of_0_may_be_wrong_as_often_as_rounding_explains(decimals, wrong, verdict):
    scores = np.linspace(0.1**decimals, 0.8, 4000).round(decimals)
    truth = np.append(without_luck(scores), np.arange(1000) < wrong)
    assert judged(truth, np.append(scores, np.zeros(1000))).verdicts.calibration == verdict


def test_rounding_a_rare_outcomes_risks_does_not_condemn_them_but_halving_does():
    risks = expit(norm.ppf(np.linspace(0, 1, 200_002)[1:-1], -5.1))
    truth = without_luck(risks)
    assert judged(truth, risks.round(2)).verdicts.calibration != "poor"
    assert judged(truth, (risks / 2).round(2)).verdicts.calibration == "poor"


def test_events_are_counted_as_independent_ones():
    truth = np.arange(600) < 200
    assert has_enough_events(truth, None)
    assert not has_enough_events(truth[101:], None)
    assert has_enough_events(truth, np.arange(600) // 2)
    assert not has_enough_events(truth, np.arange(600) // 4)  # 50 people
    assert has_enough_events(truth, np.arange(600) % 10)  # centres that are alike


def test_the_useful_range_ends_where_the_predictive_values_intervals_do():
    # R: binom.test(5, 500) ends at 0.0232, and binom.test(98, 100) starts at 0.9296.
    assert find_useful_range(counted((0.001, 495, 5), (0.999, 2, 98))) == (0.024, 0.929)
    assert find_useful_range(counted((0.2, 12, 8), (0.8, 8, 12))) is None


def test_noise_has_no_useful_range_whatever_it_gains_by_luck():
    ranking = counted((0.1, 30, 0), (0.3, 0, 30), (0.4, 500, 500), (0.6, 30, 0), (0.9, 0, 30))
    assert find_useful_range(ranking)
    assert judge(ranking, Auc.of(ranking), "probability", None, {}).useful is None


# 100 rows at each score. The share of positives is 0.2 [0.127, 0.292] at one, and 0.6 [0.497, 0.697] at the other.
TWO_SCORES = counted((0.01, 80, 20), (0.99, 40, 60))


def evaluated_at(threshold, useful=(0.3, 0.49)):
    metrics, verdicts = metrics_at(TWO_SCORES, threshold, "probability"), SimpleNamespace(useful=useful)
    return SimpleNamespace(kind="probability", roc=TWO_SCORES, threshold=threshold, metrics=metrics, verdicts=verdicts)


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (0, "unknown"),
        (0.12, "worse_than_everyone"),
        (0.13, "everyone_as_good"),
        (0.2, "everyone_as_good"),
        (0.29, "by_luck"),
        (0.3, "better"),
        (0.49, "better"),
        (0.5, "by_luck"),
        (0.69, "no_one_as_good"),
        (0.7, "worse_than_no_one"),
        (1, "unknown"),
    ],
)
def test_a_gain_that_is_not_shown_is_told_from_harm(threshold, expected):
    assert judge_benefit(threshold, evaluated_at(threshold).metrics, (0.3, 0.49)) == expected


def test_only_a_chosen_threshold_is_warned_of_while_others_are_useful():
    def warnings(*arguments, is_chosen=True):
        settings = SimpleNamespace(is_chosen=lambda *_: is_chosen)
        return [each["harmful"] for each in benefit_cautions("s", evaluated_at(*arguments), settings)]

    assert [warnings(each) for each in (0.1, 0.15, 0.25, 0.4, 0.5)] == [[True], [False], [], [], []]
    assert warnings(0.1, is_chosen=False) == []
    assert warnings(0.5, None, is_chosen=False) == [False]


def in_centres(*risks_by_centre, groups=None):
    """Each centre has the same 1,000 scores, and the true risks that its function makes of them."""
    scores = expit(np.linspace(-3, 2, 1000))
    truth = np.concatenate([without_luck(risks(scores)) for risks in risks_by_centre])
    codes = np.arange(len(truth)) // 1000
    column = Subgroups("centre", tuple("abcdefgh"[: len(risks_by_centre)]), codes)
    found = judged(truth, np.tile(scores, len(risks_by_centre)), [column], codes if groups else None)
    return found.verdicts.unequal, {level: ways for level, ways in found.departures["centre"].items() if ways}


def right(scores):
    return scores


def flat(scores):
    return np.full_like(scores, scores.mean())


def shifted(by):
    return lambda scores: expit(logit(scores) + by)


@pytest.mark.parametrize("groups", [False, True])
def test_every_level_that_stands_out_is_named_and_no_other(groups):
    found = in_centres(right, flat, right, shifted(0.7), flat, right, shifted(-0.7), right, groups=groups)
    assert found == (
        ["centre"],
        {"b": ["lower_auc"], "e": ["lower_auc"], "d": ["more_positives"], "g": ["fewer_positives"]},
    )


def test_two_levels_that_differ_are_both_named():
    assert in_centres(right, flat) == (["centre"], {"a": ["higher_auc"], "b": ["lower_auc"]})


def test_probabilities_that_are_equally_wrong_everywhere_do_not_make_levels_unequal():
    assert in_centres(shifted(1), shifted(1), shifted(1)) == ([], {})
    # Nor do they when the levels hold different risks.
    scores = expit(np.linspace(-4, 4, 6000))
    bands = Subgroups("band", ("low", "middle", "high"), np.arange(6000) // 2000)
    departures = judged(without_luck(expit(logit(scores) / 2)), scores, [bands]).departures["band"]
    assert not {"more_positives", "fewer_positives"} & {way for ways in departures.values() for way in ways}


def test_a_level_with_few_events_is_not_compared():
    scores = np.tile(np.linspace(0.05, 0.6, 10), 101)
    column = Subgroups("centre", ("a", "b", "small"), np.arange(1010) // 500)
    assert judged(without_luck(scores), scores, [column]).departures == {"centre": {"a": [], "b": []}}


def test_levels_are_tested_together_though_none_would_stand_out_alone():
    # R: 1 - pchisq(16 * 1.5^2, 15) is 0.002, while each level is only 1.5 standard errors from the mean.
    estimates = {str(level): Estimate(0.15 * (-1.0) ** level, 0.1) for level in range(16)}
    assert find_outliers(estimates, 0.01, negligible=0.1)
    assert not find_outliers(estimates, 0.001, negligible=0.1)


@pytest.mark.parametrize(("distance", "unequal"), [(2.45, False), (2.55, True)])
def test_the_tests_of_the_aucs_and_of_the_positives_share_one_error_rate(monkeypatch, distance, unequal):
    # Two tests share 2.5 %. R: qnorm(1 - 0.0125 / 2) is 2.50, and qnorm(1 - 0.025 / 2) only 2.24.
    apart = {"a": Estimate(0, 0.5**0.5), "b": Estimate(distance, 0.5**0.5)}
    monkeypatch.setattr(heterogeneity, "estimate_aucs", lambda _: apart)
    monkeypatch.setattr(heterogeneity, "estimate_excesses", lambda *_: dict.fromkeys("ab", Estimate(0.0, 1.0)))
    found = heterogeneity.compare_levels({"site": {}}, None, (Subgroups("site", ("a", "b"), np.arange(2)),))
    assert any(found["site"].values()) == unequal


def test_the_useful_range_of_grouped_rows_is_that_of_their_people():
    # The ten copies of each person count once. The two scores have people of unequal numbers, so groups that were not
    # reversed with the rows would be cut in the wrong places.
    people = counted((0.001, 95, 5), (0.999, 6, 56))
    sizes = np.where(people.row_scores < 0.5, 10, 3)
    rows = np.repeat(np.arange(162), sizes)
    # R: binom.test(5, 100) ends at 0.1128, and binom.test(56, 62) starts at 0.8012.
    assert find_useful_range(people) == (0.12, 0.8)
    assert find_useful_range(Ranking(people.truth[rows], people.row_scores[rows], rows)) == (0.12, 0.8)
