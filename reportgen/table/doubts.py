"""The notices on how predictors were read: what was left out or changed, and what may have been misread."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.common import Flags
from reportgen.analysis.dataset import BLANK
from reportgen.config.settings import Settings
from reportgen.notices import Notice
from reportgen.notices.table import CodedNumbers, ColumnsLeftOut, LevelsMerged, NaMayBeALevel, TickBoxes, ZerosApart
from reportgen.table.columns.cells import numbers_among
from reportgen.table.columns.identifiers import Hint, name_hint, split_words
from reportgen.table.columns.kinds import Column, Levels, Numbers, Unusable, Usable
from reportgen.table.columns.outcome import fits_better_as_levels
from reportgen.table.columns.unknown import has_zeros_apart

MOST_LISTED_CODES = 12


def left_out_notices(columns: Sequence[Column]) -> list[Notice]:
    by_reason: dict[str, list[str]] = {}
    for column in columns:
        if isinstance(column, Unusable):
            by_reason.setdefault(column.reason, []).append(column.name)
    return [ColumnsLeftOut(reason=reason, columns=names) for reason, names in by_reason.items()]


def level_notices(columns: Sequence[Column]) -> Iterator[Notice]:
    """Say where spellings were merged, blanks became a level, or NA may have been one."""
    levelled = [column for column in columns if isinstance(column, Levels)]
    if names := [column.name for column in levelled if column.respelled]:
        yield LevelsMerged(columns=names)
    if names := [column.name for column in levelled if column.levels[:-1] == [BLANK]]:
        yield TickBoxes(columns=names)
    if names := [column.name for column in levelled if column.na_may_be_a_level]:
        yield NaMayBeALevel(columns=names)


def quantity_notices(columns: Sequence[Usable], settings: Settings, rows: Flags, truth: Flags) -> Iterator[Notice]:
    """Warn of numbers that may be codes, judging by these `rows`, and of zeros that may mean unknown."""
    quantities = [column for column in columns if isinstance(column, Numbers)]
    undeclared = [] if settings.scores else [each for each in quantities if not settings.column(each.name).kind]
    used = slice(None) if rows.all() else rows  # a slice copies nothing
    if names := [column.name for column in undeclared if may_be_codes(column.take(used), truth[used])]:
        yield CodedNumbers(columns=names)
    if names := [
        each.name for each in quantities if not has_true_zeros(each, settings) and has_zeros_apart(each.values)
    ]:
        yield ZerosApart(columns=names)


def has_true_zeros(column: Numbers, settings: Settings) -> bool:
    """Whether the user has said that 0 is a true value of this column."""
    return 0 in numbers_among({*settings.not_missing, *settings.column(column.name).not_missing})


def may_be_codes(column: Numbers, truth: Flags) -> bool:
    """Whether whole numbers fit far better as levels.

    A few values are suspect whatever the outcome if they are scattered, as 11, 24 and 93 are, or are named codes.
    """
    opening = column.values[:1000]
    distinct = np.unique(opening[~np.isnan(opening)])
    if (distinct % 1).any():
        return False
    if 3 <= len(distinct) <= MOST_LISTED_CODES and distinct[-1] < 2**53:
        steps = np.diff(distinct).astype(np.int64)
        are_scattered = np.median(steps) > 2 and np.gcd.reduce(steps) == 1 and distinct[0] > 1
        if are_scattered or "code" in split_words(column.name) or name_hint(column.name) is Hint.THING:
            return True
    return fits_better_as_levels(column.values, truth)
