"""The ROC, precision-recall and decision curves, and Youden's threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Interval, Ints
from reportgen.analysis.metrics.delong import Auc
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.steps import roundest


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
class DecisionCurve:
    thresholds: list[float]
    net_benefit: list[float]
    net_benefit_all: list[float]


@dataclass(frozen=True)
class Youden:
    threshold: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    round_threshold: float | None = None
    precision: float | None = None


def roc_curve(ranking: Ranking, points: Ints, auc: Auc | None) -> Roc:
    """The ROC curve at these steps of the ranking: sensitivity against 1 − specificity. R: `pROC::roc`."""
    if auc is None:
        return Roc(None, None, [], [])
    rates = ranking.fp[points] / ranking.negatives, ranking.tp[points] / ranking.positives
    return Roc(auc.value, auc.interval, rates[0].tolist(), rates[1].tolist())


def precision_recall_curve(ranking: Ranking, points: Ints) -> PrecisionRecall | None:
    """Precision against recall at these steps. The precision of chance is the prevalence. R: `yardstick::pr_curve`."""
    if not ranking.positives:
        return None
    steps = points[1:]
    recall, precision = ranking.tp[steps] / ranking.positives, ranking.tp[steps] / ranking.flagged[steps]
    return PrecisionRecall(ranking.positives / ranking.rows, recall.tolist(), precision.tolist())


def decision_curve(ranking: Ranking, thresholds: Sequence[float]) -> DecisionCurve:
    """The net benefit at each threshold, beside that of treating everyone. R: `dcurves::dca`."""
    curve = DecisionCurve([], [], [])
    for threshold in thresholds:
        counts = ranking.confusion_at(threshold)
        ours, everyone = counts.net_benefit(threshold), counts.net_benefit_all(threshold)
        if ours is not None and everyone is not None:
            curve.thresholds.append(threshold)
            curve.net_benefit.append(ours)
            curve.net_benefit_all.append(everyone)
    return curve


def youden(chosen_on: Ranking, reported_on: Ranking) -> Youden:
    """The threshold that maximises sensitivity + specificity, midway between two neighbouring scores.

    Youden (1950). R: `pROC::coords(x, "best")`; of equally good thresholds the lowest, which it lists first.
    The threshold is chosen on one set of rows, and its rates are measured on another, or on the same.
    """
    # Youden's index times both class sizes, which keeps it whole. The steps that flag no row or every row are left out.
    gain = (chosen_on.tp * chosen_on.negatives - chosen_on.fp * chosen_on.positives)[1:-1]
    if not len(gain) or gain.max() <= 0:
        return Youden()
    best = np.flatnonzero(gain == gain.max())[-1]
    above, below = chosen_on.scores[best : best + 2].tolist()
    # Between adjacent floats the middle may round up to the higher score.
    threshold = float(min((above + below) / 2, np.nextafter(above, below)))
    counts, step = reported_on.confusion_at(threshold), reported_on.step_at(threshold)
    # The report prints a shorter number. To give the same rates, it must fall between the same scores in both sets.
    above = min([above, *reported_on.scores[:step][-1:].tolist()])
    below = max([below, *reported_on.scores[step:][:1].tolist()])
    return Youden(threshold, counts.sensitivity, counts.specificity, roundest(below, above), counts.precision)
