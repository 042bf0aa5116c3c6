"""Whether scores tell the classes apart better than chance."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.common import NORMAL_QUANTILE
from reportgen.analysis.metrics.delong import auc_std_error
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate
from reportgen.analysis.metrics.uncertainty import count_degrees_of_freedom, count_groups

# Out of fold, each row helps to fit the models that score the others. On noise, that makes the AUC's variance up to
# twice DeLong's. A one-sided test at 5 % then needs √2 × 1.645 standard errors, where an interval reaches 1.96.
OUT_OF_FOLD_WIDENING = math.sqrt(2) * 1.645 / NORMAL_QUANTILE


def chance_std_error(ranking: Ranking) -> float:
    """The AUC's standard error on independent rows whose scores have nothing to do with their class.

    Mann and Whitney (1947), with the correction for ties. R: `wilcox.test`.
    """
    rows, ties = ranking.rows, np.diff(ranking.flagged).astype(float)
    tied = (float(ties @ (ties * ties)) - rows) / (rows * (rows - 1))
    return math.sqrt(max(rows + 1 - tied, 0) / (12 * ranking.positives * ranking.negatives))


def beats_chance(ranking: Ranking, out_of_fold: bool = False) -> bool:
    """Whether the AUC is above 0.5 by more than the margin of its interval.

    A few positives that happen to score high give DeLong's interval almost no width. So the margin is widened in
    proportion wherever the standard error under chance is the larger.
    """
    error = auc_std_error(ranking)
    if ranking.auc is None or error is None:
        return False
    if ranking.groups is not None:
        # A rare class may lie in a few of many groups, and those few then decide the variance.
        holders = min(count_groups(np.bincount(ranking.groups[side])) for side in (ranking.truth, ~ranking.truth))
        error = replace(error, degrees_of_freedom=min(error.degrees_of_freedom, count_degrees_of_freedom(holders)))
    if error.independent:
        margin = error.margin * max(chance_std_error(ranking) / error.independent, 1)
    else:
        # A perfect AUC has no variance to show what the groups cost, so they cost what they do to the prevalence.
        effective_rows = Rate.of_rows(ranking.truth, ranking.groups).trials
        margin = NORMAL_QUANTILE * chance_std_error(ranking) * math.sqrt(ranking.rows / effective_rows)
    return ranking.auc - 0.5 > margin * (OUT_OF_FOLD_WIDENING if out_of_fold else 1)
