"""Reading the columns that the settings use: the target, the predictors, the groups and the subgroups."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.notices import Notice
from reportgen.table.assemble import Columns, assemble
from reportgen.table.columns import declared
from reportgen.table.columns.kinds import Levels, Numbers
from reportgen.table.columns.predictors import coded_numbers, read_predictors
from reportgen.table.columns.rules import understand, words
from reportgen.table.repeats import read_people
from reportgen.table.rows import given_test_rows
from reportgen.table.tables import Tables, open_tables
from reportgen.table.target import read_target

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
    chosen, taken = declared.roles(table)
    declared.check_names(tables)
    target, classes = read_target(tables)
    declared.check_target(table, target.name, classes)
    truth = target.codes == target.levels.index(classes.positive)
    test = given_test_rows(tables)

    development = ~target.missing if test is None else ~target.missing & ~test
    columns, notices = read_predictors(tables, chosen, taken, development, truth)
    declared.check_columns(table, columns)
    # A lab hands out its groups, so there a row needs one.
    people = read_people(tables, settings.group) if settings.group and not is_evaluation else None
    subgroups = subgroup_columns(tables)
    return assemble(
        tables,
        Columns(
            target=target,
            classes=classes,
            truth=truth,
            given_test=test,
            predictors=columns,
            people=people,
            subgroups=subgroups,
            also={name: handed_out(tables, name) for name in map(table.spelling, settings.also)},
            notices=[*file_notices(tables), *notices, *(coded_numbers(settings, columns) if is_evaluation else [])],
        ),
    )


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
    of_test = [each.with_values(test=True) for each in tables.test.grid.notices] if tables.test else []
    return [*tables.main.grid.notices, *of_test]
