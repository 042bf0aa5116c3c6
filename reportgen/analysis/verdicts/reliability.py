"""Whether probabilities can be believed: four checks of their calibration, and the verdict that follows.

A check finds a fault when a departure is both significant and large enough to matter. It is passed only when the rows
could have shown such a departure, and did not. Otherwise the probabilities are neither condemned nor vouched for.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy

from reportgen.analysis.common import SIGNIFICANCE, Flags, Ints, quantiles, take_if_any
from reportgen.analysis.dataset import count_events
from reportgen.analysis.likelihood import logistic
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.rates import Rate
from reportgen.analysis.metrics.recalibration import Correction, Recalibration, Sample

# The level and the slope are tested together at the first of these rates, and each other check at the second. They then
# condemn under 5 % of right probabilities, even on grouped rows, where the tests are only approximate.
LINE_SIGNIFICANCE = 0.015
FAULT_SIGNIFICANCE = 0.005
# On many rows the least departure is significant. Within these, it changes no decision.
NEGLIGIBLE_DEPARTURE = 0.1  # of the slope or the intercept
NEGLIGIBLE_GAP = 0.05  # between a probability and the observed share of positives
# A spline flattens a local bend. So one that is significant must be shown to stay within this share of that gap.
SHARE_AFTER_SMOOTHING = 0.6
# An interval that reaches past these leaves room for a departure that would matter.
PLAUSIBLE_DEPARTURES = {"level": (-0.5, 0.5), "slope": (-0.5, 1)}
PLAUSIBLE_MEAN_GAP = 0.06
ENOUGH_EVENTS = 100  # Vergouwe and others (2005)
# Rounding to two decimals turns a risk of up to this much into 0.
ROUNDED_AWAY = 0.005
COARSEST_ROUNDING = 0.1
# The curve is judged on the central 95 % of the rows. Beyond them it is a straight line that few rows hold.
PERCENTILES = np.linspace(0.025, 0.975, 96).tolist()

# "doubtful" is a departure that would matter, and is significant at 5 % but not at its test's own rate.
Inconclusive = Literal["unknown", "doubtful", "imprecise"]
SlopeCheck = Literal["consistent", "slight", Inconclusive, "backwards", "too_extreme", "too_timid"]
LevelCheck = Literal["consistent", "slight", "no_evidence", Inconclusive, "too_high", "too_low"]
FAULT_NAMES = {"level": ("too_high", "too_low"), "slope": ("too_extreme", "too_timid")}  # if negative, then positive
# "small_bend" is a significant bend that looks negligible, but may hide a larger local one. It is not passed.
ShapeCheck = Literal["consistent", Inconclusive, "small_bend", "bent"]
ExtremesCheck = Literal["consistent", "too_certain"]
PASSED = ("consistent", "slight", "no_evidence")
FAULTS = ("backwards", "too_extreme", "too_timid", "too_high", "too_low", "bent", "too_certain")


@dataclass(frozen=True)
class CalibrationChecks:
    slope: SlopeCheck
    level: LevelCheck
    shape: ShapeCheck
    extremes: ExtremesCheck
    enough_events: bool

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.slope, self.level, self.shape, self.extremes

    @property
    def faults(self) -> list[str]:
        """A wrong slope or level already takes the curve off the diagonal, so "bent" is given only by itself."""
        found = [outcome for outcome in self.outcomes if outcome in FAULTS]
        return [fault for fault in found if fault != "bent"] or found

    @property
    def verdict(self) -> Literal["good", "poor", "unknown"]:
        if self.faults:
            return "poor"
        return "good" if self.enough_events and all(outcome in PASSED for outcome in self.outcomes) else "unknown"


def rounding_step(ranking: Ranking) -> float:
    """How coarsely the probabilities were rounded, or 0 if none of them was rounded to 0 or 1.

    It is read from the other probability that comes nearest to 0 or 1.
    """
    if ranking.scores[0] < 1 and ranking.scores[-1] > 0:
        return 0
    distances = np.minimum(ranking.scores, 1 - ranking.scores)
    return float(distances[distances > 0].min(initial=COARSEST_ROUNDING))


def rounding_bias(sample: Sample, step: float) -> float:
    """How far rounding alone may move the intercept or the slope.

    With a rare outcome, more risks are rounded up to 0.01 than down to it, so that value is too high. The bias of a
    logit is at most about (step / probability)² / 4, and rows weigh in the fit by their variance.
    """
    if not step or not len(sample.logits):
        return 0
    distances = logistic(-np.abs(sample.logits))
    return float(np.average((step / distances) ** 2 / 4, weights=distances * (1 - distances)))


def check_line(recalibration: Recalibration, bias: float, out_of_fold: bool) -> tuple[Any, Any]:
    """Test together that the slope is 1 and the level is right, beyond the rounding's `bias`. Then name what is wrong.

    The level is fitted with the slope held at 1, so the two tests are nearly independent, and their χ² add up. Out of
    fold, the level is right by construction, and a negative slope only shows that nothing was learnt.
    """
    fits = {"slope": recalibration.line} | ({} if out_of_fold else {"level": recalibration.shift})
    tests = {
        name: (float(fit.params[-1]), error) for name, fit in fits.items() if fit and (error := fit.last_std_error)
    }
    p_values = np.array([error.p_value(max(abs(departure) - bias, 0)) for departure, error in tests.values()])
    is_wrong = scipy.special.chdtrc(len(tests), scipy.special.chdtri(1, p_values).sum()) < LINE_SIGNIFICANCE
    checks = {"slope": "unknown", "level": "no_evidence" if out_of_fold else "unknown"}
    for name, (departure, error) in tests.items():
        (low, high), (least, most) = error.interval(departure), PLAUSIBLE_DEPARTURES[name]
        if error.p_value(departure) >= SIGNIFICANCE:
            checks[name] = "consistent" if least <= low and high <= most else "imprecise"
        elif abs(departure) - bias <= NEGLIGIBLE_DEPARTURE:
            checks[name] = "slight"
        elif not is_wrong:
            checks[name] = "doubtful"
        else:
            is_backwards = name == "slope" and high < -1 and not out_of_fold
            checks[name] = "backwards" if is_backwards else FAULT_NAMES[name][departure > 0]
    return checks["slope"], checks["level"]


def bend_p_value(curve: Correction) -> float:
    """Test the spline's terms beyond the line, if it has any."""
    assert curve.covariance
    beyond_line = np.eye(len(curve.params))[2:]
    return curve.covariance.of(beyond_line).rao_scott_p_value(curve.params[2:]) if curve.knots else 1.0


