"""Finding the column that says which person, animal or other unit each row belongs to."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow.compute as pc

from reportgen.analysis.common import Flags, Ints
from reportgen.errors import TableError
from reportgen.table.columns import identifiers
from reportgen.table.columns.cells import Cells, value_codes
from reportgen.table.columns.identifiers import MANY_VALUES, Hint, name_hint
from reportgen.table.columns.kinds import FEW_VALUES, Column, Levels, Numbers, Usable
from reportgen.table.columns.outcome import sample_shows_no_likeness
from reportgen.table.columns.rules import read_column
from reportgen.table.predictors import has_identifier_name, is_insisted_on
from reportgen.table.tables import Table, Tables, split_column
from reportgen.text import class_key

PLAIN = re.compile(r"[0-9A-Za-z_/-]+")
SEARCHED_COLUMNS = 50  # from the left. Further on, only a name can point to an identifier.


def read_people(tables: Tables, name: str) -> Levels:
    """Read an identifier on the rows of both tables, so that P1 and p1 are one person."""
    # class_key is slow for a million identifiers, most of which need only be put in small letters.
    return tables.labels(name).renamed(lambda each: each.lower() if PLAIN.fullmatch(each) else class_key(each))


def find_people(
    tables: Tables, predictors: Sequence[Usable], truth: Flags, kept: Flags
) -> tuple[list[Levels], list[Levels]]:
    """Give the columns that identify people, and the measurements that could stand in for one, each list best first.

    The columns that are returned, like `predictors` and `truth`, hold only the `kept` rows.
    """
    table = tables.main
    used = {column.name for column in predictors}
    roles = {table.spelling(name) for name in (table.settings.target, split_column(table.settings)) if name}
    others = [index for index, name in enumerate(table.names) if name and name not in used | roles]
    named = [column.take(kept) for column in read_named_identifiers(tables, others)]
    named = sorted(filter(names_people, named), key=precedence)
    if any(column.counts().max() > 1 for column in named):
        return named, []

    main_rows = slice(int(kept[: table.rows].sum()))  # the test table is not searched
    candidates = list(read_candidates(table, others, truth[main_rows], np.flatnonzero(kept[: table.rows])))
    optional = [column for column in predictors if not is_insisted_on(column.name, table.settings)]
    candidates += [column.take(main_rows) for column in optional if isinstance(column, Numbers)]
    truth, people, stand_ins = truth[main_rows], list[Levels](), list[Levels]()
    likeness = {column.name: identifiers.unit_likeness(column, truth) for column in candidates}
    for column in sorted(candidates, key=lambda column: -likeness[column.name]):
        if column.name not in used and identifiers.identifies_units(column, truth):
            people.append(read_people(tables, column.name).take(kept))
        elif likeness[column.name] and not stand_ins:
            stand_ins.append(read_people(tables, column.name).take(kept))
    return people + named, stand_ins


def read_named_identifiers(tables: Tables, indices: Sequence[int]) -> Iterator[Levels]:
    """Read the columns that are named as identifiers, if their values could repeat."""
    table = tables.main
    for name in dict.fromkeys(table.names[index] for index in indices):
        if name_hint(name) not in (Hint.PERSON, Hint.THING):
            continue
        with suppress(TableError):  # nobody asked for this column, so a fault in it stops nothing
            cells = table.named(name)
            if has_identifier_name(cells) and (tables.test or has_repeats(cells)):
                yield read_people(tables, name)


def has_repeats(cells: Cells) -> bool:
    filled = len(cells.text) - cells.text.null_count
    return bool(pc.count_distinct(pc.utf8_lower(cells.text)).as_py() < filled)


def has_small_groups(column: Levels) -> bool:
    counts = column.counts()
    return bool(np.count_nonzero(counts) > FEW_VALUES and counts.max() <= counts.sum() / 5)


def names_people(column: Levels) -> bool:
    """Whether an identifier is that of people. With a few large groups it holds categories, as site_id does."""
    if name_hint(column.name) is Hint.PERSON:
        return column.filled > 0
    groups = np.count_nonzero(column.counts())
    return has_small_groups(column) and bool(groups > max(MANY_VALUES, column.filled / MANY_VALUES))


def precedence(column: Levels) -> tuple[bool, bool, int]:
    """Sort identifiers so that a person's comes before a visit's, and a household's before those of its members."""
    is_a_person = name_hint(column.name) is Hint.PERSON
    return not has_small_groups(column), not is_a_person, int(np.count_nonzero(column.counts()))


def read_candidates(table: Table, indices: Sequence[int], truth: Flags, kept: Ints) -> Iterator[Usable]:
    """Read, on the `kept` rows, the columns that may have many values with a few rows each, whatever their names."""
    head, chosen = table.head(), []
    for index in indices[:SEARCHED_COLUMNS]:
        column = read_unused(head, index)
        if isinstance(column, Usable) and identifiers.may_hold_units(column, table.rows):
            chosen.append(index)
    table.grid.preload(chosen)

    def number_values(index: int, rows: Ints) -> Ints:
        return value_codes(table.grid.cells(index).take(kept[rows]).combine_chunks())

    for index in chosen:
        if not sample_shows_no_likeness(partial(number_values, index), truth):
            column = read_unused(table, index)
            if isinstance(column, Usable):
                yield column.take(kept)


def read_unused(table: Table, index: int) -> Column | None:
    """Read a column that nobody asked for. It stops nothing: if it is doubtful it is levels, and if broken, None."""
    with suppress(TableError):
        cells = table.cells(index)
        if table.grid.find(cells.name) == index:
            with suppress(TableError):
                return read_column(cells)
            return cells.labels()
    return None
