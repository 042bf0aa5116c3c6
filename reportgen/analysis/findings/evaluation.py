"""The evaluation edition's conclusions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reportgen.analysis.common import Interval
from reportgen.analysis.evaluation import Cut, Evaluation, OperatingPoint, Subgroup
from reportgen.analysis.findings import verdicts
from reportgen.analysis.findings.model import ModelFindings, model_findings
from reportgen.analysis.findings.thresholds import Costs, costs_at, cuts_to_show, missed_class
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.results import Results
from reportgen.analysis.scores import Comparison

MODEST_AUC = 0.7  # Hosmer and Lemeshow (2000) call acceptable an AUC from here up
NEGLIGIBLE_RATIO = 0.1
MOST_PAIRS = 15

Discrimination = Literal["perfect", "good", "modest", "not_shown", "no_better", "backwards", "unknown"]
Trust = Literal["sound", "imprecise", "faulty", "uninformative", "unknown"]


def discrimination(roc: Roc, is_fitted: bool) -> Discrimination:
    """A fitted model that ranks backwards has learnt nothing, so it is only said to be no better than chance."""
    match verdicts.against_chance(roc, is_fitted):
        case "perfect":
            return "perfect"
        case "better":
            return "modest" if (roc.auc or 0) < MODEST_AUC else "good"
        case "backwards" | "inverse":
            return "backwards"
        case "not_shown":
            return "not_shown" if (roc.auc or 0) > 0.5 else "no_better"
    return "unknown"


def telling(interval: Interval | None) -> Interval | None:
    """DeLong's interval has no width round an AUC of 0 or 1, which is no certainty."""
    return interval if interval and interval[0] < interval[1] else None


@dataclass(frozen=True)
class CalibrationFindings:
    trust: Trust
    faults: list[str]
    slope: verdicts.Slope
    level: verdicts.Level
    strays: bool
    trails_prevalence: bool  # by Brier's score


def calibration_findings(evaluation: Evaluation, out_of_fold: bool, few_events: bool) -> CalibrationFindings | None:
    calibration, metrics = evaluation.calibration, evaluation.metrics
    if not calibration or not metrics:
        return None
    slope, level = verdicts.slope_verdict(calibration, out_of_fold), verdicts.level_verdict(calibration, out_of_fold)
    faults = verdicts.calibration_faults(calibration, out_of_fold)
    trust: Trust = "sound"
    if faults:
        trust = "faulty" if verdicts.is_informative(evaluation.roc, out_of_fold) else "uninformative"
    elif "unknown" in (slope, level):
        trust = "unknown"
    elif few_events or "imprecise" in (slope, level):
        trust = "imprecise"
    return CalibrationFindings(
        trust, faults, slope, level, verdicts.strays(calibration), (metrics.scaled_brier or 0) < 0
    )


Origin = Literal["chosen", "default", "prevalence"]


@dataclass(frozen=True)
class Point(OperatingPoint):
    """The threshold that the report speaks from. A marker's implies no costs, and has no known benefit."""

    origin: Origin
    costs: Costs | None
    benefit: verdicts.Benefit | Literal["by_luck"]


def point_of(evaluation: Evaluation, origin: Origin, is_useful: bool) -> Point | None:
    at = evaluation.at_prevalence if origin == "prevalence" else evaluation
    if not at or at.threshold is None or not at.confusion or not at.metrics:
        return None
    costs = costs_at(at.threshold) if evaluation.kind == "probability" else None
    benefit = verdicts.benefit_verdict(at.metrics.net_benefit, at.metrics.net_benefit_all)
    is_luck = benefit == "better" and not is_useful
    return Point(at.threshold, at.confusion, at.metrics, origin, costs, "by_luck" if is_luck else benefit)


