"""Keeping together the rows that are not independent: those of one person, and copies of a row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.analysis.dataset import numbered
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.table import CopiesGrouped, CopiesOnBothSides, PeopleOnBothSides, RowsGrouped
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.identifiers import MANY_VALUES, classify_name
from reportgen.table.columns.kinds import Levels, Usable, to_text
from reportgen.table.people import find_people, find_stems, read_people
from reportgen.table.tables import Tables, split_column

COPIED_SHARE = 0.1  # of the rows. Fewer copies change the estimates little.
MOST_PATTERNS = 1.5  # different whole rows, on average, among those that agree on the predictors with many values
UNLIKELY_TWIN = 0.02  # the chance that another row has the same values, were the columns independent
VARIED_PREDICTORS = 3  # with fewer predictors of many values, equal rows are no surprise


@dataclass(frozen=True)
class Grouping:
    """Each row's group, numbered from 0, and the column that gave it. Copies and stems have no column."""

    column: str | None = None
    groups: Ints | None = None
    notices: Sequence[Notice] = ()


def grouping(tables: Tables, columns: Sequence[Usable], truth: Flags, complete: Flags, test: Flags | None) -> Grouping:
    """Decide which rows of an evaluation stay together.

    `complete` flags the rows that are analysed, and `columns`, `truth` and `test` hold only those. The first of these
    that applies makes the groups: --group, an identifier that repeats, the stem of one that does not, copies of a row,
    and last a proxy, which is a measurement that is the same on all of a person's rows.
    """
    settings = tables.main.settings
    if settings.group:
        people, proxies = [read_people(tables, settings.group).take(complete)], list[Levels]()
    else:
        people, proxies = find_people(tables, columns, truth, complete)
    repeating = [column for column in people if settings.group or count_repeats(number_groups(column), test)]
    notices = shared_people_notices((repeating or people)[0], test) if people and test is not None else []
    if repeating and not settings.no_group:
        return group_by(repeating[0], settings, test, notices)
    if not settings.no_group and (stems := find_stems(tables, columns, truth, complete)):
        notices = notices or (shared_people_notices(stems, test) if test is not None else [])
        grouped = group_by(stems, settings, test, notices)
        return Grouping(None, grouped.groups, [grouped.notices[0].with_values(stems=True), *notices])

    evaluated = np.sum(complete if test is None else test)
    copies = find_copies(tables, columns, complete, fewest=COPIED_SHARE * evaluated)
    if test is not None:
        notices += shared_copies_notices(tables, copies, test)
    if settings.no_group:
        return Grouping(notices=notices)
    if copies is not None and (copied := count_repeats(copies, test)) >= COPIED_SHARE * len(copies):
        return Grouping(None, copies, [CopiesGrouped(rows=copied), *notices])
    return group_by(proxies[0], settings, test, notices) if proxies else Grouping(notices=notices)


def group_by(people: Levels, settings: Settings, test: Flags | None, notices: list[Notice]) -> Grouping:
    """Group the rows by this column. If the user did not ask for it, stop when it has too few values for the folds."""
    groups = number_groups(people)
    count = len(np.unique(groups if test is None else groups[~test]))
    if count < settings.folds and not (settings.group or settings.scores):
        raise SettingsError(
            f"{people.name!r} looks like an identifier, so the rows that share it stay together, but its {count} "
            f"values cannot fill {settings.folds} folds. Give --folds {count}, or --no-group if the rows are "
            "independent."
        )
    grouped = RowsGrouped(column=people.name, groups=int(groups.max()) + 1, rows=len(groups))
    return Grouping(people.name, groups, [grouped, *notices])


def number_groups(people: Levels) -> Ints:
    """Number the groups from 0. A row without an identifier is a group by itself."""
    return numbered(np.where(people.missing, -1 - np.arange(len(people.codes)), people.codes))


def count_repeats(groups: Ints, test: Flags | None) -> int:
    """Count the rows that share their group with an earlier row on the same side of the split."""
    return len(groups) - int(np.count_nonzero(np.bincount(groups if test is None else 2 * groups + test)))


def shared_people_notices(people: Levels, test: Flags) -> list[Notice]:
    """Warn if some identifiers are in both the development rows and the test rows."""
    tested = people.take(test).counts()
    shared = (tested > 0) & (people.take(~test).counts() > 0)
    if not shared.any():
        return []
    return [PeopleOnBothSides(column=people.name, people=int(shared.sum()), rows=int(tested[shared].sum()))]


def shared_copies_notices(tables: Tables, copies: Ints | None, test: Flags) -> list[Notice]:
    """Warn if some test rows are copies of development rows, as all are when the two files are the same."""
    shared = 0 if copies is None else np.isin(copies[test], copies[~test]).sum()
    if tables.source.test_sha256 == tables.source.sha256 and not tables.source.sheet:
        shared = test.sum()
    return [CopiesOnBothSides(rows=int(shared))] if shared else []


def find_copies(tables: Tables, columns: Sequence[Usable], complete: Flags, fewest: float) -> Ints | None:
    """Number the rows so that copies share a number.

    Return None unless at least `fewest` rows repeat another, and chance cannot explain that many.
    """
    rows = int(complete.sum())
    values = [column.values for column in columns]
    if len(values) < VARIED_PREDICTORS or rows - count_surely_distinct(values) < fewest:
        return None
    codes = [value_codes(pa.array(each)) for each in values]
    varied = [each for each in codes if each.max() + 1 > MANY_VALUES]
    if len(varied) < VARIED_PREDICTORS:
        return None
    split = split_column(tables.main.settings)
    # Rows that differ in any other column, but for an identifier, are not copies.
    seen = {"", *(column.name for column in columns), split and tables.main.spelling(split)}
    for name in dict.fromkeys(tables.main.names):
        is_shared = all(len(table.all_named(name)) == 1 for table in tables.each)
        if is_shared and name not in seen and not classify_name(name):
            texts = [to_text(table.cells(table.grid.find(name)).raw).cast(pa.large_string()) for table in tables.each]
            codes.append(value_codes(pa.concat_arrays([text.combine_chunks() for text in texts]))[complete])
    copies = row_codes(codes)
    # Animals from one site share its measurements, but differ in the other columns. Copies agree on those too.
    if copies.max() > MOST_PATTERNS * row_codes(varied).max():
        return None
    # A row of common values, such as zeros and ceilings, has twins by chance. Only the other rows' twins count.
    expected_twins = np.full(rows, float(rows))
    for each in codes:
        expected_twins *= (np.bincount(each) / rows)[each]
    return copies if count_repeats(copies[expected_twins < UNLIKELY_TWIN], None) >= fewest else None


def count_surely_distinct(values: Sequence[Floats]) -> int:
    """Count the different hashes of the rows. That is quick, and there are at least as many different rows."""
    hashes = np.zeros(len(values[0]), dtype=np.int64)
    for each in values:
        hashes += each.view(np.int64)
        hashes *= 1_000_003
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))
