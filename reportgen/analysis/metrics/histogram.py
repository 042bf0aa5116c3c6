"""The distribution of some values in each class, in bins with round edges."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Flags, Floats


@dataclass(frozen=True)
class Histogram:
    edges: list[float]
    negatives: list[int]
    positives: list[int]


def round_step(values: Floats, steps: int) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that covers the values in that many steps."""
    exact = (float(np.ptp(values)) or 1.0) / steps
    power = 10.0 ** math.floor(math.log10(exact))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= exact)


def histogram(values: Floats, truth: Flags, bins: int = 30) -> Histogram:
    """The count of each class in about that many equal bins."""
    step, centred = round_step(values, bins), 0.0
    if step <= 1 and np.ptp(values) >= 1 and (values == np.round(values)).all():
        step, centred = 1.0, 0.5  # one bar on each whole number
    position = np.floor(values / step + 1e-9)
    first = position.min()
    counts = np.bincount(2 * (position - first).astype(int) + truth, minlength=2 * int(np.ptp(position) + 1))
    edges = (first - centred + np.arange(len(counts) // 2 + 1)) * step
    return Histogram([float(f"{edge:.15g}") for edge in edges], counts[0::2].tolist(), counts[1::2].tolist())
