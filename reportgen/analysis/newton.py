"""Newton's method with a line search, for likelihoods on which plain steps may overshoot or never end."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.common import Floats

MOST_STEPS = 200
SMALLEST_GAIN = 1e-11
LONGEST_STRIDE = 8


def log_likelihood(margin: Floats) -> float:
    """Of a logistic model, from each row's log-odds of its own class. It never overflows."""
    return float(np.minimum(margin, 0).sum() - np.log1p(np.exp(-np.abs(margin))).sum())


def climb(
    height: Callable[[Floats], float], slopes: Callable[[Floats], tuple[Floats, Floats]], params: Floats
) -> tuple[Floats, Floats]:
    """Go up until the log-likelihood stops rising, which it does even where no maximum exists.

    `slopes` gives the gradient and the information matrix. Returns the parameters and that matrix.
    """
    here = height(params)
    for _ in range(MOST_STEPS):
        gradient, information = slopes(params)
        ridge = 1e-14 * information.diagonal().max() + 1e-300
        step = np.linalg.solve(information + ridge * np.eye(len(params)), gradient)
        if (gain := gradient @ step) < SMALLEST_GAIN:
            return params + step, slopes(params + step)[1]
        step *= min(1, 20 * (1 + np.abs(params).max()) / np.abs(step).max())
        stride = 1.0
        while (there := height(params + stride * step)) < here - 1e-12 * abs(here):
            stride /= 2
        # Once the overlapping rows are fitted, a plain step adds only 1 to the separated rows' log-odds.
        creeping = stride == 1 and gain < 1 < -here
        while creeping and stride < LONGEST_STRIDE and (further := height(params + 2 * stride * step)) > there:
            stride, there = 2 * stride, further
        params, here = params + stride * step, there
    return params, information
