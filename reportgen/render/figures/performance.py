"""The evaluation edition's panels. A panel's function returns an SVG.

A score's `index` gives it the same colour in all of them. `marked` is a threshold to show as a dashed line.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings.one_score import ScoreFindings
from reportgen.analysis.metrics.curves import DecisionCurve, PrecisionRecall
from reportgen.render.figures.canvas import GUIDE, HALF, THIRD, WIDE, Canvas, series_style
from reportgen.render.figures.drawing import COLOURS, MUTED
from reportgen.render.figures.shared import SQUARE, Pair, Words

TAIL = 0.05  # the share of a class that an axis may leave out at either end
RARE = 0.05  # under this prevalence, useful thresholds span orders of magnitude, so their axis is logarithmic


def choose_probability_range(evaluation: Evaluation) -> tuple[float, float]:
    """Return the lowest and the highest probability for an axis to show.

    That is 0 and 1, unless nearly all the scores of both classes lie on one side of 0.5. The axis then stops where it
    leaves out no more than a share TAIL of each class.
    """
    above = [(cut.threshold, cut.sensitivity or 0, cut.false_positive_rate or 0) for cut in evaluation.thresholds]
    low = max((threshold for threshold, *shares in above if min(shares) >= 1 - TAIL and threshold < 1), default=0)
    high = min((threshold for threshold, *shares in above if max(shares) <= TAIL and threshold > 0), default=1)
    return (low, 1) if low > 0.5 else (0, high) if high < 0.5 else (0, 1)


def fit_threshold_axis(canvas: Canvas, evaluations: Sequence[Evaluation], marked: float | None) -> None:
    """Fit the horizontal axis to the scores and to the marked threshold. For a rare outcome, it is logarithmic."""
    ends = [end for evaluation in evaluations for end in choose_probability_range(evaluation)]
    # At these thresholds, some rows of each class are rightly predicted.
    splitting = [cut.threshold for evaluation in evaluations for cut in evaluation.thresholds if cut.tp and cut.tn]
    if evaluations[0].positives < RARE * evaluations[0].rows and len(set(splitting)) > 1 and min(splitting) > 0:
        canvas.axes.set_xscale("log")
        # The axis starts no lower than a thirtieth of the prevalence, or tiny thresholds would take most of it.
        ends = [
            max(min(splitting), min(max(splitting), evaluations[0].positives / evaluations[0].rows) / 30),
            max(splitting),
        ]
    if marked:
        canvas.mark_threshold(marked)
        ends.append(marked)
    canvas.axes.set_xlim(min(ends), max(ends))


def name_threshold_axis(words: Words, canvas: Canvas) -> str:
    return words["threshold_log" if canvas.axes.get_xscale() == "log" else "threshold"]


def precision_recall(words: Words, name: str, curve: PrecisionRecall) -> str:
    """The precision-recall curve, over the precision of chance."""
    canvas = Canvas(words, height=SQUARE)
    steps = [0, *curve.recall], curve.precision[:1] + curve.precision
    canvas.key(canvas.axes.step(*steps, where="pre", **series_style(0))[0], name)
    canvas.key(canvas.axes.axhline(curve.baseline, **GUIDE), words["chance"])
    # The first few alerts are often right by luck, and their spike would flatten the curve of a rare class.
    # So the axis stops at twice the highest precision that is reached with a recall of 10 % or more.
    highest = max(precision for recall, precision in zip(*steps, strict=True) if recall >= 0.1)
    canvas.axes.set(xlim=(0, 1), ylim=(0, min(2 * highest, 1.005)))
    return canvas.finish(words["sensitivity"], words["positive_predictive_value"])


def tradeoff(words: Words, evaluation: Evaluation, marked: float | None = None) -> str:
    """Each rate against the threshold."""
    canvas = Canvas(words, height=135)
    is_probability, cuts = evaluation.kind == "probability", evaluation.thresholds
    for index, rate in enumerate(("sensitivity", "specificity", "precision")[: 2 + is_probability], 1):
        rates = np.array([getattr(cut, rate) for cut in cuts], dtype=float)
        label = words["positive_predictive_value" if rate == "precision" else rate]
        canvas.plot(label, [cut.threshold for cut in cuts], rates, **series_style(index))
    if is_probability:
        fit_threshold_axis(canvas, [evaluation], marked)
    elif marked is not None:
        canvas.mark_threshold(marked)
    canvas.axes.set_ylim(-0.01, 1.01)
    return canvas.finish(name_threshold_axis(words, canvas), words["rate"], percent="y")


def decision(
    words: Words,
    names: Sequence[str],
    scores: Sequence[ScoreFindings],
    marked: float | None = None,
    *others: DecisionCurve,
) -> str:
    """The decision curve of each score, then any `others`, beside those of treating everyone and no one."""
    canvas = Canvas(words, HALF if len(names) == 1 else WIDE, height=135)
    axes, first = canvas.axes, scores[0].evaluation
    treat_all: dict[float, float] = {}  # at every curve's thresholds
    for index, curve in [*((each.index, each.evaluation.decision) for each in scores), *enumerate(others, len(scores))]:
        assert curve
        canvas.plot(names[index], curve.thresholds, curve.net_benefit, zorder=3, **series_style(index))
        treat_all |= dict(zip(curve.thresholds, curve.net_benefit_all, strict=True))
    canvas.plot(
        words["treat_all"], *np.array(sorted(treat_all.items())).reshape(-1, 2).T, color=MUTED, lw=3, alpha=0.35
    )
    canvas.key(axes.axhline(0, color=MUTED, linewidth=0.8), words["treat_none"])
    fit_threshold_axis(canvas, [each.evaluation for each in scores], marked)
    prevalence = first.positives / first.rows  # the most that can be gained
    axes.set_ylim(-0.15 * prevalence, 1.05 * prevalence)
    return canvas.finish(name_threshold_axis(words, canvas), words["net_benefit"])


def make_score_canvas(words: Words, name: str, small: bool, height: int) -> Canvas:
    """Return a canvas for one score's panel. Small ones stand three to a line, under their names and with no legend."""
    canvas = Canvas(words, THIRD if small else HALF, height if small else SQUARE - 20)
    canvas.title, canvas.has_legend = name if small else "", not small
    return canvas


