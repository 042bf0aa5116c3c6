"""The uncertainty of an AUC, and of the difference between two on the same rows.

A row's *placement* is the share of the other class that it is rightly ranked against. The AUC is the mean placement
of either class, so its variance follows from theirs. DeLong, DeLong and Clarke-Pearson (1988).
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Interval
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.uncertainty import StandardError, count_degrees_of_freedom, count_groups


@dataclass(frozen=True)
class AucDifference:
    value: float | None = None
    interval: Interval | None = None
    p_value: float | None = None


def grouped_std_error(ranking: Ranking, independent: float, placements: tuple[Floats, Floats]) -> StandardError | None:
    """The standard error of the mean placement on grouped rows, or None if a class lies in one group.

    Placements are summed within each group, and groups that hold both classes add a covariance. Obuchowski (1997).
    """
    assert ranking.groups is not None
    groups, sizes = ranking.groups, np.bincount(ranking.groups)
    variance, deviations = 0.0, []
    for values, members in zip(placements, (groups[~ranking.truth], groups[ranking.truth]), strict=True):
        count = np.count_nonzero(np.bincount(members))
        if count < 2:
            return None
        deviation = np.bincount(members, values - values.mean(), len(sizes)) / len(values)
        variance += float(count / (count - 1) * deviation @ deviation)
        deviations.append(deviation)
    count = np.count_nonzero(sizes)
    covariance = float(count / (count - 1) * deviations[0] @ deviations[1])
    grouped = math.sqrt(max(variance + 2 * covariance, 0))
    return StandardError(independent, grouped, count_degrees_of_freedom(count_groups(sizes)))


def independent_std_error(ranking: Ranking, variances: tuple[float, float]) -> float:
    """The standard error of the mean placement on independent rows, from each class's variance. R: `pROC::var`."""
    return math.sqrt(variances[0] / ranking.negatives + variances[1] / ranking.positives)


def auc_std_error(ranking: Ranking) -> StandardError | None:
    """The AUC's standard error, or None if a class has a single row or a single group."""
    if min(ranking.positives, ranking.negatives) < 2:
        return None
    independent = independent_std_error(ranking, ranking.placement_variances)
    if ranking.groups is None:
        return StandardError(independent)
    return grouped_std_error(ranking, independent, ranking.placements)


def auc_interval(ranking: Ranking) -> Interval | None:
    """The AUC's 95 % interval, clipped to [0, 1]. R: `pROC::ci.auc`."""
    if ranking.auc is None or (error := auc_std_error(ranking)) is None:
        return None
    low, high = error.interval(ranking.auc)
    return max(low, 0.0), min(high, 1.0)


def interval_or_none(interval: Interval | None) -> Interval | None:
    """When the AUC is 0 or 1, DeLong's variance is 0. An interval of no width would suggest certainty, so give None."""
    return interval if interval and interval[0] < interval[1] else None


def auc_difference(first: Ranking, second: Ranking) -> AucDifference:
    """The first AUC less the second, with the paired test. R: `pROC::roc.test`."""
    if first.auc is None or second.auc is None:
        return AucDifference()
    value = first.auc - second.auc
    if min(first.positives, first.negatives) < 2:
        return AucDifference(value)
    negatives, positives = (ours - theirs for ours, theirs in zip(first.placements, second.placements, strict=True))
    independent = independent_std_error(first, (float(negatives.var(ddof=1)), float(positives.var(ddof=1))))
    error = (
        StandardError(independent)
        if first.groups is None
        else grouped_std_error(first, independent, (negatives, positives))
    )
    return AucDifference(value, error.interval(value), error.p_value(value)) if error else AucDifference(value)
