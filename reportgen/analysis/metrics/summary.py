"""Every metric at one threshold, with its interval."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.common import Interval, Ints, ratio
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate, intervals, ratio_of_rates

TN, FP, FN, TP = range(4)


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
    # These need probabilities.
    brier: float | None = None
    scaled_brier: float | None = None
    average_precision: float | None = None
    net_benefit: float | None = None
    net_benefit_all: float | None = None


def mcnemar_p_value(false_positives: Rate) -> float | None:
    """(|FP − FN| − 1)² / (FP + FN), against the χ² law. McNemar (1947). R: `mcnemar.test`.

    The rate is that of false positives among the errors.
    """
    from statsmodels.stats.contingency_tables import mcnemar

    fp, fn = false_positives.hits, false_positives.trials - false_positives.hits
    if abs(fp - fn) <= 1:  # statsmodels would correct past zero
        return 1.0 if fp + fn else None
    return float(mcnemar([[0, fp], [fn, 0]], exact=False).pvalue)


def brier(ranking: Ranking) -> float:
    """The mean of (probability − class)². Brier (1950). R: `rms::val.prob`."""
    return float(np.mean((ranking.row_scores - ranking.truth) ** 2))


def scaled_brier(ranking: Ranking, score: float) -> float | None:
    """1 − Brier / (p (1 − p)): the gain over giving every row the prevalence p. Steyerberg and others (2010)."""
    relative = ratio(score * ranking.rows**2, ranking.positives * ranking.negatives)
    return None if relative is None else 1 - relative


def average_precision(ranking: Ranking) -> float | None:
    """The precision at each step, weighted by its gain in recall. R: `yardstick::average_precision`."""
    return ratio(float(np.diff(ranking.tp) @ (ranking.tp[1:] / ranking.flagged[1:])), ranking.positives)


def metrics_of(counts: Confusion, by_group: Ints | None = None) -> Metrics:
    """`by_group` has the four counts of each group, when rows are not independent."""
    cells = np.array([[counts.tn, counts.fp, counts.fn, counts.tp]]) if by_group is None else by_group

    def rate(hit_cells: list[int], miss_cells: list[int]) -> Rate:
        hits, trials = cells[:, hit_cells].sum(axis=1), cells[:, hit_cells + miss_cells].sum(axis=1)
        return Rate(int(hits[0]), int(trials[0])) if by_group is None else Rate.of_groups(hits, trials)

    accuracy, majority = rate([TN, TP], [FP, FN]), max(counts.positives, counts.negatives) / counts.rows
    sensitivity, specificity = rate([TP], [FN]), rate([TN], [FP])
    accuracy_ci, sensitivity_ci, specificity_ci = intervals(accuracy, sensitivity, specificity)
    precision_ci, negative_predictive_value_ci = intervals(rate([TP], [FP]), rate([TN], [FN]))
    positive_ratio, positive_ratio_ci = ratio_of_rates(sensitivity, rate([FP], [TN]))
    negative_ratio, negative_ratio_ci = ratio_of_rates(rate([FN], [TP]), specificity)
    return Metrics(
        accuracy=counts.accuracy,
        accuracy_ci=accuracy_ci,
        no_information_rate=majority,
        accuracy_p_value=accuracy.p_value_above(majority),
        kappa=counts.kappa,
        mcnemar_p_value=mcnemar_p_value(rate([FP], [FN])),
        sensitivity=counts.sensitivity,
        sensitivity_ci=sensitivity_ci,
        specificity=counts.specificity,
        specificity_ci=specificity_ci,
        precision=counts.precision,
        precision_ci=precision_ci,
        negative_predictive_value=counts.negative_predictive_value,
        negative_predictive_value_ci=negative_predictive_value_ci,
        balanced_accuracy=counts.balanced_accuracy,
        f1=counts.f1,
        mcc=counts.mcc,
        positive_likelihood_ratio=positive_ratio,
        positive_likelihood_ratio_ci=positive_ratio_ci,
        negative_likelihood_ratio=negative_ratio,
        negative_likelihood_ratio_ci=negative_ratio_ci,
    )


def metrics_at(ranking: Ranking, threshold: float, of_probabilities: bool) -> Metrics:
    counts = ranking.confusion_at(threshold)
    metrics = metrics_of(counts, ranking.cells_by_group(threshold))
    if not of_probabilities:
        return metrics
    squared_error = brier(ranking)
    return replace(
        metrics,
        brier=squared_error,
        scaled_brier=scaled_brier(ranking, squared_error),
        average_precision=average_precision(ranking),
        net_benefit=counts.net_benefit(threshold),
        net_benefit_all=counts.net_benefit_all(threshold),
    )
