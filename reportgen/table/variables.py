"""From a column to what the analysis takes: a variable with its values, or subgroups."""

import re
from collections.abc import Iterator

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Floats
from reportgen.analysis.dataset import Subgroups, Variable
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.notices import Notice
from reportgen.notices.model import ReferencePassedOver
from reportgen.table.columns.kinds import Levels, Numbers, Usable

# A dash after a digit or a letter, as in 5-9, is not a sign.
NUMBER = re.compile(r"(?:(?<![\w\s])-|(?<=[\[(,;<>=]\s)-)?\d+(?:[.,]\d+)?")


def declared_reference(column: Levels, settings: Settings) -> str | None:
    typed = settings.column(column.name).reference
    return column.find(typed) if typed else None


def ordered_levels(column: Levels, settings: Settings) -> list[str]:
    """The declared reference first. The lab has only the levels of its rows; an evaluation chooses its own later."""
    present = column.levels if settings.is_evaluation else list(column.tally(~column.missing))
    declared = declared_reference(column, settings)
    return sorted(column.in_order(present), key=lambda level: level != declared)


def as_variable(column: Usable, settings: Settings) -> tuple[Variable, Floats]:
    if isinstance(column, Numbers):
        return Variable(column.name, written_unit=column.unit), column.values
    column = column.recoded(ordered_levels(column, settings))
    return Variable(column.name, tuple(column.levels)), column.values


def lost_reference(column: Usable, settings: Settings) -> Iterator[Notice]:
    """The notice for a declared reference that went with the dropped rows."""
    if isinstance(column, Levels) and (declared := declared_reference(column, settings)):
        first = ordered_levels(column, settings)[0]
        if first != declared:
            yield ReferencePassedOver(column=column.name, reference=first)


def reading_order(level: str) -> tuple[float, bool]:
    """Numbers and bands, such as <5, 5-9 and 10-17, go by value. Levels with no number, such as unknown, follow."""
    found = NUMBER.search(level.replace("−", "-"))
    return float(found[0].replace(",", ".")) if found else np.inf, "<" not in level


def as_subgroups(column: Levels, given_test: Flags | None, fewest: int) -> Subgroups:
    """With the levels of the rows that are evaluated. Those that have under the `fewest` rows will be pooled."""
    seen = column.tally(~column.missing if given_test is None else given_test)
    subject = f"--by: the column {column.name!r}"
    common = sum(count >= fewest for count in seen.values())
    if not common:
        raise TableError(
            f"{subject} has no value on {fewest} or more of the evaluated rows. "
            "Gather its values into a few classes, in a new column."
        )
    # A quantity would have most of its values pooled, which would hide that it is one.
    are_numbers = not column.ordered and all(NUMBER.fullmatch(level) for level in seen)
    limits.SUBGROUPS.enforce(len(seen) if are_numbers else common, subject)
    levels = column.in_order(list(seen))
    column = column.recoded(levels if column.ordered else sorted(levels, key=reading_order))
    return Subgroups(column.name, tuple(column.levels), column.codes)
