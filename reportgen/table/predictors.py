"""Choosing and reading the columns that serve as predictors, or as scores."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags
from reportgen.config.settings import Settings
from reportgen.errors import TableError, listed
from reportgen.table.columns import identifiers
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.identifiers import Hint
from reportgen.table.columns.kinds import FEW_VALUES, REASONS, Column, Levels, Numbers, Unusable, Usable
from reportgen.table.columns.rules import read_quantity, read_with_ticks, reject_lists_or_bytes, reject_stored_dates
from reportgen.table.problems import Problems
from reportgen.table.tables import Table
from reportgen.text import is_among
from reportgen.threads import in_threads

KEPT_SHARE = 2 / 3  # of the rows, where incomplete ones are dropped
FEWEST_FILLED = 20  # for a column that is more than half empty to be kept
DECIMAL_NUMBER = re.compile(r"-?\d+[.,]\d*[1-9]\d*")


def read_predictors(table: Table, chosen: Sequence[int], taken: Collection[int], problems: Problems) -> list[Column]:
    """Read the `chosen` columns or, if there are none, all the columns that another role has not `taken`."""
    if chosen:
        limits.CELLS.enforce(len(chosen) * table.rows, table.title)
        return read_columns(table, chosen, table.rows, problems)
    head = table.head()
    others = [index for index in range(len(table.names)) if index not in taken]
    indices = [index for index in others if table.names[index] or head.grid.cells(index).null_count < head.rows]
    if head.rows < table.rows and (len(indices) > limits.TERMS.most or len(indices) * table.rows > limits.CELLS.most):
        read_columns(head, indices, table.rows, Problems())  # to refuse a huge table before it is parsed whole
    return read_columns(table, indices, table.rows, problems)


def read_columns(table: Table, indices: Sequence[int], rows: int, problems: Problems) -> list[Column]:
    """Read these columns, of a table that has this many `rows`.

    Too many usable columns, or too many cells, stop the reading at once.
    """

    def attempt(index: int) -> tuple[Column | None, Problems]:
        own = Problems()  # each thread has its own, so that problems are listed in the order of the columns
        return own.attempt(table, index, partial(read_predictor, table)), own

    columns, usable = [], 0
    table.grid.preload(indices)
    for column, own in in_threads(attempt, indices, table.rows * len(indices)):
        problems.add(own)
        if column:
            columns.append(column)
        if isinstance(column, Usable):
            usable += 1
            limits.TERMS.enforce(usable, table.title)
            limits.CELLS.enforce(usable * rows, table.title)
    return columns


def check_terms(columns: Sequence[Column], title: str, problems: Problems) -> None:
    """Note a problem if the columns have too many terms in all, and name those that have the most."""
    levels = Counter({each.name: len(each.levels) - 1 for each in columns if isinstance(each, Levels)})
    try:
        limits.TERMS.enforce(levels.total() + sum(isinstance(each, Numbers) for each in columns), title)
    except TableError as error:
        problems.errors.append(TableError(f"{error} These have the most: {listed(dict(levels.most_common(3)))}."))


def read_predictor(table: Table, cells: Cells) -> Column | None:
    """Read one column. Return None if it only repeats an earlier column of the same name."""
    if not cells.name:
        return Unusable(str(cells.index + 1), "unnamed")
    is_chosen = is_insisted_on(cells.name, table.settings)
    column = read_chosen(cells, table) if is_chosen else read_optional(cells, table.settings)
    if isinstance(column, Unusable):
        return column
    if cells.is_categorical and isinstance(column, Levels):
        limits.LEVELS.enforce(len(column.levels), f"{table.title}: the column {column.name!r}")
    cells.refuse_unknown_codes(column)
    return column if table.grid.find(cells.name) == cells.index else None


def is_insisted_on(name: str, settings: Settings) -> bool:
    """Whether the user asked for this predictor, by naming it or by giving it a kind."""
    return bool(settings.features or settings.scores or settings.column(name).kind or is_among(name, settings.added))


def read_chosen(cells: Cells, table: Table) -> Usable:
    """Read a column that the user asked for, and stop if it cannot serve."""
    are_scores = bool(table.settings.scores)
    if are_scores:
        allow_unit = cells.kind in ("marker", "percent")  # 12 % may or may not be a probability, so the user must say
        column = (
            reject_lists_or_bytes(cells)
            or reject_stored_dates(cells)
            or read_quantity(cells, "a score must be one", allow_unit)
        )
    else:
        column = read_with_ticks(cells)
    subject = f"{table.title}: the column {column.name!r}"
    if isinstance(column, Unusable):
        can_be_levels = column.reason == "date" and not are_scores
        as_levels = ", name it in --categorical if it has few values" if can_be_levels else ""
        raise TableError(f"{subject} {REASONS[column.reason]}. Turn it into a number{as_levels}, or leave it out.")
    if isinstance(column, Numbers) and cells.kind == "percent":
        return Numbers(column.name, (column.values / 100).round(14))
    if isinstance(column, Levels):
        limits.LEVELS.enforce(len(column.levels), subject)
        if column.is_mostly_unique:
            raise TableError(f"{subject} is text that differs on most rows, like an identifier. Leave it out.")
    return column


def read_optional(cells: Cells, settings: Settings) -> Column:
    """Read a column that nobody asked for, or give the reason to leave it out, if that reason is certain."""
    rows, hint = len(cells.raw), None if cells.is_categorical else name_hint(cells)
    if hint is Hint.PERSON:
        return Unusable(cells.name, "identifier")
    try:
        column = cells.labels() if hint else read_with_ticks(cells)
    except TableError:  # A column that is left out anyway need not be mended.
        if hint or is_mostly_empty(rows - cells.text.null_count, rows, settings):
            return Unusable(cells.name, "identifier" if hint else "mostly_empty")
        raise
    if isinstance(column, Unusable):
        return column
    if is_mostly_empty(column.filled, rows, settings):
        return Unusable(cells.name, "mostly_empty")
    if isinstance(column, Levels):
        is_identifier = len(column.levels) == column.filled > 2
    else:
        is_identifier = identifiers.looks_like_row_id(column)
    return Unusable(cells.name, "identifier") if is_identifier else column


def name_hint(cells: Cells) -> Hint | None:
    """What the column's name suggests, if its values allow it: they are many enough, and are not measurements."""
    hint = identifiers.classify_name(cells.name)
    if not hint or reject_lists_or_bytes(cells):
        return None
    values = cells.sample.to_pylist()
    if sum(bool(DECIMAL_NUMBER.fullmatch(value)) for value in values) > len(values) / 2:
        return None
    too_few = {Hint.PERSON: 2, Hint.THING: FEW_VALUES}.get(hint, identifiers.HANDFUL)
    return hint if len(values) > too_few else None


