"""The table and, with --test, the test table, whose rows come after its own."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen import limits
from reportgen.analysis.inputs import Source
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError, TableError
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.kinds import Levels, Numbers, Usable
from reportgen.table.columns.numbers import NumberReader
from reportgen.table.columns.rules import as_quantity
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.source import open_file, open_frame
from reportgen.text import name_key, tidy

if TYPE_CHECKING:
    import pandas as pd


class Table:
    """A grid, with the settings that say how to read it."""

    def __init__(self, grid: Grid, settings: Settings, model: "Table | None" = None) -> None:
        if not len(grid.lines):
            raise TableError(f"{grid.title} has a header but no rows.")
        self.grid, self.settings = grid, settings
        self.title, self.names, self.rows = grid.title, grid.names, len(grid.lines)
        self._numbers: NumberReader = NumberReader(grid, settings.decimal, model._numbers if model else None)
        self._keys = list(map(name_key, grid.names))
        self._categorical = {index for name in settings.categorical for index in self.all_named(name)}

    def cells(self, index: int) -> Cells:
        return Cells(self.grid, index, self.settings, self._numbers, index in self._categorical)

    def named(self, name: str) -> Cells:
        index = self.grid.find(name)
        self.grid.preload([index])
        return self.cells(index)

    def all_named(self, name: str) -> list[int]:
        """Unlike `Grid.find`, it allows a name that is used twice, or never."""
        typed, key = tidy(name), name_key(name)
        exact = [index for index, each in enumerate(self.names) if each == typed]
        return exact or [index for index, each in enumerate(self._keys) if each == key]

    def spelling(self, name: str) -> str:
        """The table's own, for a name that a user typed."""
        return self.names[self.grid.find(name)]

    def head(self) -> "Table":
        return Table(self.grid.head(), self.settings)


@dataclass(frozen=True)
class Tables:
    main: Table
    test: Table | None
    source: Source

    @property
    def each(self) -> list[Table]:
        return [self.main, *filter(None, [self.test])]

    def extended(self, column: Usable) -> Usable:
        """A column of the main table, followed by the test table's, which is read the same way."""
        if isinstance(column, Levels):
            return self.extended_levels(column)
        if not self.test:
            return column
        cells = self.test.named(column.name)
        more = as_quantity(cells, f"the column holds numbers in {self.main.title}")
        if more.unit != column.unit and not more.missing.all():
            problem = f"is not in the unit of {self.main.title} ({column.unit or 'none'}). Write both tables alike."
            raise cells.fault(int(np.argmin(more.missing)), problem)
        return Numbers(column.name, np.concatenate([column.values, more.values]))

    def extended_levels(self, column: Levels) -> Levels:
        return followed_by(column, self.test.named(column.name).spelled_like(column)) if self.test else column

    def labels(self, name: str) -> Levels:
        """A column as levels. Where one of the two tables lacks it, its rows are missing."""
        if self.test and not self.test.all_named(name):
            column = self.main.named(name).labels()
            return followed_by(column, Levels(name, np.full(self.test.rows, -1), []))
        if self.test and not self.main.all_named(name):
            return self.extended_levels(Levels(self.test.spelling(name), np.full(self.main.rows, -1), []))
        return self.extended_levels(self.main.named(name).labels())


def followed_by(column: Levels, more: Levels) -> Levels:
    levels = list(dict.fromkeys([*column.levels, *more.levels]))
    return replace(column, codes=np.concatenate([column.codes, more.recoded(levels).codes]), levels=levels)


def open_tables(
    settings: Settings, frame: "pd.DataFrame | None" = None, test_frame: "pd.DataFrame | None" = None
) -> Tables:
    limits.TERMS.enforce(len(settings.features), "--features")
    limits.SCORES.enforce(len(settings.scores), "--scores")
    modelled = [settings.target, *settings.features, *settings.scores]
    described = [*filter(None, [settings.group, test_column(settings)]), *settings.by, *settings.also]
    if frame is not None:
        grid, source = open_frame(frame)
    elif settings.table:
        grid, source = open_file(settings.table, modelled + described, settings.sheet)
    else:
        raise SettingsError(f'{settings.project} names no table. Add a line such as table = "data.csv".')
    main = Table(grid, settings)

    if test_frame is not None:
        grid, test_source = open_frame(test_frame)
        grid = replace(grid, title="The test DataFrame")
    elif settings.test:
        grid, test_source = open_file(settings.test, modelled + described, None)
    else:
        return Tables(main, None, source)
    return Tables(main, Table(grid, settings, model=main), replace(source, test_sha256=test_source.sha256))


def test_column(settings: Settings) -> str | None:
    return settings.test_where.partition("=")[0] if settings.test_where else None
