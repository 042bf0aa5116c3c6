"""What the page's slider shows at each threshold. It is all formatted here, and page.js only looks it up."""

from reportgen.analysis.evaluation import Cut, Evaluation
from reportgen.render import french

COUNTS = ("tn", "fn", "fp", "tp")
RATES = ("sensitivity", "specificity", "precision", "accuracy")


def slider_steps(evaluation: Evaluation, start: float | None, edition: str, undefined: str) -> dict[str, object]:
    """Give the text of each cell at each step, the place of the ring on the ROC curve, and the step to open on.

    The slider opens nearest to `start`, or else to the working threshold. A marker may have none, and takes Youden's.
    """
    cuts, is_lab = evaluation.thresholds, edition != "evaluation"

    def write_rate(cut: Cut, name: str) -> str:
        """Write a rate as the edition's text does: as a percentage in an evaluation, and a decimal in the lab."""
        value = cut.precision_or_zero if is_lab and name == "precision" else getattr(cut, name)
        if value is None:
            return undefined
        return french.number(value) if is_lab else french.percent(value)

    # A marker's positives may be its low values, so its threshold is written with < or >.
    side = "" if evaluation.kind == "probability" else ("<" if evaluation.direction == "low" else ">") + french.NO_BREAK
    texts = {"threshold": [side + french.short(cut.threshold) for cut in cuts]}
    texts |= {name: [french.number(getattr(cut, name), 0) for cut in cuts] for name in COUNTS}
    texts |= {name: [write_rate(cut, name) for cut in cuts] for name in RATES}
    ring = [(round(cut.false_positive_rate or 0, 4), round(cut.sensitivity or 0, 4)) for cut in cuts]

    choices = start, evaluation.threshold, evaluation.youden.round_threshold, cuts[len(cuts) // 2].threshold
    opening = next(choice for choice in choices if choice is not None)
    step = min(range(len(cuts)), key=lambda index: abs(cuts[index].threshold - opening))
    return {"texts": texts, "ring": ring, "step": step}
