"""The evaluation edition's panels. A score's `index` gives it the same colour in all of them."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings.one_score import ScoreFindings
from reportgen.analysis.metrics.curves import PrecisionRecall
from reportgen.render import french
from reportgen.render.figures.canvas import HALF, THIRD, WIDE, Canvas, choose_ticks, series_style
from reportgen.render.figures.drawing import COLOURS, MUTED
from reportgen.render.figures.shared import GUIDE, SQUARE, Pair, Words

TAIL = 0.05  # the share of a class that an axis may leave out at either end
RARE = 0.05  # under this prevalence, thresholds differ by their order of magnitude


def probability_span(model: Evaluation) -> tuple[float, float]:
    """The probabilities that an axis shows: from 0 to 1, unless they crowd into one half."""
    above = [(cut.threshold, cut.sensitivity or 0, cut.false_positive_rate or 0) for cut in model.thresholds]
    low = max((threshold for threshold, *shares in above if min(shares) >= 1 - TAIL and threshold < 1), default=0)
    high = min((threshold for threshold, *shares in above if max(shares) <= TAIL and threshold > 0), default=1)
    return (low, 1) if low > 0.5 else (0, high) if high < 0.5 else (0, 1)


def fit_threshold_axis(canvas: Canvas, models: Sequence[Evaluation], marked: float | None) -> None:
    """Fit the horizontal axis to the scores and to the marked threshold. For a rare outcome, it is logarithmic."""
    ends = [end for model in models for end in probability_span(model)]
    # At these thresholds, some rows of each class are rightly predicted.
    splitting = [cut.threshold for model in models for cut in model.thresholds if cut.tp and cut.tn]
    if models[0].positives < RARE * models[0].rows and len(set(splitting)) > 1 and min(splitting) > 0:
        canvas.axes.set_xscale("log")
        ends = [max(min(splitting), min(max(splitting), models[0].positives / models[0].rows) / 30), max(splitting)]
    if marked:
        canvas.key(canvas.axes.axvline(marked, **GUIDE), canvas.say("threshold_at", value=french.short(marked)))
        ends.append(marked)
    canvas.axes.set_xlim(min(ends), max(ends))


def threshold_label(canvas: Canvas) -> str:
    return canvas.say("threshold_log" if canvas.axes.get_xscale() == "log" else "threshold")


def rocs(words: Words, names: Sequence[str], scores: Sequence[ScoreFindings]) -> str:
    """The ROC curves of several scores."""
    canvas = Canvas(words, WIDE, height=SQUARE)
    canvas.axes.plot((0, 1), (0, 1), **GUIDE)
    for each in scores:
        curve, style = each.evaluation.roc, series_style(each.index)
        line = canvas.axes.plot(curve.false_positive_rate, curve.sensitivity, clip_on=False, **style)[0]
        canvas.key(line, names[each.index])
    canvas.unit_square()
    canvas.axes.set_aspect("equal")
    return canvas.finish(canvas.say("false_positive_rate"), canvas.say("sensitivity"))


def precision_recall(words: Words, name: str, curve: PrecisionRecall) -> str:
    """The precision-recall curve, over the precision of chance."""
    canvas = Canvas(words, height=SQUARE)
    steps = [0, *curve.recall], curve.precision[:1] + curve.precision
    canvas.key(canvas.axes.step(*steps, where="pre", **series_style(0))[0], name)
    canvas.key(canvas.axes.axhline(curve.baseline, **GUIDE), canvas.say("chance"))
    # The first few alerts are often right by luck, and their spike would flatten the curve of a rare class.
    highest = max(precision for recall, precision in zip(*steps, strict=True) if recall >= 0.1)
    canvas.axes.set(xlim=(0, 1), ylim=(0, min(2 * highest, 1.005)))
    return canvas.finish(canvas.say("sensitivity"), canvas.say("positive_predictive_value"))


def tradeoff(words: Words, model: Evaluation, marked: float | None = None) -> str:
    """Each rate against the threshold."""
    canvas = Canvas(words, height=135)
    thresholds = [cut.threshold for cut in model.thresholds]
    for index, rate in enumerate(("sensitivity", "specificity"), 1):
        rates = np.array([getattr(cut, rate) for cut in model.thresholds], dtype=float)
        canvas.key(canvas.axes.plot(thresholds, rates, **series_style(index))[0], canvas.say(rate))
    if model.kind == "probability":
        precision = np.array([cut.precision for cut in model.thresholds], dtype=float)
        line = canvas.axes.plot(thresholds, precision, **series_style(3))[0]
        canvas.key(line, canvas.say("positive_predictive_value"))
        fit_threshold_axis(canvas, [model], marked)
    elif marked is not None:
        canvas.key(canvas.axes.axvline(marked, **GUIDE), canvas.say("threshold_at", value=french.short(marked)))
    canvas.axes.set_ylim(-0.01, 1.01)
    return canvas.finish(threshold_label(canvas), canvas.say("rate"), percent="y")


def decision(words: Words, names: Sequence[str], scores: Sequence[ScoreFindings], marked: float | None = None) -> str:
    """The decision curve of each score, beside those of treating everyone and no one."""
    canvas = Canvas(words, HALF if len(names) == 1 else WIDE, height=135)
    axes = canvas.axes
    everyone: dict[float, float] = {}  # at every score's thresholds
    for each in scores:
        curve = each.evaluation.decision
        assert curve
        line = axes.plot(curve.thresholds, curve.net_benefit, zorder=3, **series_style(each.index))[0]
        canvas.key(line, names[each.index])
        everyone |= dict(zip(curve.thresholds, curve.net_benefit_all, strict=True))
    line = axes.plot(*np.array(sorted(everyone.items())).reshape(-1, 2).T, color=MUTED, linewidth=3, alpha=0.35)[0]
    canvas.key(line, canvas.say("treat_all"))
    canvas.key(axes.axhline(0, color=MUTED, linewidth=0.8), canvas.say("treat_none"))
    fit_threshold_axis(canvas, [each.evaluation for each in scores], marked)
    prevalence = each.evaluation.positives / each.evaluation.rows  # the most that can be gained
    axes.set_ylim(-0.15 * prevalence, 1.05 * prevalence)
    return canvas.finish(threshold_label(canvas), canvas.say("net_benefit"))


def score_canvas(words: Words, name: str, small: bool, height: int) -> Canvas:
    """A canvas for one score's panel. Small ones stand three to a line, each under its score's name."""
    canvas = Canvas(words, THIRD if small else HALF, height if small else SQUARE - 20)
    canvas.title(name if small else "")
    return canvas


def calibration(words: Words, model: Evaluation, name: str, index: int = 0, small: bool = False) -> str:
    """The observed share of positives against the probability: in bins, and as a smooth curve with its band."""
    assert model.calibration
    canvas, colour = score_canvas(words, name, small, height=100), COLOURS[index % len(COLOURS)]
    axes, bins, curve = canvas.axes, model.calibration.bins, model.calibration.curve
    predicted, observed = [each.predicted for each in bins], [each.observed for each in bins]
    keys = {"ideal": axes.plot((0, 1), (0, 1), **GUIDE)[0]}
    keys["bins"] = axes.plot(predicted, observed, "o", color=colour, markersize=3.5, clip_on=False)[0]
    if curve:
        axes.fill_between(curve.predicted, curve.low, curve.high, color=colour, alpha=0.18, linewidth=0)
        keys["smooth"] = axes.plot(curve.predicted, curve.observed, color=colour)[0]
    else:
        bounds = np.array([each.observed_ci for each in bins]).reshape(-1, 2)
        axes.vlines(predicted, *bounds.T, color=colour, linewidth=0.7)
    if not small:
        for key, artist in reversed(keys.items()):
            canvas.key(artist, canvas.say(key))
    shown = [*probability_span(model), *predicted, *observed]
    axes.set(xlim=(min(shown), max(shown)), ylim=(min(shown), max(shown)))
    return canvas.finish(canvas.say("predicted_probability"), canvas.say("observed_share"))


def distribution(
    words: Words,
    model: Evaluation,
    name: str,
    classes: Pair,
    marked: float | None = None,
    index: int = 0,
    small: bool = False,
) -> str:
    """The histogram of the scores, positives up and negatives down. Both have one area, so that a rare class shows."""
    canvas = score_canvas(words, name, small, height=62)
    axes, counts, edges = canvas.axes, model.distribution, np.array(model.distribution.edges)
    inner_span, to_scale = edges[-2] - edges[1], edges[[0, -1]]
    for end, neighbour, side, key in ((0, 1, -1, "up_to"), (-1, -2, 1, "beyond")):
        if len(edges) > 5 and abs(edges[end] - edges[neighbour]) > inner_span / 2:
            # A far tail would squeeze the rest, so it is folded into a narrow bar.
            edges[end], to_scale[end] = edges[neighbour] + side * inner_span / 10, edges[neighbour]
            tail = axes.axvspan(edges[neighbour], edges[end], fill=False, edgecolor=MUTED, linewidth=0.6, linestyle=":")
            canvas.key(tail, canvas.say(key, value=french.short(edges[neighbour])))
    sides = (counts.positives, 1, COLOURS[index % len(COLOURS)], 0.9), (counts.negatives, -1, MUTED, 0.45)
    for (rows, sign, colour, alpha), label in zip(sides, reversed(classes), strict=True):
        density = sign * np.array(rows) / max(sum(rows), 1) / np.diff(edges)
        bars = axes.stairs(density, edges, fill=True, color=colour, alpha=alpha, linewidth=0)
        if not small:
            canvas.key(bars, label)
    if marked is not None and to_scale[0] <= marked <= to_scale[-1]:
        line = axes.axvline(marked, **GUIDE)
        if not small:
            canvas.key(line, canvas.say("threshold_at", value=french.short(marked)))
    axes.set_xlim(*to_scale)
    ticks = choose_ticks(axes.xaxis, whole=False, percent=False, room=0.7 * (THIRD if small else HALF))
    axes.set_xlim(edges[0], edges[-1])
    x = canvas.say("predicted_probability" if model.kind == "probability" else "score_value")
    return canvas.finish(x, canvas.say("density"), ticks, y_names={})


PANELS = (
    rocs,
    precision_recall,
    tradeoff,
    decision,
    calibration,
    distribution,
)
