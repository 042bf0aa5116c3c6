"""One sort of the scores, from which every curve and confusion matrix is read."""

from functools import cached_property

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, ratio
from reportgen.analysis.metrics.confusion import Confusion


class Ranking:
    """Step `i` predicts positive the `flagged[i]` rows that hold one of the `i` highest distinct `scores`.

    `tp[i]` of them are positives and `fp[i]` negatives. `groups` number the rows that are not independent.
    """

    def __init__(self, truth: Flags, row_scores: Floats, groups: Ints | None = None) -> None:
        self.truth, self.row_scores, self.groups = truth, row_scores, groups
        self.order = np.argsort(row_scores)[::-1]
        descending = row_scores[self.order]
        self.flagged: Ints = np.flatnonzero(np.diff(descending, prepend=np.inf, append=-np.inf))
        self.scores: Floats = descending[self.flagged[:-1]]
        self.tp: Ints = np.append(0, np.cumsum(truth[self.order]))[self.flagged]
        self.fp: Ints = self.flagged - self.tp
        self.rows, self.positives, self.negatives = len(truth), int(self.tp[-1]), int(self.fp[-1])

    def among(self, rows: Ints) -> "Ranking":
        return Ranking(self.truth[rows], self.row_scores[rows], None if self.groups is None else self.groups[rows])

    def step_at(self, threshold: float) -> int:
        """A row is predicted positive strictly above the threshold, as in the lab."""
        return len(self.scores) - int(self._ascending.searchsorted(threshold, side="right"))

    def confusion_at(self, threshold: float) -> Confusion:
        step = self.step_at(threshold)
        tp, fp = int(self.tp[step]), int(self.fp[step])
        return Confusion(tn=self.negatives - fp, fp=fp, fn=self.positives - tp, tp=tp)

    def cells_by_group(self, threshold: float) -> Ints | None:
        """Each group's tn, fp, fn and tp."""
        if self.groups is None:
            return None
        cell = 2 * self.truth + (self.row_scores > threshold)
        return np.bincount(4 * self.groups + cell, minlength=4 * (self.groups.max() + 1)).reshape(-1, 4)

    @cached_property
    def _ascending(self) -> Floats:
        return self.scores[::-1].copy()

    @cached_property
    def auc(self) -> float | None:
        """The share of (positive, negative) pairs in which the positive scores higher, ties counting half.

        Hanley and McNeil (1982). R: `pROC::auc`, with `direction = "<"`.
        """
        return ratio(int(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1])), 2 * self.positives * self.negatives)

    @cached_property
    def placements(self) -> tuple[Floats, Floats]:
        """For each negative row, then each positive one: the share of the other class that it is rightly ranked
        against, ties counting half. Rows keep their order, so that two rankings can be paired."""
        step = np.empty(self.rows, dtype=np.int32)
        step[self.order] = np.repeat(np.arange(len(self.scores), dtype=np.int32), np.diff(self.flagged))
        of_negatives = (self.tp[1:] + self.tp[:-1]) / (2 * self.positives)
        of_positives = 1 - (self.fp[1:] + self.fp[:-1]) / (2 * self.negatives)
        return of_negatives[step.compress(~self.truth)], of_positives[step.compress(self.truth)]
