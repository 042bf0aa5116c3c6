"""What a test shows, in the words that the lab and the evaluation share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import SIGNIFICANCE
from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.metrics.summary import Metrics
from reportgen.analysis.models.inference import Coefficient

Chance = Literal["undefined", "unknown", "perfect", "inverse", "better", "backwards", "not_shown"]


def is_significant(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANCE


def against_chance(roc: Roc) -> Chance:
    """Read the AUC against 0.5 from its interval. At 0 or 1 that has no width, so those two are named apart."""
    if roc.auc is None:
        return "undefined"
    if roc.auc == 1:
        return "perfect"
    if roc.auc == 0:
        return "inverse"
    if roc.auc_ci is None:
        return "unknown"
    if roc.auc_ci[0] > 0.5:
        return "better"
    return "backwards" if roc.auc_ci[1] < 0.5 else "not_shown"


def against_majority(metrics: Metrics) -> Literal["better", "not_shown", "no_gain"]:
    """Read the accuracy against that of always predicting the larger class."""
    if is_significant(metrics.accuracy_p_value):
        return "better"
    return "not_shown" if (metrics.accuracy or 0) > metrics.no_information_rate else "no_gain"


@dataclass(frozen=True)
class Effects:
    """The tested terms, by what Wald's test shows of each."""

    raising: list[str]
    lowering: list[str]
    not_shown: list[str]


def sort_effects(coefficients: Mapping[str, Coefficient]) -> Effects:
    """Sort the terms by their effect on the probability. The intercept and untested terms are left out."""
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
