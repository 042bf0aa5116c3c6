"""The evaluation edition's panels."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.crossval import CrossValidation
from reportgen.analysis.evaluation import Evaluation
from reportgen.render.figures.canvas import ORANGE, WIDE, Canvas, series_style
from reportgen.render.figures.drawing import INK
from reportgen.render.figures.shared import GUIDE, SQUARE, Named, Words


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


def spreads(words: Words, validation: CrossValidation, metrics: Sequence[str]) -> str:
    shown = {name: validation.metrics[name] for name in metrics if validation.metrics[name].count}
    canvas = Canvas(words, WIDE, height=14 * len(shown))
    rows = range(len(shown))
    lows, means, highs = np.array([(spread.min, spread.mean, spread.max) for spread in shown.values()]).T
    canvas.key(canvas.axes.plot(means, rows, "o", color=INK, clip_on=False, zorder=3)[0], canvas.say("fold_mean"))
    canvas.key(canvas.axes.hlines(rows, lows, highs, color=ORANGE, linewidth=3), canvas.say("fold_range"))
    canvas.axes.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6))
    return canvas.finish(y_names={float(row): canvas.say(name) for row, name in enumerate(shown)})


PANELS = (
    precision_recall,
    tradeoff,
    calibration,
    spreads,
)
