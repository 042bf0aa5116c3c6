"""The analysis's input: the rows, and a description of each variable that says how it becomes terms of the model."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.common import Flags, Floats, Interval, Ints, count_true, take_if_any
from reportgen.analysis.people import People
from reportgen.analysis.splines import curve_terms
from reportgen.errors import TableError, listed
from reportgen.notices import Notice

INTERCEPT = "(Intercept)"
BLANK = "(blank)"  # the level of a tick box that is not ticked
MISSING = "(missing)"
OTHER = "(other)"  # the level in which rare ones are pooled
AND_OTHER = f"+{OTHER}"  # ends the name of a level that took in rare ones, as they were too few to stand alone

TermValues = Sequence[Floats | Flags]  # one array for each term, with a value for each row


@dataclass(frozen=True)
class Variable:
    """A predictor or a score. A text variable has levels, of which the first is the reference; a quantity has none.

    The fields from `filled_with` on are decided on the development rows of an evaluation, by `preparation.prepare`.
    """

    name: str
    levels: tuple[str, ...] = ()
    written_unit: str = ""  # such as "kg", if the table writes it in each cell
    filled_with: float = 0.0  # what stands in for a gap: a number, or the index of a level
    has_gap_term: bool = False
    gaps_with: str | None = None  # the earlier variable whose gaps are the same, and whose term stands for both
    bounds: Interval | None = None  # whatever lies beyond counts as that bound
    span: float = 0.0  # between its two values, if a quantity has just two
    knots: tuple[float, ...] = ()  # where its spline would bend; none if it cannot be curved
    is_curved: bool = False

    @property
    def terms(self) -> list[str]:
        """The names of its terms, but for `gap_term`. A variable of one level has a term that is always 0."""
        if self.is_curved:
            return [self.name + "'" * count for count in range(len(self.knots) - 1)]
        if self.levels[1:] or (self.levels and self.has_gap_term):
            return [f"{self.name}={level}" for level in self.levels[1:]]
        return [self.name]

    @property
    def gap_term(self) -> str:
        return f"{self.name}={MISSING}"

    def encode(self, values: Floats) -> TermValues:
        """The values of `terms` on these rows, once their gaps are filled and their bounds applied."""
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, self.filled_with, values)
        if self.levels:
            return [values == index for index in range(1, len(self.terms) + 1)]
        if self.bounds:
            values = np.clip(values, *self.bounds)
        return [values, *curve_terms(values, self.knots)] if self.is_curved else [values]

    def recode(self, codes: Floats, levels: Sequence[str]) -> Floats:
        """Turn indices into `levels` into indices into this variable's own levels. Gaps stay gaps."""
        own = {level.removesuffix(AND_OTHER): index for index, level in enumerate(self.levels)}
        new_codes: Floats = np.array([*(own.get(level, self.default_level) for level in levels), np.nan])
        return new_codes.take(np.nan_to_num(codes, nan=-1).astype(np.int64))

    @property
    def default_level(self) -> int:
        """The index of the level that stands for one that this variable lacks: the pooled one, else the reference."""
        return next((index for index, level in enumerate(self.levels) if level.endswith(OTHER)), 0)


def encode(variables: Sequence[Variable], values: Sequence[Floats]) -> TermValues:
    """The values of every term, in the order of `Dataset.terms`."""
    columns = list(zip(variables, values, strict=True))
    terms = [term for variable, column in columns for term in variable.encode(column)]
    return terms + [np.isnan(column) for variable, column in columns if variable.has_gap_term]


@dataclass(frozen=True)
class Classes:
    negative: str
    positive: str


@dataclass(frozen=True)
class Subgroups:
    """A column whose levels are each evaluated apart."""

    name: str
    levels: tuple[str, ...]
    codes: Ints  # the index of each row's level; until `prepare`, -1 where it has none


@dataclass(frozen=True)
class Dropped:
    """The file's rows that could not be used."""

    rows: int = 0
    without_target: int = 0
    # The others have a class, and lack a predictor or a score.
    positives: int = 0
    people: int = 0


