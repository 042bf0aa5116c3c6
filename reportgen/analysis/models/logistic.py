"""The logistic model: its fit and its predictions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Interval, Ints
from reportgen.analysis.dataset import INTERCEPT, MISSING, Dataset, TermValues
from reportgen.analysis.likelihood import (
    damped_newton,
    logit,
    margins,
    plain_newton,
)
from reportgen.analysis.models.basis import Basis, Linear, whiten
from reportgen.analysis.models.separation import CERTAIN, ZERO, pull_outliers_in, separating_space
from reportgen.errors import SettingsError, TableError, flag, listed
from reportgen.notices import Notice
from reportgen.notices.model import Aliased, Separation

if TYPE_CHECKING:
    from statsmodels.discrete.discrete_model import Logit

HEAD_START_ROWS = 60_000
EPSILON = float(np.finfo(float).eps)  # as near to 0 or 1 as R's glm predicts


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats
    unbounded: Flags  # the rows whose log-odds move without end along a separating direction


@dataclass(frozen=True)
class Model:
    """What is needed to predict. `aliased` terms were left out, and `separated` ones have no finite estimate."""

    log_odds: Linear
    aliased: list[str]
    separated: list[str]
    separating: list[Linear]  # they span the directions in which the estimates are infinite

    def predict(self, x: TermValues, rows: Ints) -> Prediction:
        """R: `predict(type = "response")`. Under separation, what is as good as 0 or 1 is given that limit."""
        log_odds = self.log_odds.rounded(x, rows)
        unbounded = np.zeros(len(rows), dtype=bool)
        for direction in self.separating:
            undecided = np.flatnonzero(~unbounded)
            unbounded[undecided] = np.abs(direction(x, rows[undecided])) > 10 * ZERO
        # Further digits would tell only where the optimiser stopped.
        log_odds[unbounded] = np.round(log_odds[unbounded], 2)
        probabilities = scipy.special.expit(log_odds)
        # A logistic model never gives exactly 0 or 1, though a float may round to them.
        at_limit = (unbounded & (np.abs(log_odds) > CERTAIN)) | (probabilities == 0) | (probabilities == 1)
        probabilities[at_limit] = np.where(log_odds[at_limit] > 0, 1 - EPSILON, EPSILON)
        return Prediction(probabilities, unbounded)


@dataclass(frozen=True)
class Optimum:
    """Where a likelihood stopped rising, in the coordinates of `basis`."""

    basis: Basis
    likelihood: "Logit"
    params: Floats
    covariance: Floats
    separating: Floats  # orthonormal columns; none if the estimates are finite


@dataclass(frozen=True)
class Fit(Model):
    """A model with the details of its fit, which its tests and the fits of its folds start from."""

    basis: Basis
    optimum: Optimum


@dataclass(frozen=True)
class Coefficient:
    estimate: float | None = None
    std_error: float | None = None
    z: float | None = None
    p_value: float | None = None
    odds_ratio: float | None = None
    odds_ratio_ci: Interval | None = None


def fit(dataset: Dataset, rows: Ints, whole: Fit | None = None) -> Fit:
    """Maximum likelihood on these rows. `whole` is the fit on all rows, whose aliased terms stay out of this one."""
    model = fit_as_given(dataset, dataset.term_values, rows, whole)
    if not model.separated:
        return model
    # A far outlier can look like separation. Bring it nearer, and see whether that remains.
    own = dataset.take(rows)
    x, moved = pull_outliers_in(own.x, margins(model.optimum.likelihood, model.optimum.params))
    if not moved.any():
        return model
    nearer = fit_as_given(own, list(x.T), own.all_rows, whole)
    # Outliers that are fitted with certainty even from nearer weigh nothing, wherever they are.
    weightless = (margins(nearer.optimum.likelihood, nearer.optimum.params)[moved] > 2 * CERTAIN).all()
    if weightless and nearer.aliased == model.aliased:
        return replace(nearer, basis=model.basis)
    return model if nearer.separated else fit_as_given(dataset, dataset.term_values, rows, whole, may_separate=False)


def fit_as_given(dataset: Dataset, x: TermValues, rows: Ints, whole: Fit | None, may_separate: bool = True) -> Fit:
    """The fit on these values of the terms, with no second look at outliers."""
    truth, terms = dataset.truth[rows], dataset.terms
    if truth.all() or not truth.any():
        only = dataset.classes.positive if truth[0] else dataset.classes.negative
        raise SettingsError(
            f"The training rows of the holdout or of a fold hold only the class {only!r}, so no model can be "
            f"fitted. Try {flag('sampling')} stratified, a larger {flag('split')}, another {flag('seed')}, "
            "or more rows of the other class."
        )
    basis, design = whiten(x, rows, whole.basis.kept if whole else None)
    optimum = maximise(basis, logit(truth, design), whole, may_separate)

    matrix = basis.to_coefficients()
    infinite = np.linalg.norm(matrix @ optimum.separating, axis=1) > 1e-6 * np.linalg.norm(matrix, axis=1)
    names = [INTERCEPT, *(terms[index] for index in basis.kept)]
    return Fit(
        log_odds=basis.linear(optimum.params),
        aliased=[term for term in terms if term not in names],
        separated=[name for name, is_infinite in zip(names, infinite, strict=True) if is_infinite],
        separating=[basis.linear(direction) for direction in optimum.separating.T],
        basis=basis,
        optimum=optimum,
    )


def require_terms(model: Fit, dataset: Dataset) -> Fit:
    if not len(model.basis.kept):
        raise TableError(f"No predictor varies in the training rows: {listed(dataset.terms)}. Choose others.")
    return model


def noteworthy(aliased: Sequence[str]) -> list[str]:
    """The aliased terms that a reader is told of. A gap's is not: the term that explains it stands for it."""
    return [term for term in aliased if not term.endswith(f"={MISSING}")]


