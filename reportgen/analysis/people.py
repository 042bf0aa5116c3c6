"""The rule of disclosure: an evaluation publishes nothing on just a few people. This module counts them."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints, count_true, take_if_any

FEWEST = 5  # Fewer rows give no useful estimate, even where they may be published.


@dataclass(frozen=True)
class People:
    """Who each row is about, and the `fewest` people that a published statistic may describe.

    Without `ids`, each row is another person. The table's reader decides this once, and the dataset carries it.
    """

    ids: Ints | None = None
    fewest: int = FEWEST

    def take(self, rows: Ints | Flags) -> "People":
        return People(take_if_any(self.ids, rows), self.fewest)

    @property
    def for_estimates(self) -> "People":
        """The same people, of whom at least five are needed even if the rule of disclosure asks for fewer."""
        return People(self.ids, max(self.fewest, FEWEST))

    @property
    def counted(self) -> str:
        """What a message calls them."""
        return "people" if self.ids is None else "groups"

    def count(self, rows: Flags) -> int:
        return count_true(rows if self.ids is None else np.bincount(self.ids[rows]))

    def count_by_level(self, codes: Floats, levels: int, rows: Flags) -> list[int]:
        """The people at each level, among these rows. `codes` has the index of each row's level, or NaN."""
        rows = rows & ~np.isnan(codes)
        counted = codes[rows].astype(np.int64)
        if self.ids is not None:
            counted = np.unique(self.ids[rows] * levels + counted) % levels  # each person once for each level
        return [int(count) for count in np.bincount(counted, minlength=levels)]

    def are_enough(self, rows: Flags) -> bool:
        """Whether a statistic of these rows may be published."""
        return self.count(rows) >= self.fewest

    def are_exposed(self, rows: Flags) -> bool:
        """Whether these rows are those of too few people, but of some."""
        return 0 < self.count(rows) < self.fewest

    def rows_to_reach_enough(self, rows: Ints) -> int:
        """How many of these rows, taken in order, hold enough people. If even all do not, one more than them."""
        seen = set()
        for taken, row in enumerate(rows, 1):
            seen.add(row if self.ids is None else self.ids[row])
            if len(seen) == self.fewest:
                return taken
        return len(rows) + 1

    def inner_range(self, values: Floats, order: Ints) -> tuple[float, float]:
        """The values of the fifth person from each end, given the rows in rising `order`.

        A figure that stops there shows nobody's extreme value. With under ten people, both ends are the middle.
        """
        middle = (len(order) + 1) // 2
        low, high = (values[rows[min(self.rows_to_reach_enough(rows), middle) - 1]] for rows in (order, order[::-1]))
        return float(low), float(high)
