"""Whether scores tell the classes apart better than chance."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.common import NORMAL_QUANTILE
from reportgen.analysis.metrics.delong import Auc
from reportgen.analysis.metrics.rates import Rate
from reportgen.analysis.metrics.uncertainty import count_degrees_of_freedom, count_groups


def beats_chance(auc: Auc | None) -> bool:
    """Whether the AUC is above 0.5 by more than the margin of its interval.

    A few positives that happen to score high give DeLong's interval almost no width. So the margin is widened in
    proportion wherever the standard error under chance is the larger.
    """
    if auc is None or (error := auc.error) is None:
        return False
    truth, groups, by_chance = auc.truth, auc.groups, auc.error_by_chance * math.sqrt(auc.widening)
    if groups is not None:
        # A rare class may lie in a few of many groups, and those few then decide the variance.
        holders = min(count_groups(np.bincount(groups[side])) for side in (truth, ~truth))
        error = replace(error, degrees_of_freedom=min(error.degrees_of_freedom, count_degrees_of_freedom(holders)))
    if error.independent:
        margin = error.margin * max(by_chance / error.independent, 1)
    else:
        # A perfect AUC has no variance to show what the groups cost, so they cost what they do to the prevalence.
        margin = NORMAL_QUANTILE * by_chance * math.sqrt(len(truth) / Rate.of_rows(truth, groups).trials)
    return bool(auc.value - 0.5 > margin)
