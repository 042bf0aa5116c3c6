"""One sort of the scores, from which every curve and confusion matrix is read."""

from functools import cached_property

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, ratio
from reportgen.analysis.metrics.confusion import Confusion


class Ranking:
    """Rows sorted by falling score, with the counts that each possible threshold gives.

    `scores` are the distinct scores, highest first. Lowering the threshold past each of them is one *step*. After `i`
    steps, `flagged[i]` rows are predicted positive, of which `tp[i]` are positives and `fp[i]` are negatives.
    `order` lists the rows by falling score. `groups` gives each row's group, if rows are not independent.
    """

    def __init__(self, truth: Flags, row_scores: Floats, groups: Ints | None = None) -> None:
        self.truth, self.row_scores, self.groups = truth, row_scores, groups
        self.order = np.argsort(row_scores)[::-1]
        descending = row_scores[self.order]
        # Tied scores share a threshold, so find where each run of equal scores starts, and where the last one ends.
        is_boundary = np.ones(len(truth) + 1, dtype=bool)
        is_boundary[1:-1] = descending[1:] != descending[:-1]
        self.flagged: Ints = np.flatnonzero(is_boundary)
        self.scores: Floats = descending[self.flagged[:-1]]
        self.tp: Ints = np.append(0, np.cumsum(truth[self.order]))[self.flagged]
        self.fp: Ints = self.flagged - self.tp
        self.rows, self.positives, self.negatives = len(truth), int(self.tp[-1]), int(self.fp[-1])

    def step_at(self, threshold: float) -> int:
        """The step that a threshold gives. A row is predicted positive strictly above it, as in the lab."""
        return len(self.scores) - int(self._ascending.searchsorted(threshold, side="right"))

    def confusion_at(self, threshold: float) -> Confusion:
        step = self.step_at(threshold)
        tp, fp = int(self.tp[step]), int(self.fp[step])
        return Confusion(tn=self.negatives - fp, fp=fp, fn=self.positives - tp, tp=tp)

    def cells_by_group(self, threshold: float) -> Ints | None:
        """One line for each group, with its tn, fp, fn and tp at the threshold. None if rows are not grouped."""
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
        # This is the area of the trapezoids under the ROC curve, in whole numbers until the division.
        return ratio(int(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1])), 2 * self.positives * self.negatives)

    @property
    def wins(self) -> Floats:
        """For each row, the number of rows of the other class that it is rightly ranked against. Ties count half."""
        above_a_negative = (self.tp[1:] + self.tp[:-1]) / 2
        below_a_positive = self.negatives - (self.fp[1:] + self.fp[:-1]) / 2
        ties, wins = np.diff(self.flagged), np.empty(self.rows)
        wins[self.order] = np.where(
            self.truth[self.order], below_a_positive.repeat(ties), above_a_negative.repeat(ties)
        )
        return wins

    @property
    def variance_by_chance(self) -> float:
        """That of the positives' total wins, were the scores unrelated to the class.

        Mann and Whitney (1947), with the correction for ties. R: `wilcox.test`.
        """
        rows, ties = self.rows, np.diff(self.flagged).astype(float)
        tied = (float(ties @ (ties * ties)) - rows) / max(rows * (rows - 1), 1)
        return self.positives * self.negatives * max(rows + 1 - tied, 0) / 12
