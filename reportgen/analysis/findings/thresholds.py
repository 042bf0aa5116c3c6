"""The thresholds that an evaluation speaks from, and what each implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from math import isclose
from typing import Literal

from reportgen.analysis.evaluation import Cut, Evaluation

RARE = 0.2
NEARLY_NONE = 0.2
# Stretches of the ROC curve, as sensitivity + (1 − specificity). They are shortest at its corner, where choices lie.
STRETCHES = (0.1, 0.4, 0.65, 0.85, 1.0, 1.2, 1.4, 1.8)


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


def is_neglected(share: float, recognised: float) -> bool:
    """A rare class that is mostly missed, or a minority that is nearly all missed."""
    return (share < RARE and recognised < 0.5) or (share < 0.5 and recognised < NEARLY_NONE)


def missed_class(evaluation: Evaluation) -> Literal["positives", "negatives"] | None:
    """The class that the working threshold neglects, if there is another threshold to speak from."""
    counts, other = evaluation.confusion, evaluation.at_prevalence
    if not counts or not other or other.threshold in (0, evaluation.threshold, 1):
        return None
    if is_neglected(counts.positives / counts.rows, counts.sensitivity or 0):
        return "positives"
    return "negatives" if is_neglected(counts.negatives / counts.rows, counts.specificity or 0) else None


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
