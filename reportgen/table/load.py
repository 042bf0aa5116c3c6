"""A table's used columns and complete rows, as a Dataset."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.analysis.common import Flags, Floats, Notice, notice
from reportgen.analysis.dataset import INTERCEPT, Classes, Dataset, Variable, numbered
from reportgen.analysis.inputs import Source
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError, TableError, listed, nearest
from reportgen.table.columns import ColumnReader, Levels, Numbers
from reportgen.table.formats.source import open_file, open_frame
from reportgen.table.grid import Grid
from reportgen.table.predictors import chosen_predictors, usable_predictors
from reportgen.table.target import two_classes
from reportgen.text import caseless, class_key

if TYPE_CHECKING:
    import pandas as pd


def load(settings: Settings, frame: "pd.DataFrame | None" = None) -> tuple[Dataset, Source]:
    named = [settings.target, *settings.features, *settings.scores, *filter(None, [settings.group])]
    limits.TERMS.enforce(len(settings.features), "--features")
    limits.SCORES.enforce(len(settings.scores), "--scores")
    if frame is not None:
        grid, source = open_frame(frame)
    elif settings.table:
        grid, source = open_file(settings.table, named, settings.sheet)
    else:
        raise SettingsError(f'{settings.project} names no table. Add a line such as table = "data.csv".')
    indices = [grid.find(name) for name in named]
    for index, count in Counter(indices).items():
        if count > 1:
            raise SettingsError(
                f"The column {grid.names[index]!r} is given twice among the target, the predictors, the scores "
                "and the group. Give it once."
            )
    if not len(grid.lines):
        raise TableError(f"{grid.title} has a header but no rows.")
    dataset = dataset_of(grid, settings, indices)
    check_labels(settings, grid, dataset.classes)
    del grid
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory during the fit
    return dataset, source


def dataset_of(grid: Grid, settings: Settings, indices: list[int]) -> Dataset:
    """`indices` are the target's column, the chosen predictors or scores, then the group."""
    reader = ColumnReader(grid, settings)
    target, classes = two_classes(reader.labels(indices[0]), settings.positive)
    group = reader.labels(indices[-1]) if settings.group else None
    notices: list[Notice]
    if chosen := indices[1 : 1 + len(settings.features or settings.scores)]:
        columns, notices = chosen_predictors(grid, reader, chosen), []
    else:
        columns, notices = usable_predictors(grid, reader, set(indices))
    for index, column in zip(chosen if settings.scores else [], columns, strict=False):
        if isinstance(column, Levels):
            word = column.levels[0]
            raise grid.fault(index, column.first_row(word), f"{word!r} is not a number, and a score must be one.")
    if respelled := [each.name for each in columns if isinstance(each, Levels) and each.respelled]:
        notices.append(notice("levels_merged", columns=respelled))

    gaps = {each.name: each.missing for each in (target, *columns, *filter(None, [group]))}
    complete = ~np.logical_or.reduce(list(gaps.values()))
    missing = {name: int(flags.sum()) for name, flags in gaps.items() if flags.any()}
    truth = target.codes[complete] == target.levels.index(classes.positive)
    if truth.all() or not truth.any():
        left = "only one class is" if len(truth) else "no row is"
        counts = ", ".join(f"{name!r}: {count}" for name, count in missing.items())
        raise TableError(
            f"{grid.title}: {left} left once incomplete rows are dropped (missing cells: {counts}). "
            "Leave out the emptiest columns."
        )
    if missing:
        notices.append(notice("rows_dropped", rows=len(complete) - len(truth), missing=missing))

    variables, x = encode(columns, complete)
    return Dataset(
        target=target.name,
        classes=classes,
        truth=truth,
        variables=variables,
        x=x,
        group=group.name if group else None,
        groups=numbered(group.renamed(class_key).codes[complete]) if group else None,
        rows_dropped=len(complete) - len(truth),
        notices=tuple(notices),
    )


def encode(columns: Sequence[Numbers | Levels], complete: Flags) -> tuple[tuple[Variable, ...], Floats]:
    """One 0/1 term for each level but the first in code-point order."""

    def variable_of(column: Numbers | Levels) -> Variable:
        if isinstance(column, Numbers):
            return Variable(column.name)
        seen = np.flatnonzero(np.bincount(column.codes[complete]))
        return Variable(column.name, tuple(sorted(column.levels[code] for code in seen)))

    variables = tuple(map(variable_of, columns))
    terms = Counter([INTERCEPT, *(term for variable in variables for term in variable.terms)])
    if repeated := [term for term, count in terms.items() if count > 1]:
        raise TableError(f"Two terms of the model would both be called {listed(repeated)}. Rename a column.")
    x = np.zeros((int(complete.sum()), len(terms) - 1), order="F")
    start, rows = 0, slice(None) if complete.all() else complete
    for column, variable in zip(columns, variables, strict=True):
        if isinstance(column, Numbers):
            x[:, start] = column.values[rows]
        else:
            codes = column.codes[rows]
            for position, level in enumerate(variable.levels[1:], start):
                x[:, position] = codes == column.levels.index(level)
        start += len(variable.terms)
    return variables, x


def check_labels(settings: Settings, grid: Grid, classes: Classes) -> None:
    known = {"labels": (grid.names, caseless), "classes": ([classes.negative, classes.positive], class_key)}
    for table, (names, same) in known.items():
        for key in getattr(settings, table):
            if same(key) not in map(same, names):
                raise SettingsError(
                    f"Unknown key {key!r} in [{table}]. The nearest valid key is {nearest(key, names)}."
                )
