"""statsmodels' `Logit`, with its derivatives summed block by block for a large table.

Its own methods make several copies of the design matrix. Blocks that fit in the processor's cache need none, which
halves the time and the memory of a fit. This module is slow to import, as statsmodels is.
"""

from collections.abc import Callable
from functools import cached_property, reduce

import numpy as np
from statsmodels.discrete.discrete_model import Logit

from reportgen.analysis.common import Floats
from reportgen.analysis.derivatives import block_hessian, block_loglike, block_score
from reportgen.threads import over_blocks

Contribution = Callable[[Floats, Floats, Floats], Floats]


class LargeLogit(Logit):  # type: ignore[misc]
    def loglike(self, params: Floats) -> float:
        return float(self._sum(block_loglike, params))

    def score(self, params: Floats) -> Floats:
        return self._sum(block_score, params)

    def hessian(self, params: Floats) -> Floats:
        return self._sum(block_hessian, params)

    @cached_property
    def _latest(self) -> dict[Contribution, tuple[bytes, Floats]]:
        """The latest sum of each kind, with the params that gave it.

        statsmodels computes all three at the estimates. The deviance and the folds then need the same ones.
        """
        return {}

    def _sum(self, contribution: Contribution, params: Floats) -> Floats:
        offset = getattr(self, "offset", None)

        def contribute(rows: slice) -> Floats:
            log_odds = self.exog[rows] @ params
            if offset is not None:
                log_odds += offset[rows]
            return contribution(self.exog[rows], self.endog[rows], log_odds)

        # Other threads may replace the latest sum meanwhile, so it is read only once.
        latest = self._latest.get(contribution)
        if latest is None or latest[0] != params.tobytes():
            total = reduce(np.add, over_blocks(contribute, *self.exog.shape))
            latest = self._latest[contribution] = params.tobytes(), total
        return latest[1].copy()
