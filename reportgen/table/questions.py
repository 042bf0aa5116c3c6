"""The columns that could be people or codes. Values cannot tell 25 diagnoses from 25 patients, so the user is asked.

A question stops the build, so it is put only where the answer would change the results.
"""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Ints
from reportgen.errors import TableError
from reportgen.notices.table import PossiblePeople
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.identifiers import HANDFUL, MANY_VALUES, MOST_ROWS_EACH, Hint, could_be_people, thin_out
from reportgen.table.columns.kinds import FEW_VALUES, Column, Levels, Numbers, Unusable, Usable
from reportgen.table.columns.outcome import are_matched_sets, unexplained_share
from reportgen.table.columns.rules import read_column
from reportgen.table.people import number_groups
from reportgen.table.predictors import name_hint
from reportgen.table.problems import Problems
from reportgen.table.repeats import find_copies
from reportgen.table.tables import Table

# The evidence that calls for a question: a share of the outcome's variance, and a p-value. A column that would be
# withheld needs little, since a predictor would be lost. A table has many other columns, so those need much more.
IF_WITHHELD, IF_CODES, IF_UNUSED = (0.0, 0.02), (0.02, 1e-4), (0.2, 1e-4)
YEARS = (1700, 2100)
SEARCHED_COLUMNS = 50  # Of the columns that are not predictors, only the first are read.


def settle_doubts(
    table: Table,
    found: Sequence[Column],
    roleless: Sequence[str],
    people: Levels | None,
    truth: Flags,
    rows: Flags,
    problems: Problems,
) -> list[Column]:
    """Ask about the columns in doubt, and give those that were `found`, with the ones that may be people left out.

    `roleless` names the columns whose role the user has not given. `people` is the identifier that is known, if any
    is. It holds only the development `rows`, as `truth` does.
    """
    settings, usable = table.settings, {each.name: each for each in found if isinstance(each, Usable)}
    seeks_people = settings.is_evaluation and not (settings.group or settings.no_group)
    withheld = {name: why for name in roleless if name in usable and (why := reason_to_withhold(table, usable[name]))}

    @cache
    def known_groups() -> Ints | None:
        if people and people.counts().max() > 1:
            return number_groups(people)
        return find_copies([table], [each.take(rows) for each in usable.values()], rows, len(truth))

    def find_doubt(column: Usable, evidence: tuple[float, float]) -> str | None:
        is_doubtful = name_hint(table.named(column.name)) is Hint.DOUBTFUL and not settings.group
        if is_doubtful and column.distinct < 0.9 * column.filled:
            return "Its name may be that of an identifier."
        if seeks_people and are_matched_sets(column, truth):
            return "Each holds one case and its controls, as matched sets do."
        # The groups cost more to find than the test does, so they are allowed for only if it passes without them.
        varies = partial(unexplained_share, column, truth, *evidence)
        if varies(None) and varies(known_groups()):
            return "The outcome varies between them more than chance explains."
        return None

    names = [name for name in roleless if not (people and name == people.name)]
    examined = [
        (column, IF_WITHHELD if name in withheld else IF_CODES)
        for name, column in usable.items()
        if name in names and (name in withheld or could_be_codes(column))
    ]
    if seeks_people:
        unused = [name for name in names if name not in [each.name for each in found]]
        examined += [(column, IF_UNUSED) for column in read_possible_people(table, unused[:SEARCHED_COLUMNS])]
    doubts = [(column, why) for column, evidence in examined if (why := find_doubt(column.take(rows), evidence))]
    # If a column is people, their age and their town seem to be people too. So the finest is asked about, and not
    # those that follow from it.
    asked: list[Ints] = []
    for column, why in sorted(doubts, key=lambda doubt: -doubt[0].distinct):
        codes = value_codes(column.values)
        if all(row_codes([finer, codes]).max() > finer.max() for finer in asked):
            asked.append(codes)
            instead = f", in place of {people.name!r}" if people else ""
            ask(table, column, why, instead, column.name in usable, problems)
    return [Unusable(each.name, withheld[each.name]) if each.name in withheld else each for each in found]


def reason_to_withhold(table: Table, column: Usable) -> str | None:
    """Labels that may identify people are never a predictor, unless the user says that they are one."""
    if isinstance(column, Numbers):
        return None
    if column.is_mostly_unique or name_hint(table.named(column.name)):
        return "identifier"
    return "many_levels" if could_be_people(len(column.levels), column.filled) else None


def could_be_codes(column: Column) -> bool:
    """Whether the column holds whole numbers that have no unit, are not years, and are few or are evenly spread."""
    if not isinstance(column, Numbers) or column.unit or not column.are_whole:
        return False
    are_years = YEARS[0] < np.fmin.reduce(column.values) <= np.fmax.reduce(column.values) < YEARS[1]
    return not are_years and (column.distinct <= MANY_VALUES or not thin_out(column.values))


def read_possible_people(table: Table, names: Sequence[str]) -> Iterator[Usable]:
    """Read those of these columns that have many labels with a few rows each. The first rows screen a large file."""

    def read(part: Table, names: Sequence[str]) -> Iterator[Usable]:
        part.grid.preload(map(table.names.index, names))
        for name in names:
            with suppress(TableError):  # These columns are not used, so a fault in them stops nothing.
                cells = part.named(name)
                column = cells.labels() if name_hint(cells) else read_column(cells)
                if isinstance(column, Levels) or (isinstance(column, Numbers) and column.are_whole):
                    yield column

    for column in read(table, [each.name for each in read(table.head(), names) if each.distinct > HANDFUL]):
        are_many = column.distinct > max(FEW_VALUES, column.filled / MOST_ROWS_EACH)
        if name_hint(table.named(column.name)) or (are_many and (isinstance(column, Levels) or could_be_codes(column))):
            yield column


def ask(table: Table, column: Usable, why: str, instead: str, could_predict: bool, problems: Problems) -> None:
    """Put the question, with each answer that suits the column. Doing without it is always one."""
    if table.settings.is_excluded(column.name):
        problems.notices.append(PossiblePeople(column=column.name))
        return
    name, answers = shlex.quote(column.name), {}
    if column.distinct > HANDFUL and not table.settings.no_group:
        answers["people"] = f"For people or other units to keep together{instead}, give --group {name}."
    if could_predict and column.distinct <= limits.LEVELS.most:
        answers["levels"] = f"For levels, which the report will name, give --categorical {name}."
    if could_predict and (isinstance(column, Numbers) or "".join(column.levels).isdecimal()):
        answers["quantity"] = 'For a quantity, give it kind = "quantity", or name it in --features.'
    answers["ignored"] = f"To do without it, give --exclude {name}."
    question = f"{table.title}: what are the {column.distinct} values of {column.name!r}? {why}"
    problems.ask(" ".join([question, *answers.values()]), {column.name: list(answers)})
