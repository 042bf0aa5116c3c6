"""A proportion and its uncertainty, on independent rows or on groups of rows."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import NORMAL_QUANTILE, SIGNIFICANCE, Flags, Interval, Ints, count_true
from reportgen.analysis.metrics.uncertainty import count_degrees_of_freedom, count_groups, critical_value

# A ratio whose logarithm has a larger variance is not known to within a factor of 350, so it gets no interval.
LARGEST_LOG_VARIANCE = 9


@dataclass(frozen=True)
class Rate:
    """A number of hits among independent trials.

    Grouped rows say less than independent ones. Their rate holds the *effective* numbers, those of independent trials
    that would say as much, which need not be whole.
    """

    hits: float
    trials: float

    @classmethod
    def of_rows(cls, is_hit: Flags, groups: Ints | None) -> "Rate":
        """The share of the rows that are hits. `groups` gives each row's group, if rows are grouped."""
        if groups is None:
            return cls(count_true(is_hit), len(is_hit))
        return cls.of_groups(np.bincount(groups, is_hit).astype(np.int64), np.bincount(groups))

    @classmethod
    def of_groups(cls, hits: Ints, trials: Ints) -> "Rate":
        """The overall rate, from each group's hits and trials.

        The effective number of trials is share × (1 − share) × rows² / scatter: Rao and Scott (1992). If the share is
        0 or 1, or there is one group, the scatter says nothing, so a group's rows are taken to be alike. With few
        groups, the number is lowered for Student's law: Korn and Graubard (1998). It never exceeds the rows.
        """
        if not (rows := int(trials.sum())):
            return cls(0, 0)
        share, groups = int(hits.sum()) / rows, count_groups(trials)
        scatter = float(((hits - share * trials) ** 2).sum())
        if share in (0, 1) or groups == 1:
            effective = groups
        else:
            effective = share * (1 - share) * rows**2 / scatter if scatter > 0 else math.inf
        effective *= (NORMAL_QUANTILE / critical_value(count_degrees_of_freedom(groups))) ** 2
        effective = min(effective, rows)
        return cls(share * effective, effective)

    def p_value_above(self, chance: float) -> float:
        """P(at least this many hits) under the binomial law. R: `binom.test(alternative = "greater")`."""
        # The beta function gives that tail for effective numbers too.
        return float(scipy.special.betainc(self.hits, self.trials - self.hits + 1, chance)) if self.hits else 1.0

    @property
    def interval(self) -> Interval | None:
        """The exact 95 % interval. Clopper and Pearson (1934). R: `binom.test`."""
        if not self.trials:
            return None
        misses, tail = self.trials - self.hits, SIGNIFICANCE / 2
        low = scipy.special.betaincinv(self.hits, misses + 1, tail) if self.hits else 0
        high = scipy.special.betaincinv(self.hits + 1, misses, 1 - tail) if misses else 1
        return float(low), float(high)


def divide_rates(first: Rate, second: Rate) -> tuple[float | None, Interval | None]:
    """The ratio of two rates, and its interval from the variance of its logarithm, Σ (1 / hits − 1 / trials).

    Simel, Samsa and Matchar (1991). R: `epiR::epi.tests`.
    """
    if not (first.trials and second.hits):
        return None, None
    value = (first.hits * second.trials) / (second.hits * first.trials)
    variance = sum(1 / rate.hits - 1 / rate.trials for rate in (first, second)) if value else 0
    if not 0 < variance <= LARGEST_LOG_VARIANCE:  # it is 0 if both rates are 100 %, which is no certainty
        return value, None
    factor = math.exp(NORMAL_QUANTILE * math.sqrt(variance))
    return value, (value / factor, value * factor)