@dataclass(frozen=True)
class Dataset:
    """The rows that are analysed. Only the predictors of an evaluation may have gaps."""

    target: str
    classes: Classes
    truth: Flags
    variables: tuple[Variable, ...]
    values: tuple[Floats, ...]  # for each variable, its numbers or the indices of its levels; NaN in a gap
    places: Ints | None = None  # of these rows in the table, unless they are all its rows
    group: str | None = None  # None too when the groups are copies of a row
    groups: Ints | None = None  # numbered from 0, by first appearance
    people: People = field(default_factory=People)
    given_test: Flags | None = None  # the rows of a given test set
    subgroups: tuple[Subgroups, ...] = ()
    also: dict[str, NDArray[Any]] = field(default_factory=dict)  # handed out and not modelled; NaN or None if missing
    dropped: Dropped = field(default_factory=Dropped)
    unsampled_rows: int = 0  # usable rows that a sample passed over
    missing: dict[str, int] = field(default_factory=dict)  # by column, the empty cells of the dropped rows
    notices: tuple[Notice, ...] = ()
    private_notices: tuple[Notice, ...] = ()  # for the terminal alone, since they hold rare values

    def take(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            truth=self.truth[rows],
            places=rows if self.places is None else self.places[rows],
            values=tuple(column[rows] for column in self.values),
            groups=None if self.groups is None else numbered(self.groups[rows]),
            people=self.people.take(rows),
            given_test=take_if_any(self.given_test, rows),
            subgroups=tuple(replace(column, codes=column.codes[rows]) for column in self.subgroups),
            also={name: values[rows] for name, values in self.also.items()},
        )

    def development(self) -> "Dataset":
        """The rows that a model may learn from: all but those of a given test set."""
        return self if self.given_test is None else self.take(np.flatnonzero(~self.given_test))

    @property
    def sides(self) -> dict[str, Flags]:
        """Both sides of a given test set or else all the rows, under the words that a message has for them."""
        test = self.given_test
        return {"rows": np.ones_like(self.truth)} if test is None else {"development rows": ~test, "test rows": test}

    def with_curves(self, names: Collection[str]) -> "Dataset":
        """The same rows, with these variables curved and the others straight."""
        if all(each.is_curved == (each.name in names) for each in self.variables):
            return self  # Its terms need not be computed again.
        return replace(self, variables=tuple(replace(each, is_curved=each.name in names) for each in self.variables))

    def without(self, names: Collection[str]) -> "Dataset":
        variables, values = zip(*(each for each in self.columns() if each[0].name not in names), strict=True)
        return replace(self, variables=variables, values=values)

    def columns(self) -> Iterator[tuple[Variable, Floats]]:
        return zip(self.variables, self.values, strict=True)

    @property
    def all_rows(self) -> Ints:
        return np.arange(len(self.truth))

    @cached_property
    def positives(self) -> int:
        return count_true(self.truth)

    @cached_property
    def terms(self) -> list[str]:
        """The names of the model's terms.

        Those of the gaps come last. Of two terms that say the same, a fit leaves out the later one, and a gap is the
        less useful to keep.
        """
        terms = [term for variable in self.variables for term in variable.terms]
        terms += [variable.gap_term for variable in self.variables if variable.has_gap_term]
        if repeated := [term for term, count in Counter([INTERCEPT, *terms]).items() if count > 1]:
            raise TableError(f"Two terms of the model would both be called {listed(repeated)}. Rename a column.")
        return terms

    @cached_property
    def term_values(self) -> TermValues:
        return encode(self.variables, self.values)

    @property
    def cells(self) -> int:
        return len(self.truth) * len(self.terms)

    @property
    def x(self) -> Floats:
        """A copy of the terms as one matrix, with a column for each."""
        return np.array(self.term_values, dtype=float).T


def numbered(codes: Ints) -> Ints:
    """Number the groups from 0, in order of first appearance."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def count_events(truth: Flags, groups: Ints | None) -> int:
    """The rows of the rarer class or, since a person's rows count once, the groups that hold that class."""
    return min(map(People(groups).count, (truth, ~truth)))
