"""The four counts, and the rates that follow from them. R's names are those of `caret::confusionMatrix`."""

import math
from dataclasses import dataclass

from reportgen.analysis.common import ratio

# At this threshold, a false alarm costs as much as 9,999 missed positives. Beyond it, a net benefit means nothing.
HIGHEST_THRESHOLD = 0.9999
RATES = (
    "accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "negative_predictive_value",
    "balanced_accuracy",
    "f1",
    "mcc",
)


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
        """The number of rows that are predicted positive."""
        return self.fp + self.tp

    @property
    def correct(self) -> int:
        return self.tn + self.tp

    @property
    def accuracy(self) -> float | None:
        """(TP + TN) / n. R: `Accuracy`."""
        return ratio(self.correct, self.rows)

    @property
    def sensitivity(self) -> float | None:
        """TP / (TP + FN), or recall. Yerushalmy (1947). R: `Sensitivity`."""
        return ratio(self.tp, self.positives)

    @property
    def specificity(self) -> float | None:
        """TN / (TN + FP). Yerushalmy (1947). R: `Specificity`."""
        return ratio(self.tn, self.negatives)

    @property
    def false_positive_rate(self) -> float | None:
        """1 − specificity."""
        return ratio(self.fp, self.negatives)

    @property
    def precision(self) -> float | None:
        """TP / (TP + FP), or positive predictive value. R: `Precision`."""
        return ratio(self.tp, self.flagged)

    @property
    def precision_or_zero(self) -> float:
        """Precision is undefined when nothing is predicted positive. The lab then calls it 0."""
        return self.precision or 0.0

    @property
    def negative_predictive_value(self) -> float | None:
        """TN / (TN + FN). R: `Neg Pred Value`."""
        return ratio(self.tn, self.tn + self.fn)

    @property
    def balanced_accuracy(self) -> float | None:
        """(sensitivity + specificity) / 2. R: `Balanced Accuracy`."""
        return ratio(self.tp * self.negatives + self.tn * self.positives, 2 * self.positives * self.negatives)

    @property
    def f1(self) -> float | None:
        """2 TP / (2 TP + FP + FN), the harmonic mean of precision and recall. R: `F1`."""
        return ratio(2 * self.tp, self.positives + self.flagged)

    @property
    def mcc(self) -> float | None:
        """The correlation of class and prediction. Matthews (1975). R: `cor`."""
        margins = self.positives * self.negatives * self.flagged * (self.rows - self.flagged)
        return ratio(self.tp * self.tn - self.fp * self.fn, math.sqrt(margins))

    @property
    def kappa(self) -> float | None:
        """(accuracy − chance) / (1 − chance), where chance follows from the margins. Cohen (1960). R: `Kappa`."""
        by_chance = self.flagged * self.positives + (self.rows - self.flagged) * self.negatives
        return ratio(self.correct * self.rows - by_chance, self.rows**2 - by_chance)

    def net_benefit(self, threshold: float) -> float | None:
        """(TP − FP × t / (1 − t)) / n: the share of true positives, less that of false ones at the threshold's odds.

        Vickers and Elkin (2006). R: `dcurves::dca`.
        """
        return (self.tp - self.fp * threshold / (1 - threshold)) / self.rows if threshold <= HIGHEST_THRESHOLD else None

    def net_benefit_all(self, threshold: float) -> float | None:
        """The net benefit of predicting every row positive. That of predicting none is 0."""
        return Confusion(tn=0, fp=self.negatives, fn=0, tp=self.positives).net_benefit(threshold)
