"""Which columns serve as predictors, or as scores."""

import re
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags
from reportgen.config.settings import Settings
from reportgen.errors import TableError, listed
from reportgen.notices import Notice
from reportgen.notices.table import CodedNumbers, ColumnsLeftOut, LevelsMerged
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.counts import refuse_counts
from reportgen.table.columns.identifiers import holds_identifiers, names_an_identifier
from reportgen.table.columns.kinds import Column, Levels, Numbers, Unusable, Usable
from reportgen.table.columns.rules import as_quantity, lists_or_bytes, stored_dates, understand
from reportgen.table.tables import Table, Tables
from reportgen.threads import in_threads

MANY_LEVELS, FEW_ROWS_EACH = 20, 8
KEPT_ROWS = 2 / 3
FEWEST_FILLED = 20
FEWEST_CODES, MOST_CODES = 3, 12
REASONS = {
    "identifier": "looks like an identifier, a name or free text",
    "date": "holds dates, times or durations",
    "mostly_empty": "is more than half empty",
    "gaps": "has gaps that would drop too many rows",
    "many_levels": "has too many different values",
    "unnamed": "has no name",
    "unsupported": "holds neither numbers nor text",
}


def read_predictors(
    tables: Tables, chosen: Sequence[int], taken: set[int], development: Flags, truth: Flags
) -> tuple[list[Usable], list[Notice]]:
    """With the test table's rows. The development rows decide which columns have too many gaps."""
    table, settings = tables.main, tables.main.settings
    found = chosen_predictors(table, chosen) if chosen else default_predictors(table, taken)
    columns = usable(found, table.title)
    optional = [] if chosen else [column.name for column in columns if not settings.column(column.name).kind]
    insisted = [column.name for column in columns if column.name not in optional]
    refuse_counts(table, table.grid.find(settings.target), insisted)
    if optional and settings.drops_incomplete_rows:
        gappy = gappiest(columns, optional, development[: table.rows], truth[: table.rows])
        found = [Unusable(column.name, "gaps") if column.name in gappy else column for column in found]
        columns = usable(found, table.title)
    if tables.test and (absent := [column.name for column in columns if not tables.test.all_named(column.name)]):
        raise TableError(
            f"{tables.test.title} lacks {listed(absent)}, which the model uses. Its columns: "
            f"{listed(tables.test.names)}. Name them as {table.title} does, or leave them out with --exclude."
        )
    notices = left_out_notices(found)
    if respelled := [column.name for column in columns if isinstance(column, Levels) and column.respelled]:
        notices.append(LevelsMerged(columns=respelled))
    return list(map(tables.extended, columns)), notices


def is_mostly_empty(filled: int, rows: int, settings: Settings) -> bool:
    """Where gaps are filled they cost no row, so a sparse column is kept unless it has too few values to learn from."""
    return filled < rows / 2 and (settings.drops_incomplete_rows or filled < FEWEST_FILLED)


def flaw_of(column: Usable, settings: Settings) -> str | None:
    filled = len(column.missing) - int(column.missing.sum())
    if is_mostly_empty(filled, len(column.missing), settings):
        return "mostly_empty"
    if isinstance(column, Numbers):
        return "identifier" if holds_identifiers(column) else None
    # Dozens of levels with a few rows each are often people, whom a report must not list.
    are_many = len(column.levels) > min(max(MANY_LEVELS, filled / FEW_ROWS_EACH), limits.LEVELS.most)
    are_codes = all(level[0].isdigit() for level in column.levels[:100])
    if holds_identifiers(column) and not (are_many and are_codes):
        return "identifier"
    return "many_levels" if are_many else None


