"""Checking the roles and the settings that a user gives to columns: each must exist in the table and suit it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reportgen.analysis.dataset import OTHER, Classes
from reportgen.config.settings import ColumnSettings
from reportgen.errors import SettingsError, listed, nearest
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.tables import Table, Tables, split_column
from reportgen.text import class_key

# For each role of a column, the keys of [columns.NAME] that make no sense.
UNSUITED = {
    "a score": ("reference", "levels", "unit", "shape"),
    "a quantity": ("reference", "levels", "direction", "threshold"),
    "a column of levels": ("unit", "shape", "direction", "threshold"),
}
REMEDIES = {
    "reference": 'Remove it, or add kind = "levels"',
    "levels": 'Remove it, or add kind = "levels"',
    "unit": "It is for a predictor that is a quantity",
    "shape": "It is for a predictor that is a quantity",
    "direction": "It is for a column named in --scores",
    "threshold": "It is for a column named in --scores",
}


def find_roles(table: Table) -> tuple[list[int], set[int]]:
    """Give the positions of the predictors or scores that are named, and of the columns that have another role."""
    settings, find = table.settings, table.grid.find
    target = find(settings.target)
    excluded = {index for name in settings.exclude for index in table.all_named(name)}
    excluded |= {index for index, name in enumerate(table.names) if settings.column(name).kind == "ignored"}
    named = list(map(find, settings.features or settings.scores))
    chosen = [index for index in named if index not in excluded]
    if named and not chosen:
        raise SettingsError(f"Each of {listed(settings.features or settings.scores)} is excluded. Keep one at least.")
    group = [find(settings.group)] if settings.group else []
    also = list(map(find, settings.also))
    by = [index for name in settings.by for index in table.all_named(name)]
    refuse_twice(table, [target, *chosen, *group], "the target, the predictors, the scores and the group")
    refuse_twice(table, [target, *chosen, *also], "the target, the predictors and --also")
    refuse_twice(table, [target, *set(by)], "the target and --by")
    split = [find(name)] if (name := split_column(settings)) else []
    return chosen, {target, *group, *also, *split, *excluded}


def refuse_twice(table: Table, indices: Sequence[int], role: str) -> None:
    """Stop if a column is given twice among these, which a message calls `role`."""
    for index, count in Counter(indices).items():
        if count > 1:
            raise SettingsError(f"The column {table.names[index]!r} is given twice among {role}. Give it once.")


def check_names(tables: Tables) -> None:
    """Stop if the settings name a column that neither table has."""
    table, settings = tables.main, tables.main.settings
    known = [name for each in tables.each for name in each.names if name]
    for where, keys in (("[labels]", settings.labels), ("[columns]", settings.columns)):
        for key in keys:
            if not any(each.all_named(key) for each in tables.each):
                raise SettingsError(f"Unknown key {key!r} in {where}. The nearest valid key is {nearest(key, known)}.")
    for name in (*settings.exclude, *settings.categorical):
        if not table.all_named(name):
            table.grid.find(name)  # explains why it is not found


def check_target(table: Table, name: str, classes: Classes) -> None:
    """Stop if the target has settings that are for predictors, or if [classes] names a class that it lacks."""
    own = table.settings.column(name)
    if replace(own, kind=None, missing=(), not_missing=()) != ColumnSettings():
        raise SettingsError(
            f"[columns.{name}]: the target takes only missing and not_missing. "
            "Name its positive class with positive, and give its French names in [classes]."
        )
    names = [classes.negative, classes.positive]
    for key in table.settings.classes:
        if class_key(key) not in map(class_key, names):
            raise SettingsError(f"Unknown key {key!r} in [classes]. The nearest valid key is {nearest(key, names)}.")


def check_columns(table: Table, columns: Sequence[Usable]) -> None:
    """Stop if a predictor or a score has a key that does not suit what it turned out to be."""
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
    """Stop if the column's settings name a level that it lacks."""
    own = table.settings.column(column.name)
    for typed in filter(None, [own.reference, *own.levels]):
        if typed != OTHER and column.find(typed) is None:
            raise SettingsError(
                f"[columns.{column.name}]: {typed!r} is not one of its levels. "
                f"The nearest: {nearest(typed, column.levels, 3)}."
            )
