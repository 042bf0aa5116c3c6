"""Checking the roles and the settings that a user gives to columns: each must exist in the table and suit it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple, replace

from reportgen.analysis.dataset import OTHER, Classes
from reportgen.config.settings import ColumnSettings
from reportgen.errors import SettingsError, listed, nearest
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.tables import Table, Tables, split_column
from reportgen.text import class_key, is_among

# For each role of a column, the keys of [columns.NAME] that make no sense.
FOR_SCORES = ("direction", "threshold", "kind = 'probability'", "kind = 'percent'", "kind = 'marker'")
UNSUITED = {
    "a score": ("reference", "levels", "unit", "shape", "kind = 'levels'"),
    "a quantity": ("reference", "levels", *FOR_SCORES),
    "a column of levels": ("unit", "shape", *FOR_SCORES),
}


def find_roles(table: Table) -> tuple[list[int], list[int], set[int]]:
    """Give the positions of the predictors or scores that are named, of those of --added, and of every other role."""
    settings, find = table.settings, table.grid.find
    target = find(settings.target)
    excluded = {index for index, name in enumerate(table.names) if settings.is_excluded(name)}
    named = list(map(find, settings.features or settings.scores))
    added = list(dict.fromkeys(map(find, settings.added)))
    chosen = [index for index in named if index not in (*excluded, *added)]
    if named and not chosen:
        raise SettingsError(
            f"Each of {listed(settings.features or settings.scores)} is excluded or added. Keep one at least."
        )
    group = [find(settings.group)] if settings.group else []
    also = list(map(find, settings.also))
    for index, count in Counter([target, *chosen, *added, *also]).items():
        if count > 1:
            roles = "the target, the predictors, the scores and --also"
            raise SettingsError(f"The column {table.names[index]!r} is given twice among {roles}. Give it once.")
    if target in group or is_among(table.names[target], settings.by):
        raise SettingsError(f"The target {table.names[target]!r} cannot be named in --group or in --by.")
    split = [find(name)] if (name := split_column(settings)) else []
    return chosen, added, {target, *group, *added, *also, *split, *excluded}


def columns_without_role(table: Table, predictors: Collection[str]) -> list[str]:
    """Name the columns that could say who each row is about. `predictors` are those that the user asked for."""
    settings = table.settings
    typed = filter(None, (settings.target, split_column(settings), *settings.categorical))
    taken = {"", *predictors, *map(table.spelling, typed)}
    return [name for name, count in Counter(table.names).items() if count == 1 and name not in taken]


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
    names = astuple(classes)
    for key in table.settings.classes:
        if class_key(key) not in map(class_key, names):
            raise SettingsError(f"Unknown key {key!r} in [classes]. The nearest valid key is {nearest(key, names)}.")


def check_columns(table: Table, columns: Sequence[Usable]) -> None:
    """Stop if a predictor or a score has a key that does not suit what it turned out to be."""
    settings = table.settings
    for column in columns:
        own = settings.column(column.name)
        role = "a score" if settings.scores else "a column of levels" if isinstance(column, Levels) else "a quantity"
        given = [key for key, value in vars(own).items() if value not in (None, {})] + [f"kind = {own.kind!r}"]
        for key in given:
            if key in UNSUITED[role] and not (key == "levels" and is_among(column.name, settings.by)):
                raise SettingsError(
                    f"[columns.{column.name}]: {key} does not suit {role}. Remove it, or change the kind."
                )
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