def is_named_identifier(cells: Cells) -> bool:
    if not names_an_identifier(cells.name, distinct=len(cells.raw)):
        return False
    values = cells.sample.to_pylist()
    are_measured = sum(bool(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", value)) for value in values) > len(values) / 2
    return names_an_identifier(cells.name, len(values)) and not are_measured


def chosen_column(table: Table, index: int) -> Usable:
    """A column that the user named, or gave a kind."""
    cells = table.cells(index)
    if table.settings.scores:
        # 12 % may mean a probability, which only its owner can say.
        allow_unit = cells.kind == "marker"
        column = lists_or_bytes(cells) or stored_dates(cells) or as_quantity(cells, "a score must be one", allow_unit)
    else:
        column = understand(cells)
    subject = f"{table.title}: the column {column.name!r}"
    if isinstance(column, Unusable):
        can_be_levels = column.reason == "date" and not table.settings.scores
        as_levels = ", name it in --categorical if it has few values" if can_be_levels else ""
        raise TableError(f"{subject} {REASONS[column.reason]}. Turn it into a number{as_levels}, or leave it out.")
    if isinstance(column, Levels):
        limits.LEVELS.enforce(len(column.levels), subject)
        if holds_identifiers(column):
            raise TableError(f"{subject} is text that differs on most rows, like an identifier. Leave it out.")
    return column


def default_column(table: Table, index: int) -> Column:
    """A column that nobody asked for, or why it is left out."""
    name = table.names[index]
    if not name:
        return Unusable(str(index + 1), "unnamed")
    if table.settings.column(name).kind:
        return chosen_column(table, index)
    cells = table.cells(index)
    if is_named_identifier(cells):
        return Unusable(name, "identifier")
    try:
        column = understand(cells)
    except TableError:
        if is_mostly_empty(table.rows - cells.text.null_count, table.rows, table.settings):
            return Unusable(name, "mostly_empty")
        raise
    flaw = None if isinstance(column, Unusable) else flaw_of(column, table.settings)
    return Unusable(name, flaw) if flaw else column


def read_columns(table: Table, indices: Sequence[int], chosen: bool, rows: int) -> list[Column]:
    """It stops as soon as the usable ones, on this many rows, are past a limit."""
    columns, terms = [], 0
    table.grid.preload(indices)
    for column in in_threads(partial(chosen_column if chosen else default_column, table), indices):
        columns.append(column)
        if not isinstance(column, Unusable):
            table.grid.find(column.name)  # refuses a name that is used twice
            terms += max(len(column.levels) - 1, 1) if isinstance(column, Levels) else 1
            limits.TERMS.enforce(terms, table.title)
            limits.CELLS.enforce(terms * rows, table.title)
    return columns


def chosen_predictors(table: Table, indices: Sequence[int]) -> list[Column]:
    limits.CELLS.enforce(len(indices) * table.rows, table.title)
    return read_columns(table, indices, chosen=True, rows=table.rows)


def default_predictors(table: Table, taken: Collection[int]) -> list[Column]:
    head = table.head()
    others = [index for index in range(len(table.names)) if index not in taken]
    indices = [index for index in others if table.names[index] or head.grid.cells(index).null_count < head.rows]
    if head.rows < table.rows and (len(indices) > limits.TERMS.most or len(indices) * table.rows > limits.CELLS.most):
        read_columns(head, indices, chosen=False, rows=table.rows)  # to refuse before the whole file is parsed
    return read_columns(table, indices, chosen=False, rows=table.rows)


def gappiest(columns: Sequence[Usable], optional: Collection[str], rows: Flags, truth: Flags) -> list[str]:
    """The optional columns to leave out, so that two thirds of these rows and both classes remain."""
    gaps = {column.name: column.missing[: len(rows)] for column in columns}
    rows = rows & ~np.logical_or.reduce([np.zeros_like(rows), *(gaps[name] for name in gaps if name not in optional)])
    gaps = {name: flags[rows] for name, flags in gaps.items() if flags.any() and name in optional}
    truth, lacking = truth[rows], np.zeros(rows.sum(), dtype=np.int16)
    for flags in gaps.values():
        lacking += flags
    left_out: list[str] = []
    for name in sorted(gaps, key=lambda name: -gaps[name].sum()):
        kept = truth[lacking == 0]
        is_enough = len(kept) >= KEPT_ROWS * len(truth) and kept.any() and not kept.all()
        if is_enough or len(left_out) == len(columns) - 1 or not gaps[name].any():
            break
        lacking -= gaps[name]
        left_out.append(name)
    return left_out


def usable(columns: Sequence[Column], title: str) -> list[Usable]:
    if kept := [column for column in columns if not isinstance(column, Unusable)]:
        return kept
    why = "".join(f" {each.name!r} {REASONS[each.reason]}." for each in columns[:12] if isinstance(each, Unusable))
    raise TableError(f"{title} has no usable predictor.{why} Name the predictors with --features.")


def left_out_notices(columns: Sequence[Column]) -> list[Notice]:
    by_reason: dict[str, list[str]] = {}
    for column in columns:
        if isinstance(column, Unusable):
            by_reason.setdefault(column.reason, []).append(column.name)
    return [ColumnsLeftOut(reason=reason, columns=names) for reason, names in by_reason.items()]


def coded_numbers(settings: Settings, columns: Sequence[Usable]) -> list[Notice]:
    undeclared = [] if settings.scores else [column for column in columns if not settings.column(column.name).kind]
    names = [column.name for column in undeclared if may_be_codes(column)]
    return [CodedNumbers(columns=names)] if names else []


def may_be_codes(column: Usable) -> bool:
    """A few whole values, such as the codes of regions, get one slope like any quantity."""
    if isinstance(column, Levels):
        return False
    for values in (column.values[:1000], column.values):
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) > MOST_CODES or (distinct % 1).any():
            return False
    return len(distinct) >= FEWEST_CODES