def is_mostly_empty(filled: int, rows: int, settings: Settings) -> bool:
    """Where gaps are filled they cost no row, so a sparse column is kept unless it has too few values to learn from."""
    return filled < rows / 2 and (settings.drops_incomplete_rows or filled < FEWEST_FILLED)


def leave_out_costly_gaps(columns: Sequence[Column], settings: Settings, rows: Flags, truth: Flags) -> list[Column]:
    """Where incomplete rows are dropped, leave out the optional columns whose gaps would cost too many of `rows`."""
    usable = [each for each in columns if isinstance(each, Usable)]
    optional = [each.name for each in usable if not is_insisted_on(each.name, settings)]
    costly = find_costly_gaps(usable, optional, rows, truth) if optional and settings.drops_incomplete_rows else []
    return [Unusable(each.name, "gaps") if each.name in costly else each for each in columns]


def find_costly_gaps(columns: Sequence[Usable], optional: Collection[str], rows: Flags, truth: Flags) -> list[str]:
    """Name the `optional` columns to leave out, emptiest first, until two thirds of the rows and both classes remain.

    Rows that lack a column that is not optional are lost in any case, and do not count.
    """
    for column in columns:
        if column.name not in optional:
            rows = rows & ~column.missing
    gaps = {column.name: column.missing[rows] for column in columns if column.name in optional}
    truth, gaps_by_row = truth[rows], np.zeros(rows.sum(), dtype=np.int16)
    for flags in gaps.values():
        gaps_by_row += flags
    left_out: list[str] = []
    for name in sorted(gaps, key=lambda name: -gaps[name].sum()):
        kept = truth[gaps_by_row == 0]
        is_enough = len(kept) >= KEPT_SHARE * len(truth) and kept.any() and not kept.all()
        if is_enough or len(left_out) == len(columns) - 1 or not gaps[name].any():
            break
        gaps_by_row -= gaps[name]
        left_out.append(name)
    return left_out


def require_usable(columns: Sequence[Column], title: str) -> None:
    """If every column was left out, stop and say why."""
    reasons = [f" {each.name!r} {REASONS[each.reason]}." for each in columns if isinstance(each, Unusable)]
    if len(reasons) == len(columns):
        raise TableError(
            f"{title} has no usable predictor.{''.join(reasons[:12])} Name the predictors with --features."
        )
