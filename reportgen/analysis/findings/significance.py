"""What a test shows, in the words that the lab and the evaluation share."""

from typing import Literal

from reportgen.analysis.common import SIGNIFICANCE
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.metrics.summary import Metrics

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
