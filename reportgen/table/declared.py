"""What the settings say of each column must exist in the table, and suit the column."""

from collections.abc import Sequence

from reportgen.analysis.dataset import OTHER, Classes
from reportgen.config.settings import ColumnSettings
from reportgen.errors import SettingsError, nearest
from reportgen.table.columns import Levels, Usable
from reportgen.table.tables import Table, Tables
from reportgen.text import class_key

# For each role, the keys that make no sense.
UNSUITED = {
    "a score": ("reference", "levels", "unit"),
    "a quantity": ("reference", "levels", "direction", "threshold"),
    "a column of levels": ("unit", "direction", "threshold"),
}
REMEDIES = {
    "reference": 'Remove it, or add kind = "levels"',
    "levels": 'Remove it, or add kind = "levels"',
    "unit": "It is for a predictor that is a quantity",
    "direction": "It is for a column named in --scores",
    "threshold": "It is for a column named in --scores",
}


def check_names(tables: Tables) -> None:
    table, settings = tables.main, tables.main.settings
    known = [name for each in tables.each for name in each.names if name]
    for where, keys in (("[labels]", settings.labels), ("[columns]", settings.columns)):
        for key in keys:
            if not any(each.all_named(key) for each in tables.each):
                raise SettingsError(f"Unknown key {key!r} in {where}. The nearest valid key is {nearest(key, known)}.")
    for name in (*settings.exclude, *settings.categorical):
        if not table.all_named(name):
            table.grid.find(name)  # explains why it is not found


def check_classes(table: Table, classes: Classes) -> None:
    names = [classes.negative, classes.positive]
    for key in table.settings.classes:
        if class_key(key) not in map(class_key, names):
            raise SettingsError(f"Unknown key {key!r} in [classes]. The nearest valid key is {nearest(key, names)}.")


def check_columns(table: Table, columns: Sequence[Usable]) -> None:
    """`columns` are the predictors or the scores."""
    for column in columns:
        own = table.settings.column(column.name)
        role = "a column of levels" if isinstance(column, Levels) else "a quantity"
        if table.settings.scores:
            role = "a score"
        where = f"[columns.{column.name}]"
        is_a_subgroup = any(table.all_named(name) == table.all_named(column.name) for name in table.settings.by)
        for key in UNSUITED[role]:
            if getattr(own, key) != getattr(ColumnSettings(), key) and not (key == "levels" and is_a_subgroup):
                remedy = "Remove it" if table.settings.scores else REMEDIES[key]
                raise SettingsError(f"{where}: {key} does not suit {role}. {remedy}.")
        if own.kind in (("levels",) if table.settings.scores else ("probability", "marker")):
            raise SettingsError(f"{where}: kind = {own.kind!r} does not suit {role}. Remove it.")
        if isinstance(column, Levels):
            check_levels(table, column)


def check_levels(table: Table, column: Levels) -> None:
    own = table.settings.column(column.name)
    for typed in filter(None, [own.reference, *own.levels]):
        if typed != OTHER and column.find(typed) is None:
            raise SettingsError(
                f"[columns.{column.name}]: {typed!r} is not one of its levels. "
                f"The nearest: {nearest(typed, column.levels, 3)}."
            )
