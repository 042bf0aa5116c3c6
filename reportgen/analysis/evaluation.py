"""All that is measured on one set of scores, whether a model was fitted here or elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.common import Interval
from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.metrics.calibration import Calibration, measure_calibration, observed_expected
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import (
    DecisionCurve,
    PrecisionRecall,
    Roc,
    Youden,
    decision_curve,
    precision_recall_curve,
    roc_curve,
    youden,
)
from reportgen.analysis.metrics.delong import Auc, FoldRankings
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import recalibrate
from reportgen.analysis.metrics.steps import HUNDREDTHS, every_hundredth, spaced_steps
from reportgen.analysis.metrics.summary import Kind, Metrics, metrics_at
from reportgen.analysis.people import People
from reportgen.analysis.verdicts import Verdicts, judge
from reportgen.analysis.verdicts.heterogeneity import Departure, Level, compare_levels, rank_levels
from reportgen.analysis.verdicts.reliability import CalibrationChecks, check_calibration


@dataclass(frozen=True)
class Cut(Confusion):
    """The four counts at one threshold."""

    threshold: float


@dataclass(frozen=True)
class OperatingPoint:
    """The counts and every metric at one threshold."""

    threshold: float
    confusion: Confusion
    metrics: Metrics


@dataclass(frozen=True)
class Subgroup:
    """How the scores fare on the rows of one level."""

    rows: int
    positives: int
    auc: float | None
    auc_ci: Interval | None
    observed_expected: float | None
    observed_expected_ci: Interval | None
    stands_out: list[Departure] | None = None  # None if the level could not be compared with the others


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """docs/results.schema.json gives the meaning of each field."""

    kind: Kind
    direction: str = "high"
    rows: int
    positives: int
    verdicts: Verdicts | None = None
    threshold: float | None
    confusion: Confusion | None
    metrics: Metrics | None
    curves_withheld: bool = False
    roc: Roc
    youden: Youden
    distribution: Histogram
    thresholds: tuple[Cut, ...]
    precision_recall: PrecisionRecall | None = None
    calibration: Calibration | None = None
    calibration_checks: CalibrationChecks | None = None
    decision: DecisionCurve | None = None
    at_prevalence: OperatingPoint | None = None
    by: dict[str, dict[str, Subgroup]] = field(default_factory=dict)
    # Users' own templates may ask for these. They are not stored, since two neighbours could single out a row.
    hundredths: tuple[Cut, ...] = field(default=(), repr=False, metadata={"stored": False})

    def at(self, threshold: float) -> Cut:
        """The counts at a stored threshold or, for a probability, at any whole number of hundredths."""
        for cut in (*self.thresholds, *self.hundredths):
            if cut.threshold == threshold:
                return cut
        raise ValueError(f"{threshold} is neither a stored threshold nor a probability in whole hundredths")


def cuts_at(ranking: Ranking, thresholds: Sequence[float]) -> tuple[Cut, ...]:
    return tuple(Cut(**vars(ranking.confusion_at(threshold)), threshold=threshold) for threshold in thresholds)


def count_between(ranking: Ranking, edges: list[float]) -> Histogram:
    """The histogram of each class's scores. A bin holds its upper edge, and the first bin its lower edge too."""
    below = [(cut.tn, cut.fn) for cut in cuts_at(ranking, edges[1:-1])]
    negatives, positives = np.diff([(0, 0), *below, (ranking.negatives, ranking.positives)], axis=0).T
    return Histogram(edges, negatives.tolist(), positives.tolist())


def measure_subgroup(level: Level, kind: Kind, stands_out: list[Departure] | None) -> Subgroup:
    ranking, auc = level.ranking, level.auc
    ratio, ratio_ci = observed_expected(ranking) if kind == "probability" else (None, None)
    area, area_ci = (auc.value, auc.interval) if auc else (None, None)
    return Subgroup(ranking.rows, ranking.positives, area, area_ci, ratio, ratio_ci, stands_out)


def round_prevalence(ranking: Ranking) -> float:
    """The share of positives, with one significant digit for the rarer class: 0.003, 0.4, 0.98."""
    rarer = float(f"{min(ranking.positives, ranking.negatives) / ranking.rows:.1g}")
    return rarer if ranking.positives <= ranking.negatives else round(1 - rarer, 12)


def has_rows_on_both_sides(cut: Cut, people: People) -> bool:
    """Whether the calibration curve may be read at this threshold: near either end, it would follow a few rows."""
    return 0 < cut.threshold < 1 and min(cut.flagged, cut.rows - cut.flagged) >= people.for_estimates.fewest


def evaluate(
    ranking: Ranking,
    threshold: float | None,
    tuned_on: Ranking,
    people: People,
    *,
    kind: Kind = "probability",
    in_full: bool = False,
    subgroups: tuple[Subgroups, ...] = (),
    folds: FoldRankings | None = None,
) -> Evaluation:
    """Measure the scores that `ranking` holds, at the working `threshold` if there is one.

    Youden's threshold is chosen on the rows of `tuned_on`. Out-of-fold scores come with their `folds`. `in_full` is for
    the evaluation edition. It adds the verdicts, the subgroups, the decision curve and the smooth calibration curve,
    and keeps the stored points far enough apart to disclose no one.
    """
    best, prevalence = youden(tuned_on, ranking), round_prevalence(ranking)
    steps = (
        spaced_steps(ranking, people, threshold, None if kind == "marker" else prevalence, best.round_threshold)
        if in_full
        else every_hundredth(ranking, threshold)
    )
    cuts, auc = cuts_at(ranking, steps.thresholds), Auc.of(ranking, folds)
    recalibration = calibration = None
    if kind == "probability":
        recalibration = recalibrate(ranking, with_spline=in_full, fewest=people.for_estimates.fewest)
        curve_at = [cut.threshold for cut in cuts if in_full and has_rows_on_both_sides(cut, people)]
        calibration = measure_calibration(ranking, recalibration, steps.bin_ends, curve_at)
    evaluation = Evaluation(
        kind=kind,
        rows=ranking.rows,
        positives=ranking.positives,
        threshold=threshold,
        confusion=None if threshold is None else ranking.confusion_at(threshold),
        metrics=None if threshold is None else metrics_at(ranking, threshold, kind),
        roc=roc_curve(ranking, steps.points, auc),
        youden=best,
        distribution=count_between(ranking, steps.edges),
        thresholds=cuts,
        precision_recall=precision_recall_curve(ranking, steps.points) if kind == "probability" else None,
        calibration=calibration,
    )
    if not in_full:
        return evaluation

    checks = at_prevalence = None
    if recalibration:
        checks = check_calibration(ranking, recalibration, out_of_fold=bool(folds))
        nearest = min(steps.thresholds, key=lambda stored: abs(stored - prevalence))
        at_prevalence = OperatingPoint(nearest, ranking.confusion_at(nearest), metrics_at(ranking, nearest, kind))
    levels = {column.name: rank_levels(ranking, column, folds) for column in subgroups}
    departures = compare_levels(levels, recalibration, subgroups)
    return replace(
        evaluation,
        verdicts=judge(ranking, auc, kind, checks, departures),
        curves_withheld=any(map(people.are_exposed, (ranking.truth, ~ranking.truth))),
        calibration_checks=checks,
        decision=None if kind == "marker" else decision_curve(ranking, steps.thresholds),
        at_prevalence=at_prevalence,
        by={
            column: {name: measure_subgroup(level, kind, departures[column].get(name)) for name, level in each.items()}
            for column, each in levels.items()
        },
        hundredths=() if kind == "marker" else cuts_at(ranking, HUNDREDTHS),
    )
