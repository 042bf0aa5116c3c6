"""The panels that both the lab and the evaluation draw. A panel's function returns an SVG."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import Roc
from reportgen.analysis.metrics.delong import interval_or_none
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.render import french
from reportgen.render.figures.canvas import DASHES, GUIDE, HALF, WIDE, Canvas, series_style
from reportgen.render.figures.drawing import INK, MUTED, ORANGE, PAPER, RED
from reportgen.render.names import shorten_apart

Words = Mapping[str, str]  # the content of words.toml
Pair = Sequence[str]  # the negative class then the positive one, or x then y
SQUARE = 170  # points: the height of a plotting area that is about square
MOST_NAMED_LEVELS = 12  # with more bars, there is no room to name them
LONGEST_LEVEL_NAME = 20  # characters, which fit on one line
LONGEST_CLASS_NAME = 14  # characters, beside a confusion matrix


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
    """The two classes' histograms, one over the other. `levels` names the bars, and `cuts` marks thresholds."""
    is_named = 0 < len(levels) <= MOST_NAMED_LEVELS
    canvas = Canvas(words, height=max(height, 12 * len(levels)) if is_named else height)
    axes = canvas.axes
    canvas.title = title
    # Named bars lie flat, which leaves room for their names.
    bars: dict[str, Any] = {"edges": counts.edges, "orientation": "horizontal" if is_named else "vertical"}
    canvas.key(axes.stairs(counts.negatives, fill=True, color=ORANGE, alpha=0.6, lw=0, **bars), classes[0])
    canvas.key(axes.stairs(counts.positives, color=INK, linewidth=1.3, **bars), classes[1])
    for index, cut in enumerate(cuts):
        line = axes.axvline(cut, linewidth=1.1, color=MUTED, linestyle=DASHES[index + 1])
        canvas.key(line, canvas.name_threshold(cut))
    if is_named:
        axes.invert_yaxis()
        names: dict[float, str] = dict(enumerate(shorten_apart(levels, LONGEST_LEVEL_NAME)))
        return canvas.finish(words["count"], x, y_names=names, whole="x")
    return canvas.finish(x, words["count"], x_names={} if levels else None, whole="y")


def confusion(words: Words, counts: Confusion, classes: Pair) -> str:
    """The confusion matrix, laid out as caret prints it: predictions are in rows."""
    canvas = Canvas(words, height=96)
    axes = canvas.axes
    cells = {"tn": (0, 0), "fn": (1, 0), "fp": (0, 1), "tp": (1, 1)}
    for name, (x, y) in cells.items():
        count = getattr(counts, name)
        weight = count / max(counts.tn, counts.fp, counts.fn, counts.tp)
        # Neither light nor dark text can be read on a middle grey, so the shades jump over it.
        is_dark = weight > 0.6
        shade = 0.7 + 0.3 * weight if is_dark else 0.06 + 0.45 * weight
        axes.add_patch(Rectangle((x - 0.49, y - 0.48), 0.98, 0.96, facecolor=INK, alpha=shade, linewidth=0))
        for text, offset, size in ((french.number(count, 0), 0.02, 14), (words[name], 0.28, 8)):
            axes.text(x, y + offset, text, ha="center", color=PAPER if is_dark else INK, fontsize=size)
    axes.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5))
    axes.spines[:].set_visible(False)
    names: dict[float, str] = dict(enumerate(shorten_apart(classes, LONGEST_CLASS_NAME)))
    return canvas.finish(words["actual"], words["predicted"], names, names)


def roc(words: Words, curves: Sequence[tuple[str, Roc]], point: Confusion | None = None, threshold: float = 0) -> str:
    """Named ROC curves. A diamond marks the `point` that `threshold` gives."""
    canvas = Canvas(words, HALF if len(curves) == 1 else WIDE, height=SQUARE)
    axes = canvas.axes
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="auto" if len(curves) == 1 else "equal")
    axes.plot((0, 1), (0, 1), **GUIDE)
    for index, (name, curve) in enumerate(curves):
        assert curve.auc is not None
        area = words["auc_value"].format(value=french.number(curve.auc))
        label = words["named"].format(name=name, value=area) if len(curves) > 1 else name
        canvas.plot(label, curve.false_positive_rate, curve.sensitivity, clip_on=False, **series_style(index))
        if len(curves) == 1:
            interval = interval_or_none(curve.auc_ci)
            bounds = french.interval([french.number(bound) for bound in interval]) if interval else ""
            axes.text(0.97, 0.13, area, ha="right", fontsize=10)
            axes.text(0.97, 0.05, bounds and words["interval"].format(value=bounds), ha="right")
    if point:
        spot = np.array([point.false_positive_rate, point.sensitivity], dtype=float)
        canvas.plot(canvas.name_threshold(threshold), *spot, "D", color=RED, markersize=6, clip_on=False, zorder=4)
    return canvas.finish(words["false_positive_rate"], words["sensitivity"])
