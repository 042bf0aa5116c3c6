"""Whether whole numbers were measured, or were given out as labels. The outcome plays no part here."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Ints

FEW_CODES = 12
LONGEST_SHORT_COUNT = 100
ROUND_SHARE = 0.7  # of the values. When more than that are multiples of 5, they are doses or amounts.
# Two levels of `Frequencies.thinning`. The first keeps a column out of the notes on codes. The second is needed to read
# padded numbers, such as 045, as a quantity.
SLIGHT_THINNING, CLEAR_THINNING = 0.2, 0.7
YEARS = (1700, 2100)


@dataclass(frozen=True)
class Frequencies:
    """The different values of a column, in order, and the number of rows that hold each."""

    values: Floats
    rows: Ints

    @classmethod
    def count(cls, values: Floats) -> "Frequencies":
        return cls(*np.unique(values[~np.isnan(values)], return_counts=True))

    @property
    def are_years(self) -> bool:
        return bool(YEARS[0] < self.values[0] and self.values[-1] < YEARS[1])

    @property
    def fill_their_range(self) -> bool:
        """Whether about half of the whole numbers from the lowest value to the highest occur, or more."""
        return bool(len(self.values) > np.ptp(self.values) / 2)

    @property
    def thinning(self) -> float:
        """The correlation between how far a value is from the median and how rare it is. It is 0 if within chance."""
        if not np.ptp(self.rows):
            return 0
        median = self.values[np.searchsorted(self.rows.cumsum(), self.rows.sum() / 2)]
        remoteness = np.abs(self.values - median).argsort().argsort()
        correlation = float(np.corrcoef(remoteness, -np.log(self.rows))[0, 1])
        by_chance = 2.3 / np.sqrt(len(self.rows) - 1)  # labels pass this once in a hundred
        return correlation if correlation > by_chance else 0

    @property
    def thin_out(self) -> bool:
        """Whether values grow rarer away from the median, as those of a measurement or a count do and labels do not."""
        return self.thinning > SLIGHT_THINNING

    @property
    def count_from_one(self) -> bool:
        """Whether they run from 1 with few gaps, and do not thin out, as the numbers of schools or of animals do."""
        return bool(self.values[0] == 1 and len(self.values) > self.values[-1] / 2 and not self.thin_out)

    @property
    def are_a_short_count(self) -> bool:
        """Whether they start from 0, rise by degrees to a single peak, and end in a rare value past 2."""
        if self.values[0] != 0 or len(self.values) <= 3 or self.values[-1] > LONGEST_SHORT_COUNT:
            return False
        rows = np.bincount(self.values.astype(int), self.rows)  # a value that is skipped has none
        # Under a single peak, no value has a commoner one on each side of it.
        rim = np.minimum(np.maximum.accumulate(rows), np.maximum.accumulate(rows[::-1])[::-1])
        has_a_dip = (rim - rows > 2 * np.sqrt(rim + rows)).any()
        has_a_leap = (rows[1:] > 10 * (rows[:-1] + 1)).any()
        return bool(rows[-1] < rows.max() / 10 and not has_a_dip and not has_a_leap)

    @property
    def could_be_labels(self) -> bool:
        """Whether the values alone leave it open that they are codes.

        Years and round numbers are quantities. Up to a dozen other values may be codes, unless they look like a count.
        More values may be codes if they count from 1, or if they repeat and all have as many digits, as postcodes do.
        """
        if len(self.values) < 3 or (self.values % 1).any() or self.values[0] < 0:
            return False
        if self.are_years or np.mean(self.values % 5 == 0) > ROUND_SHARE:
            return False
        if len(self.values) <= FEW_CODES:
            return not self.are_a_short_count
        digits, most_digits = (len(f"{value:.0f}") for value in self.values[[0, -1]])
        # Blood pressures have one length too, but thin out. Few measurements repeat to five digits.
        are_long = digits >= 5 or (digits >= 3 and not self.thin_out)
        return bool(self.count_from_one or (are_long and digits == most_digits and self.rows.mean() >= 3))


def determines(numbers: Floats, other: Floats) -> bool:
    """Whether rows that share a number share their `other` value too, while the next number's is unrelated.

    A person's number determines their sex in that way. Age determines the age group too, but in order.
    """
    known = np.flatnonzero(~np.isnan(numbers) & ~np.isnan(other))
    order = known[np.argsort(numbers[known], kind="stable")]
    share_a_number, moves = np.diff(numbers[order]) == 0, np.sign(np.diff(other[order]))
    within, between = moves[share_a_number], moves[~share_a_number]
    turns = np.count_nonzero(np.diff(between[between != 0]))
    if turns < max(5, len(between) / 10) or np.count_nonzero(within) > len(within) / 50:
        return False
    by_chance = np.mean(between == 0) ** len(within)
    return bool(by_chance < 1e-6)


def ranks_within(numbers: Floats, groups: Ints) -> bool:
    """Whether no two rows of a group share a number, though chance would make many do so.

    Such numbers tell a group's members apart, as a household's number does within its village.
    """
    known = ~np.isnan(numbers)
    positions, sizes = np.unique(numbers[known], return_inverse=True)[1], np.bincount(groups[known])
    expected_ties = np.sum(sizes * (sizes - 1) / 2) * np.sum((np.bincount(positions) / len(positions)) ** 2)
    return bool(expected_ties > 20 and len(np.unique(groups[known] * len(positions) + positions)) == len(positions))
