"""The thresholds at which scores have a higher net benefit than treating everyone or no one, beyond chance.

At the threshold t, scores beat treating no one if over a share t of the rows that they flag are positive. They beat
treating everyone if under a share t of the other rows are. So each comparison is an exact test of a proportion,
which agrees with the 95 % interval of a predictive value.
"""

import numpy as np

from reportgen.analysis.common import SIGNIFICANCE, Flags, Interval, Ints
from reportgen.analysis.metrics.confusion import HIGHEST_THRESHOLD
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate

# The thresholds that are tried have two significant digits, counted from 0 or from 1: 0.0043, 0.43, 0.9957.
FROM_ZERO = [digits / 10**decimals for decimals in range(2, 7) for digits in range(10, 100)]
FROM_ONE = [round(1 - each, 6) for each in FROM_ZERO]
THRESHOLDS = sorted(
    [each for each in FROM_ZERO if each <= 0.5] + [each for each in FROM_ONE if 0.5 < each <= HIGHEST_THRESHOLD]
)


def count_earlier_in_group(counted: Flags, groups: Ints, by_group: Ints) -> Ints:
    """For each row, how many earlier rows of its group are `counted`. `by_group` is a stable sort of the groups."""
    before: Ints = np.cumsum(counted[by_group]) - counted[by_group]
    totals = np.bincount(groups, counted).astype(np.int64)
    in_earlier_groups = np.cumsum(totals) - totals
    earlier = np.empty(len(groups), dtype=np.int64)
    earlier[by_group] = before
    return np.asarray(earlier - in_earlier_groups[groups])


def leading_rates(is_hit: Flags, groups: Ints | None, lengths: list[int]) -> dict[int, Rate]:
    """The rate of hits among the first rows, for each of these numbers of rows."""
    hits = np.cumsum(is_hit)
    if groups is None:
        return {rows: Rate(int(hits[rows - 1]), rows) for rows in lengths if rows}

    # A grouped rate needs three sums over the groups. Each row adds to one group's term, so they are running sums.
    by_group = np.argsort(groups * len(groups) + np.arange(len(groups)))
    earlier_rows = count_earlier_in_group(np.ones_like(is_hit), groups, by_group)
    earlier_hits = count_earlier_in_group(is_hit, groups, by_group)
    squared_sizes = np.cumsum(2 * earlier_rows + 1)
    squared_hits = np.cumsum(is_hit * (2 * earlier_hits + 1))
    hits_times_sizes = np.cumsum(earlier_hits + is_hit * (earlier_rows + 1))
    rates = {}
    for rows in filter(None, lengths):
        last = rows - 1
        share = int(hits[last]) / rows
        scatter = squared_hits[last] - 2 * share * hits_times_sizes[last] + share**2 * squared_sizes[last]
        rates[rows] = Rate.of_scatter(share, rows, float(scatter), float(squared_sizes[last]))
    return rates


def find_useful_range(ranking: Ranking) -> Interval | None:
    """The ends of the unbroken run of thresholds at which the gain is shown, round the greatest such gain."""
    thresholds, steps = np.array(THRESHOLDS), ranking.steps_at(np.array(THRESHOLDS))
    tp, fp, odds = ranking.tp[steps], ranking.fp[steps], thresholds / (1 - thresholds)
    gains = tp - odds * fp - np.maximum(ranking.positives - odds * ranking.negatives, 0)

    truth = ranking.truth[ranking.order]
    groups = None if ranking.groups is None else ranking.groups[ranking.order]
    flagged, cleared = (tp + fp).tolist(), (ranking.rows - tp - fp).tolist()
    right_alerts = leading_rates(truth, groups, list(set(flagged)))
    right_clearances = leading_rates(~truth[::-1], None if groups is None else groups[::-1], list(set(cleared)))

    def is_shown(index: int) -> bool:
        if not (flagged[index] and cleared[index] and gains[index] > 0):
            return False
        against_no_one = right_alerts[flagged[index]].p_value_above(THRESHOLDS[index])
        against_everyone = right_clearances[cleared[index]].p_value_above(1 - THRESHOLDS[index])
        return max(against_no_one, against_everyone) < SIGNIFICANCE / 2

    best = next(filter(is_shown, np.argsort(-gains, kind="stable").tolist()), None)
    if best is None:
        return None
    first = last = best
    while first > 0 and is_shown(first - 1):
        first -= 1
    while last + 1 < len(THRESHOLDS) and is_shown(last + 1):
        last += 1
    return THRESHOLDS[first], THRESHOLDS[last]
