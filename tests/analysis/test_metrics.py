import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from support import notices, predictions, refusal, results_of

from reportgen.analysis.evaluation import evaluate
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import PrecisionRecall, Roc, Youden, precision_recall_curve, roc_curve, youden
from reportgen.analysis.metrics.delong import Auc, compare_aucs
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate
from reportgen.analysis.metrics.summary import metrics_at, metrics_from_counts
from reportgen.analysis.people import People

approx = pytest.approx


def auc_interval(ranking):
    return Auc.of(ranking).interval


def auc_difference(first, second):
    return compare_aucs(Auc.of(first), Auc.of(second))


def ranked(truth, scores):
    return Ranking(np.array(truth) == 1, np.array(scores, dtype=float))


def test_the_published_figures_of_the_lab(lab_results):
    holdout = lab_results["holdout"]
    assert holdout["confusion"] == {"tn": 103, "fn": 51, "fp": 7, "tp": 14}
    published = {"sensitivity": 0.2153846, "specificity": 0.9363636, "balanced_accuracy": 0.5758741}
    assert {name: round(holdout["metrics"][name], 7) for name in published} == published
    assert round(lab_results["cross_validation"]["accuracy"], 3) == 0.669


def test_metrics_worked_by_hand():
    found = metrics_from_counts(Confusion(tn=50, fp=10, fn=5, tp=35))
    assert (found.accuracy, found.sensitivity, found.no_information_rate) == (0.85, 0.875, 0.6)
    assert (Confusion(50, 10, 5, 35).false_positive_rate, Confusion(9, 0, 1, 0).precision_or_zero) == (1 / 6, 0)
    assert (found.precision, found.negative_predictive_value, found.f1) == approx((35 / 45, 50 / 55, 70 / 85))
    assert found.kappa == approx((0.85 - 0.51) / 0.49)
    assert (found.positive_likelihood_ratio, found.negative_likelihood_ratio) == approx((5.25, 0.15))
    # 5.25 × exp(±1.96 × √(1/35 − 1/40 + 1/10 − 1/60))
    assert found.positive_likelihood_ratio_ci == approx((2.9460, 9.3560), abs=1e-3)
    # 0.15 × exp(±1.96 × √(1/5 − 1/40 + 1/50 − 1/60))
    assert found.negative_likelihood_ratio_ci == approx((0.06556, 0.34320), abs=1e-4)


@pytest.mark.parametrize(("fp", "p_value"), [(3, 1), (4, 1), (5, 0.7236736)])
def test_mcnemar_corrects_for_continuity_as_r_does(fp, p_value):
    assert metrics_from_counts(Confusion(tn=5, fp=fp, fn=3, tp=5)).mcnemar_p_value == approx(p_value)


def test_a_rule_that_is_never_right_is_surely_no_better_than_the_majority():
    assert metrics_from_counts(Confusion(tn=0, fp=6, fn=4, tp=0)).accuracy_p_value == 1


def test_precision_against_recall_worked_by_hand():
    ranking = ranked([1, 0, 1, 0, 0], [5, 4, 3, 2, 2])
    assert precision_recall_curve(ranking, np.arange(5)) == PrecisionRecall(0.4, [0.5, 0.5, 1, 1], [1, 0.5, 2 / 3, 0.4])


def test_youdens_threshold_is_chosen_on_some_rows_and_judged_on_others():
    chosen_on, others = ranked([1, 0], [81, 24]), ranked([1, 0, 1, 1, 0], [70, 53, 52.2, 40, 30])
    assert youden(chosen_on, others) == Youden(52.5, 1 / 3, 1 / 2, round_threshold=52.6, precision=1 / 2)
    assert youden(chosen_on, ranked([1, 0], [53, 52.2])).round_threshold == 52.6


@pytest.mark.parametrize(("truth", "scores"), [([0, 1], [2, 1]), ([1, 0, 1, 0], [2, 2, 1, 1]), ([1, 0], [1, 1])])
def test_scores_that_gain_nothing_have_no_youden_threshold(truth, scores):
    assert youden(ranked(truth, scores), ranked(truth, scores)) == Youden()


def test_a_row_wins_against_the_rows_of_the_other_class_that_lie_on_the_right_side():
    assert ranked([1, 0, 1, 0], [3, 2, 2, 1]).wins.tolist() == [2, 1.5, 1.5, 2]


