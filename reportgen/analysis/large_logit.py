"""statsmodels' `Logit`, with its derivatives summed block by block for a large table.

Its own methods make several copies of the design matrix. Blocks that fit in the processor's cache need none, which
halves the time and the memory of a fit. This module is slow to import, as statsmodels is.
"""

from collections.abc import Iterator

import numpy as np
from statsmodels.discrete.discrete_model import Logit

from reportgen.analysis.common import Floats

BLOCK_ROWS = 16_384


class LargeLogit(Logit):  # type: ignore[misc]
    def blocks(self, params: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each block of rows: their part of the design matrix, their classes and their log-odds."""
        offset = getattr(self, "offset", None)
        for start in range(0, len(self.endog), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            log_odds = self.exog[rows] @ params
            yield self.exog[rows], self.endog[rows], log_odds if offset is None else log_odds + offset[rows]

    def loglike(self, params: Floats) -> float:
        """Unlike statsmodels' own, it does not overflow on a row that is far on the wrong side."""
        total = 0.0
        for _, classes, log_odds in self.blocks(params):
            margins = (2 * classes - 1) * log_odds
            total += np.minimum(margins, 0).sum() - np.log1p(np.exp(-np.abs(margins))).sum()
        return float(total)

    def score(self, params: Floats) -> Floats:
        total = np.zeros(len(params))
        for design, classes, log_odds in self.blocks(params):
            total += (classes - self.cdf(log_odds)) @ design
        return total

    def hessian(self, params: Floats) -> Floats:
        total = np.zeros((len(params), len(params)))
        for design, _, log_odds in self.blocks(params):
            probabilities = self.cdf(log_odds)
            weighted = design.T * np.sqrt(probabilities * (1 - probabilities))
            total -= weighted @ weighted.T
        return total
