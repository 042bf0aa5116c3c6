"""Restricted cubic splines: smooth curves that are cubic between their knots and straight beyond them."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.common import Floats


def curve_terms(x: Floats, knots: Sequence[float]) -> list[Floats]:
    """The terms that a spline adds to the straight line: one for each knot but the last two.

    Harrell (2015), section 2.4.5. R: `Hmisc::rcspline.eval(x, knots)`.
    """
    *others, before_last, last = knots
    # Dividing by this first keeps the terms in the unit of x, and keeps large values from overflowing.
    scale = (last - knots[0]) ** (2 / 3)

    def cube_beyond(knot: float) -> Floats:
        beyond: Floats = np.maximum(x - knot, 0) / scale
        return beyond * beyond * beyond

    before_last_cube, last_cube = cube_beyond(before_last), cube_beyond(last)
    terms = []
    for knot in others:
        # These weights cancel the cubic and the square parts past the last knot.
        weight = (last - knot) / (last - before_last)
        terms.append(cube_beyond(knot) - weight * before_last_cube + (weight - 1) * last_cube)
    return terms
