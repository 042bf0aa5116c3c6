"""Coordinates in which a fit is well conditioned whatever the units.

Without a penalty they are uncorrelated and of unit variance. With one, they make it a plain sum of squares.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import Dataset, TermValues
from reportgen.threads import in_threads, over_blocks

ALIAS_TOLERANCE = 1e-4  # that of MASS::lda, on the part of a column that earlier ones leave unexplained


@dataclass(frozen=True)
class Linear:
    """The function offset + weights · (x − centre), with one weight per term."""

    centre: Floats
    weights: Floats
    offset: float = 0.0

    def __call__(self, x: TermValues, rows: Ints) -> Floats:
        # A matrix product would be shorter, but BLAS can give identical rows results that differ in the last bit.
        values = np.zeros(len(rows))

        def add_terms(block: slice) -> None:
            for term, centre, weight in zip(x, self.centre, self.weights, strict=True):
                values[block] += weight * (term.take(rows[block]) - centre)

        over_blocks(add_terms, len(rows), len(x))
        return values + self.offset

    def rounded(self, x: TermValues, rows: Ints) -> Floats:
        """Log-odds are rounded, so that noise in their last bits cannot break a tie or move an exact one half."""
        return np.round(self(x, rows), 9)


@dataclass(frozen=True)
class Basis:
    """The change from the terms to the coordinates.

    `kept` has the indices of the terms that are not aliased. `triangle.T @ triangle` is their penalty or, without one,
    their `covariance`.
    """

    centre: Floats
    kept: Ints
    triangle: Floats
    covariance: Floats

    @property
    def standard_deviations(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    def linear(self, params: Floats) -> Linear:
        """Turn coefficients in this basis, the intercept first, into a function of the terms."""
        weights = np.zeros(len(self.centre))
        weights[self.kept] = (
            scipy.linalg.solve_triangular(self.triangle, params[1:], check_finite=False) if len(self.kept) else 0
        )
        return Linear(self.centre, weights, float(params[0]))

    def params(self, linear: Linear) -> Floats:
        """The reverse of `linear`."""
        offset = linear.offset + linear.weights @ (self.centre - linear.centre)
        return np.append(offset, self.triangle @ linear.weights[self.kept])

    def to_coefficients(self) -> Floats:
        """The matrix that turns coordinates into the intercept and the kept terms' coefficients."""
        matrix = np.eye(len(self.kept) + 1)
        matrix[1:, 1:] = np.linalg.inv(self.triangle)
        matrix[0, 1:] = -self.centre[self.kept] @ matrix[1:, 1:]
        return matrix


def triangular_factor(matrix: Floats) -> Floats:
    """The R of the QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def independent_columns(centred: Floats, varying: Ints) -> tuple[Ints, Floats]:
    """The `varying` columns that earlier ones do not explain, as R chooses them, and their triangular factor."""
    # Go through the columns in order, and keep each if enough of it lies outside the span of those already kept.
    blocks = np.array_split(centred, len(centred) // 20_000 + 1)
    factor = triangular_factor(np.vstack([triangular_factor(block) for block in blocks]))
    kept: list[int] = []
    span = np.zeros((len(varying), len(factor)))
    for index in varying.tolist():
        rest = factor[:, index]
        for _ in range(2):  # the second pass removes the first one's rounding
            rest = rest - span @ rest @ span
        if np.linalg.norm(rest) > ALIAS_TOLERANCE * np.linalg.norm(factor[:, index]):
            span[len(kept)] = rest / np.linalg.norm(rest)
            kept.append(index)
    return np.array(kept, dtype=int), triangular_factor(factor[:, kept])


def penalty_matrix(dataset: Dataset, covariance: Floats) -> Floats:
    """The P of the penalty bᵀ P b, a sum over the predictors that depends neither on units nor on reference levels."""
    penalty = np.eye(len(covariance)) / 4  # A quantity's gaps count for a quarter of the square of their effect.
    for variable in dataset.variables:
        gap = [variable.gap_term] if variable.levels and variable.has_gap_term else []
        own = [dataset.terms.index(term) for term in variable.terms + gap]
        block = np.ix_(own, own)
        if variable.levels:  # This is half the sum of squares of the levels' effects about their mean.
            penalty[block] = (np.eye(len(own)) - 1 / (len(own) + 1)) / 2
        else:  # This is the variance of its share of the log-odds, or that of an even split between its two values.
            penalty[block] = variable.span**2 / 4 or covariance[block]
    return penalty * (1 + 1e-14 * np.eye(len(penalty)))  # A spline's terms may coincide between its bounds.


def whiten(
    x: TermValues, rows: Ints, allowed: Ints | None = None, penalise: Callable[[Floats], Floats] | None = None
) -> tuple[Basis, Floats]:
    """The basis of these rows, and their design matrix: a column of ones, then their coordinates in that basis.

    Only the `allowed` terms may be kept. `penalise` makes the penalty from the terms' covariance, if there is one.
    """
    design = np.empty((len(rows), len(x) + 1), order="F")
    design[:, 0] = 1

    def store_centred(index: int) -> float:
        term, column = x[index], design[:, index + 1]
        first = float(term[rows[0]])  # subtracting it before the mean makes a constant term exactly 0
        np.subtract(term.take(rows), first, out=column)
        column -= (shift := column.mean())
        return float(first + shift)

    centre = np.array(list(in_threads(store_centred, range(len(x)), design.size)))
    products = design[:, 1:].T @ design[:, 1:]
    kept = np.flatnonzero(products.diagonal() > 0)
    if allowed is not None:
        kept = np.intersect1d(kept, allowed)
    if penalise:
        triangle: Floats = np.linalg.cholesky(penalise(products / len(rows))[np.ix_(kept, kept)]).T.astype(float)
    else:
        kept, triangle = independent_columns(design[:, 1:], kept)
        triangle = triangle / np.sqrt(len(rows))
    for position, index in enumerate(kept):
        if position != index:
            design[:, position + 1] = design[:, index + 1]
    design = design[:, : len(kept) + 1]
    if len(kept):
        design[:, 1:] = scipy.linalg.blas.dtrsm(1.0, triangle, design[:, 1:], side=1, overwrite_b=True)
    return Basis(centre, kept, triangle, products[np.ix_(kept, kept)] / len(rows)), design
