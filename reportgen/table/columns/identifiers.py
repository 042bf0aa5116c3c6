"""Telling identifiers from predictors. A column's values decide, and its name only breaks a tie."""

import re
import unicodedata
from enum import Enum, auto

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags
from reportgen.table.columns.kinds import FEW_VALUES, Levels, Numbers, Usable
from reportgen.table.columns.outcome import MOST_ROWS_EACH, outcome_likeness

HANDFUL = 5
MANY_VALUES = 20
FEWEST_ROWS_FOR_A_LEVEL = 8  # on average, once there are many levels
OLDEST_AGE = 120  # a table may be sorted by age, which then counts up from 1 as an identifier does
OPENING_ROWS = 1_000

IDENTIFIER = re.compile(r"id|identifiant|matricule|ipp")
PERSON = re.compile(r"patient|sujet|subject|participant|client|customer|user|student|dossier|person|household")
NAME = re.compile(r"(pre)?nom|(row)?names?|unnamed")
ENDS_IN_ID = re.compile(r"[B-DF-HJ-NP-TV-Z]{2}ID$")  # as in PTID and USUBJID. A vowel suggests a word, such as LIPID.
FILLER = re.compile(r"n[or]?|num(ero|ber)?|code|d[eu]?")


class Hint(Enum):
    """What a column's name suggests."""

    PERSON = auto()  # id, patient_id, Sujet or N° dossier
    NAME = auto()  # Nom, which strangers may share, or the row names that R and pandas write
    THING = auto()  # site_id or PTID: an identifier, but perhaps not of people


def split_words(name: str) -> set[str]:
    """Give a name's words, in small letters and without accents. PassengerId has two."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)}


def name_hint(name: str) -> Hint | None:
    """Read a name as a whole, so that patient_age and Nom du traitement suggest nothing."""
    words = {word for word in split_words(name) if not FILLER.fullmatch(word)}
    identifiers, people, names = (set(filter(kind.fullmatch, words)) for kind in (IDENTIFIER, PERSON, NAME))
    if names and words == names | people:
        return Hint.NAME
    if (identifiers and people) or (words and words == identifiers | people):
        return Hint.PERSON
    return Hint.THING if identifiers or ENDS_IN_ID.search(name) else None


def is_named_identifier(name: str, distinct: int) -> bool:
    """Whether a column of text or whole numbers is an identifier by its name. A handful of values identifies nobody."""
    hint = name_hint(name)
    return hint is not None and distinct > (FEW_VALUES if hint is Hint.THING else HANDFUL)


def has_many_levels(column: Levels) -> bool:
    """Whether there are too many levels for a model, or dozens with a few rows each, which are often people."""
    most = min(max(MANY_VALUES, column.filled / FEWEST_ROWS_FOR_A_LEVEL), limits.LEVELS.most)
    return len(column.levels) > most


def differs_on_most_rows(column: Levels) -> bool:
    return len(column.levels) > max(column.filled / 2, FEW_VALUES) or len(column.levels) == column.filled > 2


def numbers_each_row(column: Numbers) -> bool:
    """Whether the values are whole and all different, in a way that a measurement's would not be."""
    opening = column.values[:100]
    if column.filled <= FEW_VALUES or (opening % 1 > 0).any() or len(np.unique(opening)) < len(opening) * 0.9:
        return False
    values = column.values[~column.missing]
    if (values % 1 > 0).any() or values.min() < 0 or len(np.unique(values)) < len(values):
        return False
    expected_ties = len(values) ** 2 / (2 * np.ptp(values))  # for a measurement spread over the same range
    is_sorted = (np.diff(values) > 0).all()
    is_dense = np.ptp(values) < 1.2 * len(values) or expected_ties > (5 if is_sorted else 20)
    digits = int(np.log10(values.max())) + 1
    are_long_and_of_one_width = digits >= 8 and values.min() >= 10 ** (digits - 1)  # as telephone numbers are
    return bool(is_dense or are_long_and_of_one_width or (is_sorted and ends_like_a_number(column.name)))


def ends_like_a_number(name: str) -> bool:
    """Whether a name ends as hhid and EmployeeNumber do. So does lipid, so the values must bear it out."""
    return bool(re.search(r"(?i)(id|no|nr|num|number)$", name))


def may_hold_units(column: Usable, rows: int) -> bool:
    """Tell from a column's first values, at little cost, whether it could have many values with a few rows each."""
    opening = column.take(slice(OPENING_ROWS))
    values = (opening.codes if isinstance(opening, Levels) else opening.values)[~opening.missing]
    distinct = len(np.unique(values))
    if distinct <= FEW_VALUES or (values % 1).any():
        return False
    come_in_runs = np.count_nonzero(np.diff(values)) < 2 * distinct
    return bool(come_in_runs or distinct > min(len(values), rows / MOST_ROWS_EACH) / 3)


def is_numbering(column: Numbers) -> bool:
    """Whether repeated numbers look given out: they come in order, or nearly all of a range occur equally often."""
    values = column.values[~column.missing]
    if (np.diff(values) >= 0).all():
        return True
    distinct, counts = np.unique(values, return_counts=True)
    return bool(np.mean(counts == np.median(counts)) > 0.8 and len(distinct) > np.ptp(distinct) / 2)


def unit_likeness(column: Usable, truth: Flags) -> float:
    """Give `outcome_likeness` if it is high enough to show that the values are people or units, and 0 otherwise.

    A good predictor makes outcomes somewhat alike too. So the more the column looks like one, the more is asked.
    """
    if not may_hold_units(column, len(truth)) or not (likeness := outcome_likeness(column, truth)):
        return 0
    if isinstance(column, Levels):
        distinct, looks_like_units = len(column.levels), has_many_levels(column)
    else:
        distinct, looks_like_units = len(np.unique(column.values)), is_numbering(column)
    needed = 0.9 if distinct <= MANY_VALUES else 0.2 if looks_like_units else 0.5
    return likeness if likeness >= needed else 0


def identifies_units(column: Usable, truth: Flags) -> bool:
    """Whether the column names people or units that have several rows, and so is no predictor.

    Where people have several rows, their income is as alike as their identifier. Numbers must be a numbering too.
    """
    if isinstance(column, Levels):
        return bool(unit_likeness(column, truth))
    if not may_hold_units(column, len(truth)):
        return False
    is_named_so = ends_like_a_number(column.name)
    steps = np.diff(column.values)
    counts_up_in_runs = column.values[0] == 1 and column.values[-1] > OLDEST_AGE and np.mean(steps <= 1) > 0.99
    if (steps >= 0).all() and (is_named_so or counts_up_in_runs):
        return True
    if not unit_likeness(column, truth):
        return False
    distinct = np.unique(column.values[~column.missing])
    counts_from_one = distinct[0] == 1 and distinct[-1] == len(distinct)
    return bool(is_named_so or counts_from_one or is_numbering(column))
