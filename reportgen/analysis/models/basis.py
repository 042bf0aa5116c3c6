"""Uncorrelated coordinates of unit variance, in which a fit is well conditioned whatever the units."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import TermValues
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
    """The change from the terms to uncorrelated coordinates.

    `kept` has the indices of the terms that are not aliased. `triangle.T @ triangle` is their covariance matrix.
    """

    centre: Floats
    kept: Ints
    triangle: Floats

    @property
    def standard_deviations(self) -> Floats:
        return np.asarray(np.linalg.norm(self.triangle, axis=0))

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


def independent_columns(centred: Floats, allowed: Ints | None) -> tuple[Ints, Floats]:
    """The columns that earlier ones do not explain, as R chooses them, and their triangular factor."""
    products = centred.T @ centred
    varying = np.flatnonzero(products.diagonal() > 0)
    if allowed is not None:
        varying = np.intersect1d(varying, allowed)
    with suppress(np.linalg.LinAlgError):
        # Cholesky is much faster than QR, and as good far from collinearity.
        triangle = np.linalg.cholesky(products[np.ix_(varying, varying)]).T
        if (triangle.diagonal() ** 2 > 1e-5 * products.diagonal()[varying]).all():
            return varying.astype(np.int64), np.asarray(triangle, dtype=float)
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
    return np.array(kept), triangular_factor(factor[:, kept])


def whiten(x: TermValues, rows: Ints, allowed: Ints | None = None) -> tuple[Basis, Floats]:
    """The basis of these rows, and their design matrix: a column of ones, then their coordinates in that basis.

    Only the `allowed` terms may be kept.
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
    kept, triangle = independent_columns(design[:, 1:], allowed)
    for position, index in enumerate(kept):
        if position != index:
            design[:, position + 1] = design[:, index + 1]
    design, triangle = design[:, : len(kept) + 1], triangle / np.sqrt(len(rows))
    if len(kept):
        design[:, 1:] = scipy.linalg.blas.dtrsm(1.0, triangle, design[:, 1:], side=1, overwrite_b=True)
    return Basis(centre, kept, triangle), design
