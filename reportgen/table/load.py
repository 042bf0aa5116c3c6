"""Reading the columns that the settings use: the target, the predictors, the groups and the subgroups."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.notices import Notice
from reportgen.table import declared, reading
from reportgen.table.assemble import assemble
from reportgen.table.columns.kinds import Levels, Numbers, Usable
from reportgen.table.columns.rules import is_tick_box, read_column, read_levels
from reportgen.table.cross_table import check_for_counts
from reportgen.table.formats.frames import Frame
from reportgen.table.new_rows import add_rows
from reportgen.table.people import find_people
from reportgen.table.predictors import (
    check_terms,
    is_insisted_on,
    leave_out_costly_gaps,
    read_columns,
    read_predictors,
    require_usable,
)
from reportgen.table.problems import Problems
from reportgen.table.questions import settle_doubts
from reportgen.table.rows import given_test_rows
from reportgen.table.tables import Tables, open_tables
from reportgen.table.target import read_target


def load(settings: Settings, frame: "Frame | None" = None, test_frame: "Frame | None" = None) -> tuple[Dataset, Source]:
    """Read the table that the settings name, or the `frame` that is given in its place."""
    tables = open_tables(settings, frame, test_frame)
    dataset, source = read_dataset(tables, Problems()), tables.source
    del tables
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory during the fit
    return dataset, source


def read_dataset(tables: Tables, problems: Problems) -> Dataset:
    """Give each column its role. The problems of the target and the predictors go into `problems`, and stop once."""
    table, settings = tables.main, tables.main.settings
    chosen, added, taken = declared.find_roles(table)
    declared.check_names(tables)
    target_and_classes = read_target(tables, problems)
    found = read_predictors(table, chosen, taken, problems)
    found += read_columns(table, added, table.rows, problems)  # They come last, so the others' terms do not move.
    if not target_and_classes:
        problems.stop_if_any()
    assert target_and_classes
    target, classes = target_and_classes

    truth = target.codes == target.levels.index(classes.positive)
    test = given_test_rows(tables)
    # The test rows take no part in choosing the predictors.
    development = (~target.missing if test is None else ~target.missing & ~test)[: table.rows]
    # An answer to a question is a setting, so the questions are not put again to settings that were resolved.
    questions = problems if settings.asks else Problems()
    insisted = [column.name for column in found if is_insisted_on(column.name, settings)]
    check_for_counts(table, table.grid.find(settings.target), insisted, questions)
    roleless = declared.columns_without_role(table, insisted)
    people = find_people(tables, roleless, questions)
    rows = np.flatnonzero(development)
    found = settle_doubts(table, found, roleless, people and people.take(rows), truth[rows], development, questions)
    check_terms(found, table.title, problems)
    problems.stop_if_any()

    declared.check_target(table, target.name, classes)
    found = leave_out_costly_gaps(found, settings, development, truth[: table.rows])
    require_usable(found[: len(found) - len(added)], table.title)
    predictors = [column for column in found if isinstance(column, Usable)]
    declared.check_columns(table, predictors)
    if tables.test:
        predictors = add_rows(predictors, tables.test, table.title)
    also = {name: read_as_is(tables, name) for name in map(table.spelling, settings.also)}
    notices = (*file_notices(tables), *reading.column_notices(found, settings))
    dataset = Dataset(target.name, classes, truth, (), (), given_test=test, also=also, notices=notices)
    is_grouped = settings.group or settings.is_evaluation
    dataset = assemble(tables, dataset, target, predictors, read_subgroups(tables), people if is_grouped else None)
    return replace(dataset, private_notices=tuple(problems.notices))


def read_subgroups(tables: Tables) -> list[Levels]:
    """Read the columns of --by as levels. One of them may be in the test table alone, as its centre may be."""
    columns = {}
    for name in tables.main.settings.by:
        evaluated = tables.each[-1].named(name)
        if tables.main.all_named(name):
            cells = tables.main.named(name)
            column = cells.labels() if cells.is_categorical else read_levels(cells)
            column = tables.extended_levels(column.with_blank_level() if is_tick_box(column) else column)
        else:
            column = tables.labels(evaluated.name)
        declared.check_levels(tables.main, column)
        columns[column.name] = column
    return list(columns.values())


def read_as_is(tables: Tables, name: str) -> NDArray[Any]:
    """Read a column of --also: as numbers if it plainly holds some, and as text otherwise."""
    with suppress(TableError):
        column = read_column(tables.main.named(name))
        if tables.test and isinstance(column, Numbers):
            [column] = add_rows([column], tables.test, tables.main.title)
        if isinstance(column, Numbers):
            return column.values
    labels = tables.labels(name)
    return np.array([*labels.levels, None], dtype=object)[labels.codes]


def file_notices(tables: Tables) -> list[Notice]:
    """Give the notices on the files themselves. The test table's are marked as such."""
    of_test = [each.with_values(test=True) for each in tables.test.grid.notices] if tables.test else []
    return [*tables.main.grid.notices, *of_test]
