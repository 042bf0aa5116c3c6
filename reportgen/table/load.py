"""A table's used columns and complete rows, as a Dataset."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.analysis.common import Flags, Notice, notice
from reportgen.analysis.dataset import Classes, Dataset, numbered
from reportgen.analysis.inputs import Source
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError, TableError, listed, nearest
from reportgen.table import declared, predictors
from reportgen.table.columns import Levels, Numbers, Unusable, Usable, level_key
from reportgen.table.counts import refuse_counts
from reportgen.table.repeats import Grouping, grouping, read_people
from reportgen.table.rules import understand, words
from reportgen.table.tables import Table, Tables, open_tables, test_column
from reportgen.table.target import read_target
from reportgen.table.terms import LevelChooser, encode

if TYPE_CHECKING:
    import pandas as pd


def load(
    settings: Settings, frame: "pd.DataFrame | None" = None, test_frame: "pd.DataFrame | None" = None
) -> tuple[Dataset, Source]:
    tables = open_tables(settings, frame, test_frame)
    dataset, source = dataset_of(tables), tables.source
    del tables
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory during the fit
    return dataset, source


def dataset_of(tables: Tables) -> Dataset:
    table, settings = tables.main, tables.main.settings
    is_evaluation = settings.edition == "evaluation"
    chosen, taken = roles(table)
    declared.check_names(tables)
    target, classes = read_target(tables)
    declared.check_classes(table, classes)
    truth = target.codes == target.levels.index(classes.positive)
    test = test_rows(tables)

    development = ~target.missing if test is None else ~target.missing & ~test
    columns, notices = read_predictors(tables, chosen, taken, development, truth)
    declared.check_columns(table, columns)
    # A lab hands out its groups, so there a row needs one.
    people = read_people(tables, settings.group) if settings.group and not is_evaluation else None
    complete, missing = complete_rows([target, *columns, *filter(None, [people])])
    require_both_classes(tables, truth, classes, complete, test, missing)
    dropped = truth[~complete & ~target.missing]
    if missing:
        notices.append(notice("rows_dropped", rows=int(np.sum(~complete)), missing=missing))
        columns = [column.take(complete) for column in columns]
        truth, test = truth[complete], None if test is None else test[complete]

    if is_evaluation:
        groups = grouping(tables, columns, truth, complete, test)
        notices += coded_numbers(settings, columns)
    else:
        groups = Grouping(people.name, numbered(people.codes[complete])) if people else Grouping()
    chooser = LevelChooser(settings, truth, test)
    settled = [chooser.predictor(column) if isinstance(column, Levels) else column for column in columns]
    subgroups = [chooser.subgroups(column.take(complete)) for column in subgroup_columns(tables)]
    variables, x = encode(settled, len(truth))
    return Dataset(
        target=target.name,
        classes=classes,
        truth=truth,
        variables=variables,
        x=x,
        group=groups.column,
        groups=groups.groups,
        given_test=test,
        subgroups=tuple(subgroups),
        also={name: handed_out(tables, name)[complete] for name in map(table.spelling, settings.also)},
        rows_dropped=len(complete) - len(truth),
        missing=missing,
        dropped_classes=(int(np.sum(~dropped)), int(np.sum(dropped))),
        notices=(*file_notices(tables), *notices, *groups.notices, *chooser.all_notices()),
        private_notices=tuple(chooser.private_notices()),
    )


def roles(table: Table) -> tuple[list[int], set[int]]:
    """The predictors or scores that are named, if any, and the columns that cannot be default predictors."""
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
    split = [find(name) for name in filter(None, [test_column(settings)])]
    return chosen, {target, *group, *also, *split, *excluded}


def refuse_twice(table: Table, indices: Sequence[int], role: str) -> None:
    for index, count in Counter(indices).items():
        if count > 1:
            raise SettingsError(f"The column {table.names[index]!r} is given twice among {role}. Give it once.")


def test_rows(tables: Tables) -> Flags | None:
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


def read_predictors(
    tables: Tables, chosen: Sequence[int], taken: set[int], development: Flags, truth: Flags
) -> tuple[list[Usable], list[Notice]]:
    """With the test table's rows. The development rows decide which columns have too many gaps."""
    table, settings = tables.main, tables.main.settings
    found = predictors.chosen_predictors(table, chosen) if chosen else predictors.default_predictors(table, taken)
    columns = predictors.usable(found, table.title)
    optional = [] if chosen else [column.name for column in columns if not settings.column(column.name).kind]
    insisted = [column.name for column in columns if column.name not in optional]
    refuse_counts(table, table.grid.find(settings.target), insisted)
    if optional:
        gappy = predictors.gappiest(columns, optional, development[: table.rows], truth[: table.rows])
        found = [Unusable(column.name, "gaps") if column.name in gappy else column for column in found]
        columns = predictors.usable(found, table.title)
    if tables.test and (absent := [column.name for column in columns if not tables.test.all_named(column.name)]):
        raise TableError(
            f"{tables.test.title} lacks {listed(absent)}, which the model uses. Its columns: "
            f"{listed(tables.test.names)}. Name them as {table.title} does, or leave them out with --exclude."
        )
    notices = predictors.left_out_notices(found)
    if respelled := [column.name for column in columns if isinstance(column, Levels) and column.respelled]:
        notices.append(notice("levels_merged", columns=respelled))
    return list(map(tables.extended, columns)), notices


def complete_rows(columns: Sequence[Usable]) -> tuple[Flags, dict[str, int]]:
    """And each column's count of missing cells."""
    gaps = {column.name: column.missing for column in columns}
    missing = {name: int(flags.sum()) for name, flags in gaps.items() if flags.any()}
    return ~np.logical_or.reduce(list(gaps.values())), missing


def require_both_classes(
    tables: Tables, truth: Flags, classes: Classes, complete: Flags, test: Flags | None, missing: dict[str, int]
) -> None:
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


def coded_numbers(settings: Settings, columns: Sequence[Usable]) -> list[Notice]:
    undeclared = [] if settings.scores else [column for column in columns if not settings.column(column.name).kind]
    names = [column.name for column in undeclared if predictors.may_be_codes(column)]
    return [notice("coded_numbers", columns=names)] if names else []


def subgroup_columns(tables: Tables) -> list[Levels]:
    """A test table may have a column of its own, such as the centre."""
    columns = {}
    for name in tables.main.settings.by:
        evaluated = tables.each[-1].named(name)
        if tables.main.all_named(name):
            cells = tables.main.named(name)
            column = tables.extended_levels(cells.labels() if cells.is_categorical else words(cells))
        else:
            column = tables.labels(evaluated.name)
        declared.check_levels(tables.main, column)
        columns[column.name] = column
    return list(columns.values())


def handed_out(tables: Tables, name: str) -> NDArray[Any]:
    """As numbers if it plainly holds some, else as text."""
    with suppress(TableError):
        column = understand(tables.main.named(name))
        if isinstance(column, Numbers) and isinstance(column := tables.extended(column), Numbers):
            return column.values
    labels = tables.labels(name)
    return np.array([*labels.levels, None], dtype=object)[labels.codes]


def file_notices(tables: Tables) -> list[Notice]:
    """A test table's are marked as such."""
    of_test = [each | {"test": True} for each in tables.test.grid.notices] if tables.test else []
    return [*tables.main.grid.notices, *of_test]
