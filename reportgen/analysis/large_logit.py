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
        """For each block of rows: their part of the design matrix, their classes and their probabilities."""
        offset = getattr(self, "offset", None)
        for start in range(0, len(self.endog), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            log_odds = self.exog[rows] @ params
            yield self.exog[rows], self.endog[rows], self.cdf(log_odds if offset is None else log_odds + offset[rows])

    def score(self, params: Floats) -> Floats:
        return np.asarray(sum((classes - fitted) @ design for design, classes, fitted in self.blocks(params)))

    def hessian(self, params: Floats) -> Floats:
        return -np.asarray(sum((design.T * (p * (1 - p))) @ design for design, _, p in self.blocks(params)))
