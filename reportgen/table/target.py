"""The target column, which has two classes, one of them positive."""

from collections.abc import Mapping

import numpy as np

from reportgen.analysis.dataset import Classes
from reportgen.errors import SettingsError, listed
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.kinds import Levels, plain_spelling
from reportgen.table.problems import Problems
from reportgen.table.tables import Tables
from reportgen.text import class_key, without_zero_decimals

KNOWN_PAIRS = (("0", "1"), ("non", "oui"), ("no", "yes"), ("faux", "vrai"), ("false", "true"), ("n", "o"), ("n", "y"))
LISTED_VALUES = 10
RARE_SHARE = 0.05  # of the rows


def read_target(tables: Tables, problems: Problems) -> tuple[Levels, Classes] | None:
    """Read the target on the rows of both tables. Return None if a problem leaves its classes unknown."""
    table = tables.main
    cells = table.named(table.settings.target)
    column = problems.attempt(table, cells.index, read_two_classes)
    if not column:
        del problems.columns[cells.name]  # leaving the target out is no remedy
        return None
    try:
        positive = choose_positive(column, table.settings.positive, cells.codes)
    except SettingsError as error:
        rarer, commoner = (column.levels[position] for position in np.argsort(column.counts(), kind="stable"))
        problems.errors.append(error)
        problems.classes, positive = (rarer, commoner), rarer
    classes = Classes(negative=next(level for level in column.levels if level != positive), positive=positive)
    if tables.test:
        cells = tables.test.named(column.name)
        tested = cells.spelled_like(column)
        if others := [level for level in tested.levels if level not in column.levels]:
            problem = f"is not one of the classes of {table.title}: {listed(sorted(column.levels))}."
            problems.errors.append(
                cells.fault(tested.first_row(others[0]), f"{problem} Write the target alike in both tables.")
            )
    return tables.extended_levels(column), classes


def read_two_classes(cells: Cells) -> Levels:
    """Give each class under its commonest spelling, or stop and count the values if there are not two."""
    column = cells.labels()
    spelling: dict[str, str] = {}
    for level, _ in count_levels(column):
        spelling.setdefault(class_key(plain_spelling(level)), without_zero_decimals(level))
    column = column.renamed(lambda level: spelling[class_key(plain_spelling(level))])
    if len(column.levels) == 2:
        return column
    counted = count_levels(column)
    others = [level for level, _ in counted[2:]]

    values = dict(counted[:LISTED_VALUES])
    unknown = ", name in --missing those that mean unknown" if 2 < len(counted) <= LISTED_VALUES else ""
    message = (
        f"The target {column.name!r} must have exactly two values, but has {len(counted)}, with these numbers of rows: "
        f"{values}. Mend or group its values{unknown}, delete any row of totals, or choose another --target."
    )
    # Further values probably mean unknown if they are rare.
    are_rare = sum(count for _, count in counted[2:]) <= RARE_SHARE * column.filled
    raise cells.error(message, missing=others if unknown and are_rare else ())


def count_levels(column: Levels) -> list[tuple[str, int]]:
    """Give each level with its rows, the commonest first."""
    return sorted(zip(column.levels, column.counts().tolist(), strict=True), key=lambda pair: (-pair[1], pair[0]))


def known_positive(levels: Mapping[str, str]) -> str | None:
    """Give the positive one of two levels, if their keys are a known pair such as 0 and 1."""
    return next((levels[positive] for negative, positive in KNOWN_PAIRS if {negative, positive} == set(levels)), None)


def choose_positive(column: Levels, typed: str | None, codes: Mapping[str, str]) -> str:
    """Give the level that the user `typed`, or else that of a known pair. A labelled value also answers to its code."""
    by_label = {class_key(level): level for level in column.levels}
    by_code = {class_key(codes[level]): level for level in column.levels if level in codes}
    choices = listed(sorted(column.levels))
    if typed is not None:
        if level := (by_code | by_label).get(class_key(typed)):
            return level
        raise SettingsError(f"--positive {typed!r} is not a value of {column.name!r}. Choose one of {choices}.")
    if level := known_positive(by_label) or known_positive(by_code):
        return level
    raise SettingsError(f"Say which value of {column.name!r} is the positive class, with --positive: {choices}.")
