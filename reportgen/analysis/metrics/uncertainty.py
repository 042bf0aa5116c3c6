"""Intervals and tests of an estimate, on rows that may come in groups, such as a patient's visits."""

import math
from dataclasses import dataclass

import scipy

from reportgen.analysis.common import NORMAL_QUANTILE, SIGNIFICANCE, Interval, Ints

# From this many groups up, Student's law is so near the normal law that the normal one is used, as R does.
MANY_GROUPS = 50


def count_groups(sizes: Ints) -> float:
    """The number of groups that count: a few large ones among many small ones decide a variance between groups.

    It is (Σ size)² / Σ size², which for groups of equal size is their number.
    """
    return float(sizes.sum()) ** 2 / float(sizes @ sizes)


def count_degrees_of_freedom(groups: float) -> float:
    """The degrees of freedom of a variance between this many groups. Infinity stands for the normal law."""
    return math.inf if groups >= MANY_GROUPS else max(groups - 1, 1)


def critical_value(degrees_of_freedom: float) -> float:
    """The number of standard errors that a 95 % interval reaches on each side. R: `qt(0.975, df)`."""
    return float(scipy.special.stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE / 2))


@dataclass(frozen=True)
class StandardError:
    """An estimate's standard error if its rows are `independent` and, if they are `grouped`, between their groups.

    A few groups may happen to agree closely, which would make the estimate look surer than independent rows could.
    So an interval is the wider of the two that these errors give, and a p-value the larger.
    """

    independent: float
    grouped: float = 0
    degrees_of_freedom: float = math.inf

    @property
    def margin(self) -> float:
        """Half the width of the 95 % interval."""
        return max(NORMAL_QUANTILE * self.independent, critical_value(self.degrees_of_freedom) * self.grouped)

    def interval(self, estimate: float) -> Interval:
        margin = self.margin
        return float(estimate - margin), float(estimate + margin)

    def p_value(self, difference: float) -> float:
        """The two-sided test of an estimate that lies `difference` away from the value that is tested."""
        p_values = [float(difference == 0)]  # all that can be said if there is no variance
        for error, degrees_of_freedom in ((self.independent, math.inf), (self.grouped, self.degrees_of_freedom)):
            if error:
                p_values.append(2 * float(scipy.special.stdtr(degrees_of_freedom, -abs(difference) / error)))
        return max(p_values)
