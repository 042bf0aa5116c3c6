"""Rows that belong together: those of one person, and copies of a row."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.common import Flags, Ints
from reportgen.analysis.dataset import numbered
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.table import CopiesGrouped, CopiesOnBothSides, PeopleOnBothSides, RowsGrouped
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.identifiers import IDENTIFIERS, names_a_person, names_an_identifier, words_of
from reportgen.table.columns.kinds import FEW_VALUES, Levels, Numbers, Usable, text_of
from reportgen.table.columns.predictors import is_named_identifier
from reportgen.table.tables import Tables, test_column
from reportgen.text import class_key

PLAIN = re.compile(r"[0-9A-Za-z_/-]+")
MANY_VALUES = 20
COPIED_SHARE, VARIED_PREDICTORS = 0.1, 3


@dataclass(frozen=True)
class Grouping:
    column: str | None = None
    groups: Ints | None = None
    notices: Sequence[Notice] = ()


def read_people(tables: Tables, name: str) -> Levels:
    # Most identifiers are plain, and there may be a million.
    return tables.labels(name).renamed(lambda each: each.lower() if PLAIN.fullmatch(each) else class_key(each))


def grouping(tables: Tables, columns: Sequence[Usable], truth: Flags, complete: Flags, test: Flags | None) -> Grouping:
    """The evaluation edition's. `columns`, `truth` and `test` are those of the `complete` rows, which are kept."""
    settings = tables.main.settings
    if settings.group:
        people = [read_people(tables, settings.group).take(complete)]
    else:
        found = identifier_columns(tables, taken={column.name for column in columns})
        people = [column for each in found if is_of_people(column := each.take(complete))]
    repeating = [column for column in people if settings.group or repeats(own_groups(column), test)]
    repeating.sort(key=precedence)
    notices = shared_people_notices((repeating or people)[0], test) if people and test is not None else []

    if repeating and not settings.no_group:
        name, groups = repeating[0].name, own_groups(repeating[0])
        count = len(np.unique(groups if test is None else groups[~test]))
        if count < settings.folds and not (settings.group or settings.scores):
            raise SettingsError(
                f"{name!r} looks like an identifier, so the rows that share it stay together, but its {count} values "
                f"cannot fill {settings.folds} folds. Give --folds {count}, or --no-group if the rows are independent."
            )
        grouped = RowsGrouped(column=name, groups=int(groups.max()) + 1, rows=len(groups))
        return Grouping(name, groups, [grouped, *notices])

    evaluated = np.sum(complete if test is None else test)
    copies = copies_of(tables, columns, complete, fewest=COPIED_SHARE * evaluated)
    if test is not None:
        notices += shared_copies_notices(tables, copies, test)
    if copies is not None and (copied := repeats(copies, test)) >= COPIED_SHARE * len(copies) and not settings.no_group:
        return Grouping(None, copies, [CopiesGrouped(rows=copied), *notices])
    return Grouping(notices=notices)


def identifier_columns(tables: Tables, taken: Collection[str]) -> Iterable[Levels]:
    table = tables.main
    for index, name in enumerate(table.names):
        is_candidate = names_a_person(name) or words_of(name) & IDENTIFIERS
        if not is_candidate or name in taken or table.names.count(name) > 1:
            continue
        cells = table.named(name)
        if pa.types.is_nested(cells.raw.type) or not is_named_identifier(cells):
            continue
        if tables.test or pc.count_distinct(pc.utf8_lower(cells.text)).as_py() < table.rows - cells.text.null_count:
            yield read_people(tables, table.names[index])


def has_small_groups(column: Levels) -> bool:
    counts = column.counts()
    return bool(np.count_nonzero(counts) > FEW_VALUES and counts.max() <= counts.sum() / 5)


def is_of_people(column: Levels) -> bool:
    """Unless its name leaves no doubt, a column of a few large groups holds categories, as site_id does."""
    groups = np.count_nonzero(column.counts())
    if names_a_person(column.name):
        return has_small_groups(column) or bool(words_of(column.name) & IDENTIFIERS and groups > 2)
    return has_small_groups(column) and bool(groups > max(MANY_VALUES, column.counts().sum() / MANY_VALUES))


def precedence(column: Levels) -> tuple[bool, bool, int]:
    """A person's identifier comes before a visit's, and a household's holds those of its people."""
    return not has_small_groups(column), not names_a_person(column.name), int(np.count_nonzero(column.counts()))


def own_groups(people: Levels) -> Ints:
    """A row without an identifier is a group by itself."""
    return numbered(np.where(people.missing, -1 - np.arange(len(people.codes)), people.codes))


def repeats(groups: Ints, test: Flags | None) -> int:
    """How many rows share their group with an earlier row on the same side."""
    return len(groups) - int(np.count_nonzero(np.bincount(groups if test is None else 2 * groups + test)))


def shared_people_notices(people: Levels, test: Flags) -> list[Notice]:
    tested = people.take(test).counts()
    shared = (tested > 0) & (people.take(~test).counts() > 0)
    if not shared.any():
        return []
    return [PeopleOnBothSides(column=people.name, people=int(shared.sum()), rows=int(tested[shared].sum()))]


def shared_copies_notices(tables: Tables, copies: Ints | None, test: Flags) -> list[Notice]:
    shared = 0 if copies is None else np.isin(copies[test], copies[~test]).sum()
    if tables.source.test_sha256 == tables.source.sha256 and not tables.source.sheet:
        shared = test.sum()
    return [CopiesOnBothSides(rows=int(shared))] if shared else []


def copies_of(tables: Tables, columns: Sequence[Usable], complete: Flags, fewest: float) -> Ints | None:
    """Each row's group of copies, if this many rows repeat another and chance cannot explain it."""
    rows = int(complete.sum())
    values = [column.values if isinstance(column, Numbers) else column.codes for column in columns]
    if len(values) < VARIED_PREDICTORS or rows - distinct_at_least(values) < fewest:
        return None
    codes = [value_codes(pa.array(each)) for each in values]
    if sum(each.max() + 1 > MANY_VALUES for each in codes) < VARIED_PREDICTORS:
        return None
    split = test_column(tables.main.settings)
    passed = {"", *(column.name for column in columns), split and tables.main.spelling(split)}
    for name in dict.fromkeys(tables.main.names):
        is_shared = all(len(table.all_named(name)) == 1 for table in tables.each)
        if is_shared and name not in passed and not names_an_identifier(name, rows):
            texts = [text_of(table.cells(table.grid.find(name)).raw).cast(pa.large_string()) for table in tables.each]
            codes.append(value_codes(pa.concat_arrays([text.combine_chunks() for text in texts]))[complete])
    copies = row_codes(codes)
    copied = repeats(copies, None)
    by_chance = rows**2 / 2 * np.prod([np.sum((np.bincount(each) / len(each)) ** 2) for each in codes])
    return copies if copied >= fewest and by_chance < copied / 2 else None


def distinct_at_least(values: Sequence[np.ndarray]) -> int:
    """Quick to count, since rows whose weighted sums differ are different."""
    sums = sum(np.sqrt(weight) * each for weight, each in enumerate(values, 2))
    return 1 + int(np.count_nonzero(np.diff(np.sort(sums))))
