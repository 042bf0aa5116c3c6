"""The logistic model, fitted by statsmodels."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Interval, Ints, normal_interval, normal_p_value
from reportgen.analysis.dataset import INTERCEPT, Dataset, take_rows
from reportgen.analysis.models.basis import Basis, Linear, whiten
from reportgen.analysis.models.separation import CERTAIN, pulled_in, separating_space
from reportgen.analysis.newton import climb, log_likelihood
from reportgen.errors import SettingsError

if TYPE_CHECKING:
    from statsmodels.discrete.discrete_model import Logit

TOLERANCE = 1e-8
PLAIN_STEPS = 12  # enough unless the classes are separated, or nearly so
LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class Model:
    log_odds: Linear
    aliased: list[str]
    separated: list[str]

    def probabilities(self, x: Floats, rows: Ints) -> Floats:
        values: Floats = scipy.special.expit(self.log_odds.rounded(x, rows))
        return values


@dataclass(frozen=True)
class Coefficient:
    estimate: float | None = None
    std_error: float | None = None
    z: float | None = None
    p_value: float | None = None
    odds_ratio: float | None = None
    odds_ratio_ci: Interval | None = None


@dataclass(frozen=True)
class Fit(Model):
    basis: Basis
    coefficients: dict[str, Coefficient]
    deviance: float


def logit(truth: Flags, design: Floats) -> "Logit":
    from statsmodels.discrete.discrete_model import Logit  # slow to import, and only a fit needs it

    return Logit(truth.astype(float), design, check_rank=False, hasconst=True)


def aliased_terms(basis: Basis, terms: list[str]) -> list[str]:
    return [terms[index] for index in np.setdiff1d(np.arange(len(terms)), basis.kept)]


def wald(estimate: float, std_error: float) -> Coefficient:
    z = estimate / std_error
    low, high = normal_interval(estimate, std_error)
    return Coefficient(
        estimate,
        std_error,
        z,
        normal_p_value(z),
        math.exp(estimate) if abs(estimate) < LARGEST_EXPONENT else None,
        (math.exp(low), math.exp(high)) if max(-low, high) < LARGEST_EXPONENT else None,
    )


def newton(model: "Logit", start: Floats) -> tuple[Floats, Floats | None]:
    """statsmodels' own fit. There is a covariance only if it converged."""
    with suppress(np.linalg.LinAlgError):
        # The default callback would predict every row again at each step.
        result = model.fit(
            start, maxiter=PLAIN_STEPS, tol=TOLERANCE, disp=False, warn_convergence=False, callback=lambda _: None
        )
        converged = result.mle_retvals["converged"] and np.isfinite(result.params).all()
        return result.params, result.cov_params() if converged else None
    return start, None


def maximise(model: "Logit", sign: Floats, awkward: bool, separable: bool) -> tuple[Floats, Floats, Floats]:
    """The estimates, their covariance, and the space of directions in which they are infinite."""
    design = model.exog
    start = (math.log(3) + 4 / 3) * (sign @ design) / len(sign)  # the first step of R's glm

    def height(params: Floats) -> float:
        return log_likelihood(sign * (design @ params))

    params, covariance = (start, None) if awkward else newton(model, start)
    if covariance is not None:
        return params, covariance, np.empty((len(params), 0))
    start = params if height(params) > height(start) else start
    params, information = climb(height, lambda point: (model.score(point), -model.hessian(point)), start)
    space = separating_space(design, sign, params) if separable else np.empty((len(params), 0))
    finite = scipy.linalg.null_space(space.T) if space.size else np.eye(len(params))
    return params, finite @ np.linalg.pinv(finite.T @ information @ finite, hermitian=True) @ finite.T, space


def fit(dataset: Dataset, rows: Ints, awkward: bool = False) -> Fit:
    """`awkward` skips the plain steps, for rows on which quick ones have already failed."""
    model = fit_once(dataset, rows, awkward)
    if not model.separated:
        return model
    truth = dataset.truth[rows]
    sign = 2.0 * truth - 1
    x, moved = pulled_in(take_rows(dataset.x, rows), sign * model.log_odds(dataset.x, rows))
    if not moved.any():
        return model
    tamed = fit_once(replace(dataset, x=x, truth=truth), np.arange(len(rows)), awkward)
    # Outliers that are fitted with certainty even from nearer weigh nothing, wherever they are.
    if (sign[moved] * tamed.log_odds(x, np.flatnonzero(moved)) > 2 * CERTAIN).all() and tamed.aliased == model.aliased:
        return replace(tamed, basis=model.basis)
    return model if tamed.separated else fit_once(dataset, rows, awkward, separable=False)


def fit_once(dataset: Dataset, rows: Ints, awkward: bool, separable: bool = True) -> Fit:
    truth, terms = dataset.truth[rows], dataset.terms
    if truth.all() or not truth.any():
        only = dataset.classes.positive if truth[0] else dataset.classes.negative
        raise SettingsError(
            f"The training rows of the holdout or of a fold hold only the class {only!r}, so no model can be "
            "fitted. Try --sampling stratified, a larger --split, another --seed, or more rows of the other class."
        )
    basis, design = whiten(dataset.x, rows)
    sign = 2.0 * truth - 1
    with np.errstate(all="ignore"):
        params, covariance, space = maximise(logit(truth, design), sign, awkward, separable)

    matrix = basis.to_coefficients()
    names = [INTERCEPT, *(terms[index] for index in basis.kept)]
    infinite = np.linalg.norm(matrix @ space, axis=1) > 1e-6 * np.linalg.norm(matrix, axis=1)
    estimates, variances = (matrix @ params).tolist(), (matrix @ covariance * matrix).sum(axis=1).tolist()
    return Fit(
        log_odds=basis.linear(params),
        aliased=aliased_terms(basis, terms),
        separated=[name for name, flag in zip(names, infinite, strict=True) if flag],
        basis=basis,
        coefficients={
            name: Coefficient() if flag else wald(estimate, math.sqrt(variance))
            for name, flag, estimate, variance in zip(names, infinite, estimates, variances, strict=True)
        },
        deviance=-2 * log_likelihood(sign * (design @ params)),
    )
