"""The thresholds that an evaluation's report speaks from, and what each implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from math import isclose
from typing import Literal

from reportgen.analysis.common import Interval
from reportgen.analysis.evaluation import Cut, Evaluation, OperatingPoint
from reportgen.analysis.metrics.confusion import HIGHEST_THRESHOLD
from reportgen.analysis.metrics.summary import Metrics

RARE = 0.2  # a class with a smaller share of the rows
NEARLY_NONE = 0.2  # of a class, that is recognised
# The table of thresholds has a line for each stretch of the ROC curve. A place on the curve is measured as
# sensitivity + (1 − specificity), from 0 to 2. Stretches are shortest round its corner, where the choices lie.
STRETCHES = (0.1, 0.4, 0.65, 0.85, 1.0, 1.2, 1.4, 1.8)
# Separation gives probabilities such as 2e-16. A threshold among those is no choice that anyone could make.
LOWEST_THRESHOLD = 1e-6

Origin = Literal["chosen", "default", "prevalence"]
Benefit = Literal[
    "unknown", "better", "by_luck", "everyone_as_good", "no_one_as_good", "worse_than_everyone", "worse_than_no_one"
]
HARMFUL = ("worse_than_everyone", "worse_than_no_one")


@dataclass(frozen=True)
class Costs:
    """To act above a probability t is to hold a missed positive (1 − t) / t times as costly as a false alarm.

    `worse` is the costlier error, and `times` that ratio or its inverse, to three digits.
    """

    worse: Literal["miss", "false_alarm", "neither"]
    times: float
    is_exact: bool


@dataclass(frozen=True)
class ReportedPoint(OperatingPoint):
    """The threshold that the report speaks from. A marker's threshold implies no costs, so its benefit is unknown."""

    origin: Origin
    costs: Costs | None
    benefit: Benefit


def costs_at(threshold: float) -> Costs | None:
    if not 0 < threshold < 1:
        return None
    if threshold == 0.5:
        return Costs("neither", 1, is_exact=True)
    times = max(threshold, 1 - threshold) / min(threshold, 1 - threshold)
    rounded = float(f"{times:.3g}")
    return Costs("miss" if threshold < 0.5 else "false_alarm", rounded, isclose(rounded, times))


def judge_benefit(threshold: float, metrics: Metrics, useful: Interval | None) -> Benefit:
    """Compare the net benefit at a threshold with that of treating everyone, and of treating no one.

    It is better only within the `useful` range. It is worse only if the interval of a predictive value shows it:
    too few alerts are right to repay their cost, or too many of the other rows are positive to be left untreated.
    """
    if metrics.net_benefit is None or metrics.net_benefit_all is None or threshold == 0:
        return "unknown"
    if useful and useful[0] <= threshold <= useful[1]:
        return "better"
    if metrics.precision_ci and metrics.precision_ci[1] < threshold:
        return "worse_than_no_one"
    if metrics.negative_predictive_value_ci and metrics.negative_predictive_value_ci[1] < 1 - threshold:
        return "worse_than_everyone"
    if metrics.net_benefit > max(metrics.net_benefit_all, 0) + 1e-12:  # equal benefits may differ in their last bit
        return "by_luck"
    return "everyone_as_good" if metrics.net_benefit_all > 0 else "no_one_as_good"


def choose_point(evaluation: Evaluation, origin: Origin) -> ReportedPoint | None:
    """The working threshold or, if `origin` says so and the scores have one, the threshold near the prevalence."""
    assert evaluation.verdicts
    if origin == "prevalence" and not evaluation.at_prevalence:
        origin = "default"
    at = evaluation.at_prevalence if origin == "prevalence" else evaluation
    if not at or at.threshold is None or not at.confusion or not at.metrics:
        return None
    costs = None if evaluation.kind == "marker" else costs_at(at.threshold)
    benefit = judge_benefit(at.threshold, at.metrics, evaluation.verdicts.useful)
    return ReportedPoint(at.threshold, at.confusion, at.metrics, origin, costs, benefit)


def is_neglected(share: float, recognised: float) -> bool:
    """Whether a class with this share of the rows is rare and mostly missed, or a minority and nearly all missed."""
    return (share < RARE and recognised < 0.5) or (share < 0.5 and recognised < NEARLY_NONE)


def missed_class(evaluation: Evaluation) -> Literal["positives", "negatives"] | None:
    """The class that the working threshold neglects, if there is another threshold to speak from."""
    counts, other = evaluation.confusion, evaluation.at_prevalence
    if not counts or not other or other.threshold in (0, evaluation.threshold, 1):
        return None
    if is_neglected(counts.positives / counts.rows, counts.sensitivity or 0):
        return "positives"
    return "negatives" if is_neglected(counts.negatives / counts.rows, counts.specificity or 0) else None


def awkwardness(cut: Cut) -> tuple[int, bool]:
    """A sort key that puts first the threshold that a person would pick: few digits, ending in 1, 2 or 5."""
    digits = Decimal(repr(cut.threshold)).normalize().as_tuple().digits
    return len(digits), digits[-1] not in (1, 2, 5)


def place_on_curve(cut: Cut) -> float:
    return (cut.sensitivity or 0) + (cut.false_positive_rate or 0)


def cuts_to_show(stored: Sequence[Cut], wanted: Sequence[float | None], is_probability: bool = False) -> list[Cut]:
    """The wanted thresholds, and the roundest one of each stretch of the ROC curve that has none of them."""
    shown = [cut for cut in stored if cut.threshold in wanted]
    if is_probability:
        stored = [cut for cut in stored if cut.threshold == 0 or LOWEST_THRESHOLD <= cut.threshold <= HIGHEST_THRESHOLD]
    for start, end in pairwise(STRETCHES):
        within = [cut for cut in stored if start <= place_on_curve(cut) < end]
        if within and not set(within) & set(shown):
            shown.append(min(within, key=awkwardness))
    return sorted(shown, key=lambda cut: cut.threshold)
