"""What a block of rows adds to a logistic log-likelihood, to its gradient and to its Hessian.

Each function takes the rows' part of the design matrix, their classes and their log-odds.
"""

import numpy as np

from reportgen.analysis.common import Floats


def block_loglike(design: Floats, classes: Floats, log_odds: Floats) -> Floats:
    """Unlike statsmodels' own, it does not overflow on a row that is far on the wrong side."""
    margins = (2 * classes - 1) * log_odds
    return np.asarray(np.minimum(margins, 0).sum() - np.log1p(np.exp(-np.abs(margins))).sum())


def block_score(design: Floats, classes: Floats, log_odds: Floats) -> Floats:
    return np.asarray((classes - logistic(log_odds)) @ design)  # `dot` would copy a block of a larger matrix


def block_hessian(design: Floats, classes: Floats, log_odds: Floats) -> Floats:
    probabilities = logistic(log_odds)
    weighted = design.T * np.sqrt(probabilities * (1 - probabilities))
    return np.asarray(-weighted.dot(weighted.T))


@np.errstate(over="ignore")
def logistic(log_odds: Floats) -> Floats:
    """Several times as fast as scipy's `expit`."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))