def calibration(words: Words, evaluation: Evaluation, name: str, index: int = 0, small: bool = False) -> str:
    """The observed share of positives against the probability: in bins, and as a smooth curve with its band."""
    assert evaluation.calibration
    canvas, colour = make_score_canvas(words, name, small, height=100), COLOURS[index % len(COLOURS)]
    axes, bins, curve = canvas.axes, evaluation.calibration.bins, evaluation.calibration.curve
    predicted, observed = [each.predicted for each in bins], [each.observed for each in bins]
    if curve:
        axes.fill_between(curve.predicted, curve.low, curve.high, color=colour, alpha=0.18, linewidth=0)
        canvas.plot(words["smooth"], curve.predicted, curve.observed, color=colour, zorder=3)
    else:
        axes.vlines(predicted, *np.array([each.observed_ci for each in bins]).reshape(-1, 2).T, color=colour, lw=0.7)
    canvas.plot(words["bins"], predicted, observed, "o", color=colour, markersize=3.5, clip_on=False, zorder=3)
    canvas.plot(words["ideal"], (0, 1), (0, 1), **GUIDE)
    shown = [*choose_probability_range(evaluation), *predicted, *observed]
    axes.set(xlim=(min(shown), max(shown)), ylim=(min(shown), max(shown)))
    return canvas.finish(words["predicted_probability"], words["observed_share"])


def distribution(
    words: Words,
    evaluation: Evaluation,
    name: str,
    classes: Pair,
    marked: float | None = None,
    index: int = 0,
    small: bool = False,
) -> str:
    """The histogram of the scores, positives up and negatives down. Both have one area, so that a rare class shows."""
    canvas = make_score_canvas(words, name, small, height=62)
    axes, counts, edges = canvas.axes, evaluation.distribution, np.array(evaluation.distribution.edges)
    sides = (counts.positives, 1, COLOURS[index % len(COLOURS)], 0.9), (counts.negatives, -1, MUTED, 0.45)
    for (rows, sign, colour, alpha), label in zip(sides, reversed(classes), strict=True):
        density = sign * np.array(rows) / max(sum(rows), 1) / np.diff(edges)
        canvas.key(axes.stairs(density, edges, fill=True, color=colour, alpha=alpha, linewidth=0), label)
    # An end bin may be wider than all the inner ones together, and would squeeze them. The axis then cuts it short.
    reach = (edges[-2] - edges[1]) / 4 if len(edges) > 5 else np.inf
    low, high = max(edges[0], edges[1] - reach), min(edges[-1], edges[-2] + reach)
    if marked is not None and low <= marked <= high:
        canvas.mark_threshold(marked)
    axes.set_xlim(low, high)
    x = words["predicted_probability" if evaluation.kind == "probability" else "score_value"]
    return canvas.finish(x, words["density"], y_names={})
