"""Which rows are complete, and which make the given test set."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.common import Flags
from reportgen.analysis.dataset import Classes
from reportgen.errors import SettingsError, TableError, nearest
from reportgen.table.columns.kinds import Usable, level_key
from reportgen.table.tables import Tables


def given_test_rows(tables: Tables) -> Flags | None:
    """The rows of the test table, or those that `test_where` picks. None if no test set is given."""
    table, condition = tables.main, tables.main.settings.test_where
    if tables.test:
        return np.arange(table.rows + tables.test.rows) >= table.rows
    if not condition:
        return None
    name, _, value = map(str.strip, condition.partition("="))
    cells = table.named(name)
    column = cells.labels()
    by_code = [level for level in column.levels if cells.codes.get(level) == value]
    matching = [level for level in column.levels if level_key(level) == level_key(value)] or by_code
    if cells.is_categorical and value in matching:
        matching = [value]
    if not matching:
        raise SettingsError(
            f"--test-where: no row has {value!r} in {column.name!r}. "
            f"Its nearest values: {nearest(value, column.levels[:1000], 5) or 'none'}."
        )
    test = np.isin(column.codes, [column.levels.index(level) for level in matching])
    if test.all():
        raise SettingsError(f"--test-where: every row has {value!r} in {column.name!r}, so none is left to fit on.")
    return test


def complete_rows(columns: Sequence[Usable]) -> tuple[Flags, dict[str, int]]:
    """The rows that have a value in all these columns, and the number of gaps in each column that has some."""
    gaps = {column.name: column.missing for column in columns}
    missing = {name: int(flags.sum()) for name, flags in gaps.items() if flags.any()}
    return ~np.logical_or.reduce(list(gaps.values())), missing


def require_both_classes(
    tables: Tables, truth: Flags, classes: Classes, complete: Flags, test: Flags | None, missing: dict[str, int]
) -> None:
    """Stop unless the complete rows hold both classes, on each side if there is a test set."""
    sides = {"row": np.ones_like(truth)} if test is None else {"development row": ~test, "test row": test}
    for row, rows in sides.items():
        kept = truth[rows & complete]
        if kept.any() and not kept.all():
            continue
        title = tables.each[-1 if row == "test row" else 0].title
        if test is not None and complete[rows].all():
            only = classes.positive if kept.any() else classes.negative
            raise TableError(f"{title}: every {row} is of the class {only!r}. Each side needs rows of both classes.")
        left = f"only one class of {row}s" if len(kept) and test is not None else "only one class"
        counts = ", ".join(f"{name!r}: {count}" for name, count in missing.items())
        raise TableError(
            f"{title}: {left if len(kept) else f'no {row}'} is left once incomplete rows are dropped "
            f"(missing cells: {counts}). Leave out the emptiest columns with --exclude."
        )
