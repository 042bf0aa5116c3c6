"""What a report says of one set of scores: a score column, or the fitted model's probabilities."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import Interval
from reportgen.analysis.evaluation import Cut, Evaluation
from reportgen.analysis.findings.significance import against_chance
from reportgen.analysis.findings.subgroups import SubgroupFindings, describe_subgroups
from reportgen.analysis.findings.thresholds import Origin, ReportedPoint, choose_point, cuts_to_show
from reportgen.analysis.metrics.delong import interval_or_none
from reportgen.analysis.verdicts.reliability import CalibrationChecks

MODEST_AUC = 0.7  # Hosmer and Lemeshow (2000) call acceptable an AUC from here up

# "borderline" is an AUC whose interval lies above 0.5, but which fails the stricter test that decides.
Discrimination = Literal["perfect", "good", "modest", "borderline", "not_shown", "no_better", "backwards", "unknown"]
Trust = Literal["sound", "doubtful", "small_bend", "imprecise", "faulty", "uninformative", "unknown"]


@dataclass(frozen=True)
class CalibrationFindings(CalibrationChecks):
    trust: Trust
    suspicions: list[str]  # the faults that the doubtful checks point to
    has_equation: bool  # whether a new slope and intercept would mend a fault
    trails_prevalence: bool  # whether giving every row the prevalence has a better Brier score


@dataclass(frozen=True)
class ScoreFindings:
    """`column` is the score's name, or None for the fitted model. `index` gives its colour."""

    column: str | None
    index: int
    evaluation: Evaluation
    discrimination: Discrimination
    auc_ci: Interval | None  # None if it has no width, or rests on a class of under five people
    calibration: CalibrationFindings | None
    useful: tuple[float, ...]  # the ends of the useful range, or its only threshold, or none
    point: ReportedPoint | None
    cuts: list[Cut]  # the lines of the table of thresholds
    by: dict[str, SubgroupFindings]

    @property
    def kind(self) -> str:
        return self.evaluation.kind

    @property
    def discriminates(self) -> bool:
        return self.discrimination in ("perfect", "good", "modest")

    @property
    def threshold(self) -> float | None:
        return self.point.threshold if self.point else None


def describe_discrimination(evaluation: Evaluation, is_fitted: bool) -> Discrimination:
    """Name what the AUC shows.

    A fitted model that ranks backwards has learnt nothing, so it is only said to be no better than chance.
    """
    assert evaluation.verdicts
    auc, by_interval = evaluation.roc.auc, against_chance(evaluation.roc)
    if auc is None or evaluation.roc.auc_ci is None:
        return "unknown"
    if evaluation.verdicts.discriminates:
        return "perfect" if auc == 1 else "modest" if auc < MODEST_AUC else "good"
    if by_interval in ("better", "perfect"):
        return "borderline"
    if by_interval in ("backwards", "inverse") and not is_fitted:
        return "backwards"
    return "not_shown" if auc > 0.5 else "no_better"


def is_informative(evaluation: Evaluation, is_fitted: bool) -> bool:
    """Whether the scores are shown to say something of the class, if only backwards."""
    return describe_discrimination(evaluation, is_fitted) in ("perfect", "good", "modest", "backwards")


def describe_calibration(evaluation: Evaluation, is_fitted: bool) -> CalibrationFindings | None:
    checks, calibration, metrics = evaluation.calibration_checks, evaluation.calibration, evaluation.metrics
    if not checks or not calibration or not metrics:
        return None
    trust: Trust
    if checks.verdict == "good":
        trust = "sound"
    elif checks.verdict == "poor":
        trust = "faulty" if is_informative(evaluation, is_fitted) else "uninformative"
    elif "doubtful" in checks.outcomes:
        trust = "doubtful"
    elif checks.shape == "small_bend":
        trust = "small_bend"
    else:
        trust = "unknown" if "unknown" in (checks.slope, checks.level) else "imprecise"
    leanings = [
        (checks.slope, "too_extreme" if (calibration.slope or 0) < 1 else "too_timid"),
        (checks.level, "too_high" if (calibration.intercept or 0) < 0 else "too_low"),
        (checks.shape, "bent"),
    ]
    has_linear_fault = checks.slope in checks.faults or checks.level in checks.faults
    return CalibrationFindings(
        **vars(checks),
        trust=trust,
        suspicions=[fault for check, fault in leanings if check == "doubtful"],
        has_equation=trust == "faulty" and has_linear_fault and calibration.slope is not None,
        trails_prevalence=(metrics.scaled_brier or 0) < 0,
    )


def describe_score(column: str | None, index: int, evaluation: Evaluation, origin: Origin) -> ScoreFindings:
    """`origin` says which threshold the report is to speak from."""
    assert evaluation.verdicts
    point = choose_point(evaluation, origin)
    wanted = [evaluation.threshold, point.threshold] if point else [evaluation.youden.round_threshold]
    return ScoreFindings(
        column=column,
        index=index,
        evaluation=evaluation,
        discrimination=describe_discrimination(evaluation, is_fitted=column is None),
        auc_ci=None if evaluation.curves_withheld else interval_or_none(evaluation.roc.auc_ci),
        calibration=describe_calibration(evaluation, is_fitted=column is None),
        useful=tuple(sorted(set(evaluation.verdicts.useful or ()))),
        point=point,
        cuts=cuts_to_show(evaluation.thresholds, wanted, evaluation.kind == "probability"),
        by={name: describe_subgroups(evaluation, name) for name in evaluation.by},
    )
