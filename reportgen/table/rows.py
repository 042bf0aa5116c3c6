"""Which rows make the given test set."""

import numpy as np

from reportgen.analysis.common import Flags
from reportgen.errors import SettingsError, nearest
from reportgen.table.columns.kinds import level_key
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
