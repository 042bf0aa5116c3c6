"""Finding the column that says which person each row belongs to. An animal or a household counts as a person."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from reportgen.analysis.common import Flags, Ints
from reportgen.errors import TableError
from reportgen.table.columns import identifiers
from reportgen.table.columns.cells import Cells, value_codes
from reportgen.table.columns.identifiers import MANY_VALUES, Hint, classify_name
from reportgen.table.columns.kinds import FEW_VALUES, Column, Levels, Numbers, Usable
from reportgen.table.columns.outcome import FEWEST_ROWS_EACH, LARGEST_SHARE, is_clustered_in_sample
from reportgen.table.columns.rules import read_column
from reportgen.table.predictors import has_identifier_name, is_insisted_on
from reportgen.table.tables import Table, Tables, split_column
from reportgen.text import class_key

PLAIN = re.compile(r"[0-9A-Za-z_/-]+")
LAST_NUMBER = re.compile(r"(?<!\d)\d+\D*$")  # with what follows it, such as a file's extension
MOST_ROWS_IF_UNSURE = 20  # on average for each value, when a name such as mouse_id does not say that they are people
SEARCHED_COLUMNS = 50  # from the left. Further on, only a name can point to an identifier.


def read_people(tables: Tables, name: str) -> Levels:
    """Read an identifier on the rows of both tables, so that P1 and p1 are one person."""
    # class_key is slow for a million identifiers, most of which need only be put in small letters.
    return tables.labels(name).renamed(lambda each: each.lower() if PLAIN.fullmatch(each) else class_key(each))


class PeopleColumns(NamedTuple):
    """The columns by which rows could be grouped into people, the best first."""

    identifiers: list[Levels]
    proxies: list[Levels]  # measurements that are the same on all of a person's rows, such as income


def find_people(tables: Tables, predictors: Sequence[Usable], truth: Flags, kept: Flags) -> PeopleColumns:
    """Look for people first by the columns' names and then, if no named identifier repeats, by the outcome.

    `kept` flags the rows that are analysed. `predictors`, `truth` and the result hold only those rows.
    """
    table = tables.main
    used = {column.name for column in predictors}
    roles = {table.spelling(name) for name in (table.settings.target, split_column(table.settings)) if name}
    others = [index for index, name in enumerate(table.names) if name and name not in used | roles]
    named = [column.take(kept) for column in read_named_identifiers(tables, others)]
    named = sorted(filter(is_person_id, named), key=rank_identifier)
    if any(column.counts().max() > 1 for column in named):
        return PeopleColumns(named, [])

    row_numbers = np.flatnonzero(kept[: table.rows])  # the test table is not searched
    main_rows = slice(len(row_numbers))
    truth = truth[main_rows]
    candidates = list(read_candidates(table, others, truth, row_numbers))
    on_main_rows = [column.take(main_rows) for column in predictors]
    optional = [column for column in on_main_rows if not is_insisted_on(column.name, table.settings)]
    candidates += [column for column in optional if isinstance(column, Numbers)]
    correlations = {column.name: identifiers.measure_clustering(column, truth) for column in candidates}
    found, proxies = list[Levels](), list[Levels]()
    for column in sorted(candidates, key=lambda column: -correlations[column.name]):
        if column.name not in used and identifiers.looks_like_person_id(column, truth, on_main_rows):
            found.append(read_people(tables, column.name).take(kept))
        elif correlations[column.name] and isinstance(column, Numbers) and not proxies:
            proxies.append(read_people(tables, column.name).take(kept))
    return PeopleColumns(found + named, proxies)


def find_stems(tables: Tables, predictors: Sequence[Usable], truth: Flags, kept: Flags) -> Levels | None:
    """Look for people inside identifiers of rows, as S01 is in S01_1 and S01_2. The outcome must bear them out."""
    head, used = tables.main.head(), {column.name for column in predictors}
    main_rows = slice(int(kept[: tables.main.rows].sum()))  # the test table is not searched
    for index, name in enumerate(head.names[:SEARCHED_COLUMNS]):
        column = read_leniently(head, index) if name and name not in used else None
        if not isinstance(column, Levels) or not identifiers.is_mostly_unique(column):
            continue
        if FEW_VALUES < len(cut_to_stems(column).levels) <= column.filled / FEWEST_ROWS_EACH:
            stems = cut_to_stems(read_people(tables, name)).take(kept)
            if identifiers.measure_clustering(stems.take(main_rows), truth[main_rows]):
                return stems
    return None


def cut_to_stems(column: Levels) -> Levels:
    return column.renamed(partial(LAST_NUMBER.sub, ""))


def read_named_identifiers(tables: Tables, indices: Sequence[int]) -> Iterator[Levels]:
    """Read the columns that are named as identifiers, if their values could repeat."""
    table = tables.main
    for name in dict.fromkeys(table.names[index] for index in indices):
        if classify_name(name) not in (Hint.PERSON, Hint.THING):
            continue
        with suppress(TableError):  # nobody asked for this column, so a fault in it stops nothing
            cells = table.named(name)
            if has_identifier_name(cells) and (tables.test or has_repeats(cells)):
                yield read_people(tables, name)


def has_repeats(cells: Cells) -> bool:
    """Whether some value is on several rows, whatever its letter case."""
    filled = len(cells.text) - cells.text.null_count
    return bool(pc.count_distinct(pc.utf8_lower(cells.text)).as_py() < filled)


def has_small_groups(column: Levels) -> bool:
    """Whether there are over ten values, none of which holds more than a fifth of the rows."""
    counts = column.counts()
    return bool(np.count_nonzero(counts) > FEW_VALUES and counts.max() <= LARGEST_SHARE * counts.sum())


def is_person_id(column: Levels) -> bool:
    """Whether a column that is named as an identifier is that of people, and not of categories such as sites."""
    if classify_name(column.name) is Hint.PERSON:
        return column.filled > 0
    groups = np.count_nonzero(column.counts())
    return has_small_groups(column) and bool(groups > max(MANY_VALUES, column.filled / MOST_ROWS_IF_UNSURE))


def rank_identifier(column: Levels) -> tuple[bool, bool, int]:
    """Give a key that sorts a person's identifier before a visit's, and a household's before its members'."""
    is_a_person = classify_name(column.name) is Hint.PERSON
    return not has_small_groups(column), not is_a_person, int(np.count_nonzero(column.counts()))


def read_candidates(table: Table, indices: Sequence[int], truth: Flags, row_numbers: Ints) -> Iterator[Usable]:
    """Read, on these rows, the columns that could identify people, whatever their names.

    A large file is costly to go through, so a column must first pass on its first rows, then on a sample.
    """
    head, chosen = table.head(), []
    for index in indices[:SEARCHED_COLUMNS]:
        column = read_leniently(head, index)
        # The first rows of the file may hold fewer people than the first rows that are analysed.
        if isinstance(column, Usable) and identifiers.could_be_person_id(column, table.rows, identifiers.HANDFUL):
            chosen.append(index)
    table.grid.preload(chosen)

    def encode_cells(index: int, sampled: Ints) -> Ints:
        """Give one number for each different cell of a column, on the sampled rows."""
        return value_codes(table.grid.cells(index).take(row_numbers[sampled]).combine_chunks())

    for index in chosen:
        if is_clustered_in_sample(partial(encode_cells, index), truth):
            column = read_leniently(table, index)
            if isinstance(column, Usable):
                yield column.take(row_numbers)


def read_leniently(table: Table, index: int) -> Column | None:
    """Read a column that is not a predictor, and whose faults must therefore not stop the build.

    If its meaning is in doubt, read it as levels. Return None if it cannot be read, or repeats another column.
    """
    with suppress(TableError):
        cells = table.cells(index)
        if table.grid.find(cells.name) == index:
            with suppress(TableError):
                return read_column(cells)
            return cells.labels()
    return None
