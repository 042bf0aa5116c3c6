"""Newton's method with step halving, for likelihoods on which plain steps may overshoot or never end."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.common import Floats

MOST_STEPS = 200
SMALLEST_GAIN = 1e-11

# Gives the log-likelihood at a point, with its gradient and the information matrix.
Surface = Callable[[Floats], tuple[float, Floats, Floats]]


def log_likelihood(margin: Floats) -> float:
    """Of a logistic model, from each row's log-odds of its own class. It never overflows."""
    return float(np.minimum(margin, 0).sum() - np.log1p(np.exp(-np.abs(margin))).sum())


def climb(surface: Surface, params: Floats) -> tuple[Floats, Floats]:
    """Go up until the likelihood stops rising, which it does even where no maximum exists.

    Returns the parameters and the information matrix.
    """
    height, gradient, information = surface(params)
    for _ in range(MOST_STEPS):
        ridge = 1e-14 * information.diagonal().max() + 1e-300
        step = np.linalg.solve(information + ridge * np.eye(len(params)), gradient)
        if gradient @ step < SMALLEST_GAIN:
            return params + step, information
        floor = height - 1e-12 * abs(height)
        step *= min(1, 20 * (1 + np.abs(params).max()) / np.abs(step).max())
        while (reached := surface(params + step))[0] < floor:
            step /= 2
        params = params + step
        height, gradient, information = reached
    return params, information
