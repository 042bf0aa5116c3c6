"""Maximising a logistic likelihood, for the model and for its calibration alike."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.common import Flags, Floats

if TYPE_CHECKING:
    from statsmodels.discrete.discrete_model import Logit

TOLERANCE = 1e-8
PLAIN_STEPS = 12  # enough unless the classes are separated, or nearly so
DAMPED_STEPS = 200
SMALLEST_GAIN = 1e-11
LONGEST_STRIDE = 8


def logit(outcome: Flags | Floats, design: Floats, offset: Floats | None = None) -> "Logit":
    """The likelihood of P(y = 1) = 1 / (1 + exp(−design · params − offset)). R: `glm(family = binomial)`."""
    from reportgen.analysis.large_logit import LargeLogit  # slow to import

    return LargeLogit(outcome.astype(float), design, offset=offset, check_rank=False, hasconst=True)


def margins(model: "Logit", params: Floats) -> Floats:
    """Each row's log-odds of its own class."""
    return np.asarray((2 * model.endog - 1) * model.predict(params, which="linear"))


def plain_newton(model: "Logit", start: Floats) -> tuple[Floats, Floats] | None:
    """statsmodels' own fit: the estimates and their covariance, if it converges."""
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        # The default callback would predict every row again at each step.
        result = model.fit(
            start, maxiter=PLAIN_STEPS, tol=TOLERANCE, disp=False, warn_convergence=False, callback=lambda _: None
        )
        if result.mle_retvals["converged"] and np.isfinite(result.params).all():
            return result.params, result.cov_params()
    return None


@np.errstate(all="ignore")
def damped_newton(model: "Logit", params: Floats) -> tuple[Floats, Floats]:
    """Steps with a line search, until the likelihood stops rising, which it does even where it has no maximum.

    Returns the estimates and the information matrix.
    """
    reached = model.loglike(params)
    for _ in range(DAMPED_STEPS):
        gradient, information = model.score(params), -model.hessian(params)
        ridge = 1e-14 * information.diagonal().max() + 1e-300
        step = np.linalg.solve(information + ridge * np.eye(len(params)), gradient)
        gain = gradient @ step
        if gain < SMALLEST_GAIN:
            return params + step, -model.hessian(params + step)
        step *= min(1, 20 * (1 + np.abs(params).max()) / np.abs(step).max())
        # Once the overlapping rows are fitted, a plain step adds only 1 to the separated rows' log-odds.
        params, reached = line_search(model, params, step, reached, may_lengthen=gain < 1 < -reached)
    return params, information


def line_search(model: "Logit", start: Floats, step: Floats, level: float, may_lengthen: bool) -> tuple[Floats, float]:
    """Halve a step until the log-likelihood does not fall from `level`, or double it for as long as that helps."""
    stride = 1.0
    while (reached := model.loglike(start + stride * step)) < level - 1e-12 * math.fabs(level):
        stride /= 2
    while may_lengthen and 1 <= stride < LONGEST_STRIDE:
        further = model.loglike(start + 2 * stride * step)
        if further <= reached:
            break
        stride, reached = 2 * stride, further
    return start + stride * step, reached
