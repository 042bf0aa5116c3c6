"""From the columns that were read to the Dataset: which rows are kept, and which stay together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen import limits
from reportgen.analysis.common import Flags, Ints
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Classes, Dataset, Dropped, numbered
from reportgen.analysis.people import People
from reportgen.notices import Notice
from reportgen.notices.model import LevelsLost, RowsDropped
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.people import read_people
from reportgen.table.repeats import Grouping, grouping
from reportgen.table.rows import complete_rows, require_both_classes
from reportgen.table.tables import Tables
from reportgen.table.variables import as_subgroups, as_variable, lost_reference


@dataclass(frozen=True)
class ReadColumns:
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


def assemble(tables: Tables, read: ReadColumns) -> Dataset:
    settings = tables.main.settings
    required = [read.target, *(read.predictors if settings.drops_incomplete_rows else []), *filter(None, [read.people])]
    kept, missing = complete_rows(required)
    require_both_classes(tables, read.truth, read.classes, kept, read.given_test, missing)
    columns = [column.take(kept) for column in read.predictors] if missing else read.predictors
    truth, test = read.truth[kept], None if read.given_test is None else read.given_test[kept]

    if settings.edition == "evaluation":
        groups = grouping(tables, columns, truth, kept, test)
    else:
        groups = Grouping(read.people.name, numbered(read.people.codes[kept])) if read.people else Grouping()

    notices, dropped = list(read.notices), Dropped()
    if missing:
        people = People.in_groups(people_on_every_row(tables, groups))
        incomplete = ~kept & ~read.target.missing
        dropped = Dropped(
            rows=int(np.sum(~kept)),
            without_target=int(read.target.missing.sum()),
            positives=int(read.truth[incomplete].sum()),
            people=people.count(incomplete),
        )
        fewest = SMALLEST_AGGREGATE if settings.edition == "evaluation" else 1
        notices += [RowsDropped(rows=dropped.rows, missing=missing), *lost_levels(read, kept, people, fewest)]

    variables = [as_variable(column, settings) for column in columns]
    dataset = Dataset(
        target=read.target.name,
        classes=read.classes,
        truth=truth,
        variables=tuple(variable for variable, _ in variables),
        values=tuple(values for _, values in variables),
        group=groups.column,
        groups=groups.groups,
        given_test=test,
        subgroups=tuple(as_subgroups(column.take(kept), test) for column in read.subgroups),
        also={name: values[kept] for name, values in read.also.items()},
        dropped=dropped,
        missing=missing,
        notices=(*notices, *groups.notices, *(each for column in columns for each in lost_reference(column, settings))),
    )
    limits.CELLS.enforce(dataset.cells, "The model")
    return dataset


def people_on_every_row(tables: Tables, groups: Grouping) -> Ints | None:
    """The groups again, on the dropped rows too. The rows that have no identifier count as one person."""
    return read_people(tables, groups.column).codes + 1 if groups.column else None


def lost_levels(read: ReadColumns, kept: Flags, people: People, fewest: int) -> Iterator[Notice]:
    """The levels whose rows were all dropped, if they hold at least the `fewest` people."""
    for column in {each.name: each for each in (*read.predictors, *read.subgroups)}.values():
        if isinstance(column, Levels):
            lost = np.flatnonzero((column.counts() > 0) & (column.take(kept).counts() == 0))
            if named := [column.levels[code] for code in lost if people.count(column.codes == code) >= fewest]:
                yield LevelsLost(column=column.name, levels=column.in_order(named))
