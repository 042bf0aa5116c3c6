"""Logistic regressions of the class on the logit of its probability, for the intercept, the slope and the curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Ints, quantiles
from reportgen.analysis.derivatives import block_hessian, block_score
from reportgen.analysis.likelihood import damped_newton, logit, plain_newton
from reportgen.analysis.metrics.covariance import Covariance, allow_for_groups
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.uncertainty import StandardError
from reportgen.analysis.people import FEWEST
from reportgen.analysis.splines import curve_terms
from reportgen.threads import over_blocks

# Under separation, a probability this near its row's class is right, and this share of the rows may be wrong.
NEAR_ENOUGH = 1e-6
MOST_LEFT_OUT = 0.01
# The rows say nothing of a slope or an intercept whose standard error is larger, so it is left undefined.
LARGEST_STD_ERROR = 30
# For a fit on many rows: the number of pools, and when the steps on all the rows stop.
POOLS = 5_000
FINISHING_STEPS, SMALLEST_GAIN = 5, 1e-6
# Harrell's quantiles for the knots of a spline, by the least number of rows in the rarer class.
KNOT_QUANTILES = {1000: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), 20: (0.1, 0.5, 0.9)}
# Out of fold, like rows get logits that differ a little, and against their class. Close knots would fit that. So knots
# lie apart by this share of the logits' standard deviation, and by this many times 1 / √events, the size of that noise.
KNOT_GAP_IN_SPREAD = 0.25
KNOT_GAP_IN_NOISE = 5


@dataclass(frozen=True)
class Sample:
    """The rows that a recalibration is fitted on, from the highest probability down. `rows` are their positions."""

    rows: Ints
    truth: Flags
    logits: Floats
    groups: Ints | None

    @property
    def events(self) -> int:
        """The number of rows in the rarer class."""
        positives = int(np.count_nonzero(self.truth))
        return min(positives, len(self.truth) - positives)

    @property
    def classes_overlap(self) -> bool:
        """If every positive lies on one side of every negative, the slope is infinite."""
        positive, negative = self.logits.compress(self.truth), self.logits.compress(~self.truth)
        return self.events > 0 and positive[-1] < negative[0] and negative[-1] < positive[0]

    @cached_property
    def distinct_logits(self) -> Floats:
        return self.logits.compress(np.append(True, self.logits[1:] != self.logits[:-1]))


@dataclass(frozen=True)
class Correction:
    """The fit of logit P(y = 1) = logit(probability) + terms · params. Right probabilities have params of 0.

    The terms are 1, then the logit, then those of a spline with these `knots`, as far as there are params.
    There is no `covariance` if the rows form a single group.
    """

    knots: Sequence[float]
    params: Floats
    covariance: Covariance | None

    @property
    def last_std_error(self) -> StandardError | None:
        """The standard error of the last of the params."""
        return self.covariance.std_error(np.eye(len(self.params))[-1]) if self.covariance else None

    def predict(self, logits: Floats) -> Floats:
        """The share of positives that is observed at each of these logits."""
        terms = correction_terms(logits, len(self.params), self.knots)
        return np.asarray(scipy.special.expit(logits + terms @ self.params))

    def band(self, logits: Floats) -> tuple[Floats, Floats]:
        """The low and the high end of the 95 % interval of each such share."""
        assert self.covariance
        terms = correction_terms(logits, len(self.params), self.knots)
        middle = logits + terms @ self.params
        margins = np.array([self.covariance.std_error(weights).margin for weights in terms])
        return scipy.special.expit(middle - margins), scipy.special.expit(middle + margins)


@dataclass(frozen=True)
class Recalibration:
    """The corrections that fit a set of probabilities. Each is None where it has no finite estimate."""

    sample: Sample
    left_out: int  # the rows that separation made wrongly certain, or gave no definite probability
    shift: Correction | None  # an intercept alone. R: `glm(y ~ offset(qlogis(p)), binomial)`
    line: Correction | None  # an intercept and a slope. Cox (1958). R: `glm(y ~ qlogis(p), binomial)`
    spline: Correction | None  # R: `glm(y ~ rms::rcs(qlogis(p), knots), binomial)`

    @property
    def curve(self) -> Correction | None:
        """The smooth calibration curve: the spline or, if the rows do not allow one, the line."""
        return self.spline or self.line


def correction_terms(logits: Floats, count: int, knots: Sequence[float] = ()) -> Floats:
    """The first `count` of these columns: 1, the logit, then the terms of a spline with these knots."""
    return np.array([np.ones_like(logits), logits, *(curve_terms(logits, knots) if knots else ())][:count]).T


def maximise_on_many_rows(sample: Sample, count: int, knots: Sequence[float]) -> tuple[Floats, Floats] | None:
    """The params and their covariance, as `plain_newton` gives them but several times sooner.

    Means of neighbouring rows give nearly the answer. One or two of Newton's steps on all the rows then finish the
    fit. They make the terms block by block, so that no design matrix is ever held whole.
    """
    size = len(sample.truth) // POOLS
    shares, logits = (each[: size * POOLS].reshape(POOLS, size).mean(axis=1) for each in (sample.truth, sample.logits))
    pooled = plain_newton(logit(shares, correction_terms(logits, count, knots), logits), np.zeros(count))
    if not pooled:
        return None
    params = pooled[0]

    def derivatives(rows: slice) -> tuple[Floats, Floats]:
        terms = correction_terms(sample.logits[rows], count, knots)
        block = terms, sample.truth[rows].astype(float), sample.logits[rows] + terms.dot(params)
        return block_score(*block), -block_hessian(*block)

    for _ in range(FINISHING_STEPS):
        gradients, informations = zip(*over_blocks(derivatives, len(sample.truth), count), strict=True)
        gradient, information = sum(gradients), sum(informations)
        covariance = np.asarray(np.linalg.pinv(information), dtype=float)
        step = covariance @ gradient
        params = params + step
        if gradient @ step < SMALLEST_GAIN:
            return params, covariance
    return None


def fit_correction(sample: Sample, count: int, knots: Sequence[float] = ()) -> Correction | None:
    """Maximise the likelihood of a correction with `count` params, or give None if it has no maximum."""
    converged = maximise_on_many_rows(sample, count, knots) if len(sample.truth) >= 10 * POOLS else None
    if not converged:
        model = logit(sample.truth, correction_terms(sample.logits, count, knots), sample.logits)
        start = np.zeros(count)
        converged = plain_newton(model, start) or plain_newton(model, damped_newton(model, start)[0])
    if not converged:
        return None
    params, covariance = converged
    if not knots and not 0 < covariance[-1, -1] < LARGEST_STD_ERROR**2:
        return None
    if sample.groups is None:
        return Correction(knots, params, Covariance(covariance, np.zeros_like(covariance)))
    terms = correction_terms(sample.logits, count, knots)
    residuals = sample.truth - scipy.special.expit(sample.logits + terms @ params)
    return Correction(knots, params, allow_for_groups(covariance, terms, residuals, sample.groups))


def fit_spline(sample: Sample) -> Correction | None:
    """Fit the spline that has the most knots that the rows allow. Van Calster and others (2016).

    Knots lie at quantiles of the rows. Where ties bring two of those too close, they lie at quantiles of the distinct
    probabilities instead. Failing that, or if the fit does not converge, there is one knot fewer, down to three.
    """
    distinct = sample.distinct_logits
    closest = max(KNOT_GAP_IN_SPREAD * float(sample.logits.std()), KNOT_GAP_IN_NOISE / math.sqrt(sample.events))
    for least_events, shares in KNOT_QUANTILES.items():
        if sample.events < least_events or len(distinct) < len(shares):
            continue
        knots = quantiles(sample.logits[::-1], shares)
        if np.diff(knots).min() < closest:
            knots = np.quantile(distinct, shares, method="nearest")
        if np.diff(knots).min() < closest:
            continue
        if spline := fit_correction(sample, len(knots), knots.tolist()):
            return spline
    return None


def choose_rows(ranking: Ranking, unbounded: Flags | None, fewest: int) -> tuple[Ints, int]:
    """The rows to recalibrate on, by falling probability, and the number that separation leaves out.

    A probability of exactly 0 or 1 has no logit. Moving it a little would make the estimates depend on how little, so
    its row is not used. Nor are the `unbounded` rows, whose logit grows without end under separation. One that is
    rightly given 0 or 1 would weigh nothing anyway. If more than a few are not, no row is used. Nor is any if so few
    remain that the estimates would describe them.
    """
    usable, left_out = (ranking.row_scores > 0) & (ranking.row_scores < 1), 0
    if unbounded is not None and unbounded.any():
        usable &= ~unbounded
        left_out = int((np.abs(ranking.row_scores - ranking.truth)[unbounded] > NEAR_ENOUGH).sum())
    if left_out > MOST_LEFT_OUT * ranking.rows:
        return ranking.order[:0], 0
    if usable.all():
        return ranking.order, 0
    rows = ranking.order[usable[ranking.order]]
    return (rows, left_out) if len(rows) >= fewest else (rows[:0], 0)


def recalibrate(
    ranking: Ranking, unbounded: Flags | None = None, with_spline: bool = True, fewest: int = FEWEST
) -> Recalibration:
    """Fit each correction to the ranking's probabilities. `unbounded` marks the rows that separation affects."""
    rows, left_out = choose_rows(ranking, unbounded, fewest)
    probabilities = ranking.row_scores[rows]
    groups = None if ranking.groups is None else ranking.groups[rows]
    sample = Sample(rows, ranking.truth[rows], np.log(probabilities / (1 - probabilities)), groups)

    shift = fit_correction(sample, count=1) if sample.events else None
    line = fit_correction(sample, count=2) if sample.classes_overlap else None
    if line and unbounded is not None and unbounded.any() and 1 + line.params[1] <= 0:
        # Under a slope that is not positive, the separated rows would weigh more than all the others.
        line = None
    return Recalibration(sample, left_out, shift, line, fit_spline(sample) if line and with_spline else None)
