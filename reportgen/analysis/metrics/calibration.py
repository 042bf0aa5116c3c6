"""The published measures of calibration: whether probabilities agree with the frequencies that are observed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from reportgen.analysis.common import Interval, Ints, count_true, take_if_any
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate
from reportgen.analysis.metrics.recalibration import Correction, Recalibration
from reportgen.analysis.people import FEWEST

FEWEST_EXPECTED = 0.01  # rows of each class, for observed/expected to be defined
# The bins are tenths of the rows, or fewer where those would hold under this many rows each.
MOST_BINS, ROWS_PER_BIN = 10, 15


@dataclass(frozen=True)
class Bin:
    rows: int
    predicted: float
    observed: float
    observed_ci: Interval | None


@dataclass(frozen=True)
class CalibrationCurve:
    knots: int
    predicted: list[float]
    observed: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Calibration:
    slope: float | None
    slope_ci: Interval | None
    recalibration_intercept: float | None  # the intercept that goes with the slope
    intercept: float | None  # with the slope held at 1
    intercept_ci: Interval | None
    observed_expected: float | None
    observed_expected_ci: Interval | None
    clipped: int  # the probabilities of exactly 0 or 1
    left_out: int  # those among them that are wrong
    bins: list[Bin]
    curve: CalibrationCurve | None


def observed_expected(ranking: Ranking) -> tuple[float | None, Interval | None]:
    """The number of positives over the sum of the probabilities, with the interval of the observed rate.

    Van Calster and others (2024). R: `binom.test(sum(y), length(y))$conf.int / mean(p)`.
    Probabilities that are all next to 0, or all next to 1, expect almost no row of one class. The ratio would then
    depend on their last digits, so it is undefined.
    """
    expected = float(ranking.row_scores.mean())
    interval = Rate.of_rows(ranking.truth, ranking.groups).interval
    if min(expected, 1 - expected) * ranking.rows < FEWEST_EXPECTED or not interval:
        return None, None
    return ranking.positives / ranking.rows / expected, (interval[0] / expected, interval[1] / expected)


def make_bins(ranking: Ranking, possible_ends: Ints) -> list[Bin]:
    """Bins of about equal size, from the lowest scores up. A bin may end only at one of these steps of the ranking."""
    flagged, total = ranking.flagged[possible_ends], ranking.rows
    if total < FEWEST:
        return []
    count = min(max(total // ROWS_PER_BIN, 2), MOST_BINS)
    equal_ends = np.arange(1, count) * total // count
    ends = [0]
    for end in flagged[np.searchsorted(flagged, equal_ends)].tolist():
        if min(end - ends[-1], total - end) >= FEWEST:
            ends.append(end)
    bins = []
    for start, end in pairwise([*ends, total]):
        rows = ranking.order[start:end]
        truth, groups = ranking.truth[rows], take_if_any(ranking.groups, rows)
        predicted = float(ranking.row_scores[rows].mean())
        bins.append(Bin(len(rows), predicted, float(truth.mean()), Rate.of_rows(truth, groups).interval))
    return bins[::-1]


def last_param(correction: Correction | None, plus: float = 0) -> tuple[float | None, Interval | None]:
    """The last of a correction's params, with Wald's interval."""
    if correction is None:
        return None, None
    value, error = float(correction.params[-1] + plus), correction.last_std_error
    return value, error.interval(value) if error else None


def read_curve(recalibration: Recalibration, probabilities: Sequence[float]) -> CalibrationCurve | None:
    """The smooth curve and its band, at those of the probabilities that lie among the scores."""
    curve = recalibration.curve
    if curve is None or curve.covariance is None:
        return None
    lowest, highest = recalibration.sample.logits[[-1, 0]] + [-1e-9, 1e-9]
    probabilities = [each for each in probabilities if lowest <= scipy.special.logit(each) <= highest]
    if len(probabilities) < 2:
        return None
    logits = scipy.special.logit(np.array(probabilities))
    low, high = curve.band(logits)
    return CalibrationCurve(
        len(curve.knots), probabilities, curve.predict(logits).tolist(), low.tolist(), high.tolist()
    )


def measure_calibration(
    ranking: Ranking, recalibration: Recalibration, bin_ends: Ints, curve_at: Sequence[float] = ()
) -> Calibration:
    """Gather the measures. Bins end at some of the steps `bin_ends`, and the curve is read at `curve_at`."""
    line = recalibration.line
    return Calibration(
        *last_param(line, plus=1),
        float(line.params[0]) if line else None,
        *last_param(recalibration.shift),
        *observed_expected(ranking),
        clipped=count_true((ranking.row_scores == 0) | (ranking.row_scores == 1)),
        left_out=count_true(ranking.row_scores == ~ranking.truth),
        bins=make_bins(ranking, bin_ends),
        curve=read_curve(recalibration, curve_at),
    )
