"""The figures' panels, each drawn from stored results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle

from reportgen.analysis.confusion import Confusion
from reportgen.analysis.crossval import CrossValidation, SeedStudy
from reportgen.analysis.curves import Roc
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.histogram import Histogram
from reportgen.analysis.lesson import Boundary, Cloud, Projections
from reportgen.render import french
from reportgen.render.canvas import DASHES, ORANGE, RED, WIDE, Canvas, house_style, series_style, shortened
from reportgen.render.drawing import BLUE, INK, MUTED, PAPER, Drawing

Words = Mapping[str, str]
Pair = Sequence[str]  # the negative class then the positive one, or x then y
Named = Sequence[tuple[str, Evaluation]]
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (3, 3))}
SQUARE = 170
MOST_FOLD_DOTS = 60


def histogram(
    words: Words,
    counts: Histogram,
    classes: Pair,
    x: str,
    title: str = "",
    levels: Sequence[str] = (),
    cuts: Sequence[float] = (),
    height: int = 95,
) -> str:
    canvas = Canvas(words, height=height)
    axes = canvas.axes
    canvas.title(title)
    canvas.key(axes.stairs(counts.negatives, counts.edges, fill=True, color=ORANGE, alpha=0.6, lw=0), classes[0])
    canvas.key(axes.stairs(counts.positives, counts.edges, color=INK, linewidth=1.3), classes[1])
    for index, cut in enumerate(cuts):
        line = axes.axvline(cut, linewidth=1.1, color=MUTED, linestyle=DASHES[index + 1])
        canvas.key(line, canvas.say("threshold_at", value=french.short(cut)))
    names = {float(index): shortened(level, 42 // len(levels)) for index, level in enumerate(levels[:8])}
    ticks = None if not levels else names if len(levels) <= 8 else {}
    return canvas.finish(x, canvas.say("count"), x_names=ticks, whole="y")


def plane(words: Words, cloud: Cloud, classes: Pair, height: int) -> Canvas:
    canvas = Canvas(words, height=height)
    x, y = np.array(cloud.x), np.array(cloud.y)
    # Dots are the round ends of very short strokes: one path for them all is far quicker to put in a PDF.
    stroke = np.array([0, 1e-4 * (np.ptp(x) or 1), np.nan])
    dots = ((cloud.negatives, ORANGE, 0.6, (4.6, 7, 10)), (cloud.positives, INK, 1, (2.2, 3.4, 4.8)))
    for (counts, colour, alpha, sizes), name in zip(dots, classes, strict=True):
        crowding = np.digitize(counts, (1, 3, 10))
        for level, size in enumerate(sizes, 1):
            across, up = (x[crowding == level, None] + stroke).ravel(), y[crowding == level].repeat(3)
            canvas.axes.plot(across, up, color=colour, alpha=alpha, linewidth=size, solid_capstyle="round")
        canvas.key(Line2D([], [], linestyle="", marker="o", markersize=sizes[0] + 1, color=colour, alpha=alpha), name)
    canvas.axes.set(xlim=canvas.axes.get_xlim(), ylim=canvas.axes.get_ylim())
    return canvas


def line_across(canvas: Canvas, point: Sequence[float], direction: Sequence[float], **style: Any) -> Line2D:
    """A line that crosses the whole frame, in the frame's own coordinates."""
    corner, span = np.array(canvas.axes.viewLim.min), np.array(canvas.axes.viewLim.size)
    start, step = (np.array(point) - corner) / span, np.array(direction) / span
    step /= np.hypot(*step)
    ends = start + np.outer(np.array([-1, 1]) + (0.5 - start) @ step, step)
    return canvas.axes.plot(*ends.T, transform=canvas.axes.transAxes, **style)[0]


def boundary(words: Words, cloud: Cloud, line: Boundary, classes: Pair, names: Pair) -> str:
    canvas = plane(words, cloud, classes, height=125)
    canvas.title(canvas.say("threshold_at", value=french.short(line.threshold)))
    start, end = np.array(line_across(canvas, line.point, line.direction, color=BLUE).get_xydata())
    right = np.array([(end - start)[1], (start - end)[0]]) * (1 + np.hypot(*start))
    zone = Polygon([start, end, end + right, start + right], color=BLUE, alpha=0.12, linewidth=0, zorder=0.5)
    zone.set_transform(canvas.axes.transAxes)
    canvas.key(canvas.axes.add_artist(zone), canvas.say("positive_side"))
    return canvas.finish(names[0], names[1])


