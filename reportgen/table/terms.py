"""From columns to the model's terms: which levels have one, and which is the reference."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Floats
from reportgen.analysis.dataset import INTERCEPT, OTHER, SMALLEST_AGGREGATE, Subgroups, Variable
from reportgen.config.settings import Settings
from reportgen.errors import TableError, listed
from reportgen.notices import Notice
from reportgen.notices.model import LevelsPooled, RareLevels, ReferencePassedOver, UnseenLevels
from reportgen.table.columns.cells import numbers_among
from reportgen.table.columns.kinds import Levels, Numbers, Usable


@dataclass
class LevelChooser:
    """Settles the levels of complete rows, and keeps what a reader must be told of it."""

    settings: Settings
    truth: Flags
    given_test: Flags | None
    notices: list[Notice] = field(default_factory=list)
    rare: dict[str, list[str]] = field(default_factory=dict)  # by column; for the terminal alone
    pooled: list[str] = field(default_factory=list)  # the columns

    def predictor(self, column: Levels) -> Levels:
        """With the levels of the development rows, the reference first."""
        development = np.ones_like(self.truth) if self.given_test is None else ~self.given_test
        seen = column.tally(development)
        levels = self._pool(column, seen) if self.settings.edition == "evaluation" else column.in_order(list(seen))
        reference = self._reference(column, levels, seen, column.tally(development & self.truth))
        levels = [reference, *(level for level in levels if level != reference)]

        fallback = OTHER if OTHER in levels else reference
        tested = column.tally(~development)
        if unseen := {level: tested[level] for level in sorted(tested) if level not in seen}:
            named = [level for level, count in unseen.items() if count >= SMALLEST_AGGREGATE]
            rows = sum(unseen.values())
            self.notices.append(UnseenLevels(column=column.name, rows=rows, levels=named, counted_as=fallback))
            self._withhold(column, [level for level in unseen if level not in named])
        return column.recoded(levels, lambda level: level if level in levels else fallback)

    def subgroups(self, column: Levels) -> Subgroups:
        """With the levels of the rows that are evaluated."""
        seen = column.tally(np.ones_like(self.truth) if self.given_test is None else self.given_test)
        subject = f"--by: the column {column.name!r}"
        if max(seen.values(), default=0) < SMALLEST_AGGREGATE:
            raise TableError(
                f"{subject} has no value on {SMALLEST_AGGREGATE} or more of the evaluated rows. "
                "Gather its values into a few classes, in a new column."
            )
        are_numbers = not column.ordered and len(numbers_among(set(seen))) == len(seen)
        common = sum(count >= SMALLEST_AGGREGATE for count in seen.values())
        limits.SUBGROUPS.enforce(len(seen) if are_numbers else common, subject)
        levels = self._pool(column, seen)
        if are_numbers:
            levels.sort(key=lambda level: numbers_among({level}) or [np.inf])
        column = column.recoded(levels, lambda level: level if level in levels else OTHER)
        return Subgroups(column.name, tuple(levels), column.codes)

    def all_notices(self) -> list[Notice]:
        return [LevelsPooled(columns=self.pooled), *self.notices] if self.pooled else self.notices

    def private_notices(self) -> list[Notice]:
        return [RareLevels(column=name, levels=levels) for name, levels in self.rare.items()]

    def _pool(self, column: Levels, seen: dict[str, int]) -> list[str]:
        common = [level for level, count in seen.items() if count >= SMALLEST_AGGREGATE and level != OTHER]
        if len(common) == len(seen):
            return column.in_order(common)
        if column.name not in self.pooled:
            self.pooled.append(column.name)
        self._withhold(column, [level for level in seen if level not in common])
        return [*column.in_order(common), OTHER]

    def _withhold(self, column: Levels, levels: Sequence[str]) -> None:
        if levels:
            self.rare[column.name] = sorted({*self.rare.get(column.name, []), *levels})

    def _reference(self, column: Levels, levels: list[str], seen: dict[str, int], positives: dict[str, int]) -> str:
        """Against a level of a single class, no other level has a finite odds ratio."""
        typed = self.settings.column(column.name).reference
        declared = typed and column.find(typed)
        candidates = sorted(levels, key=lambda level: level != declared)
        if self.settings.edition == "evaluation":
            mixed = [level for level in candidates if level != OTHER and 0 < positives.get(level, 0) < seen[level]]
            candidates = mixed or candidates
        if declared and candidates[0] != declared:
            self.notices.append(ReferencePassedOver(column=column.name, reference=candidates[0]))
        return candidates[0]


def encode(columns: Sequence[Usable], rows: int) -> tuple[tuple[Variable, ...], Floats]:
    """One 0/1 term for each level but the first."""
    variables = tuple(Variable(each.name, tuple(each.levels) if isinstance(each, Levels) else ()) for each in columns)
    terms = Counter([INTERCEPT, *(term for variable in variables for term in variable.terms)])
    if repeated := [term for term, count in terms.items() if count > 1]:
        raise TableError(f"Two terms of the model would both be called {listed(repeated)}. Rename a column.")
    limits.CELLS.enforce(rows * (len(terms) - 1), "The model")
    x = np.zeros((rows, len(terms) - 1), order="F")
    start = 0
    for column, variable in zip(columns, variables, strict=True):
        if isinstance(column, Numbers):
            x[:, start] = column.values
        else:
            for code in range(1, len(column.levels)):
                x[:, start + code - 1] = column.codes == code
        start += len(variable.terms)
    return variables, x
