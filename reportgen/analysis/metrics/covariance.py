"""The covariance of a logistic fit's estimates, on rows that may come in groups, and the tests that it gives."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.likelihood import Optimum, logistic
from reportgen.analysis.metrics.uncertainty import StandardError, count_degrees_of_freedom, count_groups


@dataclass(frozen=True)
class Covariance:
    """`independent` takes the rows as independent. `between_groups` is the sandwich estimate, or 0 if they are."""

    independent: Floats
    between_groups: Floats
    degrees_of_freedom: float = math.inf

    def of(self, weights: Floats) -> "Covariance":
        """The covariance of `weights @ estimates`, where `weights` has a row for each combination."""
        independent, between_groups = (weights @ each @ weights.T for each in (self.independent, self.between_groups))
        return Covariance(independent, between_groups, self.degrees_of_freedom)

    def std_error(self, weights: Floats) -> StandardError:
        """The standard error of one combination, `weights · estimates`."""
        independent, grouped = (
            math.sqrt(max(float(weights @ each @ weights), 0)) for each in (self.independent, self.between_groups)
        )
        return StandardError(independent, grouped, self.degrees_of_freedom)

    @property
    def design_effect(self) -> float:
        """The mean factor by which the groups multiply the variance. It is 0 for independent rows."""
        return float(np.trace(invert(self.independent) @ self.between_groups)) / len(self.independent)

    def wald_p_value(self, estimates: Floats) -> float:
        """The test that all the estimates are 0: βᵀ V⁻¹ β against the χ² law. R: `anova` of an `rms::lrm` fit.

        With groups, it is the larger of the p-values that the two covariances give.
        """
        # The sandwich of a few groups is too rough to invert, and is singular if they are fewer than the estimates.
        if self.degrees_of_freedom < math.inf:
            return self.rao_scott_p_value(estimates)
        covariances = [each for each in (self.independent, self.between_groups) if each.any()]
        statistic = min(estimates @ invert(each) @ estimates for each in covariances)
        return float(scipy.special.chdtrc(len(estimates), max(statistic, 0)))

    def rao_scott_p_value(self, estimates: Floats) -> float:
        """Wald's test for independent rows, with its statistic divided by the design effect. Rao and Scott (1984).

        With few groups, the result is read against Fisher's law.
        """
        terms, design_effect = len(estimates), self.design_effect
        statistic = max(float(estimates @ invert(self.independent) @ estimates), 0)
        if self.degrees_of_freedom == math.inf or design_effect <= 0:
            return float(scipy.special.chdtrc(terms, statistic / max(design_effect, 1)))
        grouped = scipy.special.fdtrc(terms, self.degrees_of_freedom, statistic / terms / design_effect)
        return float(max(scipy.special.chdtrc(terms, statistic), grouped))


def invert(covariance: Floats) -> Floats:
    """The inverse, found on the scale of correlations so that the estimates' units do not matter."""
    errors = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    scales = np.outer(errors, errors)
    return np.asarray(np.linalg.pinv(covariance / scales, hermitian=True) / scales)


def estimate_covariance(optimum: Optimum, groups: Ints | None) -> Covariance | None:
    """With groups, add the sandwich C · (Σ over groups of s sᵀ) · C, where s is a group's score and C the covariance.

    There is none with a single group, or with no more rows than estimates. Liang and Zeger (1986). It equals
    statsmodels' `cov_type="cluster"`, which takes ten times as long. R: `sandwich::vcovCL(type = "HC1")`.
    """
    covariance, likelihood = optimum.covariance, optimum.likelihood
    if groups is None:
        return Covariance(covariance, np.zeros_like(covariance))
    sizes, (rows, estimates) = np.bincount(groups), likelihood.design.shape
    if (count := np.count_nonzero(sizes)) < 2 or rows <= estimates:
        return None
    residuals = likelihood.truth - logistic(likelihood.log_odds(optimum.params))
    scores = np.array([np.bincount(groups, column * residuals) for column in likelihood.design.T])
    small_sample_factor = count / (count - 1) * (rows - 1) / (rows - estimates)
    sandwich = small_sample_factor * covariance @ (scores @ scores.T) @ covariance
    return Covariance(covariance, sandwich, count_degrees_of_freedom(count_groups(sizes)))