def two_axes(words: Words, projections: Projections, classes: Pair, names: Pair, to_scale: bool = False) -> str:
    cloud = projections.cloud
    assert cloud
    canvas = plane(words, cloud, classes, height=SQUARE + 20)
    if to_scale:
        reach = 1.05 * max(map(abs, cloud.x + cloud.y))
        canvas.axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    for name, axis, index in (("fisher_axis", projections.fisher, 0), ("pca_axis", projections.pca, 1)):
        if axis.direction:
            style = series_style(index) | {"color": (BLUE, RED)[index]}
            canvas.key(line_across(canvas, cloud.centre, list(axis.direction.values()), **style), canvas.say(name))
    return canvas.finish(names[0], names[1])


def confusion(words: Words, counts: Confusion, classes: Pair) -> str:
    """Laid out as caret prints it: predictions in rows."""
    canvas = Canvas(words, height=96)
    axes = canvas.axes
    cells = {"tn": (0, 0), "fn": (1, 0), "fp": (0, 1), "tp": (1, 1)}
    for name, (x, y) in cells.items():
        count = getattr(counts, name)
        weight = count / max(counts.tn, counts.fp, counts.fn, counts.tp)
        dark = weight > 0.6
        shade = 0.7 + 0.3 * weight if dark else 0.06 + 0.45 * weight
        axes.add_patch(Rectangle((x - 0.49, y - 0.48), 0.98, 0.96, facecolor=INK, alpha=shade, linewidth=0))
        for text, offset, size in ((french.number(count, 0), 0.02, 14), (canvas.say(name), 0.28, 8)):
            axes.text(x, y + offset, text, ha="center", color=PAPER if dark else INK, fontsize=size)
    axes.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5))
    axes.spines[:].set_visible(False)
    names = {float(index): shortened(name, 14) for index, name in enumerate(classes)}
    return canvas.finish(canvas.say("actual"), canvas.say("predicted"), names, names)


def roc(
    words: Words,
    curves: Sequence[tuple[str, Roc]],
    marked: Mapping[str, Confusion] = {},
    threshold: float | None = None,
) -> str:
    """`marked` gives the counts at the threshold, for the curves that have them."""
    canvas = Canvas(words, height=SQUARE)
    axes = canvas.axes
    axes.plot((0, 1), (0, 1), **GUIDE)
    for index, (name, curve) in enumerate(curves):
        assert curve.auc is not None
        line = axes.plot(curve.false_positive_rate, curve.sensitivity, clip_on=False, **series_style(index))[0]
        area = canvas.say("auc_value", value=french.number(curve.auc))
        if len(curves) > 1:
            canvas.key(line, canvas.say("named", name=shortened(name, 24), value=area))
        else:
            canvas.key(line, name)
            bounds = french.interval([french.number(bound) for bound in curve.auc_ci]) if curve.auc_ci else ""
            axes.text(0.97, 0.13, area, ha="right", fontsize=10)
            axes.text(0.97, 0.05, bounds and canvas.say("interval", value=bounds), ha="right")
        if name in marked:
            counts, colour = marked[name], line.get_color() if len(curves) > 1 else RED
            spot = np.array([counts.false_positive_rate, counts.sensitivity], dtype=float)
            axes.plot(*spot, "D", color=colour, markersize=6, clip_on=False, zorder=4)
    if marked:
        diamond = Line2D([], [], linestyle="", marker="D", color=MUTED if len(curves) > 1 else RED)
        key = "threshold" if threshold is None else "threshold_at"
        canvas.key(diamond, canvas.say(key, value=french.short(threshold or 0)))
    canvas.unit_square()
    return canvas.finish(canvas.say("false_positive_rate"), canvas.say("sensitivity"))


def precision_recall(words: Words, models: Named) -> str:
    canvas = Canvas(words, height=SQUARE)
    for index, (name, model) in enumerate(models):
        curve = model.precision_recall
        assert curve
        steps = [0, *curve.recall], curve.precision[:1] + curve.precision
        canvas.key(canvas.axes.step(*steps, where="pre", clip_on=False, **series_style(index))[0], name)
    assert curve
    canvas.key(canvas.axes.axhline(curve.baseline, **GUIDE), canvas.say("chance"))
    canvas.unit_square()
    return canvas.finish(canvas.say("recall"), canvas.say("precision"))


