"""Separation: when a combination of terms tells some rows' classes without error, its estimate is infinite.

The likelihood then rises for ever along that direction. This module finds those directions.
Albert and Anderson (1984). R: `detectseparation`.
"""

import numpy as np

from reportgen.analysis.common import Flags, Floats
from reportgen.analysis.likelihood import Likelihood

# Once the likelihood has stopped rising, no row with smaller log-odds of its own class can be separated.
CERTAIN = 15
FAR = 1e4  # standard deviations


def separating_space(likelihood: Likelihood, params: Floats) -> Floats:
    """Orthonormal columns that span the directions in which only rows that are fitted with certainty would move.

    `params` is where the likelihood stopped rising. There is no such direction if the estimates are finite.
    """
    uncertain = likelihood.take(np.flatnonzero(likelihood.margins(params) <= CERTAIN)).design
    values, vectors = np.linalg.eigh(uncertain.T @ uncertain)
    return vectors[:, values <= 1e-13 * max(values[-1], 1)]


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
