"""The logistic model: its fit, its fits without some rows, and its predictions."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from reportgen.analysis.common import Floats, Ints, count_true
from reportgen.analysis.dataset import INTERCEPT, MISSING, Dataset, TermValues
from reportgen.analysis.likelihood import Likelihood, Optimum, logistic, maximise_afresh, maximise_without
from reportgen.analysis.models.basis import Basis, Linear, penalty_matrix, whiten
from reportgen.analysis.models.separation import CERTAIN, pull_outliers_in, separating_space
from reportgen.errors import SettingsError, TableError, listed
from reportgen.notices import Notice
from reportgen.notices.model import Aliased, Constant, Separation

FIRST_WEIGHT = 4  # of the penalty, from which the rows move it
EPSILON = float(np.finfo(float).eps)  # as near to 0 or 1 as R's glm predicts

# "ridge" has a penalty whose weight the rows choose. The other two have none, and give R's glm.
Method = Literal["ridge", "plain", "statsmodels"]


@dataclass(frozen=True)
class Model:
    """What is needed to predict. `aliased` terms were left out, and `separated` ones have no finite estimate."""

    log_odds: Linear
    aliased: list[str]
    separated: list[str]
    weight: float  # of the penalty

    def predict(self, x: TermValues, rows: Ints) -> Floats:
        """R: `predict(type = "response")`. Only separation gives exactly 0 or 1, though a float may round to them."""
        log_odds = self.log_odds.rounded(x, rows)
        probabilities = np.clip(logistic(log_odds), 1e-300, 1 - EPSILON)
        # Further digits would tell only where the optimiser stopped.
        return np.where(np.abs(log_odds) > CERTAIN, log_odds > 0, probabilities) if self.separated else probabilities


@dataclass(frozen=True)
class Fit(Model):
    """A model with the details of its fit, which its tests and the fits of its folds start from."""

    terms: list[str]  # those that are not aliased
    basis: Basis
    optimum: Optimum

    def without(self, dataset: Dataset, rows: Ints) -> Model:
        """The model that is fitted on all the other rows of the `dataset`, which this one was fitted on."""
        require_both_classes(
            dataset, dataset.positives - count_true(dataset.truth[rows]), len(dataset.truth) - len(rows)
        )
        if not self.separated:
            optimum = maximise_without(self.optimum, rows, tuned=bool(self.weight))
            if self.weight or optimum.is_finite:
                return Model(self.basis.linear(optimum.params), self.aliased, [], optimum.weight)
        # A term may now be aliased or separated, which only a fit of its own can name.
        return fit(dataset, np.delete(dataset.all_rows, rows), "plain", self)


def require_both_classes(dataset: Dataset, positives: int, rows: int) -> None:
    if positives in (0, rows):
        only = dataset.classes.positive if positives else dataset.classes.negative
        raise SettingsError(
            f"The training rows of the holdout or of a fold hold only the class {only!r}, so no model can be "
            f"fitted. Try --sampling stratified, a larger --split, another --seed, "
            "or more rows of the other class."
        )


def fit(dataset: Dataset, rows: Ints, method: Method = "plain", whole: Fit | None = None) -> Fit:
    """Fit the model on these rows. `whole` is the fit on all rows, whose aliased terms stay out of this one."""
    model = fit_as_given(dataset, dataset.term_values, rows, method, whole)
    if not model.separated:
        return model
    # A far outlier can look like separation. Bring it nearer, and see whether that remains.
    own = dataset.take(rows)
    x, moved = pull_outliers_in(own.x, model.optimum.likelihood.margins(model.optimum.params))
    if not moved.any():
        return model
    nearer = fit_as_given(own, list(x.T), own.all_rows, method, whole)
    # Outliers that are fitted with certainty even from nearer weigh nothing, wherever they are.
    are_weightless = (nearer.optimum.likelihood.margins(nearer.optimum.params)[moved] > 2 * CERTAIN).all()
    return nearer if are_weightless and nearer.aliased == model.aliased else replace(model, separated=nearer.separated)


def fit_as_given(dataset: Dataset, x: TermValues, rows: Ints, method: Method, whole: Fit | None) -> Fit:
    """The fit on these values of the terms, with no second look at outliers."""
    truth, is_ridge = dataset.truth[rows], method == "ridge"
    require_both_classes(dataset, count_true(truth), len(rows))
    basis, design = whiten(
        x, rows, whole.basis.kept if whole else None, partial(penalty_matrix, dataset) if is_ridge else None
    )
    likelihood, start = Likelihood(design, truth), np.zeros(design.shape[1])
    start[0] = math.log(truth.mean() / (1 - truth.mean()))
    optimum = None
    if method == "statsmodels" and whole and not whole.separated:
        optimum = fit_with_statsmodels(likelihood, basis.params(whole.log_odds))
    optimum = optimum or maximise_afresh(likelihood, start, FIRST_WEIGHT * is_ridge, tuned=is_ridge)
    names, separated = [INTERCEPT, *(dataset.terms[index] for index in basis.kept)], []
    if not (is_ridge or optimum.is_finite):
        matrix = basis.to_coefficients()
        moves = np.linalg.norm(matrix @ separating_space(likelihood, optimum.params), axis=1)
        separated = [names[index] for index in np.flatnonzero(moves > 1e-6 * np.linalg.norm(matrix, axis=1))]
    aliased = [term for term in dataset.terms if term not in names]
    return Fit(basis.linear(optimum.params), aliased, separated, optimum.weight, names[1:], basis, optimum)


def fit_with_statsmodels(likelihood: Likelihood, start: Floats) -> Optimum | None:
    """The lab shows the fit that its students make in Python. There is none if the classes are separated."""
    from statsmodels.discrete.discrete_model import Logit  # slow to import

    model = Logit(likelihood.truth.astype(float), likelihood.design, check_rank=False, hasconst=True)
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        # The default callback would predict every row again at each step.
        result = model.fit(start, maxiter=12, tol=1e-8, disp=False, warn_convergence=False, callback=lambda _: None)
        if result.mle_retvals["converged"] and np.isfinite(result.params).all():
            return Optimum(likelihood, result.params)
    return None


def fit_all_rows(dataset: Dataset, method: Method = "plain") -> Fit:
    return require_terms(fit(dataset, dataset.all_rows, method))


def require_terms(model: Fit) -> Fit:
    if not model.terms:
        raise TableError(f"No predictor varies in the training rows: {listed(model.aliased)}. Choose others.")
    return model


def noteworthy(aliased: Sequence[str]) -> list[str]:
    """The aliased terms that a reader is told of. A gap's is not: the term that explains it stands for it."""
    return [term for term in aliased if not term.endswith(f"={MISSING}")]


def fit_notices(model: Model) -> Iterator[Notice]:
    """A penalty leaves out only the terms that are constant."""
    if model.separated:
        yield Separation(terms=model.separated)
    if aliased := noteworthy(model.aliased):
        yield Constant(columns=aliased) if model.weight else Aliased(terms=aliased)
