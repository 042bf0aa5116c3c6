"""Adding the rows of a test table to columns that are already understood."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.errors import TableError, listed
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.kinds import Levels, Usable
from reportgen.table.columns.rules import read_quantity
from reportgen.table.problems import Problems
from reportgen.table.tables import Table, followed_by


def add_rows(columns: Sequence[Usable], table: Table, origin: str) -> list[Usable]:
    """Add the rows of `table` to columns that were read from another one, which messages call `origin`."""
    if absent := [column.name for column in columns if not table.all_named(column.name)]:
        raise TableError(
            f"{table.title} lacks {listed(absent)}, which the model uses. Its columns: "
            f"{listed(table.names)}. Name them as {origin} does, or leave them out with --exclude."
        )
    indices, problems = [table.grid.find(column.name) for column in columns], Problems()
    table.grid.preload(indices)
    longer = [
        problems.attempt(table, index, partial(extend_column, column, origin=origin))
        for column, index in zip(columns, indices, strict=True)
    ]
    problems.stop_if_any()
    return list(filter(None, longer))


def extend_column(column: Usable, cells: Cells, origin: str) -> Usable:
    """Add these cells to a column, reading them as its own were: as levels, or as numbers in the same unit."""
    if isinstance(column, Levels):
        return followed_by(column, cells.spelled_like(column))
    added = read_quantity(cells, f"the column holds numbers in {origin}")
    if added.unit.removesuffix("s") != column.unit.removesuffix("s") and not added.missing.all():
        problem = f"is not in the unit of {origin} ({column.unit or 'none'}). Write both tables alike."
        raise cells.fault(int(np.argmin(added.missing)), problem)
    column = replace(column, values=np.concatenate([column.values, added.values]))
    cells.refuse_unknown_codes(column)
    return column
