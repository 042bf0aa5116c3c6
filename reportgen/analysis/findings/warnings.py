"""The warnings on how a model or a score fares."""

from collections.abc import Iterator

from reportgen.analysis.dataset import Dataset, count_events
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings.one_score import describe_discrimination, is_informative
from reportgen.analysis.findings.thresholds import HARMFUL, judge_benefit
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.verdicts.reliability import ENOUGH_EVENTS, has_enough_events
from reportgen.notices import Notice
from reportgen.notices.verdicts import (
    FewEventsToJudge,
    Miscalibrated,
    NoNetBenefit,
    ProbabilityBackwards,
    ScoresClipped,
)


def sample_size_cautions(evaluated: Dataset) -> Iterator[Notice]:
    if not has_enough_events(evaluated.truth, evaluated.groups):
        yield FewEventsToJudge(events=count_events(evaluated.truth, evaluated.groups), advised=ENOUGH_EVENTS)


def benefit_cautions(column: str | None, evaluation: Evaluation, settings: AnalysisSettings) -> Iterator[Notice]:
    """Warn if no gain is shown at any threshold, or if there is none at all at one that the user chose."""
    threshold, metrics, verdicts = evaluation.threshold, evaluation.metrics, evaluation.verdicts
    if evaluation.kind == "marker" or evaluation.roc.auc is None or threshold is None or not metrics or not verdicts:
        return
    useful, benefit = verdicts.useful, judge_benefit(threshold, metrics, verdicts.useful)
    # The default threshold says nothing of the user's costs, so a lack of gain there alone is no cause for a warning.
    fails_where_chosen = settings.is_chosen(threshold, column) and benefit not in ("better", "by_luck")
    if not useful or fails_where_chosen:
        ends = list(useful) if useful else None
        yield NoNetBenefit(column=column, threshold=threshold, useful=ends, harmful=benefit in HARMFUL)


def evaluation_cautions(column: str | None, evaluation: Evaluation, settings: AnalysisSettings) -> Iterator[Notice]:
    """Every warning on one evaluation. `column` is a score's name, or None for the fitted model."""
    if column and evaluation.kind != "marker" and describe_discrimination(evaluation, is_fitted=False) == "backwards":
        yield ProbabilityBackwards(column=column)
    if evaluation.calibration_checks and (faults := evaluation.calibration_checks.faults):
        yield Miscalibrated(column=column, faults=faults, informative=is_informative(evaluation, column is None))
    yield from benefit_cautions(column, evaluation, settings)
    if evaluation.calibration and evaluation.calibration.clipped:
        yield ScoresClipped(column=column, rows=evaluation.calibration.clipped)
