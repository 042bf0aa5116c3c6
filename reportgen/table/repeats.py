"""Keeping together the rows that are not independent: those of one person, and copies of a row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analysis.common import Flags, Ints, count_true
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.people import People
from reportgen.config.settings import Settings
from reportgen.notices import Notice
from reportgen.notices.table import CopiesGrouped, CopiesOnBothSides, PeopleOnBothSides, RowsGrouped
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.identifiers import Hint, classify_name
from reportgen.table.columns.kinds import FEW_VALUES, Levels, Usable, to_text
from reportgen.table.people import number_groups
from reportgen.table.tables import Table, Tables, split_column
from reportgen.text import is_among

COPIED_SHARE = 0.1  # of the rows. Fewer copies change the estimates little.
CENTRE_ROWS = 20  # on average, for groups that may be hospitals or years


def with_groups(
    dataset: Dataset, tables: Tables, people: Levels | None, columns: Sequence[Usable], kept: Flags
) -> Dataset:
    """Decide which rows of an evaluation stay together: those of one of the `people`, or else copies of a row.

    `kept` flags the rows of the tables that are analysed. The other arguments hold only those.
    """
    settings, test = tables.main.settings, dataset.given_test
    notices = shared_people_notices(people, test) if people and test is not None else []
    group, groups = None, None if settings.no_group or not people else number_groups(people)
    if people and groups is not None and (settings.group or count_repeats(groups, test)):
        group = people.name
        notices.append(RowsGrouped(column=group, groups=int(groups.max()) + 1, rows=len(groups)))
    else:
        groups = find_copies(tables.each, columns, kept, evaluated=count_true(kept if test is None else test))
        if test is not None:
            notices += shared_copies_notices(tables, groups, test)
        if groups is None or settings.no_group or count_repeats(groups, test) < COPIED_SHARE * len(groups):
            groups = None
        else:
            notices.append(CopiesGrouped(rows=count_repeats(groups, test)))
    persons = People(None if are_centres(group, groups, settings) else groups, settings.min_people)
    return replace(dataset, group=group, groups=groups, people=persons, notices=(*dataset.notices, *notices))


def are_centres(name: str | None, groups: Ints | None, settings: Settings) -> bool:
    """Whether the groups are hospitals or years, whose rows are different people. Any other group is one person.

    Centres are large, and are either few or published as subgroups. A name such as patient_id rules them out.
    """
    if groups is None or not name or classify_name(name) not in (None, Hint.THING):
        return False
    count = groups.max() + 1
    return bool(len(groups) >= CENTRE_ROWS * count and (count <= FEW_VALUES or is_among(name, settings.by)))


def count_repeats(groups: Ints, test: Flags | None) -> int:
    """Count the rows that share their group with an earlier row on the same side of the split."""
    return len(groups) - count_true(np.bincount(groups if test is None else 2 * groups + test))


def shared_people_notices(people: Levels, test: Flags) -> list[Notice]:
    """Warn if some identifiers are in both the development rows and the test rows."""
    tested = people.take(test).counts()
    shared = (tested > 0) & (people.take(~test).counts() > 0)
    if not shared.any():
        return []
    return [PeopleOnBothSides(column=people.name, people=count_true(shared), rows=int(tested[shared].sum()))]


def shared_copies_notices(tables: Tables, copies: Ints | None, test: Flags) -> list[Notice]:
    """Warn if some test rows are copies of development rows, as all are when the two files are the same."""
    shared = 0 if copies is None else np.isin(copies[test], copies[~test]).sum()
    if tables.source.test_sha256 == tables.source.sha256 and not tables.source.sheet:
        shared = test.sum()
    return [CopiesOnBothSides(rows=int(shared))] if shared else []


def find_copies(tables: Sequence[Table], columns: Sequence[Usable], rows: Flags, evaluated: int) -> Ints | None:
    """Number these `rows` of the tables so that copies share a number. `columns` are the predictors on those rows.

    Return None unless the copies are a tenth of the `evaluated` rows, and chance cannot explain them.
    """
    fewest_copies = COPIED_SHARE * evaluated
    bits = [column.values.view(np.int64) for column in columns]
    if not bits or rows.sum() - count_different(sum(hash_terms(bits))) < fewest_copies:
        return None
    codes, main = list(map(value_codes, bits)), tables[0]
    # Rows that differ in any other column are not copies, unless that column only numbers the rows.
    split = split_column(main.settings)
    seen = {"", *(column.name for column in columns), split and main.spelling(split)}
    for name in dict.fromkeys(main.names):
        if name not in seen and not classify_name(name) and all(len(table.all_named(name)) == 1 for table in tables):
            texts = [to_text(table.named(name).raw).cast(pa.large_string()).combine_chunks() for table in tables]
            codes.append(value_codes(pa.concat_arrays(texts))[rows])
    copies = row_codes(codes)
    if count_repeats(copies, None) < fewest_copies:
        return None
    # Where rows are alike by chance, near copies, which differ in one column, are at least as common as exact ones.
    patterns, repeated = copies.max() + 1, np.count_nonzero(np.bincount(copies) > 1)
    hashes = sum(hash_terms(codes))
    near = sum(patterns - count_different(hashes - term) for term in hash_terms(codes))
    return copies if repeated >= max(2 * near, FEW_VALUES) else None


def hash_terms(columns: Sequence[Ints]) -> Iterator[Ints]:
    """Weigh each column by an arbitrary odd number. The sum of any of these terms is then a hash of their columns."""
    return map(np.multiply, columns, np.random.default_rng(0).integers(2**62, size=len(columns)) | 1)


def count_different(hashes: Any) -> int:
    return 1 + count_true(np.diff(np.sort(hashes)))
