"""The uncertainty of an AUC, and of the difference between two on the same rows."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Interval, normal_interval, normal_p_value
from reportgen.analysis.metrics.ranking import Ranking


@dataclass(frozen=True)
class Difference:
    value: float | None = None
    interval: Interval | None = None
    p_value: float | None = None


def std_error(ranking: Ranking, of_negatives: Floats, of_positives: Floats) -> float | None:
    """Of the mean placement: the root of var(negatives') / negatives + var(positives') / positives.

    DeLong, DeLong and Clarke-Pearson (1988). R: `pROC::var`. With groups, placements are summed within each
    group, and those that hold both classes add a covariance: Obuchowski (1997).
    """
    if ranking.groups is None:
        if min(ranking.positives, ranking.negatives) < 2:
            return None
        return math.sqrt(sum(side.var(ddof=1) / len(side) for side in (of_negatives, of_positives)))

    groups, size = ranking.groups, ranking.groups.max() + 1
    variance, deviations = 0.0, []
    for placements, members in ((of_negatives, groups[~ranking.truth]), (of_positives, groups[ranking.truth])):
        count = np.count_nonzero(np.bincount(members))
        if count < 2:
            return None
        deviation = np.bincount(members, placements - placements.mean(), size) / len(placements)
        variance += float(count / (count - 1) * deviation @ deviation)
        deviations.append(deviation)
    count = np.count_nonzero(np.bincount(groups))
    covariance = float(count / (count - 1) * deviations[0] @ deviations[1])
    return math.sqrt(max(variance + 2 * covariance, 0))


def auc_interval(ranking: Ranking) -> Interval | None:
    """Normal, and clipped to [0, 1]. R: `pROC::ci.auc`."""
    if ranking.auc is None or (error := std_error(ranking, *ranking.placements)) is None:
        return None
    low, high = normal_interval(ranking.auc, error)
    return max(low, 0.0), min(high, 1.0)


def auc_difference(first: Ranking, second: Ranking) -> Difference:
    """The first AUC less the second, with the paired test. R: `pROC::roc.test`."""
    if first.auc is None or second.auc is None:
        return Difference()
    value = first.auc - second.auc
    error = std_error(first, *(ours - theirs for ours, theirs in zip(first.placements, second.placements, strict=True)))
    if error is None:
        return Difference(value)
    p_value = normal_p_value(value / error) if error else float(value == 0)
    return Difference(value, normal_interval(value, error), p_value)
