"""The vocabulary that the analysis shares."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scalar = TypeVar("Scalar", bound=np.generic)
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Interval = tuple[float, float]
Progress = Callable[[str], None]

NORMAL_QUANTILE = 1.959963984540054  # for two-sided 95 % intervals
SIGNIFICANCE = 0.05


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def quantiles(ordered: Floats, shares: Sequence[float]) -> Floats:
    """The quantiles of sorted values, interpolated between neighbours. R: `quantile`."""
    places = 1 + (len(ordered) - 1) * np.array(shares)  # counted from 1, so that they round as in R
    below, above = ordered[np.floor(places).astype(int) - 1], ordered[np.ceil(places).astype(int) - 1]
    return np.asarray(below + places % 1 * (above - below))


def rounded_quartiles(ordered: Floats, digits: int) -> list[float]:
    """The three quartiles of sorted values, with `digits` counted from the first of the interquartile range.

    A quartile is often one row's value, whose last digits would name that row.
    """
    quartiles = quantiles(ordered, (0.25, 0.5, 0.75))
    if spread := quartiles[2] - quartiles[0]:
        quartiles = quartiles.round(digits - math.ceil(math.log10(spread)))
    return [float(each) for each in quartiles]


def is_binary(values: Floats) -> bool:
    """Whether a quantity holds only 0 and 1."""
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def take_rows(matrix: Floats, rows: Ints) -> Floats:
    """Copy some rows of a matrix, and keep each column contiguous in memory."""
    return matrix.T.take(rows, axis=1).T


def silent(step: str) -> None:
    """Show no progress."""


def count_true(flags: ArrayLike) -> int:
    return int(np.count_nonzero(flags))


def rows_by_class(truth: Flags) -> tuple[Ints, Ints]:
    """The positions of the negatives, then of the positives."""
    return np.flatnonzero(~truth), np.flatnonzero(truth)


def take_if_any(values: NDArray[Scalar] | None, rows: Ints | Flags | slice) -> NDArray[Scalar] | None:
    """Some rows of a column that a table may lack, such as its groups."""
    return None if values is None else values[rows]