def test_what_cannot_be_computed_is_undefined():
    found = metrics_from_counts(Confusion(tn=9, fp=0, fn=0, tp=0))
    undefined = ("sensitivity", "sensitivity_ci", "precision", "balanced_accuracy", "f1", "mcc", "kappa")
    assert [getattr(found, name) for name in undefined] == [None] * len(undefined)
    assert found.mcnemar_p_value is None
    assert metrics_from_counts(Confusion(tn=9, fp=0, fn=3, tp=0)).negative_likelihood_ratio_ci is None
    one_class = ranked([0, 0], [0.1, 0.3])
    found = metrics_at(one_class, 0.5, "probability")
    assert (found.brier, found.scaled_brier, found.average_precision) == (approx(0.05), None, None)
    assert roc_curve(one_class, np.arange(3), None) == Roc(None, None, [], [])


def test_net_benefit_worked_by_hand():
    counts = Confusion(tn=50, fp=10, fn=5, tp=35)
    assert (counts.net_benefit(0.2), counts.net_benefit_all(0.2)) == approx(((35 - 10 / 4) / 100, (40 - 60 / 4) / 100))
    assert counts.net_benefit(1) is counts.net_benefit_all(1 - 1e-12) is None


def test_an_aucs_interval_stops_at_one_and_at_zero():
    truth, score = np.array([0, 0, 0, 1, 0, 1, 1, 1]) == 1, np.arange(8.0)
    # 15 of 16 pairs; each class's placements are 1, 1, 1 and 3/4, of variance 1/64.
    reach = 1.959964 * (2 / 64 / 4) ** 0.5
    assert auc_interval(Ranking(truth, score)) == approx((15 / 16 - reach, 1))
    assert auc_interval(Ranking(truth, -score)) == approx((0, 1 / 16 + reach))


def test_one_row_or_one_group_in_a_class_gives_no_interval():
    truth, score = np.array([0, 1, 0, 1]) == 1, np.array([1.0, 2, 3, 4])
    assert auc_interval(Ranking(truth, score))
    assert auc_interval(Ranking(truth, score, groups=np.array([0, 1, 1, 0])))
    assert auc_interval(Ranking(truth[:3], score[:3])) is None
    assert auc_interval(Ranking(truth, score, groups=np.array([0, 1, 2, 1]))) is None
    assert auc_difference(Ranking(truth[:3], score[:3]), Ranking(truth[:3], score[[0, 3, 2]])) == (-0.5, None, None)


@pytest.mark.parametrize(
    ("hits", "trials", "expected"),
    [
        ([3, 0, 3, 3], [3, 3, 3, 3], (3, 4)),  # a group's rows are alike
        ([1, 1, 2, 0], [2, 2, 2, 2], (4, 8)),
        ([1, 1, 1], [2, 2, 2], (3, 6)),  # never more than the rows
        ([0, 0], [1, 3], (0, 1.6)),
        ([1, 3], [1, 3], (1.6, 1.6)),
        ([3, 0], [3, 1], (2, 8 / 3)),
        ([0], [0], (0, 0)),
    ],
)
def test_the_effective_rows_of_a_hundred_copies_of_these_groups(hits, trials, expected):
    rate = Rate.of_groups(np.tile(hits, 100), np.tile(trials, 100))
    assert (rate.hits / 100, rate.trials / 100) == approx(expected)


def test_few_groups_count_for_less_by_students_law():
    rate = Rate.of_groups(np.array([3, 0, 3, 3]), np.array([3, 3, 3, 3]))
    assert rate.trials == approx(4 * (1.959964 / 3.182446) ** 2)  # R: qnorm(0.975) and qt(0.975, 3)


@pytest.mark.parametrize("seed", range(20))
def test_groups_never_narrow_an_interval(seed):
    truth, score = np.random.default_rng(seed).random((2, 300))
    widths = []
    for groups in (None, np.arange(300) % (2 + seed % 4)):
        ranking = Ranking(truth < score, score, groups)
        found = evaluate(ranking, 0.5, ranking, People())
        intervals = (
            found.roc.auc_ci,
            found.calibration.slope_ci,
            found.calibration.intercept_ci,
            found.metrics.precision_ci,
        )
        difference = auc_difference(ranking, Ranking(truth < score, score.round(1), groups))
        widths.append(np.diff([*intervals, difference[1]]))
    assert (widths[1] >= widths[0] - 1e-12).all()


def tied_scores(seed):
    random = np.random.default_rng(seed)
    size = random.integers(4, 400)
    truth = np.append([True, False], random.random(size) < random.uniform(0.1, 0.9))
    return truth, np.round(random.beta(1 + truth, 2), random.integers(1, 5))


