"""All that is said of one set of scores, whether a model was fitted here or elsewhere."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.inputs import DEFAULT_THRESHOLD
from reportgen.analysis.metrics.calibration import Calibration, brier, calibration_of
from reportgen.analysis.metrics.confusion import Confusion, Metrics, metrics_of
from reportgen.analysis.metrics.curves import (
    PrecisionRecall,
    Roc,
    Youden,
    average_precision,
    precision_recall_of,
    roc_of,
    youden,
)
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.analysis.metrics.ranking import Ranking

GRID = [step / 100 for step in range(101)]


@dataclass(frozen=True)
class Cut(Confusion):
    threshold: float


@dataclass(frozen=True)
class Evaluation:
    kind: str
    threshold: float | None
    confusion: Confusion | None
    metrics: Metrics | None
    roc: Roc
    youden: Youden
    precision_recall: PrecisionRecall | None = None
    calibration: Calibration | None = None
    distribution: Histogram | None = None
    thresholds: tuple[Cut, ...] = ()

    def at(self, threshold: float) -> Cut:
        """The counts at a whole number of hundredths."""
        return self.thresholds[GRID.index(threshold)]


def distribution_of(cuts: tuple[Cut, ...]) -> Histogram:
    edges = cuts[::5]
    negatives, positives = np.diff([(0, 0), *((cut.tn, cut.fn) for cut in edges[1:])], axis=0).T
    return Histogram([cut.threshold for cut in edges], negatives.tolist(), positives.tolist())


def evaluate(ranking: Ranking, threshold: float | None, tuned_on: Ranking) -> Evaluation:
    """Scores within [0, 1] are probabilities. Others are markers, which have no default threshold."""
    roc, best = roc_of(ranking), youden(tuned_on, ranking)
    if ranking.scores[0] > 1 or ranking.scores[-1] < 0:
        counts = None if threshold is None else ranking.confusion_at(threshold)
        return Evaluation("marker", threshold, counts, metrics_of(counts) if counts else None, roc, best)
    if threshold is None or not 0 <= threshold <= 1:  # the latter is meant for a marker beside this column
        threshold = DEFAULT_THRESHOLD
    counts = ranking.confusion_at(threshold)
    cuts = tuple(Cut(**vars(ranking.confusion_at(step)), threshold=step) for step in GRID)
    return Evaluation(
        kind="probability",
        threshold=threshold,
        confusion=counts,
        metrics=metrics_of(counts, brier(ranking), average_precision(ranking)),
        roc=roc,
        youden=best,
        precision_recall=precision_recall_of(ranking),
        calibration=calibration_of(ranking),
        distribution=distribution_of(cuts),
        thresholds=cuts,
    )
