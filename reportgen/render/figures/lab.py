"""The lab's panels. A panel's function returns an SVG."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from reportgen.analysis.crossval import CrossValidation, SeedStudy
from reportgen.analysis.lesson import Boundary, Cloud, Projections
from reportgen.render import french
from reportgen.render.figures.canvas import WIDE, Canvas, series_style
from reportgen.render.figures.drawing import BLUE, INK, ORANGE, RED
from reportgen.render.figures.shared import SQUARE, Pair, Words

DOT_SIZES = {1: 2.8, 3: 4, 10: 5.4}  # from this number of rows at one place, a dot has this size in points
CLASS_SHIFT = 1.7  # points by which each class's dots are moved, one down and one up


def start_scatter_plot(words: Words, cloud: Cloud, classes: Pair, height: int) -> Canvas:
    """Return a canvas with the rows as dots. One class is drawn a little low and one high, so neither is hidden."""
    canvas = Canvas(words, height=height)
    x, y = np.array(cloud.x), np.array(cloud.y)
    shift = CLASS_SHIFT / height * np.ptp(y)
    # Dots are the round ends of very short strokes: one path for them all is far quicker to put in a PDF.
    stroke = np.array([0, 1e-4 * (np.ptp(x) or 1), np.nan])
    dots = ((cloud.negatives, -shift, ORANGE, 0.9), (cloud.positives, shift, INK, 0.7))
    for (counts, offset, colour, alpha), name in zip(dots, classes, strict=True):
        size_levels = np.digitize(counts, list(DOT_SIZES))
        for level, size in enumerate(DOT_SIZES.values(), 1):
            across, up = (x[size_levels == level, None] + stroke).ravel(), y[size_levels == level].repeat(3) + offset
            canvas.axes.plot(across, up, color=colour, alpha=alpha, linewidth=size, solid_capstyle="round")
        canvas.key(Line2D([], [], linestyle="", marker="o", color=colour, alpha=alpha), name)
    canvas.axes.set(xlim=canvas.axes.get_xlim(), ylim=canvas.axes.get_ylim())
    return canvas


def draw_line_across(canvas: Canvas, point: Sequence[float], direction: Sequence[float], **style: Any) -> Line2D:
    """Draw a line across the whole plotting area, and return it.

    It is plotted in the area's coordinates, from 0 to 1, so that the axes' limits do not move.
    """
    corner, span = canvas.axes.viewLim.min, canvas.axes.viewLim.size
    start, step = (np.array(point) - corner) / span, np.array(direction) / span
    step /= np.hypot(*step)
    ends = start + np.outer(np.array([-1, 1]) + (0.5 - start) @ step, step)
    return canvas.axes.plot(*ends.T, transform=canvas.axes.transAxes, **style)[0]


def boundary(words: Words, cloud: Cloud, line: Boundary, classes: Pair, names: Pair) -> str:
    """The rows, the decision boundary at one threshold, and the side that is predicted positive, shaded."""
    canvas = start_scatter_plot(words, cloud, classes, height=125)
    canvas.title = canvas.name_threshold(line.threshold)
    start, end = np.array(draw_line_across(canvas, line.point, line.direction, color=BLUE).get_xydata())
    right = np.array([(end - start)[1], (start - end)[0]]) * (1 + np.hypot(*start))
    zone = Polygon([start, end, end + right, start + right], color=BLUE, alpha=0.12, linewidth=0, zorder=0.5)
    zone.set_transform(canvas.axes.transAxes)
    canvas.key(canvas.axes.add_artist(zone), words["positive_side"])
    return canvas.finish(names[0], names[1])


def standardise(cloud: Cloud) -> Cloud:
    """Return the cloud with both variables centred and divided by their standard deviations."""
    x, y = ((np.array([cloud.x, cloud.y]).T - cloud.centre) / cloud.spread).T.tolist()
    return replace(cloud, centre=(0, 0), spread=(1, 1), x=x, y=y)


def two_axes(words: Words, projections: Projections, classes: Pair, names: Pair, standardised: bool = False) -> str:
    """The rows, with Fisher's axis and the first principal axis.

    Both variables have one scale, so that a projection is a perpendicular and the slope of an axis shows its weights.
    """
    assert projections.cloud
    cloud = standardise(projections.cloud) if standardised else projections.cloud
    canvas = start_scatter_plot(words, cloud, classes, height=SQUARE + 20)
    limits = np.array([canvas.axes.get_xlim(), canvas.axes.get_ylim()])
    across, up = limits.mean(axis=1)[:, None] + np.ptp(limits, axis=1).max() * np.array([-0.5, 0.5])
    canvas.axes.set(xlim=across, ylim=up, aspect="equal")
    for name, axis, index in (("fisher_axis", projections.fisher, 0), ("pca_axis", projections.pca, 1)):
        if weights := axis.standardised if standardised else axis.direction:
            style = series_style(index) | {"color": (BLUE, RED)[index]}
            canvas.key(draw_line_across(canvas, cloud.centre, list(weights.values()), **style), words[name])
    return canvas.finish(names[0], names[1])


def folds(words: Words, validation: CrossValidation) -> str:
    """Each fold's accuracy beside that of the majority rule."""
    canvas = Canvas(words, WIDE, height=100)
    axes, mean = canvas.axes, words["mean"].format(value=french.number(validation.accuracy))
    accuracy, majority = np.array([validation.fold_accuracy, validation.fold_majority_accuracy], dtype=float)
    numbers = np.arange(1, len(accuracy) + 1)
    canvas.plot(words["model"], numbers, accuracy, "o", color=INK, zorder=3)
    canvas.key(axes.axhline(validation.accuracy, color=BLUE), mean)
    canvas.plot(words["majority"], numbers, majority, "x", color=RED, markeredgewidth=1.2)
    axes.set(xlim=(0.4, len(accuracy) + 0.6), ymargin=0.15)
    return canvas.finish(words["fold"], words["accuracy"], whole="x")


def seeds(words: Words, study: SeedStudy) -> str:
    """The accuracy under each seed, as a strip of dots for each method, since seeds have no order."""
    canvas = Canvas(words, WIDE, height=70)
    methods = {"cross_validation": study.cross_validation, "holdout": study.holdout}
    for row, estimates in enumerate(methods.values()):
        jittered = np.linspace(row - 0.28, row + 0.28, len(estimates.accuracy))  # so that equal values stay visible
        canvas.axes.plot(estimates.accuracy, jittered, "o", color=(BLUE, INK)[row], alpha=0.8, markersize=4)
    canvas.axes.set(ylim=(-0.5, 1.5), xmargin=0.06)
    rows = {float(row): words[name] for row, name in enumerate(methods)}
    return canvas.finish(words["accuracy"], y_names=rows)