@pytest.mark.parametrize("seed", range(25))
def test_auc_counts_pairs_and_the_rest_is_scikit_learns(seed):
    truth, score = tied_scores(seed)
    ranking, predicted = Ranking(truth, score), score > 0.4
    found = evaluate(ranking, 0.4, ranking, People())
    pairs = np.sign(score[truth, None] - score[~truth])
    assert found.roc.auc == approx((pairs.mean() + 1) / 2)
    assert list(vars(found.confusion).values()) == sk.confusion_matrix(truth, predicted).ravel().tolist()
    assert found.metrics.average_precision == approx(sk.average_precision_score(truth, score))
    assert found.metrics.brier == approx(sk.brier_score_loss(truth, score))
    assert found.metrics.f1 == approx(sk.f1_score(truth, predicted))
    assert found.metrics.mcc == approx(sk.matthews_corrcoef(truth, predicted))
    ratios = found.metrics.positive_likelihood_ratio, found.metrics.negative_likelihood_ratio
    assert ratios == approx(sk.class_likelihood_ratios(truth, predicted))

    across, up, _ = sk.roc_curve(truth, score, drop_intermediate=False)
    assert set(zip(found.roc.false_positive_rate, found.roc.sensitivity, strict=True)) <= set(
        zip(across, up, strict=True)
    )
    precision, recall, _ = sk.precision_recall_curve(truth, score)
    curve = found.precision_recall
    assert set(zip(curve.recall, curve.precision, strict=True)) <= set(zip(recall, precision, strict=True))
    assert found.youden.sensitivity + found.youden.specificity - 1 == approx((up - across).max())
    assert [cut.tp for cut in found.thresholds] == [(score[truth] > step / 100).sum() for step in range(101)]


@pytest.mark.parametrize("seed", range(5))
def test_calibration_bins_share_out_the_rows_in_order(seed):
    truth, score = tied_scores(seed)
    ranking = Ranking(truth, score)
    bins = evaluate(ranking, 0.5, ranking, People()).calibration.bins
    parts = np.split(np.argsort(score), np.cumsum([each.rows for each in bins])[:-1])
    assert [each.predicted for each in bins] == approx([score[rows].mean() for rows in parts])
    assert [each.observed for each in bins] == approx([truth[rows].mean() for rows in parts])
    assert min(each.rows for each in bins) >= 5


def test_a_long_curve_is_thinned_but_its_statistics_are_not():
    table = predictions(60_000)
    found = results_of(table, target="y", scores=["boosting"])["scores"]["boosting"]
    assert len(found["roc"]["sensitivity"]) <= 350
    assert found["roc"]["auc"] == approx(sk.roc_auc_score(table["y"], table["boosting"]), rel=1e-12)
    logits = np.log(table[["boosting"]] / (1 - table[["boosting"]]))
    slope = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(logits, table["y"]).coef_[0, 0]
    assert found["calibration"]["slope"] == approx(slope, rel=1e-7)


def test_the_curve_is_never_turned_round_and_equal_rankings_give_p_of_one():
    truth, score = tied_scores(0)
    assert Ranking(truth, -score).auc == approx(1 - Ranking(truth, score).auc)
    assert auc_difference(Ranking(truth, score), Ranking(truth, 3 * score))[2] == 1


def test_a_marker_gets_a_matrix_only_at_an_explicit_threshold():
    table = predictions()
    table.loc[:9, "marker"] = np.nan
    found = results_of(table, target="y", scores=["forest", "marker"])
    marker = found["scores"]["marker"]
    assert (marker["confusion"], marker["calibration"], found["data"]["rows_used"]) == (None, None, 290)
    assert sum(found["scores"]["forest"]["confusion"].values()) == 290
    assert "holdout" not in found
    explicit = results_of(table, target="y", scores=["marker"], threshold=50)["scores"]["marker"]
    assert explicit["confusion"]["tp"] == ((table["marker"] > 50) & (table["y"] == 1)).sum()
    both = results_of(table, target="y", scores=["forest", "marker"], threshold=50)["scores"]
    assert [each["threshold"] for each in both.values()] == [0.5, 50]
    assert "from 0 to 1" in refusal(table, target="y", scores=["forest"], threshold=50)


def test_scores_of_zero_and_one_are_left_out_of_the_slope_with_a_notice():
    table = pd.DataFrame({"y": [0, 0, 1, 0, 1, 1, 0, 1] * 3, "p": [0, 0.2, 0, 0.6, 0.7, 1, 1, 0.4] * 3})
    found = results_of(table, target="y", scores=["p"])
    others = results_of(table.query("0 < p < 1"), target="y", scores=["p"])
    assert notices(found, "scores_clipped")[0]["rows"] == 12
    assert not notices(others, "scores_clipped")
    assert found["scores"]["p"]["calibration"]["slope"] == approx(others["scores"]["p"]["calibration"]["slope"])
    assert found["scores"]["p"]["metrics"]["brier"] == approx(sk.brier_score_loss(table["y"], table["p"]), rel=1e-12)
