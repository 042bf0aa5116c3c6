"""The thresholds at which scores have a higher net benefit than treating everyone or no one, beyond chance.

At the threshold t, scores beat treating no one if over a share t of the rows that they flag are positive. They beat
treating everyone if under a share t of the other rows are. So each comparison is an exact test of a proportion,
which agrees with the 95 % interval of a predictive value.
"""

import numpy as np

from reportgen.analysis.common import SIGNIFICANCE, Flags, Interval, take_if_any
from reportgen.analysis.metrics.confusion import HIGHEST_THRESHOLD
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate

# The thresholds that are tried have two significant digits, counted from 0 or from 1: 0.0043, 0.43, 0.9957.
FROM_ZERO = [digits / 10**decimals for decimals in range(2, 7) for digits in range(10, 100)]
FROM_ONE = [round(1 - each, 6) for each in FROM_ZERO]
THRESHOLDS = sorted(
    [each for each in FROM_ZERO if each <= 0.5] + [each for each in FROM_ONE if 0.5 < each <= HIGHEST_THRESHOLD]
)


def find_useful_range(ranking: Ranking) -> Interval | None:
    """The ends of the unbroken run of thresholds at which the gain is shown, round the greatest such gain."""
    thresholds, steps = np.array(THRESHOLDS), list(map(ranking.step_at, THRESHOLDS))
    tp, fp, odds = ranking.tp[steps], ranking.fp[steps], thresholds / (1 - thresholds)
    gains = tp - odds * fp - np.maximum(ranking.positives - odds * ranking.negatives, 0)

    truth = ranking.truth[ranking.order]
    groups = take_if_any(ranking.groups, ranking.order)

    def exceeds(chance: float, is_hit: Flags, rows: slice) -> bool:
        rate = Rate.of_rows(is_hit[rows], take_if_any(groups, rows))
        return rate.p_value_above(chance) < SIGNIFICANCE / 2

    def is_shown(index: int) -> bool:
        """The rows are in order of falling score, so those that are flagged come first."""
        flagged, threshold = tp[index] + fp[index], THRESHOLDS[index]
        if not (0 < flagged < ranking.rows and gains[index] > 0):
            return False
        return exceeds(threshold, truth, slice(flagged)) and exceeds(1 - threshold, ~truth, slice(flagged, None))

    best = next(filter(is_shown, np.argsort(-gains, kind="stable").tolist()), None)
    if best is None:
        return None
    first = last = best
    while first > 0 and is_shown(first - 1):
        first -= 1
    while last + 1 < len(THRESHOLDS) and is_shown(last + 1):
        last += 1
    return THRESHOLDS[first], THRESHOLDS[last]