@dataclass(frozen=True)
class SubgroupFindings:
    """For one column."""

    auc_ci: dict[str, Interval | None]
    gap: tuple[str, str] | None  # in AUC
    ratio_gap: tuple[str, str] | None  # in observed/expected
    too_high: list[str]
    too_low: list[str]

    @property
    def is_off(self) -> bool:
        return bool(self.too_high or self.too_low)


def apart(intervals: Mapping[str, Interval | None]) -> tuple[str, str] | None:
    """The level that lies lowest and the one that lies highest, if their intervals do not overlap."""
    known = {level: interval for level, interval in intervals.items() if interval}
    if not known:
        return None
    lowest, highest = min(known, key=lambda level: known[level][1]), max(known, key=lambda level: known[level][0])
    return (lowest, highest) if known[lowest][1] < known[highest][0] else None


def subgroup_findings(levels: Mapping[str, Subgroup]) -> SubgroupFindings:
    auc_ci = {level: telling(each.auc_ci) for level, each in levels.items()}
    ratio_gap = apart({level: each.observed_expected_ci for level, each in levels.items()})
    found = SubgroupFindings(auc_ci, apart(auc_ci), ratio_gap, [], [])
    for level, each in levels.items():
        ratio, interval = each.observed_expected, each.observed_expected_ci
        if ratio is None or interval is None or abs(ratio - 1) <= NEGLIGIBLE_RATIO:
            continue
        if interval[1] < 1:
            found.too_high.append(level)
        elif interval[0] > 1:
            found.too_low.append(level)
    return found


@dataclass(frozen=True)
class Judged:
    """The fitted model or one score. `index` gives its colour."""

    column: str | None
    index: int
    evaluation: Evaluation
    discrimination: Discrimination
    auc_ci: Interval | None
    calibration: CalibrationFindings | None
    useful: tuple[float, ...]  # the ends of the useful thresholds, or the only one, or none
    point: Point | None
    cuts: list[Cut]
    by: dict[str, SubgroupFindings]

    @property
    def threshold(self) -> float | None:
        return self.point.threshold if self.point else None

    def is_uneven(self, column: str) -> bool:
        """Where probabilities are too high or too low overall, one level's being so is no sign that levels differ."""
        found = self.by[column]
        is_off_overall = self.calibration and self.calibration.level in ("too_high", "too_low")
        return bool(found.gap or (found.is_off and (found.ratio_gap or not is_off_overall)))


def judge(
    column: str | None, index: int, evaluation: Evaluation, origin: Origin, out_of_fold: bool, few_events: bool
) -> Judged:
    useful = verdicts.useful_thresholds(evaluation)
    point = point_of(evaluation, origin, useful is not None)
    wanted = [evaluation.threshold, point.threshold] if point else [evaluation.youden.round_threshold]
    return Judged(
        column=column,
        index=index,
        evaluation=evaluation,
        discrimination=discrimination(evaluation.roc, is_fitted=column is None),
        auc_ci=telling(evaluation.roc.auc_ci),
        calibration=calibration_findings(evaluation, out_of_fold, few_events),
        useful=tuple(dict.fromkeys(useful or ())),
        point=point,
        cuts=cuts_to_show(evaluation.thresholds, wanted),
        by={name: subgroup_findings(levels) for name, levels in evaluation.by.items()},
    )


@dataclass(frozen=True)
class Lead:
    """The score of highest AUC, and the others by what Holm's p-value shows of its lead over each."""

    best: str
    pairs: list[Comparison]  # those to show: all of them or, if too many, the best score's
    tied: list[str] = field(default_factory=list)
    beaten: list[str] = field(default_factory=list)
    not_shown: list[str] = field(default_factory=list)


def lead_of(aucs: Mapping[str, float | None], comparisons: Sequence[Comparison]) -> Lead:
    best = max(aucs, key=lambda name: aucs[name] or 0)
    its_own = [pair for pair in comparisons if best in (pair.first, pair.second)]
    lead = Lead(best, list(comparisons) if len(comparisons) <= MOST_PAIRS else its_own)
    for pair in its_own:
        other = pair.second if pair.first == best else pair.first
        if aucs[other] == aucs[best]:
            lead.tied.append(other)
        elif verdicts.is_significant(pair.holm_p_value):
            lead.beaten.append(other)
        else:
            lead.not_shown.append(other)
    return lead


