"""ROC and precision-recall curves, DeLong's variance and Youden's threshold."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Interval, Ints, normal_interval, normal_p_value
from reportgen.analysis.metrics.ranking import Ranking

CURVE_POINTS = 200


@dataclass(frozen=True)
class Roc:
    auc: float | None
    auc_ci: Interval | None
    false_positive_rate: list[float]
    sensitivity: list[float]


@dataclass(frozen=True)
class PrecisionRecall:
    baseline: float
    recall: list[float]
    precision: list[float]


@dataclass(frozen=True)
class Youden:
    threshold: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None


def thinned(ranking: Ranking) -> Ints:
    """The steps to store: all of a short curve, else evenly spaced along the ROC curve."""
    if len(ranking.tp) <= CURVE_POINTS:
        return np.arange(len(ranking.tp))
    travelled = ranking.tp * max(ranking.negatives, 1) + ranking.fp * max(ranking.positives, 1)
    return np.unique(np.searchsorted(travelled, np.arange(CURVE_POINTS) * travelled[-1] // (CURVE_POINTS - 1)))


def has_variance(ranking: Ranking) -> bool:
    return min(ranking.positives, ranking.negatives) > 1


def delong_std_error(of_negatives: Floats, of_positives: Floats) -> float:
    return math.sqrt(sum(side.var(ddof=1) / len(side) for side in (of_negatives, of_positives)))


def roc_of(ranking: Ranking) -> Roc:
    if ranking.auc is None:
        return Roc(None, None, [], [])
    interval = None
    if has_variance(ranking):
        low, high = normal_interval(ranking.auc, delong_std_error(*ranking.placements))
        interval = max(low, 0.0), min(high, 1.0)
    steps = thinned(ranking)
    rates = ranking.fp[steps] / ranking.negatives, ranking.tp[steps] / ranking.positives
    return Roc(ranking.auc, interval, rates[0].tolist(), rates[1].tolist())


def paired_delong_p_value(first: Ranking, second: Ranking) -> float | None:
    if first.auc is None or second.auc is None or not has_variance(first):
        return None
    std_error = delong_std_error(*(a - b for a, b in zip(first.placements, second.placements, strict=True)))
    if std_error == 0:
        return float(first.auc == second.auc)
    return normal_p_value((first.auc - second.auc) / std_error)


def precision_recall_of(ranking: Ranking) -> PrecisionRecall | None:
    if not ranking.positives:
        return None
    steps = thinned(ranking)[1:]
    recall, precision = ranking.tp[steps] / ranking.positives, ranking.tp[steps] / ranking.flagged[steps]
    return PrecisionRecall(ranking.positives / len(ranking.truth), recall.tolist(), precision.tolist())


def average_precision(ranking: Ranking) -> float | None:
    if not ranking.positives:
        return None
    return float(np.sum(np.diff(ranking.tp) * (ranking.tp[1:] / ranking.flagged[1:])) / ranking.positives)


def youden(chosen_on: Ranking, reported_on: Ranking) -> Youden:
    """Midway between two neighbouring scores. Of equally good thresholds the lowest, which pROC lists first."""
    gain = (chosen_on.tp * chosen_on.negatives - chosen_on.fp * chosen_on.positives)[1:-1]
    if not len(gain) or gain.max() <= 0:
        return Youden()
    step = np.flatnonzero(gain == gain.max())[-1]
    above, below = chosen_on.scores[step : step + 2]
    # Between adjacent floats the middle may round up to the higher score.
    threshold = float(min((above + below) / 2, np.nextafter(above, below)))
    counts = reported_on.confusion_at(threshold)
    return Youden(threshold, counts.sensitivity, counts.specificity)
