"""What a column's name and values say of it being an identifier. Neither the outcome nor the rows' order plays a part.

Here a "person" is any subject that may have several rows: a patient, an animal, a household or a firm.
"""

import re
from enum import Enum, auto

import numpy as np

from reportgen.analysis.common import Floats
from reportgen.table.columns.kinds import FEW_VALUES, Numbers
from reportgen.text import without_accents

HANDFUL = 5  # So few values identify nobody, unless the name leaves no doubt.
MANY_VALUES = 20
MOST_ROWS_EACH = 50  # A person has at most this many rows, on average.
LONG_NUMBER_DIGITS = 8  # A telephone or a student number has at least this many.

IDENTIFIER = re.compile(r"id|identifiant|matricule")
NUMBER = re.compile(r"n[or]?|num(ero|ber)?|code")
PERSON = re.compile(r"patient|sujet|subject|participant|client|customer|user|student|dossier|person|ipp")
RECORD = {"dossier", "ipp"}  # Unlike Sujet, these mean nothing else once they have many values.
NAME = re.compile(r"(pre)?nom|(row|first|last|sur)?names?|unnamed")
ENDS_IN_ID = re.compile(r"[B-DF-HJ-NP-TV-Z]{2}ID$")  # as in PTID and USUBJID. A vowel suggests a word, such as LIPID.


class Hint(Enum):
    """What a column's name suggests."""

    PERSON = auto()  # id, patient_id or N° dossier, which can be nothing else
    THING = auto()  # site_id or PTID: an identifier, but perhaps not of people
    DOUBTFUL = auto()  # Sujet or Client, which may also be a topic or a kind of customer
    NAME = auto()  # Nom, which strangers may share, or the row names that R and pandas write


def split_words(name: str) -> set[str]:
    """Give a name's words, in small letters and without accents. PassengerId has two."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", without_accents(name))}


def classify_name(name: str) -> Hint | None:
    """The name is read as a whole, so that patient_age and Nom du traitement suggest nothing."""
    words = split_words(name) - {"de", "du", "et"}
    ids, numbers, people, names = (set(filter(kind.fullmatch, words)) for kind in (IDENTIFIER, NUMBER, PERSON, NAME))
    if names and words == names | people:
        return Hint.NAME
    if (ids and people) or ((ids or people) and words == ids | numbers | people):
        return Hint.PERSON if ids or numbers else Hint.THING if words <= RECORD else Hint.DOUBTFUL
    return Hint.THING if ids or ENDS_IN_ID.search(name) else None


def could_be_people(values: int, rows: int) -> bool:
    """Whether labels are so many, or have so few rows each, that they may be people's names."""
    return values > MANY_VALUES or (values > FEW_VALUES and rows <= MOST_ROWS_EACH * values)


def looks_like_row_id(column: Numbers) -> bool:
    """Whether numbers identify single rows: they are whole and all different, where a measurement would have ties."""
    if column.filled <= FEW_VALUES or not column.are_whole:
        return False
    values = np.sort(column.values[~column.missing])
    if values[0] < 0 or not np.diff(values).all():
        return False
    # A measurement spread over the same range would have about this many ties. Ten would not all be absent by chance.
    spread = np.ptp(np.quantile(values, [0.05, 0.95])) / 0.9  # the range, which one mistyped number must not stretch
    expected_ties = len(values) ** 2 / (2 * spread)
    digits = int(np.log10(values[-1])) + 1
    are_long_and_of_one_width = digits >= LONG_NUMBER_DIGITS and values[0] >= 10 ** (digits - 1)
    return bool(spread < 1.2 * len(values) or expected_ties > 10 or are_long_and_of_one_width)


def thin_out(values: Floats) -> bool:
    """Whether values crowd into a part of their range, as a measurement's do. Labels are spread over all of it."""
    lowest, first_quartile, third_quartile, highest = np.nanquantile(values, [0, 0.25, 0.75, 1])
    return bool(third_quartile - first_quartile < (highest - lowest) / 3)