def fit_notices(model: Model) -> Iterator[Notice]:
    if model.separated:
        yield Separation(terms=model.separated)
    if aliased := noteworthy(model.aliased):
        yield Aliased(terms=aliased)


def maximise(basis: Basis, likelihood: "Logit", whole: Fit | None, may_separate: bool) -> Optimum:
    """Try Newton's plain steps, which are quick. Where they fail, use damped ones, and look for separation."""
    design, sign = likelihood.exog, 2 * likelihood.endog - 1
    start = (math.log(3) + 4 / 3) * (sign @ design) / len(sign)  # the first step of R's glm
    no_direction = np.empty((len(start), 0))
    # If the whole table is separated, so is any part of it, and plain steps would never end.
    if not (whole and whole.separated):
        converged = plain_newton(likelihood, basis.params(whole.log_odds) if whole else head_start(likelihood, start))
        if converged:
            return Optimum(basis, likelihood, *converged, no_direction)
    params, information = damped_newton(likelihood, start)
    separating = separating_space(design, sign, params) if may_separate else no_direction
    finite = finite_directions(separating)
    covariance = finite @ np.linalg.pinv(finite.T @ information @ finite, hermitian=True) @ finite.T
    return Optimum(basis, likelihood, params, covariance, separating)


def head_start(likelihood: "Logit", start: Floats) -> Floats:
    """On a large table, a fit of some of the rows gives nearly the answer, so that few steps need see them all."""
    stride = len(likelihood.endog) // HEAD_START_ROWS
    if stride < 4:
        return start
    converged = plain_newton(logit(likelihood.endog[::stride], np.asfortranarray(likelihood.exog[::stride])), start)
    if not converged:
        return start
    # Steps that reuse that fit's covariance come nearer still, and cost a third as much as Newton's own.
    params, covariance = converged
    with np.errstate(all="ignore"):
        for _ in range(4):
            params = params + covariance @ likelihood.score(params) / stride
    return params


def finite_directions(separating: Floats) -> Floats:
    """Orthonormal columns that span the directions in which the estimates are finite."""
    return np.asarray(scipy.linalg.null_space(separating.T)) if separating.size else np.eye(len(separating))
