"""From a column to what the analysis takes: a variable with its values, or subgroups."""

import re
from collections.abc import Iterator

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Floats
from reportgen.analysis.dataset import AND_OTHER, SMALLEST_AGGREGATE, Subgroups, Variable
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
    present = column.levels if settings.edition == "evaluation" else list(column.tally(~column.missing))
    declared = declared_reference(column, settings)
    return sorted(column.in_order(present), key=lambda level: level != declared)


def as_variable(column: Usable, settings: Settings) -> tuple[Variable, Floats]:
    if isinstance(column, Numbers):
        return Variable(column.name, written_unit=column.unit), column.values
    column = column.recoded(ordered_levels(column, settings))
    return Variable(column.name, tuple(column.levels)), column.values


def as_column(variable: Variable) -> Usable:
    """A column of no rows, which tells the reader how a variable is written in a new table."""
    if variable.levels:
        levels = [level.removesuffix(AND_OTHER) for level in variable.levels]
        return Levels(variable.name, np.empty(0, dtype=np.int64), levels)
    return Numbers(variable.name, np.empty(0), variable.written_unit)


def values_for(variable: Variable, column: Usable) -> Floats:
    """A new table's column, as the values of a variable of the model."""
    return column.values if isinstance(column, Numbers) else variable.recode(column.values, column.levels)


def lost_reference(column: Usable, settings: Settings) -> Iterator[Notice]:
    """The notice for a declared reference that went with the dropped rows."""
    if isinstance(column, Levels) and (declared := declared_reference(column, settings)):
        first = ordered_levels(column, settings)[0]
        if first != declared:
            yield ReferencePassedOver(column=column.name, reference=first)


def numbers_in(level: str) -> tuple[float, ...]:
    return tuple(float(number.replace(",", ".")) for number in NUMBER.findall(level.replace("−", "-")))


def in_reading_order(column: Levels, levels: list[str]) -> list[str]:
    """Numbers and bands, such as 5-9 and 10-17, go by value. Levels that have no number, such as unknown, follow."""
    in_order = column.in_order(levels)
    numbers = {level: numbers_in(level) for level in levels}
    numeric = [each for each in numbers.values() if each]
    are_bands = len(set(numeric)) == len(numeric) > len(levels) / 2
    return (
        sorted(in_order, key=lambda level: numbers[level] or (np.inf,))
        if are_bands and not column.ordered
        else in_order
    )


def as_subgroups(column: Levels, given_test: Flags | None) -> Subgroups:
    """With the levels of the rows that are evaluated."""
    seen = column.tally(~column.missing if given_test is None else given_test)
    subject = f"--by: the column {column.name!r}"
    common = sum(count >= SMALLEST_AGGREGATE for count in seen.values())
    if not common:
        raise TableError(
            f"{subject} has no value on {SMALLEST_AGGREGATE} or more of the evaluated rows. "
            "Gather its values into a few classes, in a new column."
        )
    # A quantity would have most of its values pooled, which would hide that it is one.
    are_numbers = not column.ordered and all(NUMBER.fullmatch(level) for level in seen)
    limits.SUBGROUPS.enforce(len(seen) if are_numbers else common, subject)
    column = column.recoded(in_reading_order(column, list(seen)))
    return Subgroups(column.name, tuple(column.levels), column.codes)
