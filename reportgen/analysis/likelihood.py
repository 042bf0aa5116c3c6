"""Maximising a logistic likelihood, with a ridge penalty that may be zero. The model and its calibration both use it.

The first column of a design is the intercept's. The penalty is `weight` × Σ b² / 2, over the other coefficients.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, take_if_any, take_rows
from reportgen.threads import over_blocks

MOST_STEPS = 200
SAFE_STEP = 0.1  # A shorter step of Newton's does not overshoot, so the likelihood need not be checked after it.
SMALLEST_GAIN = 1e-11  # Where the likelihood has no maximum, the steps stop once it rises by less than this.
HEAD_START_ROWS = 60_000
PRIOR_SIZE = 0.25  # It is added to the size of the coefficients, so that the weight stays finite on pure noise.

Derivatives = tuple[Floats, Floats]  # the score, then the information matrix


@np.errstate(over="ignore")
def logistic(log_odds: Floats) -> Floats:
    """Several times as fast as scipy's `expit`."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@dataclass(frozen=True)
class Likelihood:
    """That of P(y = 1) = logistic(design · params + offset). R: `glm(family = binomial)`.

    A large table is never copied for a fold: its sums are taken less those of the rows that are `left_out`.
    """

    design: Floats
    truth: Flags
    offset: Floats | None = None
    left_out: "Likelihood | None" = None

    def take(self, rows: Ints) -> "Likelihood":
        offset = take_if_any(self.offset, rows)
        return Likelihood(take_rows(self.design, rows), self.truth[rows], offset)

    def log_odds(self, params: Floats, rows: slice = slice(None)) -> Floats:
        return np.asarray(self.design[rows] @ params + (0 if self.offset is None else self.offset[rows]))

    def margins(self, params: Floats) -> Floats:
        """Each row's log-odds of its own class."""
        return np.where(self.truth, 1, -1) * self.log_odds(params)

    def deviance(self, params: Floats) -> float:
        """−2 × the log-likelihood. This form does not overflow on a row that is far on the wrong side."""
        margins = self.margins(params)
        total = 2 * float(np.log1p(np.exp(-np.abs(margins))).sum() - np.minimum(margins, 0).sum())
        return total - (self.left_out.deviance(params) if self.left_out else 0)

    def derivatives(self, params: Floats, information: Floats | None = None) -> Derivatives:
        """The information costs several times as much as the score, so one that is given is returned as it is."""

        def sum_block(rows: slice) -> Floats:
            design, probabilities = self.design[rows], logistic(self.log_odds(params, rows))
            score = (self.truth[rows] - probabilities) @ design  # `dot` would copy a block of a larger matrix.
            if information is not None:
                return np.asarray(score[None])
            weighted = design.T * np.sqrt(probabilities * (1 - probabilities))
            return np.concatenate([score[None], weighted.dot(weighted.T)])

        sums = reduce(np.add, over_blocks(sum_block, *self.design.shape))
        score, own = sums[0], sums[1:]
        if self.left_out:
            other_score, other = self.left_out.derivatives(params, information)
            score, own = score - other_score, own - other if information is None else own
        return score, own if information is None else information


