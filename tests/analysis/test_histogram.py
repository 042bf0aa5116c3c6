import numpy as np
import pytest

from reportgen.analysis.metrics.histogram import Histogram, histogram, round_step


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 1, 1, 0], Histogram([-0.5, 0.5, 1.5], [1, 1], [1, 1])),
        ([3, 4, 7, 7], Histogram([2.5, 3.5, 4.5, 5.5, 6.5, 7.5], [1, 0, 0, 0, 1], [0, 1, 0, 0, 1])),
        ([2, 4, 9, 7], Histogram([2, 4, 6, 8, 10], [1, 0, 0, 1], [0, 1, 1, 0])),
        ([0.1, 0.3, 0.49, 0.25], Histogram([0.1, 0.2, 0.3, 0.4, 0.5], [1, 0, 0, 1], [0, 1, 1, 0])),
        ([-1.5, 0, 1.9, 1], Histogram([-2, -1, 0, 1, 2], [1, 0, 0, 1], [0, 0, 1, 1])),
        ([5, 5, 5, 5], Histogram([5, 5.5], [2], [2])),
    ],
)
def test_bins_are_round_and_whole_numbers_get_a_bar_each(values, expected):
    assert histogram(np.array(values, dtype=float), np.array([False, True, False, True]), bins=4) == expected


@pytest.mark.parametrize(("spread", "step"), [(10, 1), (11, 2), (20, 2), (21, 5), (51, 10), (0.3, 0.05), (0, 0.1)])
def test_the_step_is_the_least_round_one_that_covers_the_values(spread, step):
    assert round_step(np.array([0, spread]), 10) == pytest.approx(step)
