"""How the outcome is spread over a column's values. It can raise a question about the column, but never settles one."""

import numpy as np
import pyarrow as pa
import scipy

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.table.columns.cells import dictionary_codes, row_codes
from reportgen.table.columns.identifiers import MANY_VALUES
from reportgen.table.columns.kinds import Levels, Usable

FEWEST_ROWS_EACH = 1.5  # With fewer on average, most rows have a value of their own, and nothing can be compared.


def tally(column: Usable, truth: Flags, groups: Ints | None = None) -> tuple[Floats, Floats]:
    """For each different value of a column, in order, give its rows and the share of them that are positive.

    The rows of one group that share a value are not independent, so together they count as one row.
    """
    known = ~column.missing
    encoded = pa.array(column.values[known]).dictionary_encode()
    codes, order = dictionary_codes(encoded), np.argsort(encoded.dictionary.to_numpy())
    weights = np.ones(len(codes))
    if groups is not None:
        cells = row_codes([codes, groups[known]])
        weights /= np.bincount(cells)[cells]
    rows = np.bincount(codes, weights)[order].astype(float)
    return rows, np.bincount(codes, weights * truth[known])[order] / rows


def unexplained_share(column: Usable, truth: Flags, least: float, significance: float, groups: Ints | None) -> float:
    """The share of the outcome's variance that lies between a column's values, beyond what a smooth curve explains.

    It is 0 unless it is significant, over `least`, and large beside the curve's own share. Text has no order, so its
    curve is flat. For people, this share is the correlation between the outcomes of two of their rows.
    """
    rows, rates = tally(column, truth, groups)
    count = len(rows)
    if count < 3 or rows.mean() < FEWEST_ROWS_EACH or not np.ptp(rates):
        return 0
    degree = 0 if isinstance(column, Levels) else min((count - 1) // 2, 3)
    overall, freedom = np.average(rates, weights=rows), count - degree - 1

    def share_beyond(curve: Floats) -> float:
        # Where the curve nears 0 or 1, one odd row must not count for more than it does elsewhere.
        variances = np.maximum(curve * (1 - curve), overall * (1 - overall))
        left, explained = (np.sum(rows * gaps**2 / variances) for gaps in (rates - curve, curve - overall))
        # A rare class makes Pearson's χ² vary more than its law says, so the law is stretched: Haldane (1940).
        stretch = np.mean(1 + (1 / variances - 6) / (2 * rows))
        share = float((left - freedom) / (rows.sum() - count))
        is_significant = scipy.special.chdtrc(freedom / stretch, left / stretch) < significance
        return share if is_significant and share > least and left - freedom > explained / 2 else 0

    # The curve is a polynomial in the values' ranks, which a long tail cannot bend.
    ranks = rows.cumsum() - rows / 2
    share = share_beyond(np.polynomial.Polynomial.fit(ranks, rates, degree, w=np.sqrt(rows))(ranks))
    if share and degree:
        # A risk that only rises or only falls shows that the numbers have an order, however abrupt its steps.
        for rises in (True, False):
            steady = scipy.optimize.isotonic_regression(rates, weights=rows, increasing=rises).x
            share = min(share, share_beyond(steady))
    return share


def are_matched_sets(column: Usable, truth: Flags) -> bool:
    """Whether nearly each of many values holds one case and its controls, which chance would not give."""
    rows, rates = tally(column, truth)
    return len(rows) > MANY_VALUES and np.isclose(rows * np.minimum(rates, 1 - rates), 1).mean() > 0.9
