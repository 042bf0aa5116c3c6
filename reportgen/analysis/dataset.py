"""The analysis's input."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.notices import Notice

INTERCEPT = "(Intercept)"
OTHER = "(other)"  # the level in which rare ones are pooled
SMALLEST_AGGREGATE = 5  # a statistic of fewer rows tells too much about each


@dataclass(frozen=True)
class Variable:
    """A column. A text one has levels, of which the first is the reference."""

    name: str
    levels: tuple[str, ...] = ()

    @property
    def terms(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]


@dataclass(frozen=True)
class Classes:
    negative: str
    positive: str


@dataclass(frozen=True)
class Subgroups:
    """A column whose levels are each evaluated apart."""

    name: str
    levels: tuple[str, ...]
    codes: Ints  # -1 where missing


@dataclass(frozen=True)
class Dataset:
    """Complete rows only. `x` has one column per term, each contiguous in memory."""

    target: str
    classes: Classes
    truth: Flags
    variables: tuple[Variable, ...]
    x: Floats
    group: str | None = None  # None too when the groups are copies of a row
    groups: Ints | None = None  # numbered from 0, by first appearance
    given_test: Flags | None = None  # the rows of a given test set
    subgroups: tuple[Subgroups, ...] = ()
    also: dict[str, NDArray[Any]] = field(default_factory=dict)  # handed out and not modelled; NaN or None if missing
    rows_dropped: int = 0
    missing: dict[str, int] = field(default_factory=dict)  # the empty cells of each column that made rows drop
    dropped_classes: tuple[int, int] = (0, 0)  # the negatives and the positives among them
    notices: tuple[Notice, ...] = ()
    private_notices: tuple[Notice, ...] = ()  # for the terminal alone, since they hold rare values

    def take(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            truth=self.truth[rows],
            x=take_rows(self.x, rows),
            groups=None if self.groups is None else numbered(self.groups[rows]),
            given_test=None if self.given_test is None else self.given_test[rows],
            subgroups=tuple(replace(column, codes=column.codes[rows]) for column in self.subgroups),
            also={name: values[rows] for name, values in self.also.items()},
        )

    @property
    def events(self) -> int:
        """The rows of the rarer class or, since a person's rows count once, the groups that hold that class."""
        sides = (self.truth, ~self.truth)
        if self.groups is None:
            return min(int(side.sum()) for side in sides)
        return min(int(np.count_nonzero(np.bincount(self.groups[side]))) for side in sides)

    @property
    def terms(self) -> list[str]:
        return [term for variable in self.variables for term in variable.terms]

    def columns(self) -> Iterator[tuple[Variable, Floats]]:
        """Each variable with its values or, for text, the index of each row's level."""
        start = 0
        for variable in self.variables:
            block = self.x[:, start : start + len(variable.terms)]
            start += len(variable.terms)
            yield variable, block @ np.arange(1.0, block.shape[1] + 1) if variable.levels else block[:, 0]


def take_rows(x: Floats, rows: Ints) -> Floats:
    """Copy rows, and keep each column contiguous."""
    return x.T.take(rows, axis=1).T


def numbered(codes: Ints) -> Ints:
    """Number the groups from 0, in order of first appearance."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]