@dataclass(frozen=True)
class EvaluationFindings:
    judged: list[Judged]
    out_of_fold: bool
    missed_by_default: Literal["positives", "negatives"] | None  # why the report leaves the default threshold
    model: ModelFindings | None
    lead: Lead | None

    def of(self, column: str) -> Judged:
        return next(each for each in self.judged if each.column == column)

    def with_gap(self, column: str) -> list[str | None]:
        """The scores whose AUC differs between two subgroups of this column."""
        return [each.column for each in self.judged if each.by[column].gap]

    def off_level(self, column: str) -> list[str | None]:
        """The scores that are too high or too low in one of them."""
        return [each.column for each in self.judged if each.by[column].is_off]

    @property
    def only(self) -> Judged | None:
        """The fitted model, or a score that is evaluated alone."""
        return None if self.lead else self.judged[0]

    @property
    def probabilities(self) -> list[Judged]:
        return [each for each in self.judged if each.calibration]

    @property
    def markers(self) -> list[str | None]:
        return [each.column for each in self.judged if not each.calibration]

    @property
    def without_threshold(self) -> list[str | None]:
        return [each.column for each in self.judged if not each.point]

    @property
    def idle_by_default(self) -> list[str | None]:
        """The scores that are useful at some thresholds, but not at the one that nobody chose."""
        return [
            each.column
            for each in self.probabilities
            if each.useful and each.point and each.point.origin != "chosen" and each.point.benefit != "better"
        ]

    @property
    def shared_point(self) -> Point | None:
        """That of the first probability, if all have the same threshold."""
        points = {each.point.threshold: each.point for each in reversed(self.probabilities) if each.point}
        return points.popitem()[1] if len(points) == 1 else None

    @property
    def benefit_decimals(self) -> int:
        """Enough for three digits of the prevalence, which is the highest net benefit."""
        first = self.judged[0].evaluation
        return 2 - math.floor(math.log10(first.positives / first.rows))

    @property
    def uneven(self) -> list[str]:
        """The columns whose subgroups seem to fare differently."""
        return [column for column in self.judged[0].by if any(each.is_uneven(column) for each in self.judged)]


def evaluation_findings(results: Results, threshold_given: bool = False) -> EvaluationFindings:
    """The results alone do not tell the default threshold from a 0.5 that was chosen."""
    settings, validation, scores = results.settings, results.validation, results.scores or {}
    evaluations: list[tuple[str | None, Evaluation]] = [(None, validation)] if validation else [*scores.items()]
    out_of_fold = validation is not None and validation.method == "cross_validation"
    few_events = any(notice["code"] == "few_events_to_judge" for notice in results.notices)

    def is_chosen(column: str | None, evaluation: Evaluation) -> bool:
        has_its_own = column is not None and settings.column(column).threshold is not None
        return has_its_own or (threshold_given and evaluation.threshold == settings.threshold)

    # All the scores leave the default together, so that they can still be compared.
    missed = next(filter(None, (missed_class(each) for name, each in evaluations if not is_chosen(name, each))), None)
    otherwise: Origin = "prevalence" if missed else "default"
    aucs = {name: each.roc.auc for name, each in scores.items()}
    return EvaluationFindings(
        judged=[
            judge(name, index, each, "chosen" if is_chosen(name, each) else otherwise, out_of_fold, few_events)
            for index, (name, each) in enumerate(evaluations)
        ],
        out_of_fold=out_of_fold,
        missed_by_default=missed,
        model=model_findings(results) if validation else None,
        lead=lead_of(aucs, results.score_comparisons) if results.score_comparisons else None,
    )