def tradeoff(words: Words, model: Evaluation) -> str:
    canvas = Canvas(words)
    thresholds = [cut.threshold for cut in model.thresholds]
    for index, rate in enumerate(("sensitivity", "specificity", "precision")):
        rates = np.array([getattr(cut, rate) for cut in model.thresholds], dtype=float)
        canvas.key(canvas.axes.plot(thresholds, rates, clip_on=False, **series_style(index))[0], canvas.say(rate))
    if model.youden.threshold is not None:
        canvas.key(canvas.axes.axvline(model.youden.threshold, **GUIDE), canvas.say("youden"))
    canvas.unit_square()
    return canvas.finish(canvas.say("threshold"), canvas.say("rate"))


def calibration(words: Words, model: Evaluation, name: str) -> str:
    assert model.calibration
    canvas, bins = Canvas(words, height=SQUARE - 20), model.calibration.bins
    predicted = [each.predicted for each in bins]
    canvas.axes.vlines(predicted, *zip(*(each.observed_ci or () for each in bins), strict=True), color=INK, lw=0.7)
    dots = canvas.axes.plot(predicted, [each.observed for each in bins], "o", color=INK, clip_on=False)[0]
    canvas.key(dots, name)
    canvas.key(canvas.axes.plot((0, 1), (0, 1), **GUIDE)[0], canvas.say("ideal"))
    canvas.unit_square()
    return canvas.finish(canvas.say("predicted_probability"), canvas.say("observed_share"))


def folds(words: Words, validation: CrossValidation) -> str:
    canvas = Canvas(words, WIDE, height=100)
    axes, mean = canvas.axes, canvas.say("mean", value=french.number(validation.accuracy))
    accuracy, majority = np.array([validation.fold_accuracy, validation.fold_majority_accuracy], dtype=float)
    if len(accuracy) > MOST_FOLD_DOTS:
        axes.stairs(*np.histogram(accuracy, bins=40, range=(0, 1)), fill=True, color=MUTED)
        canvas.key(axes.axvline(validation.accuracy, color=BLUE), mean)
        canvas.key(axes.axvline(validation.majority_accuracy, **series_style(1)), canvas.say("majority"))
        return canvas.finish(canvas.say("accuracy"), canvas.say("folds"), whole="y")
    numbers = np.arange(1, len(accuracy) + 1)
    canvas.key(axes.plot(numbers, accuracy, "o", color=INK, zorder=3)[0], canvas.say("model"))
    canvas.key(axes.axhline(validation.accuracy, color=BLUE), mean)
    canvas.key(axes.plot(numbers, majority, "x", color=RED, markeredgewidth=1.2)[0], canvas.say("majority"))
    axes.set(xlim=(0.4, len(accuracy) + 0.6), ymargin=0.15)
    names = {float(number): str(number) for number in numbers} if len(numbers) <= 20 else None
    return canvas.finish(canvas.say("fold"), canvas.say("accuracy"), names, whole="x")


def spreads(words: Words, validation: CrossValidation, metrics: Sequence[str]) -> str:
    shown = {name: validation.metrics[name] for name in metrics if validation.metrics[name].count}
    canvas = Canvas(words, WIDE, height=14 * len(shown))
    rows = range(len(shown))
    lows, means, highs = np.array([(spread.min, spread.mean, spread.max) for spread in shown.values()]).T
    canvas.key(canvas.axes.plot(means, rows, "o", color=INK, clip_on=False, zorder=3)[0], canvas.say("fold_mean"))
    canvas.key(canvas.axes.hlines(rows, lows, highs, color=ORANGE, linewidth=3), canvas.say("fold_range"))
    canvas.axes.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6))
    return canvas.finish(y_names={float(row): canvas.say(name) for row, name in enumerate(shown)})


def seeds(words: Words, study: SeedStudy) -> str:
    canvas = Canvas(words, WIDE, height=100)
    numbers = np.arange(1, len(study.holdout.accuracy) + 1)
    for index, (name, estimates) in enumerate(
        (("cross_validation", study.cross_validation), ("holdout", study.holdout))
    ):
        style: dict[str, Any] = dict(series_style(index), marker="os"[index], markersize=4, linewidth=0.7)
        canvas.key(canvas.axes.plot(numbers, estimates.accuracy, **style)[0], canvas.say(name))
    canvas.axes.set(xlim=(0.4, len(numbers) + 0.6), ymargin=0.1)
    return canvas.finish(canvas.say("seed"), canvas.say("accuracy"), whole="x")


KINDS = (histogram, boundary, two_axes, confusion, roc, precision_recall, tradeoff, calibration, folds, spreads, seeds)
PLOTS: dict[str, Callable[..., str]] = {plot.__name__: plot for plot in KINDS}


def draw(name: str, words: Words, *args: object, **options: object) -> Drawing:
    with house_style():
        return Drawing.of(PLOTS[name](words, *args, **options))
