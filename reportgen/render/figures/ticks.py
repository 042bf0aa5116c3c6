"""Round ticks with French labels, on linear, percent and logarithmic axes."""

import math
import sys
from collections.abc import Sequence

from matplotlib.ticker import LogLocator, MaxNLocator

from reportgen.render import french

MOST_STEPS = 6  # intervals between the ticks of one axis


def remove_rounding_noise(ticks: Sequence[float]) -> list[float]:
    """Remove the rounding error from computed ticks, so that 0.30000000000000004 is 0.3 and 1e-17 is 0."""
    noise = 1e-9 * (max(ticks, default=0) - min(ticks, default=0))
    return [float(f"{tick:.14g}") if abs(tick) > noise else 0.0 for tick in ticks]


def linear_ticks(low: float, high: float, most: int = MOST_STEPS, whole: bool = False) -> list[float]:
    """Return round ticks between two limits, at most `most` steps apart in all. With `whole`, they are integers."""
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    slack = 1e-9 * (high - low)
    return [tick for tick in remove_rounding_noise(ticks) if low - slack <= tick <= high + slack]


def logarithmic_ticks(low: float, high: float, most: int = MOST_STEPS) -> list[float]:
    """Choose the ticks of a logarithmic axis. They include 1 if the axis does, since a ratio is read against it."""
    decades = math.log10(high) - math.log10(low)
    if decades < 0.8:  # too short to hold three of 1, 2, 5, 10…
        return linear_ticks(low, high, most - 1)
    if 3 * decades <= most + 1:  # there is room for three ticks in each decade
        ticks = list(LogLocator(subs=(1, 2, 5), numticks=10).tick_values(low, high))
    else:
        powers = MaxNLocator(most, integer=True).tick_values(math.log10(low), math.log10(high))
        ticks = [10.0 ** round(power) for power in powers if power <= sys.float_info.max_10_exp]
    return [float(tick) for tick in ticks if low * (1 - 1e-9) <= tick <= high * (1 + 1e-9)]


def tick_labels(ticks: Sequence[float], logarithmic: bool = False, percent: bool = False) -> list[str]:
    values = [100 * tick for tick in ticks] if percent else ticks
    labels = list(map(french.short, values)) if logarithmic else french.aligned(values)
    return [f"{label}{french.NARROW}%" for label in labels] if percent else labels
