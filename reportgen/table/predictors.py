"""Which columns serve as predictors."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Notice, notice
from reportgen.errors import TableError
from reportgen.table.columns import FEW_VALUES, Column, ColumnReader, Levels, Numbers, Unusable
from reportgen.table.grid import Grid
from reportgen.threads import in_threads

IDENTIFIER_WORDS = {
    "id",
    "uuid",
    "identifiant",
    "identifier",
    "matricule",
    "ipp",
    "nir",
    "unnamed",
    "rownames",
}
NAME_WORDS = {"nom", "prenom", "name", "surname", "firstname", "lastname", "email", "mail", "courriel"}
PERSON_WORDS = {"patient", "client", "customer", "sujet", "subject", "participant", "individu", "etudiant", "eleve"}
PERSON_WORDS |= {"student", "menage", "foyer", "household", "dossier"}
NUMBERING_WORDS = {"n", "no", "num", "numero", "code", "index", "ref", "tel", "telephone", "phone"}
FILLER_WORDS = {"d", "de", "du", "e", "famille", "first", "last", "full"}
REASONS = {
    "identifier": "looks like an identifier or a name",
    "date": "holds dates or times",
    "mostly_empty": "is more than half empty",
    "many_levels": "has too many different values",
    "unnamed": "has no name",
    "unsupported": "holds neither numbers nor text",
}


def words_of(name: str) -> set[str]:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)}


def names_an_identifier(name: str) -> bool:
    words = words_of(name)
    return bool(words & IDENTIFIER_WORDS or (words & NAME_WORDS and words <= NAME_WORDS | PERSON_WORDS | FILLER_WORDS))


def holds_identifiers(column: Numbers | Levels) -> bool:
    filled = len(column.missing) - int(column.missing.sum())
    if isinstance(column, Levels):
        return len(column.levels) > max(filled / 2, FEW_VALUES) or len(column.levels) == filled > 2
    opening = column.values[:100]
    if filled <= FEW_VALUES or (opening % 1 > 0).any() or len(np.unique(opening)) < len(opening) * 0.9:
        return False
    values = column.values[~column.missing]
    if (values % 1 > 0).any() or len(np.unique(values)) < filled:
        return False
    # All different whole numbers: row numbers, possibly with gaps, unless they look like a measurement.
    is_numbering = np.ptp(values) < 1.2 * filled and values.min() >= 0
    return bool(is_numbering or words_of(column.name) & NUMBERING_WORDS)


def names_people(column: Numbers | Levels) -> bool:
    """Such as "N° patient", where each patient has several rows."""
    words = words_of(column.name)
    if not (words & PERSON_WORDS and words <= PERSON_WORDS | NUMBERING_WORDS | FILLER_WORDS):
        return False
    return len(column.levels if isinstance(column, Levels) else np.unique(column.values)) > FEW_VALUES


def flaw_of(column: Column) -> str | None:
    """Why a column that nobody asked for is left out."""
    if isinstance(column, Unusable):
        return column.reason
    if column.missing.mean() > 0.5:
        return "mostly_empty"
    if holds_identifiers(column) or names_people(column):
        return "identifier"
    if isinstance(column, Levels) and len(column.levels) > limits.LEVELS.most:
        return "many_levels"
    if "date" in words_of(column.name):
        return "date"
    return None


def enforce_size(columns: Sequence[Numbers | Levels], grid: Grid) -> None:
    terms = sum(max(len(each.levels) - 1, 1) if isinstance(each, Levels) else 1 for each in columns)
    limits.TERMS.enforce(terms, grid.title)
    limits.CELLS.enforce(terms * len(grid.lines), grid.title)


def chosen_predictors(grid: Grid, reader: ColumnReader, indices: Sequence[int]) -> list[Numbers | Levels]:
    limits.TERMS.enforce(len(indices), grid.title)
    limits.CELLS.enforce(len(indices) * len(grid.lines), grid.title)
    columns: list[Numbers | Levels] = []
    for column in in_threads(reader.predictor, indices):
        subject = f"{grid.title}: the column {column.name!r}"
        if isinstance(column, Unusable):
            raise TableError(f"{subject} {REASONS[column.reason]}. Turn it into a number, or leave it out.")
        if isinstance(column, Levels):
            limits.LEVELS.enforce(len(column.levels), subject)
            if holds_identifiers(column):
                raise TableError(f"{subject} is text that differs on most rows, like an identifier. Leave it out.")
        columns.append(column)
        enforce_size(columns, grid)
    return columns


def usable_predictors(grid: Grid, reader: ColumnReader, taken: set[int]) -> tuple[list[Numbers | Levels], list[Notice]]:
    flaws: dict[int, str] = {}
    candidates = []
    for index, name in enumerate(grid.names):
        if index in taken or (not name and grid.cells(index).null_count == len(grid.lines)):
            continue
        if not name or names_an_identifier(name):
            flaws[index] = "identifier" if name else "unnamed"
        else:
            candidates.append(index)
    columns: list[Numbers | Levels] = []
    for index, column in zip(candidates, in_threads(reader.predictor, candidates), strict=True):
        if flaw := flaw_of(column):
            flaws[index] = flaw
        elif not isinstance(column, Unusable):
            grid.find(column.name)  # refuses a name that is used twice
            columns.append(column)
            enforce_size(columns, grid)
    if not columns:
        why = "".join(f" {grid.names[index]!r} {REASONS[flaw]}." for index, flaw in flaws.items())
        raise TableError(f"{grid.title} has no usable predictor.{why} Name the predictors with --features.")
    by_reason = {reason: [index for index in sorted(flaws) if flaws[index] == reason] for reason in REASONS}
    return columns, [
        notice(
            "columns_left_out",
            reason=reason,
            columns=[grid.names[index] or str(index + 1) for index in indices],
        )
        for reason, indices in by_reason.items()
        if indices
    ]
