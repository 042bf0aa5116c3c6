"""Tests of a column against the outcome, which show whether its repeated values identify people or are codes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.table.columns.kinds import FEW_VALUES, Levels, Usable

FEWEST_ROWS_EACH, MOST_ROWS_EACH = 1.5, 50  # on average, for one person
CLUSTERING_P_VALUE, CODES_P_VALUE = 1e-6, 1e-3  # the first changes the folds, and the second only gives a warning
MOST_CODES = 200
LEAST_FILLED_SHARE = 0.8  # an identifier is on nearly every row
LARGEST_SHARE = 0.2  # of the rows, for one person
LEAST_SAMPLE_CORRELATION = 0.1  # half of the least that the full test asks for, to allow for sampling error
SAMPLED_ROWS = 50_000


@dataclass(frozen=True)
class Tally:
    """For each different value of a column, its rows and how many of them are positive. Numbers are in order."""

    values: Floats
    rows: Floats
    positives: Floats

    @classmethod
    def count(cls, values: Floats, truth: Flags) -> "Tally":
        distinct, positions = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(positions).astype(float), np.bincount(positions, truth).astype(float))

    @property
    def rates(self) -> Floats:
        return self.positives / self.rows

    @property
    def overall_rate(self) -> float:
        return float(self.positives.sum() / self.rows.sum())


def is_clustered_in_sample(values_at: Callable[[Ints], Ints | Floats], truth: Flags) -> bool:
    """Whether, in a fixed random sample, rows that share a value tend to share their outcome.

    This rules out most columns of a large table at little cost. A small table is not sampled, and always passes.
    `values_at` gives the column's values, as numbers, on the rows that it is given.
    """
    if len(truth) <= SAMPLED_ROWS:
        return True
    rows = np.sort(np.random.default_rng(0).choice(len(truth), SAMPLED_ROWS, replace=False))
    codes = values_at(rows)
    # Once the rows are sorted by value, pair each with the next if they share it, and correlate the pairs' outcomes.
    order = np.argsort(codes, kind="stable")
    deviations, is_a_pair = truth[rows][order] - truth.mean(), np.diff(codes[order]) == 0
    products = (deviations[:-1] * deviations[1:])[is_a_pair]
    return bool(len(products) and products.mean() >= LEAST_SAMPLE_CORRELATION * truth.var())


def intraclass_correlation(column: Usable, truth: Flags) -> float:
    """Give the correlation between the outcomes of two rows that share a value, by a one-way analysis of variance.

    It is near 1 if each value has a single outcome. Return 0 unless the column has many values with a few rows each,
    and the F test is far beyond chance.
    """
    known = ~column.missing
    if known.mean() < LEAST_FILLED_SHARE:
        return 0
    values = column.values[known]
    if not is_clustered_in_sample(values.take, truth[known]):
        return 0
    tally = Tally.count(values, truth[known])
    rows, count = len(values), len(tally.values)
    if (
        count <= FEW_VALUES
        or not FEWEST_ROWS_EACH <= rows / count <= MOST_ROWS_EACH
        or tally.rows.max() > LARGEST_SHARE * rows
    ):
        return 0
    # The F test is too bold for a rare class, of which two rows may share a value by chance.
    if min(np.sum(tally.positives > 1), np.sum(tally.rows - tally.positives > 1)) < 3:
        return 0
    rates, overall = tally.rates, tally.overall_rate
    # These are the mean squares within the values and between them.
    within = float(np.sum(tally.rows * rates * (1 - rates))) / (rows - count)
    between, freedom = float(np.sum(tally.rows * (rates - overall) ** 2)) / (count - 1), count - 1.0
    # Age may predict the outcome well, but then 61 does much as 60 does. Two people with neighbouring numbers are
    # strangers, so numbers are compared with their neighbours. The exception is people who were numbered class by
    # class, whose rows follow one another and never differ in outcome.
    if not isinstance(column, Levels) and (within or (np.diff(values) < 0).any()):
        between = float(np.mean(np.diff(rates) ** 2 / (1 / tally.rows[:-1] + 1 / tally.rows[1:])))
        freedom *= 2 / 3  # successive differences are not independent
    if within and scipy.special.fdtrc(freedom, rows - count, between / within) > CLUSTERING_P_VALUE:
        return 0
    return float((between - within) / (rows / count) / (overall * (1 - overall)))


def is_better_as_levels(values: Floats, truth: Flags) -> bool:
    """Whether whole numbers predict the outcome far better as levels than as a quantity.

    The quantity is given what a model would give it: a straight line or, from ten values up, a smooth curve.
    """
    tally = Tally.count(values, truth)
    common = tally.rows >= 5  # the chi-squared test needs a few rows for each value
    if common.sum() < 3 or len(tally.values) > MOST_CODES:
        return False
    tally = Tally(tally.values[common], tally.rows[common], tally.positives[common])
    overall, count = tally.overall_rate, len(tally.values)
    if overall in (0, 1):
        return False
    # The curve is a cubic in the values' ranks, which a long tail cannot bend.
    positions, degree = (np.cumsum(tally.rows) - tally.rows / 2, 3) if count >= 10 else (tally.values, 1)
    smooth = np.polynomial.Polynomial.fit(positions, tally.rates, degree, w=np.sqrt(tally.rows))(positions)
    weights = tally.rows / (overall * (1 - overall))
    explained, left = np.sum(weights * (smooth - overall) ** 2), np.sum(weights * (tally.rates - smooth) ** 2)
    freedom = count - degree - 1
    # In a large table any slight bend is significant, so the gain must also be large.
    least_gain = 0.02 * tally.rows.sum()  # as a share of the outcome's variance
    if left - freedom < max(explained / 2, least_gain) or scipy.special.chdtrc(freedom, left) > CODES_P_VALUE:
        return False
    disorder = monotone_misfit(tally)
    return bool(disorder - freedom > least_gain and scipy.special.chdtrc(freedom, disorder) < 10 * CODES_P_VALUE)


def monotone_misfit(tally: Tally) -> float:
    """Give the chi-squared of the rates against the best risk that only rises or only falls (isotonic regression).

    If it is small, the numbers have an order and are not codes. A count, which starts from 0, may also turn once, since
    having none is often a case apart.
    """
    count, overall = len(tally.values), tally.overall_rate

    def misfit(part: slice, rises: bool) -> float:
        rates, rows = tally.rates[part], tally.rows[part]
        fitted = scipy.optimize.isotonic_regression(rates, weights=rows, increasing=rises).x
        variances = np.maximum(fitted * (1 - fitted), overall * (1 - overall))
        return float(np.sum(rows * (rates - fitted) ** 2 / variances))

    steady = [misfit(slice(None), rises) for rises in (True, False)]
    turns = range(1, count) if tally.values[0] == 0 else ()
    turning = [misfit(slice(at), rises) + misfit(slice(at, None), not rises) for at in turns for rises in (True, False)]
    return min(steady + turning)