def check_shape(recalibration: Recalibration) -> ShapeCheck:
    """Test whether the smooth curve bends, and measure its gap from the diagonal at each percentile of the rows."""
    sample, curve = recalibration.sample, recalibration.curve
    if curve is None or curve.covariance is None:
        return "unknown"
    if not curve.knots and len(sample.distinct_logits) > 2:  # a line cannot show a bend, but two points have none
        return "unknown"
    logits = quantiles(sample.logits[::-1], PERCENTILES)
    predicted, (low, high) = logistic(logits), curve.band(logits)
    gaps = np.abs(curve.predict(logits) - predicted)
    possible_gaps = np.maximum(high - predicted, predicted - low)
    # Five points would dwarf the risks of a rare outcome.
    negligible = min(NEGLIGIBLE_GAP, sample.events / len(sample.truth) / 2)
    p_value = bend_p_value(curve)
    if p_value < SIGNIFICANCE and gaps.max() > negligible:
        return "bent" if p_value < FAULT_SIGNIFICANCE else "doubtful"
    if p_value < SIGNIFICANCE and possible_gaps.max() > SHARE_AFTER_SMOOTHING * negligible:
        return "small_bend"
    return "consistent" if possible_gaps.mean() <= PLAUSIBLE_MEAN_GAP else "imprecise"


def check_extremes(ranking: Ranking, step: float) -> ExtremesCheck:
    """Test whether probabilities of exactly 0 or 1 are wrong more often than their rounding to `step` explains.

    The other checks cannot use these rows, which have no logit.
    """
    if not step:
        return "consistent"
    is_certain = (ranking.row_scores == 0) | (ranking.row_scores == 1)
    hidden_risk = max(step / 2, ROUNDED_AWAY)
    is_wrong = ranking.row_scores[is_certain] != ranking.truth[is_certain]
    errors = Rate.of_rows(is_wrong, take_if_any(ranking.groups, is_certain))
    return "too_certain" if errors.p_value_above(hidden_risk) < FAULT_SIGNIFICANCE else "consistent"


def has_enough_events(truth: Flags, groups: Ints | None) -> bool:
    """Whether the rarer class has 100 independent cases: rows, or else groups that hold it, or effective rows."""
    rate = Rate.of_rows(truth, groups)
    return max(min(rate.hits, rate.trials - rate.hits), count_events(truth, groups)) >= ENOUGH_EVENTS


def check_calibration(ranking: Ranking, recalibration: Recalibration, out_of_fold: bool = False) -> CalibrationChecks:
    """Make the four checks on these probabilities."""
    step = rounding_step(ranking)
    return CalibrationChecks(
        *check_line(recalibration, rounding_bias(recalibration.sample, step), out_of_fold),
        shape=check_shape(recalibration),
        extremes=check_extremes(ranking, step),
        enough_events=has_enough_events(ranking.truth, ranking.groups),
    )