@dataclass(frozen=True)
class Optimum:
    """Where a likelihood, less a penalty of this `weight`, stopped rising."""

    likelihood: Likelihood
    params: Floats
    weight: float = 0.0

    @cached_property
    def derivatives(self) -> Derivatives:
        return self.likelihood.derivatives(self.params)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the penalised information. A direction that the rows say nothing of gets no variance.

        That is so under separation, where the inverse of what little remains would spoil the other terms' last digits.
        """
        return np.asarray(np.linalg.pinv(penalised(self.derivatives[1], self.weight), 1e-11, hermitian=True))

    @property
    def effective_terms(self) -> float:
        """The number of terms, less what the penalty takes from each."""
        return float(len(self.params) - 1 - self.weight * self.covariance.diagonal()[1:].sum())

    @property
    def is_finite(self) -> bool:
        """Without a penalty, the information vanishes along an estimate that is infinite or not unique."""
        return bool(np.linalg.eigvalsh(self.derivatives[1])[0] > 1e-7 * len(self.likelihood.truth))


def penalised(information: Floats, weight: float) -> Floats:
    return information + np.diag([0, *[weight] * (len(information) - 1)])


def tune_weight(weight: float, params: Floats, score: Floats, information: Floats) -> float:
    """Move towards the weight that maximises the marginal likelihood, were the log-likelihood quadratic here.

    The update is (effective terms + 1) / (Σ b² + 1/4): MacKay (1992). Along the information's own axes it needs no
    linear algebra, so it is cheap to repeat.
    """
    pull = score + information @ params  # The coefficients would be this, divided by the penalised information.
    share = information[0, 1:] / information[0, 0]  # The intercept is free, so it takes its share of each term first.
    sizes, axes = np.linalg.eigh(information[1:, 1:] - np.outer(share, information[0, 1:]))
    squared_pulls = ((pull[1:] - share * pull[0]) @ axes) ** 2
    for _ in range(20):
        shrinking, before = 1 / (sizes + weight), weight
        weight = float((sizes @ shrinking + 1) / (squared_pulls @ shrinking**2 + PRIOR_SIZE))
        if abs(weight - before) < 1e-10 * weight:
            break
    return weight


def shorten(step: Floats, likelihood: Likelihood, params: Floats, weight: float) -> Floats:
    """Halve a step until the penalised deviance does not rise."""

    def loss(at: Floats) -> float:
        return likelihood.deviance(at) + weight * float(at[1:] @ at[1:])

    level = loss(params)
    step = step * min(1, 20 * (1 + np.abs(params).max()) / np.abs(step).max())
    while loss(params + step) > level + 1e-12 * (1 + abs(level)):
        step = step / 2
    return step


def maximise(
    likelihood: Likelihood, start: Floats, weight: float = 0.0, tuned: bool = False, known: Derivatives | None = None
) -> Optimum:
    """Newton's method. If `tuned`, the rows choose the weight too. `known` has the derivatives at or near `start`."""
    params, previous, rows = start, 0.0, len(likelihood.truth)
    score, information = known or likelihood.derivatives(params)
    # On many rows a pass is costly, a short step hardly changes the information, and exact ties are no concern.
    short_step, tolerance = min(SAFE_STEP, (rows / 1e6) ** 3), 1e-11 * max(1, rows / 10_000)
    for _ in range(MOST_STEPS):
        # Far from here the likelihood is not quadratic, and a weight that followed it freely would swing for ever. So
        # it waits for the coefficients to settle, and moves by a factor of 4 at most.
        wanted = tune_weight(weight, params, score, information) if tuned else weight
        if previous < 1:
            weight = min(max(wanted, weight / 4), 4 * weight)
        gradient = score - np.append(0, weight * params[1:])
        floor = 1e-14 * information.diagonal().max() + 1e-300  # It keeps the matrix invertible under separation.
        step = np.linalg.solve(penalised(information, weight) + floor * np.eye(len(params)), gradient)
        length = np.abs(step).max()
        shrinkage = length / previous if previous else None  # The steps shrink by this factor, or by more.
        is_settled = weight == wanted and length * (shrinkage or 1) < tolerance
        if is_settled or (not weight and gradient @ step < SMALLEST_GAIN):
            return Optimum(likelihood, params + step, weight)
        params, previous = params + (shorten(step, likelihood, params, weight) if length > SAFE_STEP else step), length
        is_still_good = length < short_step and (shrinkage or 0) < 0.2
        score, information = likelihood.derivatives(params, information if is_still_good else None)
    return Optimum(likelihood, params, weight)


def maximise_afresh(likelihood: Likelihood, start: Floats, weight: float = 0.0, tuned: bool = False) -> Optimum:
    """On a large table, the fit of a sample gives nearly the answer and its information, so few steps see every row."""
    rows = len(likelihood.truth)
    if rows < 4 * HEAD_START_ROWS:
        return maximise(likelihood, start, weight, tuned)
    # A light penalty keeps the sample's estimates finite, even if it lacks a rare level.
    sample = maximise(likelihood.take(np.sort(np.random.default_rng(0).integers(rows, size=HEAD_START_ROWS))), start, 1)
    known = likelihood.derivatives(sample.params, sample.derivatives[1] * rows / HEAD_START_ROWS)
    return maximise(likelihood, sample.params, weight, tuned, known)


def maximise_without(whole: Optimum, rows: Ints, tuned: bool) -> Optimum:
    """Fit again without these rows, starting from the fit on all of them."""
    table, left_out = whole.likelihood, whole.likelihood.take(rows)
    if len(table.truth) < HEAD_START_ROWS:
        others = table.take(np.delete(np.arange(len(table.truth)), rows))
    else:
        others = Likelihood(table.design, table.truth, table.offset, left_out)
    score, information = map(np.subtract, whole.derivatives, left_out.derivatives(whole.params))
    return maximise(others, whole.params, whole.weight, tuned, known=(score, information))
