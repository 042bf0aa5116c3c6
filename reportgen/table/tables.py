"""The main table and, with --test, the test table. Where both are read, the test rows follow the others."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen import limits
from reportgen.analysis.inputs import Source
from reportgen.config.settings import ColumnSettings, Settings
from reportgen.errors import SettingsError, TableError
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.kinds import Levels
from reportgen.table.columns.numbers import NumberReader
from reportgen.table.formats.frames import Frame
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.source import open_file, open_frame


class Table:
    """A grid of cells, with the settings that say how to read it."""

    def __init__(self, grid: Grid, settings: Settings, main: "Table | None" = None) -> None:
        if not len(grid.lines):
            raise TableError(f"{grid.title} has a header but no rows.")
        self.grid, self.settings = grid, settings
        self.title, self.names, self.rows = grid.title, grid.names, len(grid.lines)
        self._numbers: NumberReader = NumberReader(grid, settings.decimal, main._numbers if main else None)
        self.all_named = grid.all_named
        self._categorical = {index for name in settings.categorical for index in self.all_named(name)}

    def cells(self, index: int, own: ColumnSettings | None = None) -> Cells:
        """Give a column. `own` replaces the settings that the user gave it."""
        own = own or self.settings.column(self.names[index])
        return Cells(self.grid, index, self.settings, own, self._numbers, index in self._categorical)

    def named(self, name: str) -> Cells:
        """Give the column that a user means by this name, or stop if there is none or several."""
        index = self.grid.find(name)
        self.grid.preload([index])
        return self.cells(index)

    def spelling(self, name: str) -> str:
        """Give the table's own spelling of a name that a user typed."""
        return self.names[self.grid.find(name)]

    def head(self) -> "Table":
        """Give the first rows as a table."""
        return Table(self.grid.head(), self.settings)


@dataclass(frozen=True)
class Tables:
    main: Table
    test: Table | None
    source: Source

    @property
    def each(self) -> list[Table]:
        return [self.main, *filter(None, [self.test])]

    def extended_levels(self, column: Levels) -> Levels:
        """Add the test table's rows to a column of the main table, under the same spellings."""
        return followed_by(column, self.test.named(column.name).spelled_like(column)) if self.test else column

    def labels(self, name: str) -> Levels:
        """Read a column of both tables as levels. Where one table lacks it, its rows are missing."""
        if self.test and not self.test.all_named(name):
            column = self.main.named(name).labels()
            return followed_by(column, Levels(name, np.full(self.test.rows, -1), []))
        if self.test and not self.main.all_named(name):
            return self.extended_levels(Levels(self.test.spelling(name), np.full(self.main.rows, -1), []))
        return self.extended_levels(self.main.named(name).labels())


def followed_by(column: Levels, following: Levels) -> Levels:
    """Join two columns end to end. Levels that only the second has come last."""
    levels = list(dict.fromkeys([*column.levels, *following.levels]))
    return replace(column, codes=np.concatenate([column.codes, following.recoded(levels).codes]), levels=levels)


def open_tables(settings: Settings, frame: "Frame | None" = None, test_frame: "Frame | None" = None) -> Tables:
    """Open the table and the test table. Each is the frame that is given, or else the file that the settings name."""
    limits.SCORES.enforce(len(settings.scores), "--scores")
    modelled = [settings.target, *settings.features, *settings.scores]
    described = [*filter(None, [settings.group, split_column(settings)]), *settings.by, *settings.also]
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
    return Tables(main, Table(grid, settings, main=main), replace(source, test_sha256=test_source.sha256))


def split_column(settings: Settings) -> str | None:
    """Give the name of the column in --test-where, as the user typed it."""
    return settings.test_where.partition("=")[0] if settings.test_where else None
