"""Logistic regressions of the class on the logit of its probability, for the intercept, the slope and the curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, quantiles, take_if_any
from reportgen.analysis.dataset import count_events
from reportgen.analysis.likelihood import Likelihood, logistic, maximise_afresh
from reportgen.analysis.metrics.covariance import Covariance, estimate_covariance
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.uncertainty import StandardError
from reportgen.analysis.people import FEWEST
from reportgen.analysis.splines import curve_terms

# The rows say nothing of a slope or an intercept whose standard error is larger, so it is left undefined.
LARGEST_STD_ERROR = 30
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
        return count_events(self.truth, groups=None)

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

    def predict(self, logits: Floats, margins: Floats | float = 0) -> Floats:
        """The share of positives that is observed at each of these logits. The `margins` are added to its log-odds."""
        terms = correction_terms(logits, len(self.params), self.knots)
        return logistic(logits + terms @ self.params + margins)

    def band(self, logits: Floats) -> tuple[Floats, Floats]:
        """The low and the high end of the 95 % interval of each such share."""
        assert self.covariance
        terms = correction_terms(logits, len(self.params), self.knots)
        margins = np.array([self.covariance.std_error(weights).margin for weights in terms])
        return self.predict(logits, -margins), self.predict(logits, margins)


@dataclass(frozen=True)
class Recalibration:
    """The corrections that fit a set of probabilities. Each is None where it has no finite estimate."""

    sample: Sample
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


def fit_correction(sample: Sample, count: int, knots: Sequence[float] = ()) -> Correction | None:
    """Maximise the likelihood of a correction with `count` params, or give None if it has no maximum."""
    likelihood = Likelihood(correction_terms(sample.logits, count, knots), sample.truth, sample.logits)
    optimum = maximise_afresh(likelihood, np.zeros(count))
    # A spline's terms are small beside the logit, so their estimates may be far less precise and still be finite.
    if np.linalg.eigvalsh(optimum.derivatives[1])[0] < (1e-9 if knots else LARGEST_STD_ERROR**-2):
        return None
    return Correction(knots, optimum.params, estimate_covariance(optimum, sample.groups))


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


def recalibrate(ranking: Ranking, with_spline: bool = True, fewest: int = FEWEST) -> Recalibration:
    """Fit each correction to the ranking's probabilities.

    A probability of exactly 0 or 1 has no logit. Moving it a little would make the estimates depend on how little, so
    its row is not used. Nor is any row if under the `fewest` remain, since the estimates would describe them.
    """
    rows = ranking.order
    if ranking.scores[0] == 1 or ranking.scores[-1] == 0:
        rows = rows[ranking.row_scores[rows] % 1 > 0]
        rows = rows if len(rows) >= fewest else rows[:0]
    probabilities = ranking.row_scores[rows]
    groups = take_if_any(ranking.groups, rows)
    sample = Sample(rows, ranking.truth[rows], np.log(probabilities / (1 - probabilities)), groups)
    shift = fit_correction(sample, count=1) if sample.events else None
    line = fit_correction(sample, count=2) if shift else None
    return Recalibration(sample, shift, line, fit_spline(sample) if line and with_spline else None)
