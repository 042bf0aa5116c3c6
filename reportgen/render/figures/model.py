"""The panels that show a fitted model. A panel's function returns an SVG."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from reportgen.analysis.models.curve import Curve
from reportgen.analysis.models.final import Effect
from reportgen.render import french
from reportgen.render.figures.canvas import GUIDE, THIRD, WIDE, Canvas
from reportgen.render.figures.drawing import INK
from reportgen.render.figures.margins import extra_height, wrap_row_names
from reportgen.render.figures.shared import Words
from reportgen.render.names import shorten_apart

ROW_HEIGHT = 12  # points, for a name of one line
LONGEST_NAME = 60  # characters
FARTHEST_RATIO = 1000  # One very wide interval would squeeze all the others, so the axis stops here, either way.


def choose_limits(effects: Iterable[Effect]) -> tuple[float, float]:
    """Return the two ends of the axis of odds ratios."""
    bounds = [1, *(bound for effect in effects for bound in effect.odds_ratio_ci or ())]
    low, high = max(min(bounds), 1 / FARTHEST_RATIO), min(max(bounds), FARTHEST_RATIO)
    margin = 1.01 * (high / low) ** 0.04
    return low / margin, high * margin


def odds_ratios(words: Words, terms: Sequence[str], effects: Mapping[str, Effect], labels: Mapping[str, str]) -> str:
    """The forest plot of these `terms`.

    The axis and the names are worked out from all the `effects`, so that a model drawn in several panels has one scale.
    """
    names = dict(zip(effects, shorten_apart([labels[term] for term in effects], LONGEST_NAME), strict=True))
    for term in terms:
        if effects[term].unit != 1:
            change = "+" + french.short(effects[term].unit)
            names[term] = words["named"].format(name=names[term], value=change)

    # A name of several lines makes its row higher, with some space round it.
    # Positions are in points, from the top.
    wrapped = wrap_row_names([names[term] for term in terms], WIDE)
    heights = np.array([ROW_HEIGHT + 1.4 * extra_height(lines) for lines in wrapped])
    rows = heights.cumsum() - heights / 2
    canvas = Canvas(words, WIDE, height=heights.sum() + 4)
    axes = canvas.axes
    left, right = choose_limits(effects.values())
    lows, highs = np.array([effects[term].odds_ratio_ci for term in terms]).T
    axes.set(xscale="log", xlim=(left, right), ylim=(heights.sum() + 2, -2))
    axes.axvline(1, **GUIDE)
    axes.hlines(rows, lows.clip(left, right), highs.clip(left, right), color=INK, linewidth=1)
    axes.plot([effects[term].odds_ratio or np.nan for term in terms], rows, "s", color=INK, markersize=4)
    for end, is_cut, arrow in ((left, lows < left, "<"), (right, highs > right, ">")):
        if is_cut.any():
            axes.plot([end] * is_cut.sum(), rows[is_cut], arrow, color=INK, markersize=5, clip_on=False)
    row_names = {float(row): names[term] for row, term in zip(rows, terms, strict=True)}
    return canvas.finish(words["odds_ratio"], y_names=row_names)


def odds_curve(words: Words, name: str, curve: Curve) -> str:
    """A curved quantity's odds ratio against its median, with the 95 % band. Three such panels fill a line."""
    canvas = Canvas(words, THIRD, height=78)
    canvas.title = name
    axes = canvas.axes
    values, ratios = [point.value for point in curve.points], [point.odds_ratio for point in curve.points]
    lows, highs = np.array([point.odds_ratio_ci for point in curve.points]).T
    axes.set_yscale("log")
    axes.axhline(1, **GUIDE)
    axes.fill_between(values, lows, highs, color=INK, alpha=0.18, linewidth=0)
    axes.plot(values, ratios, color=INK)
    axes.plot([curve.median], [1], "o", color=INK, markersize=3.5)
    # A wide band would flatten the curve, so the axis stops at a factor of 3 beyond the curve's extremes.
    bottom, top = max(lows.min(), min(ratios) / 3), min(highs.max(), max(ratios) * 3)
    bottom, top = max(bottom, 1 / french.LARGEST_RATIO), min(top, french.LARGEST_RATIO)
    axes.set(xlim=(values[0], values[-1]), ylim=(min(bottom, 1) / 1.1, max(top, 1) * 1.1))
    return canvas.finish("", words["odds_ratio"])
