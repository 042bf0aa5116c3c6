"""The notices on how predictors were read: what was left out or changed, and what may have been misread."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.analysis.dataset import BLANK, Dataset
from reportgen.config.settings import Settings
from reportgen.notices import Notice
from reportgen.notices.table import (
    CodedNumbers,
    ColumnsLeftOut,
    LevelsMerged,
    NaMayBeALevel,
    PossibleCodes,
    TickBoxes,
    ZerosApart,
)
from reportgen.table.columns.cells import numbers_among
from reportgen.table.columns.identifiers import has_id_suffix, split_words
from reportgen.table.columns.kinds import FEW_VALUES, Column, Levels, Unusable
from reportgen.table.columns.numbering import FEW_CODES, Frequencies, ranks_within
from reportgen.table.columns.outcome import is_better_as_levels
from reportgen.table.columns.unknown import SAMPLED_ROWS, has_zeros_apart, shares_zeros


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


def add_quantity_notices(dataset: Dataset, settings: Settings) -> Dataset:
    """Warn of numbers that look like codes, and of zeros that may mean unknown.

    Numbers that merely could be codes are no reason to alarm the report's reader, so only the terminal lists them.
    """
    quantities = {variable.name: values for variable, values in dataset.columns() if not variable.levels}
    rows = sample_independent_rows(dataset)
    settled = {each.name for each in dataset.variables if each.written_unit or settings.column(each.name).kind}
    unsettled = [] if settings.scores else [name for name in quantities if name not in settled]
    coded = [name for name in unsettled if are_probably_codes(name, quantities[name][rows], dataset.truth[rows])]
    others = [name for name in unsettled if name not in coded]
    possible = [name for name in others if are_possibly_codes(name, quantities[name], dataset.groups)]
    zeros = find_suspect_zeros({name: each for name, each in quantities.items() if not has_true_zeros(name, settings)})
    warnings = [kind(columns=names) for kind, names in ((CodedNumbers, coded), (ZerosApart, zeros)) if names]
    reminders = (PossibleCodes(columns=possible),) if possible else ()
    return replace(dataset, notices=(*dataset.notices, *warnings), private_notices=reminders)


def sample_independent_rows(dataset: Dataset) -> Ints:
    """Choose development rows for a test of significance: one for each group, and evenly spaced in a large table."""
    rows = np.arange(len(dataset.truth)) if dataset.given_test is None else np.flatnonzero(~dataset.given_test)
    rows = rows[:: len(rows) // SAMPLED_ROWS + 1]
    return rows if dataset.groups is None else rows[np.unique(dataset.groups[rows], return_index=True)[1]]


def are_possibly_codes(name: str, values: Floats, groups: Ints | None) -> bool:
    """Whether these whole numbers could be codes, though the outcome does not show it.

    The signs are how their values are spread, a name such as N°, and never repeating within a group.
    """
    found = Frequencies.count(values[:: len(values) // SAMPLED_ROWS + 1])
    if len(found.values) < 3 or (found.values % 1).any():
        return False
    if found.could_be_labels or has_id_suffix(name):
        return True
    return groups is not None and found.values[0] == 1 and ranks_within(values[:SAMPLED_ROWS], groups[:SAMPLED_ROWS])


def find_suspect_zeros(quantities: dict[str, Floats]) -> list[str]:
    """Name the columns whose zeros lie apart from their other values, and those that are 0 on the same rows."""
    apart = {name: values for name, values in quantities.items() if has_zeros_apart(values)}
    return [
        name
        for name, values in quantities.items()
        if name in apart or any(shares_zeros(values, suspect) for suspect in apart.values())
    ]


def has_true_zeros(name: str, settings: Settings) -> bool:
    """Whether the user has said that 0 is a true value of this column."""
    return 0 in numbers_among({*settings.not_missing, *settings.column(name).not_missing})


def are_probably_codes(name: str, values: Floats, truth: Flags) -> bool:
    """Whether these are whole numbers that fit far better as levels.

    They are suspect whatever the outcome if they are named codes, or are few and scattered as 11, 24 and 93 are.
    Unless they are so named, years are never suspect, nor is a measurement, whose many values thin out.
    """
    known = ~np.isnan(values)
    values, truth = values[known], truth[known]
    if (values % 1).any() or len((found := Frequencies.count(values)).values) < 3:
        return False
    if split_words(name) & {"code", "id"}:
        return True
    if found.are_years or (len(found.values) >= FEW_VALUES and found.thin_out and not found.could_be_labels):
        return False
    if len(found.values) <= min(FEW_CODES, len(values) / 10) and np.ptp(found.values) < 2**53:
        steps = np.diff(found.values).astype(np.int64)
        # Doses and scores are multiples of one step, and counts start from 0 or 1.
        if np.median(steps) > 2 and np.gcd.reduce(steps) == 1 and found.values[0] > 1:
            return True
    return is_better_as_levels(values, truth)
