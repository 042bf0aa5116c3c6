"""Whether whole numbers were measured, or were given out as labels. The outcome plays no part here."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Ints

FEW_CODES = 12
MOSTLY = 0.7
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
    def thin_out(self) -> bool:
        """Whether values grow rarer away from the median, as those of a measurement or a count do and labels do not."""
        if not np.ptp(self.rows):
            return False
        median = self.values[np.searchsorted(self.rows.cumsum(), self.rows.sum() / 2)]
        remoteness = np.abs(self.values - median).argsort().argsort()
        # Among few values, a weak correlation may be chance.
        return bool(np.corrcoef(remoteness, np.log(self.rows))[0, 1] < -max(0.2, 2.3 / np.sqrt(len(self.rows) - 1)))

    @property
    def count_from_one(self) -> bool:
        """Whether they run from 1 with few gaps, and do not thin out, as the numbers of schools or of animals do."""
        return bool(self.values[0] == 1 and len(self.values) > self.values[-1] / 2 and not self.thin_out)

    @property
    def are_a_short_count(self) -> bool:
        """Whether they start from 0, have a single peak, and end in a rare value. A count seldom stops at 2."""
        peak_before, peak_after = np.maximum.accumulate(self.rows), np.maximum.accumulate(self.rows[::-1])[::-1]
        rim = np.minimum(peak_before, peak_after)
        has_a_dip = (rim - self.rows > 3 * np.sqrt(rim + self.rows)).any()
        ends_rare = self.rows[-1] < self.rows.max() / 4
        return bool(self.values[0] == 0 and len(self.rows) > 3 and ends_rare and not has_a_dip)

    @property
    def could_be_labels(self) -> bool:
        """Whether nothing in the values themselves shows that they are a quantity.

        Years and round numbers show it. Otherwise a few values may be codes unless they look like a count. Many may be
        if they count from 1, or if they repeat and all have one length, as postcodes do.
        """
        if len(self.values) < 3 or (self.values % 1).any() or self.values[0] < 0:
            return False
        if self.are_years or np.mean(self.values % 5 == 0) > MOSTLY:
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
