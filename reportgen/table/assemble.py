"""From the columns that were read to the Dataset: which rows are kept, and which stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, count_true
from reportgen.analysis.dataset import Dataset, Dropped, numbered
from reportgen.analysis.people import People
from reportgen.errors import TableError
from reportgen.notices import Notice
from reportgen.notices.model import LevelsLost, RowsDropped
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.repeats import with_groups
from reportgen.table.tables import Tables
from reportgen.table.variables import as_subgroups, as_variable, lost_reference


def assemble(
    tables: Tables,
    every_row: Dataset,
    target: Levels,
    predictors: Sequence[Usable],
    subgroups: Sequence[Levels],
    people: Levels | None,
) -> Dataset:
    """Add these columns to a dataset that has none yet, and drop its incomplete rows.

    The arguments hold every row of the file, followed by those of the test table. `people` says who each is about.
    """
    settings = tables.main.settings
    required = [target, *(predictors if settings.drops_incomplete_rows else [])]
    if people and not settings.is_evaluation:  # A lab hands out its groups, so there a row needs one.
        required.append(people)
    missing = {column.name: count for column in required if (count := count_true(column.missing))}
    kept = ~np.logical_or.reduce([column.missing for column in required])
    dataset = every_row.take(np.flatnonzero(kept)) if missing else every_row
    require_both_classes(tables, dataset, missing)
    columns = [column.take(kept) for column in predictors] if missing else predictors
    if settings.is_evaluation:
        dataset = with_groups(dataset, tables, people and people.take(kept), columns, kept)
    elif people:
        dataset = replace(dataset, group=people.name, groups=numbered(people.codes[kept]))

    notices = [notice for column in columns for notice in lost_reference(column, settings)]
    if missing:
        # The dropped rows have people too. Those that have no identifier count as one person.
        ids = people.codes + 1 if people and dataset.people.ids is not None else None
        everyone, incomplete = (
            People(ids, settings.min_people if settings.is_evaluation else 1),
            ~kept & ~target.missing,
        )
        dropped = Dropped(
            rows=count_true(~kept),
            without_target=missing.get(target.name, 0),
            positives=count_true(every_row.truth[incomplete]),
            people=everyone.count(incomplete),
        )
        dataset = replace(dataset, dropped=dropped, missing=missing)
        notices += [RowsDropped(rows=dropped.rows, missing=missing)]
        notices += lost_levels([*predictors, *subgroups], kept, everyone)
    variables, values = zip(*(as_variable(column, settings) for column in columns), strict=True)
    dataset = replace(
        dataset,
        variables=variables,
        values=values,
        subgroups=tuple(as_subgroups(each.take(kept), dataset.given_test, settings.min_people) for each in subgroups),
        notices=(*dataset.notices, *notices),
    )
    limits.CELLS.enforce(dataset.cells, "The model")
    return dataset


def require_both_classes(tables: Tables, dataset: Dataset, missing: dict[str, int]) -> None:
    """Stop unless the complete rows hold both classes, on each side if there is a test set."""
    for side, rows in dataset.sides.items():
        classes = dataset.truth[rows]
        if classes.all() or not classes.any():
            remedy = f"Leave out the emptiest columns with --exclude. Missing cells: {missing}." if missing else ""
            raise TableError(
                f"{tables.each[-1 if side == 'test rows' else 0].title}: the {len(classes)} complete {side} "
                f"do not hold both classes. {remedy}".strip()
            )


def lost_levels(columns: Sequence[Usable], kept: Flags, people: People) -> Iterator[Notice]:
    """The levels whose rows were all dropped, if they hold enough people to be named."""
    for column in {each.name: each for each in columns}.values():
        if isinstance(column, Levels):
            lost = np.flatnonzero(column.take(kept).counts() == 0)
            if named := [column.levels[code] for code in lost if people.are_enough(column.codes == code)]:
                yield LevelsLost(column=column.name, levels=column.in_order(named))
