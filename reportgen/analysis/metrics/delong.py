"""An AUC and its uncertainty, on given scores or within the folds of a cross-validation.

The AUC is the share of (positive, negative) pairs that are rightly ranked. Its variance follows from how much each row
moves that share. DeLong, DeLong and Clarke-Pearson (1988).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.common import Flags, Floats, Interval, Ints
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.uncertainty import StandardError, count_degrees_of_freedom, count_groups


@dataclass(frozen=True)
class FoldRankings:
    """The rows of each fold, over all the repeats, and their ranking by the model that was fitted without them.

    Each row helps to fit the models that score the others, which DeLong's variance ignores. It is multiplied by
    `widening`.
    """

    folds: Sequence[tuple[Ints, Ranking]]
    widening: float = 1

    def among(self, members: Flags) -> "FoldRankings":
        """The same for some of the rows, which are numbered anew."""
        positions, folds = members.cumsum() - 1, []
        for rows, ranking in self.folds:
            inside = members[rows]
            folds.append((positions[rows[inside]], Ranking(ranking.truth[inside], ranking.row_scores[inside])))
        return FoldRankings(folds, self.widening)


@dataclass(frozen=True)
class Auc:
    """`deviations` has each row's share of its error."""

    value: float
    deviations: Floats
    truth: Flags
    groups: Ints | None
    error_by_chance: float  # the standard error on independent rows, were the scores unrelated to the class
    widening: float = 1

    @classmethod
    def of(cls, ranking: Ranking, within: FoldRankings | None = None) -> "Auc | None":
        """Out of fold, only a positive and a negative that one model scored are compared.

        The model that saw the fewest of some rows' positives is the one that must score them, so pairs from two folds
        would pull the AUC down. They are used only if no fold holds both classes. Forman and Scholz (2010).
        """
        if ranking.auc is None:
            return None
        folds = [(rows, each) for rows, each in (within.folds if within else ()) if each.auc is not None]
        wins, pairs, by_chance, repeats = np.zeros(ranking.rows), np.zeros(ranking.rows), 0.0, 0.0
        pooled: list[tuple[Any, Ranking]] = [(slice(None), ranking)]
        for rows, each in folds or pooled:
            wins[rows] += each.wins
            pairs[rows] += np.where(each.truth, each.negatives, each.positives)
            by_chance, repeats = by_chance + each.variance_by_chance, repeats + each.rows / ranking.rows
        value, total = wins.sum() / pairs.sum(), pairs.sum() / 2  # Each pair is counted for both of its rows.
        # The repeats hold the same rows, so they are not taken to lower the error.
        error = math.sqrt(by_chance * max(repeats, 1)) / total
        widening = within.widening if within else 1
        return cls(float(value), (wins - value * pairs) / total, ranking.truth, ranking.groups, error, widening)

    @cached_property
    def class_variances(self) -> list[float]:
        """What the negatives, then the positives, add to the variance if the rows are independent. R: `pROC::var`."""
        sides = (self.deviations.compress(side) for side in (~self.truth, self.truth))
        return [self.widening * float(each @ each) * len(each) / max(len(each) - 1, 1) for each in sides]

    @cached_property
    def error(self) -> StandardError | None:
        """There is none if a class has a single row, or lies in a single group.

        Deviations are summed within each group, and groups that hold both classes add a covariance. Obuchowski (1997).
        """
        if not 1 < np.count_nonzero(self.truth) < len(self.truth) - 1:
            return None
        independent = math.sqrt(sum(self.class_variances))
        if self.groups is None:
            return StandardError(independent)
        sizes, variance, sums = np.bincount(self.groups), 0.0, []
        for side in (~self.truth, self.truth):
            if (count := np.count_nonzero(np.bincount(self.groups[side]))) < 2:
                return None
            sums.append(np.bincount(self.groups[side], self.deviations[side], len(sizes)))
            variance += float(count / (count - 1) * sums[-1] @ sums[-1])
        count = np.count_nonzero(sizes)
        variance += 2 * float(count / (count - 1) * sums[0] @ sums[1])
        grouped = math.sqrt(self.widening * max(variance, 0))
        return StandardError(independent, grouped, count_degrees_of_freedom(count_groups(sizes)))

    @property
    def interval(self) -> Interval | None:
        """The 95 % interval of an AUC, clipped to [0, 1]. R: `pROC::ci.auc`."""
        if self.error is None:
            return None
        low, high = self.error.interval(self.value)
        return max(low, 0.0), min(high, 1.0)


def interval_or_none(interval: Interval | None) -> Interval | None:
    """When the AUC is 0 or 1, DeLong's variance is 0. An interval of no width would suggest certainty, so give None."""
    return interval if interval and interval[0] < interval[1] else None


def compare_aucs(first: Auc | None, second: Auc | None) -> tuple[float | None, Interval | None, float | None]:
    """The first AUC less the second, its interval, and the p-value of the paired test. R: `pROC::roc.test`."""
    if not (first and second):
        return None, None, None
    value, deviations = first.value - second.value, first.deviations - second.deviations
    error = replace(first, deviations=deviations, widening=max(first.widening, second.widening)).error
    return (value, error.interval(value), error.p_value(value)) if error else (value, None, None)
