"""Every metric at one threshold, with its interval."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy

from reportgen.analysis.common import Interval, Ints, ratio
from reportgen.analysis.metrics.confusion import RATES, Confusion
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate, divide_rates

TN, FP, FN, TP = range(4)
# What scores are. A `binary` score is the result of a test, 0 or 1. A `marker` only orders the rows.
Kind = Literal["probability", "binary", "marker"]


@dataclass(frozen=True)
class Metrics:
    accuracy: float | None
    accuracy_ci: Interval | None
    no_information_rate: float
    accuracy_p_value: float
    kappa: float | None
    mcnemar_p_value: float | None
    sensitivity: float | None
    sensitivity_ci: Interval | None
    specificity: float | None
    specificity_ci: Interval | None
    precision: float | None
    precision_ci: Interval | None
    negative_predictive_value: float | None
    negative_predictive_value_ci: Interval | None
    balanced_accuracy: float | None
    f1: float | None
    mcc: float | None
    positive_likelihood_ratio: float | None
    positive_likelihood_ratio_ci: Interval | None
    negative_likelihood_ratio: float | None
    negative_likelihood_ratio_ci: Interval | None
    # These need probabilities. A binary score has the two net benefits.
    brier: float | None = None
    scaled_brier: float | None = None
    average_precision: float | None = None
    net_benefit: float | None = None
    net_benefit_all: float | None = None


def mcnemar_p_value(false_positives: Rate) -> float | None:
    """(|FP − FN| − 1)² / (FP + FN), against the χ² law. McNemar (1947). R: `mcnemar.test`.

    The rate is that of false positives among the errors.
    """
    difference, errors = abs(2 * false_positives.hits - false_positives.trials), false_positives.trials
    return float(scipy.special.chdtrc(1, max(difference - 1, 0) ** 2 / errors)) if errors else None


def brier(ranking: Ranking) -> float:
    """The mean of (probability − class)². Brier (1950). R: `rms::val.prob`."""
    return float(np.mean((ranking.row_scores - ranking.truth) ** 2))


def average_precision(ranking: Ranking) -> float | None:
    """The precision at each step, weighted by its gain in recall. R: `yardstick::average_precision`."""
    return ratio(float(np.diff(ranking.tp) @ (ranking.tp[1:] / ranking.flagged[1:])), ranking.positives)


def metrics_from_counts(counts: Confusion, by_group: Ints | None = None) -> Metrics:
    """The metrics that follow from the four counts. If rows are grouped, `by_group` has each group's counts."""
    cells = np.array([[counts.tn, counts.fp, counts.fn, counts.tp]]) if by_group is None else by_group

    def rate(hit_cells: list[int], miss_cells: list[int]) -> Rate:
        hits, trials = cells[:, hit_cells].sum(axis=1), cells[:, hit_cells + miss_cells].sum(axis=1)
        return Rate(int(hits[0]), int(trials[0])) if by_group is None else Rate.of_groups(hits, trials)

    accuracy, majority = rate([TN, TP], [FP, FN]), max(counts.positives, counts.negatives) / counts.rows
    sensitivity, specificity = rate([TP], [FN]), rate([TN], [FP])
    positive_ratio, positive_ratio_ci = divide_rates(sensitivity, rate([FP], [TN]))
    negative_ratio, negative_ratio_ci = divide_rates(rate([FN], [TP]), specificity)
    return Metrics(
        **{name: getattr(counts, name) for name in RATES},
        accuracy_ci=accuracy.interval,
        no_information_rate=majority,
        accuracy_p_value=accuracy.p_value_above(majority),
        kappa=counts.kappa,
        mcnemar_p_value=mcnemar_p_value(rate([FP], [FN])),
        sensitivity_ci=sensitivity.interval,
        specificity_ci=specificity.interval,
        precision_ci=rate([TP], [FP]).interval,
        negative_predictive_value_ci=rate([TN], [FN]).interval,
        positive_likelihood_ratio=positive_ratio,
        positive_likelihood_ratio_ci=positive_ratio_ci,
        negative_likelihood_ratio=negative_ratio,
        negative_likelihood_ratio_ci=negative_ratio_ci,
    )


def metrics_at(ranking: Ranking, threshold: float, kind: Kind) -> Metrics:
    """Every metric that scores of this kind have at the threshold."""
    counts = ranking.confusion_at(threshold)
    metrics = metrics_from_counts(counts, ranking.cells_by_group(threshold))
    if kind == "marker":
        return metrics
    metrics = replace(
        metrics, net_benefit=counts.net_benefit(threshold), net_benefit_all=counts.net_benefit_all(threshold)
    )
    if kind == "binary":
        return metrics
    squared_error = brier(ranking)
    # The scaled score is the gain over giving every row the prevalence p, whose own is p (1 − p): Steyerberg (2010).
    relative = ratio(squared_error * ranking.rows**2, ranking.positives * ranking.negatives)
    return replace(
        metrics,
        brier=squared_error,
        scaled_brier=None if relative is None else 1 - relative,
        average_precision=average_precision(ranking),
    )
