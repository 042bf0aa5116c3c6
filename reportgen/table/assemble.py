"""From the columns that were read to the Dataset: which rows are kept, and which stay together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.common import Flags
from reportgen.analysis.dataset import Classes, Dataset, numbered
from reportgen.notices import Notice
from reportgen.notices.model import RowsDropped
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.repeats import Grouping, grouping
from reportgen.table.rows import complete_rows, require_both_classes
from reportgen.table.tables import Tables
from reportgen.table.terms import LevelChooser, encode


@dataclass(frozen=True)
class Columns:
    """The used columns on every row of the file, followed by the rows of the test table if there is one."""

    target: Levels
    classes: Classes
    truth: Flags
    given_test: Flags | None
    predictors: list[Usable]  # or the scores
    people: Levels | None  # a lab's `group` column
    subgroups: list[Levels]
    also: dict[str, NDArray[Any]]
    notices: list[Notice]


def assemble(tables: Tables, read: Columns) -> Dataset:
    settings = tables.main.settings
    is_evaluation = settings.edition == "evaluation"
    target, classes, truth, test, people = read.target, read.classes, read.truth, read.given_test, read.people
    columns, notices = read.predictors, list(read.notices)
    complete, missing = complete_rows([target, *columns, *filter(None, [people])])
    require_both_classes(tables, truth, classes, complete, test, missing)
    dropped = truth[~complete & ~target.missing]
    if missing:
        notices.append(RowsDropped(rows=int(np.sum(~complete)), missing=missing))
        columns = [column.take(complete) for column in columns]
        truth, test = truth[complete], None if test is None else test[complete]

    if is_evaluation:
        groups = grouping(tables, columns, truth, complete, test)
    else:
        groups = Grouping(people.name, numbered(people.codes[complete])) if people else Grouping()
    chooser = LevelChooser(settings, truth, test)
    settled = [chooser.predictor(column) if isinstance(column, Levels) else column for column in columns]
    subgroups = [chooser.subgroups(column.take(complete)) for column in read.subgroups]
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
        also={name: values[complete] for name, values in read.also.items()},
        rows_dropped=len(complete) - len(truth),
        missing=missing,
        dropped_classes=(int(np.sum(~dropped)), int(np.sum(dropped))),
        notices=(*notices, *groups.notices, *chooser.all_notices()),
        private_notices=tuple(chooser.private_notices()),
    )
