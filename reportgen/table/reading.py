"""The notices on how the columns were read: what was left out, and what may have been misread."""

from collections.abc import Iterator, Sequence

from reportgen.analysis.dataset import BLANK
from reportgen.config.settings import Settings
from reportgen.notices import Notice
from reportgen.notices.table import (
    ColumnsLeftOut,
    LevelsMerged,
    NaMayBeALevel,
    TickBoxes,
    ZerosApart,
)
from reportgen.table.columns.cells import numbers_among
from reportgen.table.columns.kinds import Column, Levels, Numbers, Unusable
from reportgen.table.columns.unknown import has_zeros_apart


def column_notices(columns: Sequence[Column], settings: Settings) -> Iterator[Notice]:
    left_out = [column for column in columns if isinstance(column, Unusable)]
    for reason in dict.fromkeys(column.reason for column in left_out):
        yield ColumnsLeftOut(reason=reason, columns=[column.name for column in left_out if column.reason == reason])
    levelled = [column for column in columns if isinstance(column, Levels)]
    measured = [column for column in columns if isinstance(column, Numbers) and settings.is_evaluation]
    for kind, concerned in (
        (LevelsMerged, [each.name for each in levelled if each.respelled]),
        (TickBoxes, [each.name for each in levelled if each.levels[:-1] == [BLANK]]),
        (NaMayBeALevel, [each.name for each in levelled if each.na_may_be_a_level]),
        (ZerosApart, [each.name for each in measured if has_suspect_zeros(each, settings)]),
    ):
        if concerned:
            yield kind(columns=concerned)


def has_suspect_zeros(column: Numbers, settings: Settings) -> bool:
    true_values = numbers_among({*settings.not_missing, *settings.column(column.name).not_missing})
    return 0 not in true_values and has_zeros_apart(column.values)
