"""The column that says which person each row belongs to. An animal or a household counts as a person.

Only a setting, or a name that can be nothing else, makes such a column. `questions` asks about the other candidates.
"""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from reportgen.analysis.common import Ints
from reportgen.analysis.dataset import numbered
from reportgen.errors import TableError, listed
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.identifiers import MANY_VALUES, Hint, classify_name
from reportgen.table.columns.kinds import Levels
from reportgen.table.predictors import name_hint
from reportgen.table.problems import Problems
from reportgen.table.tables import Tables
from reportgen.text import class_key

SMALL_GROUP = 20  # With more rows each on average, or with few values, a site_id or a product_id may well be levels.
PLAIN = re.compile(r"[0-9A-Za-z_/-]+")


def read_people(tables: Tables, name: str) -> Levels:
    """Read an identifier on the rows of both tables, so that P1 and p1 are one person."""
    # class_key is slow for a million identifiers, most of which need only be put in small letters.
    return tables.labels(name).renamed(lambda each: each.lower() if PLAIN.fullmatch(each) else class_key(each))


def number_groups(people: Levels) -> Ints:
    """Number the groups from 0. A row without an identifier is a group by itself."""
    return numbered(np.where(people.missing, -1 - np.arange(len(people.codes)), people.codes))


def has_repeats(cells: Cells) -> bool:
    """Whether some value is on several rows, whatever its letter case."""
    filled = len(cells.text) - cells.text.null_count
    return bool(pc.count_distinct(pc.utf8_lower(cells.text)).as_py() < filled)


def read_identifiers(tables: Tables, others: Collection[str]) -> list[Levels]:
    """Read those of these columns that are named as identifiers, of people or of small groups."""
    found = []
    for name in others:
        with suppress(TableError):  # Nobody asked for this column, so a fault in it stops nothing.
            if classify_name(name) in (Hint.PERSON, Hint.THING):
                cells = tables.main.named(name)
                if (hint := name_hint(cells)) and (tables.test or has_repeats(cells)):
                    column = read_people(tables, name)
                    if hint is Hint.PERSON or column.distinct > max(MANY_VALUES, column.filled / SMALL_GROUP):
                        found.append(column)
    return found


def find_people(tables: Tables, others: Collection[str], problems: Problems) -> Levels | None:
    """Give the column of --group, or else the identifier among the `others`, which are the columns that have no role.

    An identifier that never repeats within a table is still given, since it may show people who are in both tables.
    """
    table, settings = tables.main, tables.main.settings
    if settings.group:
        return read_people(tables, settings.group)
    identifiers = read_identifiers(tables, others)
    on_main_rows = [column.take(slice(table.rows)) for column in identifiers]
    repeating = [each for each, own in zip(identifiers, on_main_rows, strict=True) if own.counts().max() > 1]
    if repeating and settings.is_evaluation and not settings.no_group:
        check_identifiers(repeating, table.title, problems)
    return next(iter(repeating + identifiers), None)


def check_identifiers(columns: list[Levels], title: str, problems: Problems) -> None:
    """Ask which identifier makes the groups if they disagree, and whether a very common value is a person at all."""
    names = [column.name for column in columns]
    if len({number_groups(column).tobytes() for column in columns}) > 1:
        question = f"{listed(names)} each repeat, and look like identifiers. Name in --group the one to keep together."
        problems.ask(f"{title}: {question}", {name: ["people"] for name in names})
    for column in columns:
        counts = column.counts()
        if counts.max() > max(column.filled / 10, 10 * np.median(counts)):
            value = column.levels[counts.argmax()]
            question = (
                f"{value!r} is on {counts.max()} rows of the identifier {column.name!r}, far more than its other "
                "values. If it means that there is no identifier, declare it missing. If not, give --group."
            )
            problems.ask(f"{title}: {question}", {column.name: ["people"]})
            problems.columns[column.name] = {"missing": [value]}
