"""Many fits of one table, each without some of its rows."""

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints, take_rows
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.likelihood import logit, margins
from reportgen.analysis.models.logistic import Fit, Model, finite_directions, fit
from reportgen.analysis.models.separation import CERTAIN, ZERO

MOST_STEPS = 40
LARGE_FOLD_ROWS = 5_000
# A smaller step is not taken. It may be larger on a large table, where exact ties are no concern and steps are costly.
LAST_STEP = 1e-11


class Refitter:
    """Newton's steps from the fit on all rows, reusing its Hessian.

    A subset's score is the table's less that of the rows left out, so no large copy is made. Wherever the
    steps do not settle quickly, as with a newly aliased or separated term, the subset gets a fit of its own.
    """

    def __init__(self, dataset: Dataset, whole: Fit) -> None:
        self._dataset, self._whole = dataset, whole
        optimum = whole.optimum
        self._table, self._finite = optimum.likelihood, finite_directions(optimum.separating)
        with np.errstate(all="ignore"):
            self._hessian = self._table.hessian(optimum.params)
            self._score = self._table.score(optimum.params)
        self._separated, self._kinds = separated_rows(whole)

    def without(self, rows: Ints) -> Model:
        """The model that is fitted on all the other rows."""
        whole = self._whole
        params = self._settle(rows) if self._is_separated_alike(rows) else None
        if params is None:
            return fit(self._dataset, np.delete(np.arange(len(self._dataset.truth)), rows), whole)
        return Model(whole.optimum.basis.linear(params), whole.aliased, whole.separated, whole.separating)

    def _is_separated_alike(self, left_out: Ints) -> bool:
        """The table's infinite estimates may stay only if the remaining rows alone call for them."""
        remaining = self._kinds[~np.isin(self._separated, left_out)] if len(self._separated) else self._kinds
        return len(np.unique(remaining)) == len(np.unique(self._kinds))

    @np.errstate(all="ignore")
    def _settle(self, rows: Ints) -> Floats | None:
        """The estimates without these rows, or None if the steps do not converge."""
        left_out = logit(self._dataset.truth[rows], take_rows(self._table.exog, rows))
        start, finite, table_rows = self._whole.optimum.params, self._finite, len(self._dataset.truth)
        if not finite.size:
            return start
        own_score, own_hessian = left_out.score(start), left_out.hessian(start)
        try:
            factor = scipy.linalg.cho_factor(finite.T @ (own_hessian - self._hessian) @ finite, check_finite=False)
        except scipy.linalg.LinAlgError:
            return None
        # A term that hardly varies on the remaining rows may now be aliased.
        if factor[0].diagonal().min() ** 2 < 1e-7 * table_rows:
            return None
        covariance = finite @ scipy.linalg.cho_solve(factor, finite.T, check_finite=False)

        step = covariance @ (self._score - own_score)
        params: Floats = start + step
        shrinkage = 0.0  # how much shorter each step is than the one before, if that is already known
        if len(rows) >= LARGE_FOLD_ROWS:
            # The first step takes the score to be linear, and the second mends the error that this makes. A large
            # fold is a fair sample of the table, so its own rows give most of that error without a pass over the rest.
            own_error = left_out.score(params) - own_score - own_hessian @ step
            correction = covariance @ own_error * (table_rows / len(rows) - 1)
            params, shrinkage = params + correction, np.abs(correction).max() / np.abs(step).max()
        for _ in range(MOST_STEPS):
            previous = np.abs(step).max()
            step = covariance @ (self._table.score(params) - left_out.score(params))
            params, length = params + step, np.abs(step).max()
            next_length = length * max(shrinkage, length / previous)  # the steps shrink by a steady factor
            if length < 1e-13 or next_length < LAST_STEP * max(1, table_rows / 100_000):
                return params
            if not length < previous:
                return None
        return None


def separated_rows(whole: Fit) -> tuple[Ints, Ints]:
    """The rows that a fit separates, and the kind of each. Rows of one kind call for the same infinite estimates."""
    optimum, none = whole.optimum, np.empty(0, dtype=np.int64)
    if not whole.separated:
        return none, none
    rows = np.flatnonzero(margins(optimum.likelihood, optimum.params) > CERTAIN)
    pulls = take_rows(optimum.likelihood.exog, rows) @ optimum.separating
    lengths = np.linalg.norm(pulls, axis=1)
    moving = lengths > ZERO
    ways = np.round(pulls[moving] / lengths[moving, None], 6) + 0.0
    return rows[moving], np.unique(ways, axis=0, return_inverse=True)[1].ravel()
