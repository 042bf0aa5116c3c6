"""Separation: when a combination of terms tells some rows' classes without error, its estimate is infinite.

The likelihood then rises for ever along that direction. This module finds those directions.
Albert and Anderson (1984); the linear program is Konis's (2007). R: `detectseparation`.
"""

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, take_rows
from reportgen.analysis.likelihood import Likelihood

# Once the likelihood has stopped rising, no row with smaller log-odds of its own class can be separated.
CERTAIN = 15
ZERO = 1e-7
FAR = 1e4  # standard deviations


def null_space(design: Floats, rows: Flags) -> Floats:
    """The directions in which the coefficients can move without changing the log-odds of these rows."""
    block = take_rows(design, np.flatnonzero(rows))
    values, vectors = np.linalg.eigh(block.T @ block)
    return vectors[:, values <= 1e-13 * max(values[-1], 1)]


def separable(sides: Floats) -> Flags:
    """The rows that some direction d puts strictly on their side while `sides @ d >= 0` holds for all."""
    distinct, inverse = np.unique(np.round(sides, 12), axis=0, return_inverse=True)
    count, size = distinct.shape
    # Maximise the sum of t, where 0 <= t <= 1 and t <= sides @ d. Scaling d takes each t that can move to 1.
    solution = scipy.optimize.linprog(
        np.append(np.zeros(size), -np.ones(count)),
        A_ub=scipy.sparse.hstack([scipy.sparse.csr_array(-distinct), scipy.sparse.eye_array(count)]),
        b_ub=np.zeros(count),
        bounds=[(None, None)] * size + [(0, 1)] * count,
    )
    flags: Flags = (solution.x[size:] > 0.5)[inverse.ravel()]
    return flags


def separating_space(likelihood: Likelihood, params: Floats) -> Floats:
    """Orthonormal columns that span every separating direction; none if the estimates are finite.

    `params` is where the likelihood stopped rising.
    """
    design, sign = likelihood.design, np.where(likelihood.truth, 1, -1)
    suspect = likelihood.margins(params) > CERTAIN
    space = null_space(design, ~suspect)
    rows = np.flatnonzero(suspect)
    sides = take_rows(design, rows) @ space * sign[rows, None]
    lengths = np.linalg.norm(sides, axis=1)
    moving = lengths > ZERO
    rows, sides = rows[moving], sides[moving] / lengths[moving, None]
    if (sides @ (params @ space) > ZERO).all():
        return space  # the fit itself separates every suspect, which spares the linear program
    overlapping = np.ones(len(design), dtype=bool)
    overlapping[rows[separable(sides)]] = False
    return null_space(design, overlapping)


def pull_outliers_in(x: Floats, margin: Floats) -> tuple[Floats, Flags]:
    """The terms with their far outliers brought nearer, and the rows that moved.

    Beside a value such as 999999999 the other rows' differences vanish, which looks like separation.
    """
    overlapping = x[margin <= CERTAIN]
    if not len(overlapping):
        return x, np.zeros(len(x), dtype=bool)
    centre = overlapping.mean(axis=0)
    reach = np.where(np.ptp(overlapping, axis=0) > 0, FAR * overlapping.std(axis=0), np.inf)
    nearer = np.clip(x, centre - reach, centre + reach)
    return nearer, (nearer != x).any(axis=1)
