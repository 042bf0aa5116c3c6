"""Which thresholds and which points of a curve are stored. Statistics use every row, whatever is chosen here."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.analysis.common import Ints
from reportgen.analysis.metrics.histogram import round_step
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.people import People

HUNDREDTHS = [step / 100 for step in range(101)]
TENTHS, TWENTIETHS = HUNDREDTHS[::10], HUNDREDTHS[::5]
CURVE_POINTS = 200
HISTOGRAM_BINS = 25


@dataclass(frozen=True)
class Steps:
    thresholds: list[float]  # rising
    edges: list[float]  # of the histogram
    points: Ints  # the ranking's steps that curves pass through
    bin_ends: Ints  # those at which a calibration bin may end


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, and without, `high`."""
    middle, magnitude = (low + high) / 2, math.floor(math.log10(max(abs(low), abs(high))))
    candidates = (round(near, digits - magnitude) + 0.0 for digits in range(-1, 17) for near in (middle, low))
    return next((number for number in candidates if low <= number < high), low)


def along_the_curve(ranking: Ranking) -> Ints:
    """All the steps of a short ROC curve, else some at equal distances."""
    if len(ranking.tp) <= CURVE_POINTS:
        return np.arange(len(ranking.tp))
    travelled = ranking.tp * max(ranking.negatives, 1) + ranking.fp * max(ranking.positives, 1)
    return np.unique(np.searchsorted(travelled, np.arange(CURVE_POINTS) * travelled[-1] // (CURVE_POINTS - 1)))


class Spacer:
    """Chooses the steps at which every curve and table of an evaluation is read.

    Steps are offered in order of preference. One is taken if enough people lie between it and each of its
    neighbours, so that the difference between two published points never describes fewer.
    """

    def __init__(self, ranking: Ranking, people: People, working: float | None) -> None:
        self._ranking, self._people = ranking, people
        # A curve would tell where each member of a tiny class lies, so it then keeps only its ends.
        self._is_closed = any(map(self._people.are_exposed, (ranking.truth, ~ranking.truth)))
        self._taken = [0, ranking.rows]  # as numbers of rows predicted positive
        self._barred: set[int] = set()  # the ends that tables leave out
        self._crowding: set[int] = set()  # the step that curves leave out
        self.thresholds: set[float] = set()
        if working is None:
            return
        # The working threshold is always published. If it is too near an end, the tables leave that end
        # out, and the curves, which need their ends, leave out the working threshold.
        self.thresholds.add(working)
        rows = self.rows_at(working)
        if rows not in self._taken:
            self._barred = {end for end in self._taken if not self._are_apart(*sorted((end, rows)))}
            self._crowding = {rows} if self._barred else set()
            insort(self._taken, rows)

    def _are_apart(self, first: int, last: int) -> bool:
        return self._people.rows_to_reach_enough(self._ranking.order[first:last]) <= last - first

    def rows_at(self, threshold: float) -> int:
        return int(self._ranking.flagged[self._ranking.step_at(threshold)])

    def take(self, rows: int) -> bool:
        """Take the step at which this many rows are predicted positive, if there is room for it."""
        place = bisect_left(self._taken, rows)
        if self._taken[place] == rows:
            return True
        has_room = self._are_apart(self._taken[place - 1], rows) and self._are_apart(rows, self._taken[place])
        if self._is_closed or not has_room:
            return False
        self._taken.insert(place, rows)
        return True

    def offer(self, thresholds: Iterable[float]) -> None:
        for threshold in thresholds:
            rows = self.rows_at(threshold)
            if rows not in self._barred and self.take(rows):
                self.thresholds.add(threshold)

    def is_edge(self, threshold: float) -> bool:
        """Whether a histogram's bins may meet at this threshold."""
        rows = self.rows_at(threshold)
        return rows in self._taken and rows not in self._crowding

    def curve_points(self) -> Ints:
        return np.searchsorted(self._ranking.flagged, [rows for rows in self._taken if rows not in self._crowding])


def thresholds_along(ranking: Ranking, steps: Ints) -> list[float]:
    """The roundest threshold between each of these steps and the next."""
    return [roundest(low, high) for high, low in pairwise(ranking.scores[steps[:-1]].tolist())]


def round_edges(ranking: Ranking, people: People) -> list[float]:
    """Equal bins over 98 % of the scores, and a wider one at either end if others lie beyond.

    The outer edges come from the fifth person from each end. The few who lie further out count in the end bins.
    """
    whole = np.array(people.inner_range(ranking.row_scores, ranking.order[::-1]))
    usual = ranking.scores[np.searchsorted(ranking.flagged, [0.99 * ranking.rows, 0.01 * ranking.rows]) - 1]
    usual = np.clip(usual, *whole)
    width = round_step(usual if np.ptp(usual) else whole, HISTOGRAM_BINS)
    (low, high), (lowest, highest) = usual / width, whole / width
    inner = range(math.floor(low), math.ceil(high) + 1)
    multiples = {math.floor(lowest), *inner, max(math.ceil(highest), math.floor(lowest) + 1)}
    return [float(f"{multiple * width:.14g}") for multiple in sorted(multiples)]


def every_hundredth(ranking: Ranking, working: float | None) -> Steps:
    """The lab has no rule of disclosure, so it stores each hundredth, and the `working` threshold."""
    thresholds = sorted({*HUNDREDTHS, working or 0.0})
    return Steps(thresholds, TWENTIETHS, along_the_curve(ranking), np.arange(len(ranking.tp)))


def spaced_steps(
    ranking: Ranking, people: People, working: float | None, prevalence: float | None, youden: float | None
) -> Steps:
    """An evaluation's steps, which lie enough people apart and follow the scores wherever they lie.

    `working` is the threshold of the confusion matrix. Only probabilities have one near the `prevalence`. The rates at
    the `youden` threshold are published outside the tables, so its step is taken too.
    """
    spacer = Spacer(ranking, people, working)
    lowest, *edges, highest = round_edges(ranking, people)
    if prevalence is not None:
        spacer.offer([prevalence])
    if youden is not None:
        spacer.take(spacer.rows_at(youden))
    # There may be room for only some thresholds, so the roundest are offered first.
    if prevalence is None:
        spacer.offer(edges)
    else:
        spacer.offer([*TENTHS, *TWENTIETHS, *edges, *HUNDREDTHS])
        highest = min(highest, 1.0) if lowest < 1 else highest
    # Round numbers may miss the place where the scores crowd, so some more thresholds follow the ROC curve.
    steps = along_the_curve(ranking)
    spacer.offer(thresholds_along(ranking, steps[1::2]))
    for rows in ranking.flagged[steps].tolist():
        spacer.take(rows)
    points = spacer.curve_points()
    return Steps(sorted(spacer.thresholds), [lowest, *filter(spacer.is_edge, edges), highest], points, points)
