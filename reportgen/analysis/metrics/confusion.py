"""The four counts, and every metric that follows from them."""

import math
from dataclasses import dataclass

import scipy

from reportgen.analysis.common import SIGNIFICANCE, Interval, normal_interval, ratio


@dataclass(frozen=True)
class Confusion:
    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def negatives(self) -> int:
        return self.tn + self.fp

    @property
    def positives(self) -> int:
        return self.fn + self.tp

    @property
    def rows(self) -> int:
        return self.negatives + self.positives

    @property
    def flagged(self) -> int:
        return self.fp + self.tp

    @property
    def correct(self) -> int:
        return self.tn + self.tp

    @property
    def accuracy(self) -> float | None:
        return ratio(self.correct, self.rows)

    @property
    def sensitivity(self) -> float | None:
        return ratio(self.tp, self.positives)

    @property
    def specificity(self) -> float | None:
        return ratio(self.tn, self.negatives)

    @property
    def false_positive_rate(self) -> float | None:
        return ratio(self.fp, self.negatives)

    @property
    def precision(self) -> float | None:
        return ratio(self.tp, self.flagged)

    @property
    def negative_predictive_value(self) -> float | None:
        return ratio(self.tn, self.tn + self.fn)

    @property
    def balanced_accuracy(self) -> float | None:
        return ratio(self.tp * self.negatives + self.tn * self.positives, 2 * self.positives * self.negatives)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.tp, self.positives + self.flagged)

    @property
    def mcc(self) -> float | None:
        margins = self.positives * self.negatives * self.flagged * (self.rows - self.flagged)
        return ratio(self.tp * self.tn - self.fp * self.fn, math.sqrt(margins))

    @property
    def kappa(self) -> float | None:
        by_chance = self.flagged * self.positives + (self.rows - self.flagged) * self.negatives
        return ratio(self.correct * self.rows - by_chance, self.rows**2 - by_chance)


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
    brier: float | None
    average_precision: float | None

    @property
    def beats_majority(self) -> bool:
        return self.accuracy_p_value < SIGNIFICANCE


def clopper_pearson(hits: int, trials: int) -> Interval | None:
    if not trials:
        return None
    low = scipy.special.betaincinv(hits, trials - hits + 1, SIGNIFICANCE / 2) if hits else 0
    high = scipy.special.betaincinv(hits + 1, trials - hits, 1 - SIGNIFICANCE / 2) if hits < trials else 1
    return float(low), float(high)


def likelihood_ratio(of_positives: int, of_negatives: int, counts: Confusion) -> tuple[float | None, Interval | None]:
    """The ratio of two proportions, with its interval on the log scale."""
    value = ratio(of_positives * counts.negatives, of_negatives * counts.positives)
    if not value:
        return value, None
    variance = (1 / of_positives - 1 / counts.positives) + (1 / of_negatives - 1 / counts.negatives)
    low, high = normal_interval(math.log(value), math.sqrt(variance))
    return value, (math.exp(low), math.exp(high))


def mcnemar_p_value(counts: Confusion) -> float | None:
    statistic = ratio(max(abs(counts.fp - counts.fn) - 1, 0) ** 2, counts.fp + counts.fn)
    return None if statistic is None else float(scipy.special.chdtrc(1, statistic))


def metrics_of(counts: Confusion, brier: float | None = None, average_precision: float | None = None) -> Metrics:
    majority = max(counts.positives, counts.negatives) / counts.rows
    by_luck = scipy.special.betainc(counts.correct, counts.rows - counts.correct + 1, majority) if counts.correct else 1
    positive_ratio, positive_ratio_ci = likelihood_ratio(counts.tp, counts.fp, counts)
    negative_ratio, negative_ratio_ci = likelihood_ratio(counts.fn, counts.tn, counts)
    return Metrics(
        accuracy=counts.accuracy,
        accuracy_ci=clopper_pearson(counts.correct, counts.rows),
        no_information_rate=majority,
        accuracy_p_value=float(by_luck),
        kappa=counts.kappa,
        mcnemar_p_value=mcnemar_p_value(counts),
        sensitivity=counts.sensitivity,
        sensitivity_ci=clopper_pearson(counts.tp, counts.positives),
        specificity=counts.specificity,
        specificity_ci=clopper_pearson(counts.tn, counts.negatives),
        precision=counts.precision,
        precision_ci=clopper_pearson(counts.tp, counts.flagged),
        negative_predictive_value=counts.negative_predictive_value,
        negative_predictive_value_ci=clopper_pearson(counts.tn, counts.tn + counts.fn),
        balanced_accuracy=counts.balanced_accuracy,
        f1=counts.f1,
        mcc=counts.mcc,
        positive_likelihood_ratio=positive_ratio,
        positive_likelihood_ratio_ci=positive_ratio_ci,
        negative_likelihood_ratio=negative_ratio,
        negative_likelihood_ratio_ci=negative_ratio_ci,
        brier=brier,
        average_precision=average_precision,
    )
