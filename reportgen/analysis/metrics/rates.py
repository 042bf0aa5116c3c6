"""A proportion and its uncertainty, on independent rows or on groups of rows."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import SIGNIFICANCE, Interval, Ints, normal_interval

# A ratio whose logarithm has a larger variance is not known to within a factor of 350, so it gets no interval.
LARGEST_LOG_VARIANCE = 9


@dataclass(frozen=True)
class Rate:
    """Hits among independent trials. For groups these are effective numbers, which need not be whole."""

    hits: float
    trials: float

    @classmethod
    def of_groups(cls, hits: Ints, trials: Ints) -> "Rate":
        """From each group's counts, the number of independent trials that would give the same variance:
        p (1 − p) n² / Σ (hits − p × trials)², and at most n.

        Rao and Scott (1992). Where p is 0 or 1, a group's rows are taken to be alike: n² / Σ trials².
        """
        total = int(trials.sum())
        if not total:
            return cls(0, 0)
        share = int(hits.sum()) / total
        if share in (0, 1) or (trials > 0).sum() == 1:
            effective = total**2 / float(trials @ trials)
        else:
            squares = float(((hits - share * trials) ** 2).sum())
            effective = min(share * (1 - share) * total**2 / squares, total) if squares else total
        return cls(share * effective, effective)

    def p_value_above(self, chance: float) -> float:
        """P(at least this many hits) under the binomial law. R: `binom.test(alternative = "greater")`."""
        # The beta function gives that tail for effective numbers too.
        return float(scipy.special.betainc(self.hits, self.trials - self.hits + 1, chance)) if self.hits else 1.0


def intervals(*rates: Rate) -> list[Interval | None]:
    """Clopper and Pearson (1934). R: `binom.test`. Many at once cost no more than one."""
    from statsmodels.stats.proportion import proportion_confint

    hits, trials = np.array([(rate.hits, rate.trials or 1) for rate in rates], dtype=float).reshape(-1, 2).T
    lows, highs = proportion_confint(hits, trials, SIGNIFICANCE, method="beta")
    return [
        (float(low), float(high)) if rate.trials else None for rate, low, high in zip(rates, lows, highs, strict=True)
    ]


def ratio_of_rates(first: Rate, second: Rate) -> tuple[float | None, Interval | None]:
    """The ratio, and its interval from the variance of its logarithm, Σ (1 / hits − 1 / trials).

    Simel, Samsa and Matchar (1991). R: `epiR::epi.tests`.
    """
    if not (first.trials and second.hits):
        return None, None
    value = (first.hits * second.trials) / (second.hits * first.trials)
    if not value:
        return value, None
    variance = sum(1 / rate.hits - 1 / rate.trials for rate in (first, second))
    if variance > LARGEST_LOG_VARIANCE:
        return value, None
    low, high = normal_interval(math.log(value), math.sqrt(variance))
    return value, (math.exp(low), math.exp(high))
