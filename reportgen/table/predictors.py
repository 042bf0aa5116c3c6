"""Which columns serve as predictors."""

import re
from collections.abc import Sequence
from functools import partial

from reportgen import limits
from reportgen.analysis.common import Notice, notice
from reportgen.errors import TableError
from reportgen.table.columns import Column, ColumnReader, Levels, Numbers, Unusable
from reportgen.table.grid import Grid
from reportgen.table.identifiers import holds_identifiers, names_an_identifier, words_of
from reportgen.threads import in_threads

MANY_LEVELS, FEW_ROWS_EACH = 20, 8
REASONS = {
    "identifier": "looks like an identifier or a name",
    "date": "holds dates or times",
    "mostly_empty": "is more than half empty",
    "many_levels": "has too many different values",
    "unnamed": "has no name",
    "unsupported": "holds neither numbers nor text",
}


def flaw_of(column: Numbers | Levels) -> str | None:
    filled = len(column.missing) - int(column.missing.sum())
    if filled < len(column.missing) / 2:
        return "mostly_empty"
    if holds_identifiers(column):
        return "identifier"
    # Dozens of levels with a few rows each are often people, whom a report must not list.
    most = min(max(MANY_LEVELS, filled / FEW_ROWS_EACH), limits.LEVELS.most)
    return "many_levels" if isinstance(column, Levels) and len(column.levels) > most else None


def examine(grid: Grid, reader: ColumnReader, index: int) -> Column:
    """A column that nobody asked for, or why it is left out."""
    name = grid.names[index]
    if not name:
        return Unusable(str(index + 1), "unnamed")
    if names_an_identifier(name, distinct=len(grid.lines)) or "date" in words_of(name):
        values = reader.glance(index)
        measured = sum(bool(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", value)) for value in values) > len(values) / 2
        if "date" in words_of(name) and len(values) > 2:
            return Unusable(name, "date")
        if names_an_identifier(name, len(values)) and not measured:
            return Unusable(name, "identifier")
    try:
        column = reader.predictor(index)
    except TableError:
        if reader.empty_share(index) > 0.5:
            return Unusable(name, "mostly_empty")
        raise
    flaw = None if isinstance(column, Unusable) else flaw_of(column)
    return Unusable(name, flaw) if flaw else column


def enforce_size(columns: Sequence[Numbers | Levels], grid: Grid) -> None:
    terms = sum(max(len(each.levels) - 1, 1) if isinstance(each, Levels) else 1 for each in columns)
    limits.TERMS.enforce(terms, grid.title)
    limits.CELLS.enforce(terms * len(grid.lines), grid.title)


def chosen_predictors(grid: Grid, reader: ColumnReader, indices: Sequence[int]) -> list[Numbers | Levels]:
    limits.CELLS.enforce(len(indices) * len(grid.lines), grid.title)
    columns: list[Numbers | Levels] = []
    for column in in_threads(reader.predictor, indices):
        subject = f"{grid.title}: the column {column.name!r}"
        if isinstance(column, Unusable):
            raise TableError(f"{subject} {REASONS[column.reason]}. Turn it into a number, or leave it out.")
        if isinstance(column, Levels):
            limits.LEVELS.enforce(len(column.levels), subject)
            if holds_identifiers(column):
                raise TableError(f"{subject} is text that differs on most rows, like an identifier. Leave it out.")
        columns.append(column)
        enforce_size(columns, grid)
    return columns


def usable_predictors(grid: Grid, reader: ColumnReader, taken: set[int]) -> tuple[list[Numbers | Levels], list[Notice]]:
    others = [index for index in range(len(grid.names)) if index not in taken]
    candidates = [index for index in others if grid.names[index] or grid.cells(index).null_count < len(grid.lines)]
    columns: list[Numbers | Levels] = []
    left_out: dict[str, list[str]] = {}
    for column in in_threads(partial(examine, grid, reader), candidates):
        if isinstance(column, Unusable):
            left_out.setdefault(column.reason, []).append(column.name)
        else:
            grid.find(column.name)  # refuses a name that is used twice
            columns.append(column)
            enforce_size(columns, grid)
    if not columns:
        why = "".join(f" {name!r} {REASONS[reason]}." for reason, names in left_out.items() for name in names)
        raise TableError(f"{grid.title} has no usable predictor.{why} Name the predictors with --features.")
    return columns, [notice("columns_left_out", reason=reason, columns=names) for reason, names in left_out.items()]
