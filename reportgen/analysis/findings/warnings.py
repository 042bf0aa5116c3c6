"""The warnings on how a model or a score fares."""

from collections.abc import Iterator

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings import verdicts
from reportgen.analysis.inputs import DEFAULT_THRESHOLD
from reportgen.notices import Notice
from reportgen.notices.verdicts import (
    FewEventsToJudge,
    Miscalibrated,
    NoNetBenefit,
    ProbabilityBackwards,
    ScoresClipped,
)

EVENTS_TO_VALIDATE = 100  # Vergouwe and others (2005)


def sample_size_cautions(evaluated: Dataset) -> Iterator[Notice]:
    if (events := evaluated.events) < EVENTS_TO_VALIDATE:
        yield FewEventsToJudge(events=events, advised=EVENTS_TO_VALIDATE)


def lacks_benefit(evaluation: Evaluation) -> bool:
    """At every threshold, or at one that the user chose. The default threshold states no cost, so is not judged."""
    metrics = evaluation.metrics
    if not (evaluation.decision and metrics) or evaluation.roc.auc is None:
        return False
    if not verdicts.useful_thresholds(evaluation):
        return True
    verdict = verdicts.benefit_verdict(metrics.net_benefit, metrics.net_benefit_all)
    return verdict != "better" and evaluation.threshold != DEFAULT_THRESHOLD


def evaluation_cautions(column: str | None, evaluation: Evaluation, out_of_fold: bool = False) -> Iterator[Notice]:
    """`column` is a score's name, or None for the fitted model."""
    calibration = evaluation.calibration
    if not calibration:
        return
    if column and verdicts.against_chance(evaluation.roc) in ("backwards", "inverse"):
        yield ProbabilityBackwards(column=column)
    if faults := verdicts.calibration_faults(calibration, out_of_fold):
        yield Miscalibrated(
            column=column,
            faults=faults,
            informative=verdicts.is_informative(evaluation.roc, out_of_fold),
        )
    if lacks_benefit(evaluation):
        useful = verdicts.useful_thresholds(evaluation)
        yield NoNetBenefit(column=column, threshold=evaluation.threshold, useful=list(useful) if useful else None)
    if calibration.clipped:
        yield ScoresClipped(column=column, rows=calibration.clipped)
