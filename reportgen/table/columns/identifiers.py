"""Telling identifiers from predictors. A column's values decide, and its name only breaks a tie.

Here a "person" is any subject that may have several rows: a patient, an animal, a household or a firm.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags
from reportgen.table.columns.kinds import FEW_VALUES, Levels, Numbers, Usable
from reportgen.table.columns.numbering import Frequencies, determines
from reportgen.table.columns.outcome import FEWEST_ROWS_EACH, MOST_ROWS_EACH, intraclass_correlation

HANDFUL = 5  # so few values identify nobody, whatever the name
MANY_VALUES = 20  # beyond this many, levels need several rows each to be predictors
FEWEST_ROWS_FOR_A_LEVEL = 8  # on average, once there are many levels
OLDEST_AGE = 120  # a table may be sorted by age, which then counts up from 1 as an identifier does
OPENING_ROWS = 1_000
EXAMINED_PEOPLE = 1_000  # those with the lowest numbers, which are enough to tell
LONG_NUMBER_DIGITS = 8  # as in a telephone or a student number
PROSE_WORDS = 5  # on average, which is more than a name has
BALANCED_SHARE = 0.8
# The intraclass correlation of the outcome that shows a column to identify people.
CORRELATION_IF_ID_LIKE, CORRELATION_IF_PREDICTOR_LIKE, CORRELATION_IF_FEW_VALUES = 0.2, 0.5, 0.9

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


def classify_name(name: str) -> Hint | None:
    """Say what kind of identifier a name suggests, if any.

    The name is read as a whole, so that patient_age and Nom du traitement suggest nothing.
    """
    words = {word for word in split_words(name) if not FILLER.fullmatch(word)}
    identifiers, people, names = (set(filter(kind.fullmatch, words)) for kind in (IDENTIFIER, PERSON, NAME))
    if names and words == names | people:
        return Hint.NAME
    if (identifiers and people) or (words and words == identifiers | people):
        return Hint.PERSON
    return Hint.THING if identifiers or ENDS_IN_ID.search(name) else None


def is_named_identifier(name: str, distinct: int) -> bool:
    """Whether a column of text or whole numbers is an identifier by its name. A handful of values identifies nobody."""
    hint = classify_name(name)
    return hint is not None and distinct > (FEW_VALUES if hint is Hint.THING else HANDFUL)


def has_many_levels(column: Levels) -> bool:
    """Whether there are too many levels for a model, or dozens with a few rows each, which are often people."""
    most = min(max(MANY_VALUES, column.filled / FEWEST_ROWS_FOR_A_LEVEL), limits.LEVELS.most)
    return len(column.levels) > most


def is_mostly_unique(column: Levels) -> bool:
    """Whether text has so many different values that most rows have their own, as names and free text do."""
    return len(column.levels) > max(column.filled / 2, FEW_VALUES) or len(column.levels) == column.filled > 2


def is_prose(column: Levels) -> bool:
    """Whether the levels are sentences. Two rows that share one may share their outcome, but are not one person."""
    return bool(np.mean([len(level.split()) for level in column.levels[:OPENING_ROWS]] or [0]) >= PROSE_WORDS)


def looks_like_row_id(column: Numbers) -> bool:
    """Whether numbers identify single rows: they are whole and all different, where a measurement would have ties."""
    opening = column.values[:100]  # most measurements have decimals or ties among these, which spares a sort
    if column.filled <= FEW_VALUES or (opening % 1 > 0).any() or len(np.unique(opening)) < len(opening) * 0.9:
        return False
    values = column.values[~column.missing]
    if (values % 1 > 0).any() or values.min() < 0 or len(np.unique(values)) < len(values):
        return False
    # A measurement spread over the same range would have about this many ties. Having none is a sign once 20 were
    # expected, or 5 if the table is also sorted by the column.
    spread = np.ptp(np.quantile(values, [0.05, 0.95])) / 0.9  # the range, which one mistyped number must not stretch
    expected_ties = len(values) ** 2 / (2 * spread)
    is_sorted = (np.diff(values) > 0).all()
    is_dense = spread < 1.2 * len(values) or expected_ties > (5 if is_sorted else 20)
    digits = int(np.log10(values.max())) + 1
    are_long_and_of_one_width = digits >= LONG_NUMBER_DIGITS and values.min() >= 10 ** (digits - 1)
    return bool(is_dense or are_long_and_of_one_width or (is_sorted and has_id_suffix(column.name)))


def has_id_suffix(name: str) -> bool:
    """Whether a name ends as hhid and EmployeeNumber do. So does lipid, so this is never enough by itself."""
    return bool(re.search(r"(?i)(id|n[or°]|num|number)$", name))


def could_be_person_id(column: Usable, rows: int, too_few: int = FEW_VALUES) -> bool:
    """Whether a column of this many `rows` could have many values with a few rows each, judging by its first rows."""
    opening = column.take(slice(OPENING_ROWS))
    values = opening.values[~opening.missing]
    distinct = len(np.unique(values))
    if distinct <= too_few or (values % 1).any():
        return False
    # In a shuffled table, the first rows of an identifier are mostly different. A third allows for chance.
    come_in_runs = np.count_nonzero(np.diff(values)) < 2 * distinct
    return bool(come_in_runs or distinct > min(len(values), rows / MOST_ROWS_EACH) / 3)


def looks_like_serial_numbers(column: Numbers) -> bool:
    """Whether repeated numbers seem assigned to people, and not measured on them.

    They do if they count from 1, or if the table is sorted by them. They also do if they fill over half of their range
    and most of them are on the same number of rows, as when each person has five visits.
    """
    found = Frequencies.count(column.values)
    is_sorted = (np.diff(column.values[~column.missing]) >= 0).all()
    is_balanced = np.mean(found.rows == np.median(found.rows)) > BALANCED_SHARE
    return bool(found.count_from_one or is_sorted or (is_balanced and found.fill_their_range))


def counts_up_in_runs(column: Numbers) -> bool:
    """Whether numbers go up by one as the rows go down, as those of people who were numbered in order do.

    A table may also be sorted by age or by year. So the numbers must not be years, and must either exceed any age or
    seldom repeat. A few rows may be out of place.
    """
    steps = np.diff(column.values)
    moves = steps[steps != 0]
    if not len(moves) or np.mean(moves == 1) < 0.95:
        return False
    found = Frequencies.count(column.values)
    if len(moves) >= 1.1 * len(found.values):
        return False  # these are days that count up again for each person
    is_no_age = found.values[-1] > OLDEST_AGE or found.rows.mean() < FEWEST_ROWS_EACH
    return bool(is_no_age and not found.are_years and (found.values[0] == 1 or not found.thin_out))


def measure_clustering(column: Usable, truth: Flags) -> float:
    """Give the correlation between the outcomes of rows that share a value, or 0 if it is too low for an identifier.

    Rows that share the value of a good predictor have correlated outcomes too. So a column that could be a predictor
    needs a higher correlation than one that already looks like an identifier.
    """
    if not could_be_person_id(column, len(truth)) or not (correlation := intraclass_correlation(column, truth)):
        return 0
    if isinstance(column, Levels):
        distinct, is_id_like = len(column.levels), has_many_levels(column)
    else:
        distinct, is_id_like = len(np.unique(column.values)), looks_like_serial_numbers(column)
    if distinct <= MANY_VALUES:
        needed = CORRELATION_IF_FEW_VALUES
    else:
        needed = CORRELATION_IF_ID_LIKE if is_id_like else CORRELATION_IF_PREDICTOR_LIKE
    return correlation if correlation >= needed else 0


def looks_like_person_id(column: Usable, truth: Flags, others: Sequence[Usable] = ()) -> bool:
    """Whether the column identifies people who have several rows each, and so is no predictor.

    For text, it is enough that rows with the same value have correlated outcomes. Numbers need a further sign. Each
    person has one income on all their rows, so income passes that test too, and it must stay a predictor.
    """
    if isinstance(column, Levels):
        return not is_prose(column) and bool(measure_clustering(column, truth))
    if not could_be_person_id(column, len(truth)):
        return False
    is_named_so = has_id_suffix(column.name)
    if (is_named_so and (np.diff(column.values) >= 0).all()) or counts_up_in_runs(column):
        return True  # whatever the outcome
    if measure_clustering(column, truth):
        return is_named_so or looks_like_serial_numbers(column)
    return determines_another_column(column, others)


def determines_another_column(column: Numbers, others: Sequence[Usable]) -> bool:
    """Whether many numbers count from 1, and another column has one value for each, as a person has one sex."""
    found = Frequencies.count(column.values)
    if len(found.values) <= MANY_VALUES or found.rows.mean() > MOST_ROWS_EACH or not found.count_from_one:
        return False
    rows = np.flatnonzero(column.values <= EXAMINED_PEOPLE)
    return any(determines(column.values[rows], other.take(rows).values) for other in others)
