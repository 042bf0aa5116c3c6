"""A fit's coefficients in the terms' own units, with their Wald tests and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Interval, Ints
from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.likelihood import Optimum
from reportgen.analysis.metrics.covariance import Covariance, estimate_covariance
from reportgen.analysis.metrics.uncertainty import StandardError
from reportgen.analysis.models.logistic import Fit

LARGEST_EXPONENT = 700  # past it, an odds ratio is too large for a float


@dataclass(frozen=True)
class Coefficient:
    estimate: float | None = None
    std_error: float | None = None
    z: float | None = None
    p_value: float | None = None
    odds_ratio: float | None = None
    odds_ratio_ci: Interval | None = None


@dataclass(frozen=True)
class Inference:
    coefficients: dict[str, Coefficient]
    covariance: Covariance | None  # of the coefficients, in their order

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


def infer(model: Fit, optimum: Optimum, groups: Ints | None) -> Inference:
    """`optimum` is the model's own, or another in its basis."""
    covariance, matrix, coefficients = estimate_covariance(optimum, groups), model.basis.to_coefficients(), {}
    for name, weights in zip([INTERCEPT, *model.terms], matrix, strict=True):
        error = covariance.std_error(weights) if covariance else None
        coefficients[name] = Coefficient() if name in model.separated else wald(float(weights @ optimum.params), error)
    return Inference(coefficients, covariance and covariance.of(matrix))


def deviance_and_aic(optimum: Optimum) -> tuple[float, float]:
    """R: `deviance`, and `AIC`, which adds twice the effective number of coefficients."""
    # The likelihood of wholly separated classes tends to 1, and its last digits tell only where the fit stopped.
    deviance = round(optimum.likelihood.deviance(optimum.params), 8) + 0.0
    return deviance, deviance + 2 * (1 + optimum.effective_terms)
