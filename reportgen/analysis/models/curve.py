"""The effect of a curved quantity: its odds ratio at each value, against the median, and the shape that it draws."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import numpy as np

from reportgen.analysis.common import Floats, Interval, quantiles, rounded_quartiles
from reportgen.analysis.dataset import Variable
from reportgen.analysis.metrics.covariance import Covariance
from reportgen.analysis.metrics.histogram import round_step
from reportgen.analysis.models.inference import LARGEST_EXPONENT, Inference
from reportgen.analysis.people import People

POINTS = 60  # at most
QUARTILE_DIGITS = 4
ONE_SIDED = 1.645 / 1.96  # the margin of a one-sided test at 5 %, as a share of that of a 95 % interval

Shape = Literal["rising", "falling", "u_shaped", "peaked", "irregular"]
SHAPES: dict[tuple[int, ...], Shape] = {(1,): "rising", (-1,): "falling", (-1, 1): "u_shaped", (1, -1): "peaked"}


@dataclass(frozen=True)
class OddsRatioAt:
    value: float
    odds_ratio: float
    odds_ratio_ci: Interval


@dataclass(frozen=True)
class Curve:
    shape: Shape
    turn: float | None
    start: float | None
    end: float | None
    median: float
    quartiles: list[OddsRatioAt]
    points: list[OddsRatioAt]


@dataclass(frozen=True)
class Spline:
    """A curved variable's share of the log-odds. `is_fitted` says which of its terms have an estimate."""

    variable: Variable
    is_fitted: list[bool]
    estimates: Floats
    covariance: Covariance

    def contrast(self, values: Floats, against: Floats) -> tuple[Floats, Floats]:
        """The log odds ratios of these values against the others, and half the width of each one's interval."""
        changes = np.subtract(self.variable.encode(values), self.variable.encode(against))[self.is_fitted].T
        return changes @ self.estimates, np.array([self.covariance.std_error(each).margin for each in changes])

    def odds_ratios(self, values: Floats, median: float) -> list[OddsRatioAt]:
        logs, margins = self.contrast(values, np.array([median]))
        ratios = np.exp(np.clip([logs, logs - margins, logs + margins], -LARGEST_EXPONENT, LARGEST_EXPONENT))
        rows = zip(values.tolist(), *ratios.tolist(), strict=True)
        return [OddsRatioAt(value, ratio, (low, high)) for value, ratio, low, high in rows]


def plotted_values(values: Floats, people: People) -> Floats:
    """The evenly spaced, round values at which the curve is plotted, from the 1st to the 99th percentile.

    In a small table they stop sooner, at the fifth person from each end, so that no one's extreme value is disclosed.
    """
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    low, high = np.clip(quantiles(values[order], (0.01, 0.99)), *people.inner_range(values, order))
    step = round_step(np.array([low, high]), POINTS)
    multiples = range(math.ceil(low / step), max(math.floor(high / step), math.ceil(low / step) + 1) + 1)
    return np.array([float(f"{multiple * step:.14g}") for multiple in multiples])


def find_shape(spline: Spline, values: Floats) -> tuple[Shape, float | None, float | None, float | None]:
    """The shape, the value at which it turns if it does so once, and where it starts and ends if not at the edges.

    The curve is cut wherever it changes direction. Only the stretches that rise or fall beyond chance make the shape,
    so that a small wiggle at one end does not turn a rising curve into a U. Each has a one-sided test, as in Lind and
    Mehlum (2010).
    """
    heights, _ = spline.contrast(values, values[:1])
    rises = np.diff(heights) > 0
    turns = [index for index, (before, after) in enumerate(pairwise(rises), 1) if before != after]
    cuts = np.array([0, *turns, len(values) - 1])
    changes, margins = spline.contrast(values[cuts[1:]], values[cuts[:-1]])
    is_shown = np.abs(changes) > ONE_SIDED * margins
    directions = [int(direction) for direction, _ in groupby(np.sign(changes[is_shown]))]
    shape = SHAPES.get(tuple(directions), "irregular")
    if shape == "irregular":
        return shape, None, None, None
    first, last = cuts[:-1][is_shown][0], cuts[1:][is_shown][-1]
    start, end = (None if cut in (0, len(values) - 1) else float(values[cut]) for cut in (first, last))
    if shape in ("rising", "falling"):
        return shape, None, start, end
    extreme = np.argmin if shape == "u_shaped" else np.argmax
    return shape, float(values[first + extreme(heights[first : last + 1])]), start, end


def describe_curve(variable: Variable, values: Floats, people: People, inference: Inference) -> Curve | None:
    """Summarise a curved variable by its shape and odds ratios. None if its coefficients have no finite estimate."""
    if not (selected := inference.select(variable.terms)):
        return None
    spline = Spline(variable, [term in inference.coefficients for term in variable.terms], *selected)
    plotted = plotted_values(values, people)
    first, median, third = rounded_quartiles(np.sort(values[~np.isnan(values)]), QUARTILE_DIGITS)
    quartiles = np.array([first, third])
    return Curve(
        *find_shape(spline, plotted),
        median=median,
        quartiles=spline.odds_ratios(quartiles[quartiles != median], median),
        points=spline.odds_ratios(plotted, median),
    )
