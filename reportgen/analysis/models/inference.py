"""A fit's coefficients in the terms' own units, with their Wald tests and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.metrics.covariance import Covariance, allow_for_groups
from reportgen.analysis.metrics.uncertainty import StandardError
from reportgen.analysis.models.logistic import Coefficient, Fit

LARGEST_EXPONENT = 700  # past it, an odds ratio is too large for a float


@dataclass(frozen=True)
class Inference:
    coefficients: dict[str, Coefficient]
    covariance: Covariance | None  # of the coefficients, in their order
    deviance: float  # −2 log-likelihood. R: `deviance`
    aic: float  # the deviance plus twice the number of coefficients (Akaike, 1974). R: `AIC`

    def select(self, terms: Sequence[str]) -> tuple[Floats, Covariance] | None:
        """The estimates of these terms, aliased ones aside, and their covariance. None if one has no variance."""
        is_selected = [term in terms for term in self.coefficients]
        selected = [each for term, each in self.coefficients.items() if term in terms]
        if not selected or self.covariance is None or any(each.z is None for each in selected):
            return None
        return np.array([each.estimate for each in selected]), self.covariance.of(np.eye(len(is_selected))[is_selected])


def wald(estimate: float, error: StandardError | None) -> Coefficient:
    """z = estimate / standard error, and the odds ratio is exp(estimate).

    Wald (1943). R: `summary(glm(…))` and `confint.default`.
    """
    odds_ratio = math.exp(estimate) if abs(estimate) < LARGEST_EXPONENT else None
    if error is None or not error.independent:
        return Coefficient(estimate, odds_ratio=odds_ratio)
    std_error = error.grouped or error.independent
    low, high = error.interval(estimate)
    interval = (math.exp(low), math.exp(high)) if max(-low, high) < LARGEST_EXPONENT else None
    return Coefficient(estimate, std_error, estimate / std_error, error.p_value(estimate), odds_ratio, interval)


def infer(model: Fit, terms: list[str], groups: Ints | None) -> Inference:
    """`terms` names all the terms, aliased or not, and `groups` are those of the rows that were fitted."""
    optimum, likelihood = model.optimum, model.optimum.likelihood
    covariance: Covariance | None = Covariance(optimum.covariance, np.zeros_like(optimum.covariance))
    if groups is not None:
        with np.errstate(over="ignore"):
            residuals = likelihood.endog - likelihood.predict(optimum.params)
        covariance = allow_for_groups(optimum.covariance, likelihood.exog, residuals, groups)

    matrix, coefficients = optimum.basis.to_coefficients(), {}
    for name, weights in zip([INTERCEPT, *(terms[index] for index in optimum.basis.kept)], matrix, strict=True):
        error = covariance.std_error(weights) if covariance else None
        coefficients[name] = Coefficient() if name in model.separated else wald(float(weights @ optimum.params), error)
    # The likelihood of wholly separated classes tends to 1, and its last digits tell only where the fit stopped.
    deviance = round(-2 * likelihood.loglike(optimum.params), 8) + 0.0
    return Inference(coefficients, covariance and covariance.of(matrix), deviance, deviance + 2 * len(coefficients))
