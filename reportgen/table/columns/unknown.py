"""Numbers that stand for an unknown value, such as 999 among ages or -1 on a scale from 0 to 10."""

import re

import numpy as np

from reportgen.analysis.common import Floats, Ints, count_true

MOST_CODES = 4  # at one end of a column, as in 96, 97, 98 and 99
TYPED_AS_A_CODE = re.compile(r"-?(9+[6-8]?|([6-8])\2+|214748364[78])(\.9+)?")  # 9, 98, 77, 99.9 or a 32-bit limit
FEWEST_OTHER_VALUES = 5  # with fewer, a column is a set of doses or dates whose spacing tells nothing
FEWEST_ROWS = 30  # with fewer, a column may well have just one negative value
SAMPLED_ROWS = 20_000
LARGEST_LOGARITHM = 25  # past it, a float is too coarse to show whether the amount was whole


def find_unknown_codes(values: Floats) -> list[float]:
    """Give the values that repeat and lie far from all the others, in order.

    0 is never among them, since many amounts are truly 0. `has_zeros_apart` looks at it.
    """
    extremes = np.fmin.reduce(values), np.fmax.reduce(values)
    if not any(each and (each.is_integer() or is_typed_as_a_code(each)) for each in extremes):
        return []  # this spares most measurements the sort below
    if extremes[0] >= 0 and extremes[1] <= 1:
        return []  # a probability of 1 is a true one, however far from the rest
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    end = len(distinct) - count_far_codes(distinct, counts)
    below, counts = distinct[:end], counts[:end]
    start = max(count_far_codes(-below[::-1], counts[::-1]), count_negative_codes(below, counts))
    return [code for code in (*distinct[:start], *distinct[end:]) if code]


def is_typed_as_a_code(value: float) -> bool:
    return bool(TYPED_AS_A_CODE.fullmatch(f"{value:.15g}"))


def count_far_codes(distinct: Floats, counts: Ints) -> int:
    """Count the codes for unknown at the top of the sorted `distinct` values, each of which is on `counts` rows.

    The gap under them is compared with the range of the other values, and with the widest step between two of those,
    which protects a skewed amount whose largest values are all far apart. Digits such as 99 need a gap of half the
    range and 3 steps, or of a third and 5. Any other whole number needs 3 ranges and 20 steps.
    """
    for count in range(min(MOST_CODES, len(distinct) - 2), 0, -1):
        others, codes = distinct[:-count], distinct[-count:]
        repeated = codes[(counts[-count:] > 1) & (codes != 0)]
        outliers = [code for code in codes if code not in repeated and not is_typed_as_a_code(code)]
        if not len(repeated) or len(outliers) > count / 2:
            continue
        gap, spread, step = codes[0] - others[-1], np.ptp(others), np.diff(others).max()
        # A 7 or an 8 alone is more often a count, but beside a 9 it is one more code.
        typed = [code for code in repeated if abs(code) not in (7, 8)]
        if typed and all(map(is_typed_as_a_code, typed)) and np.abs(codes).min() > np.abs(np.median(others)):
            is_far = (gap > spread / 2 and gap >= 3 * step) or (gap > spread / 3 and gap >= 5 * step)
        else:
            are_whole = not (codes % 1).any()
            is_far = are_whole and len(others) >= FEWEST_OTHER_VALUES and gap > 3 * spread and gap >= 20 * step
        if is_far:
            return count
    return 0


def count_negative_codes(distinct: Floats, counts: Ints) -> int:
    """Count the codes for unknown among the negative values, which must be few, whole and each repeated.

    Return 0 if they continue the column below 0, as in a scale from -3 to 3 or the lower tail of a bell curve.
    """
    count = count_true(distinct < 0)
    codes, others = distinct[:count], distinct[count:]
    if not 0 < count <= MOST_CODES or (codes % 1).any() or counts[:count].min() < 2 or counts.sum() < FEWEST_ROWS:
        return 0
    # A short count, whose zeros are its commonest value, cannot go on below 0 as a short scale can.
    is_a_count = (
        list(others[:3]) == [0, 1, 2] and counts.argmax() == count and counts[count - 1] < counts[count + 1] / 4
    )
    if len(others) < FEWEST_OTHER_VALUES and not is_a_count:
        return count if all(map(is_typed_as_a_code, codes)) and others.max(initial=np.inf) < -codes[-1] else 0
    if codes[0] == -others[-1]:
        return 0  # a scale that is centred on 0
    is_close = others[0] - codes[-1] < 2 * np.diff(others).max()
    are_rare = counts[:count].max() <= max(2, counts.sum() / 200)
    if are_rare and is_close and not any(map(is_typed_as_a_code, codes)):
        return 0  # a few rows may share the lowest value by chance, and so close to the rest they move no estimate
    leads_up_to_zero = codes[0] == -count and others[0] == 0
    below_zero, at_zero = counts[count - 1], counts[count]
    is_a_bell = at_zero < 0.8 * counts.max() and counts[-1] < counts.max() / 4
    thins_out = is_a_bell and below_zero <= at_zero + 2
    return 0 if leads_up_to_zero and (count > 2 or thins_out) else count


def has_zeros_apart(values: Floats) -> bool:
    """Whether 0 repeats in a measurement that never comes near it, such as cholesterol.

    It does if 0 is over two interquartile ranges below the first quartile of the other values, and none of those is
    close to 0. An amount that is often truly 0 has small values too, spreads more widely, or is nearly always 0. Its
    logarithm may do none of these, so the logarithms of whole numbers are passed over.
    """
    sample = values[:: len(values) // SAMPLED_ROWS + 1]
    others = sample[sample > 0]
    if not 2 <= np.sum(sample == 0) <= 2 * len(others) or (sample < 0).any():
        return False
    if len(distinct := np.unique(others)) <= 10:
        return False
    if others.max() < LARGEST_LOGARITHM and np.allclose(np.exp(others), np.exp(others).round(), rtol=0, atol=0.01):
        return False
    lowest, first_quartile, third_quartile = np.quantile(others, [0, 0.25, 0.75])
    spread = third_quartile - first_quartile
    usual_step = np.median(np.diff(distinct))
    return bool(first_quartile > 2 * spread > 0 and lowest > max(first_quartile / 5, 4 * usual_step))
