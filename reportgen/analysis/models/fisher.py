"""Fisher's axis and PCA's, from the training rows' covariance."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import Roc, roc_curve
from reportgen.analysis.metrics.delong import Auc, compare_aucs
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.steps import along_the_curve
from reportgen.analysis.models.basis import Basis, Linear

NEGLIGIBLE = 1e-11


@dataclass(frozen=True)
class Axis:
    direction: dict[str, float] | None = None
    standardised: dict[str, float] | None = None
    criterion: float | None = None


@dataclass(frozen=True)
class Fisher(Axis):
    confusion: Confusion | None = None
    auc: float | None = None
    delong_p_value: float | None = None
    roc: Roc | None = None


class Scatter:
    """The scatter matrices of the training rows, from which both axes follow.

    The total scatter is n times the covariance that `basis` holds. The within-class scatter, S_W, is the total less
    the part due to the gap between the two classes' means, so it is never computed apart.
    """

    def __init__(self, dataset: Dataset, rows: Ints, basis: Basis) -> None:
        self._basis, self._terms = basis, dataset.terms
        truth = dataset.truth[rows]
        self._size, self._share = len(rows), float(truth.mean())
        positives = rows[truth]
        offsets = [(dataset.term_values[index].take(positives) - basis.centre[index]).mean() for index in basis.kept]
        self._gap = np.array(offsets) / (1 - self._share)
        self._white_gap = scipy.linalg.solve_triangular(basis.triangle, self._gap, trans="T")

    def _within(self, vector: Floats) -> float | None:
        """vᵀ S_W v, unless the classes have no spread along v."""
        total = float(np.sum((self._basis.triangle @ vector) ** 2))
        within = total - self._share * (1 - self._share) * float(vector @ self._gap) ** 2
        return self._size * within if within > NEGLIGIBLE * total else None

    def _axis(self, vector: Floats) -> Axis:
        """With the criterion J(v) = (vᵀ (μ₁ − μ₂))² / vᵀ S_W v, where S_W sums squares within the classes."""

        def by_term(weights: Floats) -> dict[str, float]:
            unit = weights / np.linalg.norm(weights) * math.copysign(1, vector @ self._gap)
            return {self._terms[index]: float(value) for index, value in zip(self._basis.kept, unit, strict=True)}

        within = self._within(vector)
        criterion = None if within is None else float(vector @ self._gap) ** 2 / within
        return Axis(by_term(vector), by_term(vector * self._basis.standard_deviations), criterion)

    @cached_property
    def pca(self) -> Axis:
        """The direction of greatest variance. Pearson (1901). R: `prcomp(x)$rotation[, 1]`."""
        return self._axis(np.linalg.svd(self._basis.triangle)[2][0])

    @cached_property
    def fisher(self) -> Axis:
        """S_W⁻¹ (μ₁ − μ₂), which maximises J. Fisher (1936). R: `MASS::lda(x, y)$scaling`."""
        # S_W and the total scatter differ only along the gap, so their inverses send it the same way.
        vector = scipy.linalg.solve_triangular(self._basis.triangle, self._white_gap)
        if np.linalg.norm(self._white_gap) < NEGLIGIBLE or self._within(vector) is None:
            return Axis()
        return self._axis(vector)

    def projection(self, direction: dict[str, float]) -> Linear:
        """The coordinate along an axis, from the training rows' mean."""
        return Linear(self._basis.centre, np.array([direction.get(term, 0.0) for term in self._terms]))

    def discriminant(self, direction: dict[str, float], criterion: float) -> Linear:
        """The posterior log-odds of MASS::lda, with the training proportions as prior."""
        along = self.projection(direction)
        gap = along.weights[self._basis.kept] @ self._gap
        slope = (self._size - 2) * criterion / gap
        midpoint = (0.5 - self._share) * gap
        return Linear(along.centre, slope * along.weights, scipy.special.logit(self._share) - slope * midpoint)


def evaluate_fisher(scatter: Scatter, dataset: Dataset, test: Ints, logistic: Ranking, threshold: float) -> Fisher:
    """Fisher's classifier on the test rows, and its comparison with the `logistic` model's ranking of them."""
    axis = scatter.fisher
    if axis.direction is None or axis.criterion is None:
        return Fisher()
    # Ranked on log-odds, since posteriors of well separated classes all round to 0 or 1.
    log_odds = scatter.discriminant(axis.direction, axis.criterion).rounded(dataset.term_values, test)
    ranking = Ranking(logistic.truth, log_odds, logistic.groups)
    auc = Auc.of(ranking)
    return Fisher(
        **vars(axis),
        confusion=ranking.confusion_at(scipy.special.logit(threshold)),
        auc=ranking.auc,
        delong_p_value=compare_aucs(Auc.of(logistic), auc)[2],
        roc=roc_curve(ranking, along_the_curve(ranking), auc),
    )
