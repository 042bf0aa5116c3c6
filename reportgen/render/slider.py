"""What the page's slider shows at each threshold. page.js only looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.analysis.evaluation import Cut
from reportgen.render import french

COUNTS = ("tn", "fn", "fp", "tp")
RATES = ("sensitivity", "specificity", "precision", "accuracy")


@dataclass(frozen=True)
class Steps:
    first: int  # the one that the slider opens on
    last: int
    data: dict[str, object]


def slider_steps(cuts: Sequence[Cut], start: float, edition: str, undefined: str) -> Steps:
    """Rates read as in the edition's own text: percentages in an evaluation, decimals in the lab."""
    in_lab = edition != "evaluation"

    def rate(cut: Cut, name: str) -> str:
        value = getattr(cut, name)
        if in_lab and name == "precision":
            value = value or 0  # the lab's convention when no row is predicted positive
        if value is None:
            return undefined
        return french.number(value) if in_lab else french.percent(value)

    texts = {"threshold": [french.short(cut.threshold) for cut in cuts]}
    texts |= {name: [french.number(getattr(cut, name), 0) for cut in cuts] for name in COUNTS}
    texts |= {name: [rate(cut, name) for cut in cuts] for name in RATES}
    ring = [(round(cut.false_positive_rate or 0, 4), round(cut.sensitivity or 0, 4)) for cut in cuts]
    nearest = min(range(len(cuts)), key=lambda step: abs(cuts[step].threshold - start))
    return Steps(nearest, len(cuts) - 1, {"texts": texts, "ring": ring})
