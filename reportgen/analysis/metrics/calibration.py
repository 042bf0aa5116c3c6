"""Whether probabilities mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from reportgen.analysis.common import NORMAL_QUANTILE, Flags, Floats, Interval, Ints, normal_interval
from reportgen.analysis.dataset import SMALLEST_AGGREGATE
from reportgen.analysis.likelihood import careful_newton, cluster_covariance, logit, plain_newton
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate, intervals

CLIP = 1e-6
MOST_LEFT_OUT = 0.01
FEWEST_EXPECTED = 0.01
LARGEST_STD_ERROR = 30
MOST_BINS = 10
ROWS_PER_BIN = 15
POOLS = 5_000
# Harrell's quantiles for the knots of a spline, by the least number of rows in the rarer class.
KNOTS = {100: (0.05, 0.35, 0.65, 0.95), 20: (0.1, 0.5, 0.9)}
# Out of fold, like rows get probabilities that differ a little, against their class. Closer knots would fit that.
CLOSEST_KNOTS = 0.5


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
    intercept: float | None
    intercept_ci: Interval | None
    observed_expected: float | None
    observed_expected_ci: Interval | None
    clipped: int
    left_out: int
    bins: list[Bin]
    curve: CalibrationCurve | None


@dataclass(frozen=True)
class Sample:
    """The rows that a recalibration is fitted on, in order of score."""

    truth: Flags
    logits: Floats
    groups: Ints | None

    @property
    def has_both_classes(self) -> bool:
        return bool(self.truth.any() and not self.truth.all())

    @property
    def overlaps(self) -> bool:
        """Scores that order the classes without overlap have no finite slope."""
        positive, negative = self.logits.compress(self.truth), self.logits.compress(~self.truth)
        return self.has_both_classes and positive.min() < negative.max() and negative.min() < positive.max()


def observed_rate(ranking: Ranking, rows: Ints) -> Rate:
    truth = ranking.truth[rows]
    if ranking.groups is None:
        return Rate(int(truth.sum()), len(rows))
    groups = ranking.groups[rows]
    return Rate.of_groups(np.bincount(groups, truth).astype(np.int64), np.bincount(groups))


def observed_expected(ranking: Ranking) -> tuple[float | None, Interval | None]:
    """Σ classes / Σ probabilities. Its interval is that of the observed rate, over the mean probability.

    Van Calster and others (2024). R: `binom.test(sum(y), length(y))$conf.int / mean(p)`.
    Probabilities that are all next to 0, or all next to 1, expect almost no row of one class. The ratio would then
    depend on their last digits, so it is undefined.
    """
    expected = float(ranking.row_scores.mean())
    (interval,) = intervals(observed_rate(ranking, np.arange(ranking.rows)))
    if min(expected, 1 - expected) * ranking.rows < FEWEST_EXPECTED or not interval:
        return None, None
    return ranking.positives / ranking.rows / expected, (interval[0] / expected, interval[1] / expected)


def bins_of(ranking: Ranking, possible_ends: Ints) -> list[Bin]:
    """Bins of about equal size, from the lowest scores up. Tied rows share a bin."""
    flagged, total = ranking.flagged[possible_ends], ranking.rows
    count = min(max(total // ROWS_PER_BIN, 2), MOST_BINS)
    ends = [0]
    for end in flagged[np.searchsorted(flagged, np.arange(1, count) * total // count)].tolist():
        if min(end - ends[-1], total - end) >= SMALLEST_AGGREGATE:
            ends.append(end)
    members = [ranking.order[start:end] for start, end in pairwise([*ends, total]) if total >= SMALLEST_AGGREGATE]
    observed_cis = intervals(*(observed_rate(ranking, rows) for rows in members))
    return [
        Bin(len(rows), float(ranking.row_scores[rows].mean()), float(ranking.truth[rows].mean()), observed_ci)
        for rows, observed_ci in zip(members, observed_cis, strict=True)
    ][::-1]


def recalibrate(sample: Sample, design: Floats) -> tuple[Floats | None, Floats | None]:
    """Fit logit P(y = 1) = logit(score) + design · params, where params of 0 mean perfect calibration.

    Returns the estimates, if they are finite, and their covariance.
    """
    model, start = logit(sample.truth, design, sample.logits), np.zeros(design.shape[1])
    if (size := len(design) // POOLS) >= 10:
        # Means of neighbouring rows give nearly the answer, so that few steps see every row.
        columns = (sample.truth, design, sample.logits)
        pooled = (each[: size * POOLS].reshape(POOLS, size, *each.shape[1:]).mean(axis=1) for each in columns)
        start, _ = plain_newton(logit(*pooled), start) or (start, None)
    converged = plain_newton(model, start) or plain_newton(model, careful_newton(model, start)[0])
    if not converged:
        return None, None
    params, covariance = converged
    if not 0 < covariance[-1, -1] < LARGEST_STD_ERROR**2:
        return None, None
    return params, cluster_covariance(model, params, covariance, sample.groups)


def last_estimate(sample: Sample, design: Floats, shift: float = 0) -> tuple[float | None, Interval | None]:
    params, covariance = recalibrate(sample, design)
    if params is None:
        return None, None
    value = float(params[-1] + shift)
    return value, None if covariance is None else normal_interval(value, np.sqrt(covariance[-1, -1]))


def slope(sample: Sample) -> tuple[float | None, Interval | None]:
    """b in logit P(y = 1) = a + b logit(score). Cox (1958). R: `glm(y ~ qlogis(p), binomial)`."""
    return last_estimate(sample, spline_terms(sample.logits, []), shift=1) if sample.overlaps else (None, None)


def intercept(sample: Sample) -> tuple[float | None, Interval | None]:
    """a in the same, with b held at 1. R: `glm(y ~ offset(qlogis(p)), binomial)`."""
    return last_estimate(sample, np.ones((len(sample.truth), 1))) if sample.has_both_classes else (None, None)


def spline_terms(x: Floats, knots: Sequence[float]) -> Floats:
    """1, x, and a term for each knot but the last two: cubic between the knots, straight beyond them.

    Harrell (2015), section 2.4.5. R: `rms::rcs`.
    """
    terms = [np.ones_like(x), x]
    if knots:
        *inner, before_last, last = knots
        beyond = [np.maximum(x - knot, 0) for knot in knots]
        cubes = [each * each * each for each in beyond]
        for knot, cube in zip(inner, cubes, strict=False):
            tail = (cubes[-1] * (before_last - knot) - cubes[-2] * (last - knot)) / (last - before_last)
            terms.append((cube + tail) / (last - knots[0]) ** 2)
    return np.array(terms).T


def smooth_curve(sample: Sample, probabilities: Sequence[float]) -> CalibrationCurve | None:
    """The observed risk as a restricted cubic spline of logit(score), with Wald's band at each probability.

    Van Calster and others (2016). R: `predict(glm(y ~ rms::rcs(qlogis(p), knots), binomial), se.fit = TRUE)`.
    With few events, crowded scores or a fit that does not converge, there are fewer knots, down to none.
    """
    if not sample.overlaps:
        return None
    lowest, highest = sample.logits[[-1, 0]] + [-1e-9, 1e-9]
    probabilities = [each for each in probabilities if lowest <= scipy.special.logit(each) <= highest]
    if len(probabilities) < 2:
        return None
    events = min(sample.truth.sum(), (~sample.truth).sum())
    at = scipy.special.logit(np.array(probabilities))
    for quantiles in [*(each for least, each in KNOTS.items() if events >= least), ()]:
        knots = np.quantile(sample.logits, quantiles).tolist()
        if (np.diff(knots) < CLOSEST_KNOTS).any() or np.count_nonzero(np.diff(sample.logits)) < 2 * len(knots):
            continue
        params, covariance = recalibrate(sample, spline_terms(sample.logits, knots))
        if params is not None and covariance is not None:
            terms = spline_terms(at, knots)
            middle = at + terms @ params
            reach = NORMAL_QUANTILE * np.sqrt(np.maximum((terms @ covariance * terms).sum(axis=1), 0))
            observed, low, high = scipy.special.expit([middle, middle - reach, middle + reach]).tolist()
            return CalibrationCurve(len(knots), probabilities, observed, low, high)
    return None


def recalibrated_rows(ranking: Ranking, unbounded: Flags | None) -> tuple[Ints, int]:
    """The rows to recalibrate on, by score, and the number that had to be left out.

    Under separation, a row that is rightly given 0 or 1 weighs nothing. Any other `unbounded` row would make the
    estimates depend on where an optimiser stopped. A few of those are left out; with more, nothing is estimated.
    """
    if unbounded is None or not unbounded.any():
        return ranking.order, 0
    left_out = int((np.abs(ranking.row_scores - ranking.truth)[unbounded] > CLIP).sum())
    if left_out > MOST_LEFT_OUT * ranking.rows:
        return ranking.order[:0], 0
    return ranking.order[~unbounded[ranking.order]], left_out


def sample_of(ranking: Ranking, rows: Ints) -> tuple[Sample, int]:
    """With the number of probabilities that were moved off 0 or 1."""
    scores = ranking.row_scores[rows]
    certain = (scores == 0) | (scores == 1)
    scores[certain] = np.clip(scores[certain], CLIP, 1 - CLIP)
    groups = None if ranking.groups is None else ranking.groups[rows]
    return Sample(ranking.truth[rows], np.log(scores / (1 - scores)), groups), int(certain.sum())


def calibration_of(
    ranking: Ranking, bin_ends: Ints, curve_at: Sequence[float] = (), unbounded: Flags | None = None
) -> Calibration:
    rows, left_out = recalibrated_rows(ranking, unbounded)
    sample, clipped = sample_of(ranking, rows)
    estimate, interval = slope(sample)
    if len(rows) < ranking.rows and estimate is not None and estimate <= 0:
        # Under a slope that is not positive, the rows at 0 or 1 would weigh more than all the others.
        estimate, interval, curve_at = None, None, ()
    return Calibration(
        estimate,
        interval,
        *intercept(sample),
        *observed_expected(ranking),
        clipped=clipped,
        left_out=left_out,
        bins=bins_of(ranking, bin_ends),
        curve=smooth_curve(sample, curve_at),
    )
