"""One sort of the scores, from which every curve and confusion matrix is read."""

from functools import cached_property

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, ratio
from reportgen.analysis.metrics.confusion import Confusion


class Ranking:
    """`tp[i]` and `fp[i]` count the rows that hold one of the `i` highest distinct `scores`."""

    def __init__(self, truth: Flags, score: Floats) -> None:
        self.truth = truth
        self._order = np.argsort(score)[::-1]
        descending = score[self._order]
        self.flagged: Ints = np.flatnonzero(np.diff(descending, prepend=np.inf, append=-np.inf))
        self.scores: Floats = descending[self.flagged[:-1]]
        self.tp: Ints = np.append(0, np.cumsum(truth[self._order]))[self.flagged]
        self.fp: Ints = self.flagged - self.tp
        self.positives, self.negatives = int(self.tp[-1]), int(self.fp[-1])

    def confusion_at(self, threshold: float) -> Confusion:
        """A row is predicted positive strictly above the threshold, as in the lab."""
        above = len(self.scores) - np.searchsorted(self._ascending, threshold, side="right")
        tp, fp = int(self.tp[above]), int(self.fp[above])
        return Confusion(tn=self.negatives - fp, fp=fp, fn=self.positives - tp, tp=tp)

    @cached_property
    def _ascending(self) -> Floats:
        return self.scores[::-1].copy()

    @cached_property
    def auc(self) -> float | None:
        return ratio(int(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1])), 2 * self.positives * self.negatives)

    @cached_property
    def placements(self) -> tuple[Floats, Floats]:
        """For each negative row, then each positive one: the share of the other class that it is rightly ranked
        against, ties counting half. Rows keep their order, so that two rankings can be paired."""
        step = np.empty(len(self.truth), dtype=np.int32)
        step[self._order] = np.repeat(np.arange(len(self.scores), dtype=np.int32), np.diff(self.flagged))
        of_negatives = (self.tp[1:] + self.tp[:-1]) / (2 * self.positives)
        of_positives = 1 - (self.fp[1:] + self.fp[:-1]) / (2 * self.negatives)
        return of_negatives[step.compress(~self.truth)], of_positives[step.compress(self.truth)]
