"""Uncorrelated coordinates of unit variance, in which a fit is well conditioned whatever the units."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import take_rows

ALIAS_TOLERANCE = 1e-4  # that of MASS::lda, on the part of a column that earlier ones leave unexplained
BLOCK_CELLS = 1 << 18


@dataclass(frozen=True)
class Linear:
    """The function offset + weights · (x − centre), with one weight per term."""

    centre: Floats
    weights: Floats
    offset: float = 0.0

    def __call__(self, x: Floats, rows: Ints) -> Floats:
        # Not a matrix product: BLAS can give identical rows results that differ in the last bit.
        values, size = np.empty(len(rows)), max(BLOCK_CELLS // x.shape[1], 2)
        for start in range(0, len(rows), size):
            chosen = rows[start : start + size]
            block = take_rows(x, chosen if len(chosen) > 1 else chosen.repeat(2))  # one row is summed otherwise
            block -= self.centre
            block *= self.weights
            values[start : start + size] = block.sum(axis=1)[: len(chosen)]
        return values + self.offset

    def rounded(self, x: Floats, rows: Ints) -> Floats:
        """For log-odds: noise must not decide a true tie, or a probability of exactly one half."""
        return np.round(self(x, rows), 9)


@dataclass(frozen=True)
class Basis:
    """`triangle.T @ triangle` is the covariance matrix (over n) of the `kept` terms; others are aliased."""

    centre: Floats
    kept: Ints
    triangle: Floats

    @property
    def standard_deviations(self) -> Floats:
        return np.asarray(np.linalg.norm(self.triangle, axis=0))

    def linear(self, params: Floats) -> Linear:
        """The function of the terms that has these coordinates, the constant first."""
        weights = np.zeros(len(self.centre))
        weights[self.kept] = (
            scipy.linalg.solve_triangular(self.triangle, params[1:], check_finite=False) if len(self.kept) else 0
        )
        return Linear(self.centre, weights, float(params[0]))

    def params(self, linear: Linear) -> Floats:
        offset = linear.offset + linear.weights @ (self.centre - linear.centre)
        return np.append(offset, self.triangle @ linear.weights[self.kept])

    def to_coefficients(self) -> Floats:
        """The matrix that turns coordinates into the intercept and the kept terms' coefficients."""
        matrix = np.eye(len(self.kept) + 1)
        matrix[1:, 1:] = np.linalg.inv(self.triangle)
        matrix[0, 1:] = -self.centre[self.kept] @ matrix[1:, 1:]
        return matrix


def triangle_of(matrix: Floats) -> Floats:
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
    blocks = np.array_split(centred, len(centred) // 20_000 + 1)
    factor = triangle_of(np.vstack([triangle_of(block) for block in blocks]))
    kept: list[int] = []
    span = np.zeros((len(varying), len(factor)))
    for index in varying.tolist():
        rest = factor[:, index]
        for _ in range(2):  # the second pass removes the first one's rounding
            rest = rest - span @ rest @ span
        if np.linalg.norm(rest) > ALIAS_TOLERANCE * np.linalg.norm(factor[:, index]):
            span[len(kept)] = rest / np.linalg.norm(rest)
            kept.append(index)
    return np.array(kept), triangle_of(factor[:, kept])


def whiten(x: Floats, rows: Ints, allowed: Ints | None = None) -> tuple[Basis, Floats]:
    """The basis of these rows, and their coordinates after a column of ones. Only `allowed` terms may be kept."""
    design = np.ones((len(rows), x.shape[1] + 1), order="F")
    centre = np.empty(x.shape[1])
    for index, (source, column) in enumerate(zip(x.T, design.T[1:], strict=True)):
        first = source[rows[0]]  # taken off first, it makes a constant exactly 0
        np.subtract(source.take(rows), first, out=column)
        column -= (shift := column.mean())
        centre[index] = first + shift
    kept, triangle = independent_columns(design[:, 1:], allowed)
    for position, index in enumerate(kept):
        design[:, position + 1] = design[:, index + 1]
    design, triangle = design[:, : len(kept) + 1], triangle / np.sqrt(len(rows))
    if len(kept):
        design[:, 1:] = scipy.linalg.blas.dtrsm(1.0, triangle, design[:, 1:], side=1, overwrite_b=True)
    return Basis(centre, kept, triangle), design
