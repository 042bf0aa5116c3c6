"""All that is said of one set of scores, whether a model was fitted here or elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.common import Flags, Interval
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Subgroups
from reportgen.analysis.metrics.calibration import Calibration, calibration_of, observed_expected
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import (
    DecisionCurve,
    PrecisionRecall,
    Roc,
    Youden,
    decision_curve,
    precision_recall_of,
    roc_of,
    youden,
)
from reportgen.analysis.metrics.delong import auc_interval
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.steps import HUNDREDTHS, steps_of
from reportgen.analysis.metrics.summary import Metrics, metrics_at


@dataclass(frozen=True)
class Cut(Confusion):
    threshold: float


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    confusion: Confusion
    metrics: Metrics


@dataclass(frozen=True)
class Subgroup:
    rows: int
    positives: int
    auc: float | None
    auc_ci: Interval | None
    observed_expected: float | None
    observed_expected_ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    kind: str
    direction: str = "high"
    rows: int
    positives: int
    threshold: float | None
    confusion: Confusion | None
    metrics: Metrics | None
    roc: Roc
    youden: Youden
    distribution: Histogram
    thresholds: tuple[Cut, ...]
    precision_recall: PrecisionRecall | None = None
    calibration: Calibration | None = None
    decision: DecisionCurve | None = None
    at_prevalence: OperatingPoint | None = None
    by: dict[str, dict[str, Subgroup]] = field(default_factory=dict)
    # For users' own templates. Published, neighbouring hundredths could single out a row.
    hundredths: tuple[Cut, ...] = field(default=(), repr=False, metadata={"stored": False})

    def at(self, threshold: float) -> Cut:
        """The counts at a stored threshold or, for a probability, at any whole number of hundredths."""
        for cut in (*self.thresholds, *self.hundredths):
            if cut.threshold == threshold:
                return cut
        raise ValueError(f"{threshold} is neither a stored threshold nor a probability in whole hundredths")


def cuts_at(ranking: Ranking, thresholds: Sequence[float]) -> tuple[Cut, ...]:
    return tuple(Cut(**vars(ranking.confusion_at(threshold)), threshold=threshold) for threshold in thresholds)


def distribution_of(ranking: Ranking, edges: list[float]) -> Histogram:
    """A bin holds its upper edge, and the first its lower one too."""
    below = [(cut.tn, cut.fn) for cut in cuts_at(ranking, edges[1:-1])]
    negatives, positives = np.diff([(0, 0), *below, (ranking.negatives, ranking.positives)], axis=0).T
    return Histogram(edges, negatives.tolist(), positives.tolist())


def subgroups_of(ranking: Ranking, column: Subgroups, of_probabilities: bool) -> dict[str, Subgroup]:
    found = {}
    for code, level in enumerate(column.levels):
        rows = np.flatnonzero(column.codes == code)
        if len(rows) >= SMALLEST_AGGREGATE:
            part = ranking.among(rows)
            ratio = observed_expected(part) if of_probabilities else (None, None)
            found[level] = Subgroup(part.rows, part.positives, part.auc, auc_interval(part), *ratio)
    return found


def round_prevalence(ranking: Ranking) -> float:
    """With one significant digit for the rarer class: 0.003, 0.4, 0.98."""
    rarer = float(f"{min(ranking.positives, ranking.negatives) / ranking.rows:.1g}")
    return rarer if ranking.positives <= ranking.negatives else round(1 - rarer, 12)


def evaluate(
    ranking: Ranking,
    threshold: float | None,
    tuned_on: Ranking,
    *,
    kind: str = "probability",
    spaced: bool = False,
    in_full: bool = False,
    subgroups: Sequence[Subgroups] = (),
    unbounded: Flags | None = None,
) -> Evaluation:
    """Youden's threshold is chosen on `tuned_on`. `in_full` adds what a decision needs beyond the lab's metrics."""
    is_probability, best = kind == "probability", youden(tuned_on, ranking)
    prevalence = round_prevalence(ranking)
    steps = steps_of(ranking, spaced, threshold, prevalence if is_probability else None, best.round_threshold)
    evaluation = Evaluation(
        kind=kind,
        rows=ranking.rows,
        positives=ranking.positives,
        threshold=threshold,
        confusion=None if threshold is None else ranking.confusion_at(threshold),
        metrics=None if threshold is None else metrics_at(ranking, threshold, is_probability),
        roc=roc_of(ranking, steps.points),
        youden=best,
        distribution=distribution_of(ranking, steps.edges),
        thresholds=cuts_at(ranking, steps.thresholds),
        by={column.name: subgroups_of(ranking, column, is_probability) for column in subgroups},
    )
    if not is_probability:
        return evaluation

    among_the_scores = [cut.threshold for cut in evaluation.thresholds if in_full and is_among_the_scores(cut)]
    evaluation = replace(
        evaluation,
        precision_recall=precision_recall_of(ranking, steps.points),
        calibration=calibration_of(ranking, steps.bin_ends, among_the_scores, unbounded),
        hundredths=cuts_at(ranking, HUNDREDTHS) if spaced else (),
    )
    if not in_full:
        return evaluation
    neutral = min(steps.thresholds, key=lambda stored: abs(stored - prevalence))
    point = OperatingPoint(neutral, ranking.confusion_at(neutral), metrics_at(ranking, neutral, True))
    return replace(evaluation, decision=decision_curve(ranking, steps.thresholds), at_prevalence=point)


def is_among_the_scores(cut: Cut) -> bool:
    """A calibration curve is drawn only where enough rows lie on both sides."""
    return 0 < cut.threshold < 1 and min(cut.flagged, cut.rows - cut.flagged) >= SMALLEST_AGGREGATE
