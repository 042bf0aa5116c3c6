"""Conclusions on one evaluation or one fit, which every edition and the warnings share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import SIGNIFICANCE
from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.metrics.calibration import Calibration
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.metrics.summary import Metrics
from reportgen.analysis.models.logistic import Coefficient

# On many rows the least departure is significant. Within these, it changes no decision.
NEGLIGIBLE_SLOPE = 0.1
NEGLIGIBLE_INTERCEPT = 0.1
NEGLIGIBLE_RISK = 0.05
# An interval that reaches past these leaves room for a departure that would matter.
PLAUSIBLE_SLOPES = (2 / 3, 1.5)
PLAUSIBLE_INTERCEPT = 0.5

Chance = Literal["undefined", "unknown", "perfect", "inverse", "better", "backwards", "not_shown"]
Slope = Literal["unknown", "backwards", "too_extreme", "too_timid", "slight", "imprecise", "consistent"]
Level = Literal["unknown", "no_evidence", "too_high", "too_low", "slight", "imprecise", "consistent"]
Benefit = Literal["unknown", "better", "everyone_as_good", "no_one_as_good"]


def is_significant(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANCE


def against_chance(roc: Roc, out_of_fold: bool = False) -> Chance:
    """The AUC against 0.5, read from its interval. Out of fold it runs low on a weak model, which is not backwards."""
    if roc.auc is None:
        return "undefined"
    if roc.auc == 1:  # DeLong's variance is then 0, and says nothing
        return "perfect"
    if roc.auc == 0 and not out_of_fold:
        return "inverse"
    if roc.auc_ci is None:
        return "unknown"
    if roc.auc_ci[0] > 0.5:
        return "better"
    return "backwards" if roc.auc_ci[1] < 0.5 and not out_of_fold else "not_shown"


def is_informative(roc: Roc, out_of_fold: bool = False) -> bool:
    """Whether scores are shown to say something of the class, if only backwards."""
    return against_chance(roc, out_of_fold) not in ("undefined", "unknown", "not_shown")


def against_majority(metrics: Metrics) -> Literal["better", "not_shown", "no_gain"]:
    """Accuracy against that of always predicting the larger class."""
    if is_significant(metrics.accuracy_p_value):
        return "better"
    return "not_shown" if (metrics.accuracy or 0) > metrics.no_information_rate else "no_gain"


def slope_verdict(calibration: Calibration, out_of_fold: bool = False) -> Slope:
    """Cox's slope against 1, read from its interval."""
    if calibration.slope is None or calibration.slope_ci is None:
        return "unknown"
    low, high = calibration.slope_ci
    if low <= 1 <= high:
        return "consistent" if PLAUSIBLE_SLOPES[0] <= low and high <= PLAUSIBLE_SLOPES[1] else "imprecise"
    if abs(calibration.slope - 1) <= NEGLIGIBLE_SLOPE:
        return "slight"
    if high < 0 and not out_of_fold:
        return "backwards"
    return "too_extreme" if high < 1 else "too_timid"


def level_verdict(calibration: Calibration, out_of_fold: bool = False) -> Level:
    """Whether the probabilities are too high or too low overall. Out of fold they are right by construction."""
    if out_of_fold:
        return "no_evidence"
    if calibration.intercept is None or calibration.intercept_ci is None:
        return "unknown"
    low, high = calibration.intercept_ci
    if low <= 0 <= high:
        return "consistent" if max(-low, high) <= PLAUSIBLE_INTERCEPT else "imprecise"
    if abs(calibration.intercept) <= NEGLIGIBLE_INTERCEPT:
        return "slight"
    return "too_high" if high < 0 else "too_low"


def strays(calibration: Calibration) -> bool:
    """Whether the smooth curve's whole band lies clearly off the diagonal somewhere."""
    curve = calibration.curve
    points = zip(curve.predicted, curve.low, curve.high, strict=True) if curve else ()
    return any(max(low - predicted, predicted - high) > NEGLIGIBLE_RISK for predicted, low, high in points)


def calibration_faults(calibration: Calibration, out_of_fold: bool = False) -> list[str]:
    """Those of the slope and of the level; failing these, "bent" for a curve that strays all the same."""
    verdicts = slope_verdict(calibration, out_of_fold), level_verdict(calibration, out_of_fold)
    faults: list[str] = [each for each in verdicts if each.startswith("too_") or each == "backwards"]
    return faults or (["bent"] if strays(calibration) else [])


def benefit_verdict(net_benefit: float | None, net_benefit_all: float | None) -> Benefit:
    """At one threshold, against the better of treating everyone and treating no one."""
    if net_benefit is None or net_benefit_all is None:
        return "unknown"
    if net_benefit > max(net_benefit_all, 0) + 1e-12:  # equal benefits may differ in their last bit
        return "better"
    return "everyone_as_good" if net_benefit_all > 0 else "no_one_as_good"


def useful_thresholds(evaluation: Evaluation) -> tuple[float, float] | None:
    """The unbroken run of stored thresholds, round the greatest gain, at which the scores beat both plain policies.

    Scores that are not shown to discriminate have none: noise gains here and there by luck.
    """
    curve = evaluation.decision
    if not curve or against_chance(evaluation.roc) not in ("better", "perfect"):
        return None
    pairs = list(zip(curve.net_benefit, curve.net_benefit_all, strict=True))
    useful = [benefit_verdict(*pair) == "better" for pair in pairs]
    if not any(useful):
        return None
    gains = [ours - max(everyone, 0) for ours, everyone in pairs]
    first = last = gains.index(max(gains))
    while first > 0 and useful[first - 1]:
        first -= 1
    while last + 1 < len(useful) and useful[last + 1]:
        last += 1
    run = curve.thresholds[first : last + 1]
    # Its ends are uncertain, and more than two digits would hide that.
    short = [each for each in run if math.isclose(rarer := min(each, 1 - each), float(f"{rarer:.2g}"))] or run
    return short[0], short[-1]


@dataclass(frozen=True)
class Effects:
    """The tested terms, by what Wald's test shows of each."""

    raising: list[str]
    lowering: list[str]
    not_shown: list[str]


def effects_of(coefficients: Mapping[str, Coefficient]) -> Effects:
    effects = Effects([], [], [])
    for term, each in coefficients.items():
        if term == INTERCEPT or each.estimate is None or each.p_value is None:
            continue
        if not is_significant(each.p_value):
            effects.not_shown.append(term)
        elif each.estimate > 0:
            effects.raising.append(term)
        else:
            effects.lowering.append(term)
    return effects
