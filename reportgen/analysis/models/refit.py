"""Many fits of one table, each without some of its rows."""

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import Dataset, take_rows
from reportgen.analysis.models.basis import whiten
from reportgen.analysis.models.logistic import TOLERANCE, Model, aliased_terms, fit, logit

MOST_STEPS = 40


class Refitter:
    """Steps on statsmodels' score from a known fit, reusing its Hessian.

    A subset's score is the table's less that of the rows left out, so no large copy is made. Wherever the
    steps do not settle quickly, as with an aliased term or separation, the subset gets a fit of its own.
    """

    def __init__(self, dataset: Dataset, near: Model) -> None:
        self._dataset = dataset
        self._basis, design = whiten(dataset.x, np.arange(len(dataset.truth)))
        self._aliased = aliased_terms(self._basis, dataset.terms)
        self._table = logit(dataset.truth, design)
        self._start = self._basis.params(near.log_odds)
        with np.errstate(all="ignore"):
            self._score, self._hessian = self._table.score(self._start), self._table.hessian(self._start)

    def without(self, rows: Ints) -> Model:
        with np.errstate(all="ignore"):
            params = self._settle(rows)
        if params is None:
            return fit(self._dataset, np.delete(np.arange(len(self._dataset.truth)), rows), awkward=True)
        return Model(self._basis.linear(params), self._aliased, separated=[])

    def _settle(self, rows: Ints) -> Floats | None:
        left_out = logit(self._dataset.truth[rows], take_rows(self._table.exog, rows))
        params: Floats = self._start
        score, previous = self._score, np.inf
        try:
            factor = scipy.linalg.cho_factor(left_out.hessian(params) - self._hessian, check_finite=False)
        except scipy.linalg.LinAlgError:
            return None
        if factor[0].diagonal().min() ** 2 < 1e-7 * len(self._dataset.truth):
            return None
        for _ in range(MOST_STEPS):
            step = scipy.linalg.cho_solve(factor, score - left_out.score(params), check_finite=False)
            params, size = params + step, np.abs(step).max()
            if not size < previous:
                return None
            if size < TOLERANCE and size * size / previous < 1e-11:  # the next step would be about that long
                return params
            score, previous = self._table.score(params), size
        return None
