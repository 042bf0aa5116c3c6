"""The vocabulary that the analysis shares."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Interval = tuple[float, float]
Progress = Callable[[str], None]

NORMAL_QUANTILE = 1.959963984540054  # for two-sided 95 % intervals
SIGNIFICANCE = 0.05


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def normal_interval(estimate: float, std_error: float) -> Interval:
    return float(estimate - NORMAL_QUANTILE * std_error), float(estimate + NORMAL_QUANTILE * std_error)


def normal_p_value(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def silent(step: str) -> None:
    """Show no progress."""
