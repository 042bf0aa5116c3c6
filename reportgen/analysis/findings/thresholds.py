"""The thresholds that an evaluation speaks from, and what each implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from math import isclose
from typing import Literal

from reportgen.analysis.evaluation import Cut, Evaluation

RARE = 1 / 3
# Stretches of the ROC curve, as sensitivity + (1 − specificity). They are shortest at its corner, where choices lie.
STRETCHES = (0.1, 0.4, 0.65, 0.85, 1.0, 1.2, 1.7)


@dataclass(frozen=True)
class Costs:
    """To act above a probability t is to hold a missed positive (1 − t) / t times as costly as a false alarm."""

    worse: Literal["miss", "false_alarm", "neither"]
    times: float
    is_exact: bool


def costs_at(threshold: float) -> Costs | None:
    if not 0 < threshold < 1:
        return None
    if threshold == 0.5:
        return Costs("neither", 1, is_exact=True)
    times = max(threshold, 1 - threshold) / min(threshold, 1 - threshold)
    rounded = float(f"{times:.3g}")
    return Costs("miss" if threshold < 0.5 else "false_alarm", rounded, isclose(rounded, times))


def missed_class(evaluation: Evaluation) -> Literal["positives", "negatives"] | None:
    """The class that is rare, if the working threshold also gets most of it wrong."""
    counts = evaluation.confusion
    if counts and counts.positives < RARE * counts.rows and counts.fn > counts.tp:
        return "positives"
    if counts and counts.negatives < RARE * counts.rows and counts.fp > counts.tn:
        return "negatives"
    return None


def roundness(cut: Cut) -> tuple[int, bool]:
    """Lowest for the threshold that a person would pick."""
    digits = Decimal(repr(cut.threshold)).normalize().as_tuple().digits
    return len(digits), digits[-1] not in (1, 2, 5)


def position(cut: Cut) -> float:
    return (cut.sensitivity or 0) + (cut.false_positive_rate or 0)


def cuts_to_show(stored: Sequence[Cut], wanted: Sequence[float | None]) -> list[Cut]:
    """The wanted thresholds, and the roundest one of each stretch of the ROC curve that has none of them."""
    shown = [cut for cut in stored if cut.threshold in wanted]
    for start, end in pairwise(STRETCHES):
        within = [cut for cut in stored if start <= position(cut) < end]
        if within and not set(within) & set(shown):
            shown.append(min(within, key=roundness))
    return sorted(shown, key=lambda cut: cut.threshold)
