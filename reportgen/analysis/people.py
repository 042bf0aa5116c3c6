"""The rule of disclosure: an evaluation publishes nothing on one to four people. This module counts them."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Dataset

# A few large groups are centres or years. Their rows are different people.
FEW_GROUPS, LARGE_GROUP = 10, 20


@dataclass(frozen=True)
class People:
    """Who each row is about. Without `ids`, each row is another person."""

    ids: Ints | None = None

    @classmethod
    def in_groups(cls, groups: Ints | None, are_named: bool = False) -> "People":
        """A group is one person, unless the groups are large, and either few or named in the report as subgroups."""
        if groups is None:
            return cls()
        count = np.count_nonzero(np.bincount(groups))
        are_centres = len(groups) >= LARGE_GROUP * count and (count <= FEW_GROUPS or are_named)
        return cls(None if are_centres else groups)

    @classmethod
    def of(cls, dataset: Dataset) -> "People":
        return cls.in_groups(dataset.groups, any(column.name == dataset.group for column in dataset.subgroups))

    def count(self, rows: Flags) -> int:
        return int(np.count_nonzero(rows if self.ids is None else np.bincount(self.ids[rows])))

    def count_by_level(self, codes: Floats, levels: int, rows: Flags) -> list[int]:
        """The people at each level, among these rows. `codes` has the index of each row's level, or NaN."""
        rows = rows & ~np.isnan(codes)
        counted = codes[rows].astype(np.int64)
        if self.ids is not None:
            counted = np.unique(self.ids[rows] * levels + counted) % levels  # each person once for each level
        return [int(count) for count in np.bincount(counted, minlength=levels)]

    def are_enough(self, rows: Flags) -> bool:
        """Whether a statistic of these rows may be published."""
        return self.count(rows) >= SMALLEST_AGGREGATE

    def are_exposed(self, rows: Flags) -> bool:
        """Whether these rows are those of one to four people."""
        return 0 < self.count(rows) < SMALLEST_AGGREGATE

    def rows_to_reach_enough(self, rows: Ints) -> int:
        """How many of these rows, taken in order, hold five people. If they all hold fewer, one more than there are."""
        seen = set()
        for taken, row in enumerate(rows, 1):
            seen.add(row if self.ids is None else self.ids[row])
            if len(seen) == SMALLEST_AGGREGATE:
                return taken
        return len(rows) + 1

    def inner_range(self, values: Floats, order: Ints) -> tuple[float, float]:
        """The values of the fifth person from each end, given the rows in rising `order`.

        A figure that stops there shows nobody's extreme value. With under ten people, both ends are the middle.
        """
        middle = (len(order) + 1) // 2
        low, high = (values[rows[min(self.rows_to_reach_enough(rows), middle) - 1]] for rows in (order, order[::-1]))
        return float(low), float(high)
