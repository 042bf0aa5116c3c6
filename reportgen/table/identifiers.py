"""Telling identifiers from measurements, by a column's name and by its values."""

import re
import unicodedata

import numpy as np

from reportgen.table.columns import FEW_VALUES, Levels, Numbers

IDENTIFIERS = {"id", "uuid", "identifiant", "identifier", "matricule", "ipp", "nip", "nir", "unnamed", "rownames"}
CONTACTS = {"nom", "prenom", "name", "surname", "firstname", "lastname", "email", "mail", "courriel"}
CONTACTS |= {"tel", "telephone", "phone"}
PEOPLE = {"patient", "client", "customer", "sujet", "subject", "subj", "usubj", "participant", "individu", "user"}
PEOPLE |= {"etudiant", "eleve", "student", "menage", "foyer", "household", "dossier", "record", "row"}
NUMBERING = {"n", "no", "num", "numero", "code", "index", "ref"}
FILLERS = {"d", "de", "du", "e", "famille", "first", "last", "full"}


def words_of(name: str) -> set[str]:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)}


def names_an_identifier(name: str, distinct: int) -> bool:
    """Such as PassengerId, USUBJID, Prénom or N° patient; not Nom du traitement, nor has_id with two values."""
    words = words_of(name)
    if words & IDENTIFIERS or any(word.endswith("id") and word[:-2] in PEOPLE for word in words):
        return distinct > 2
    if not words <= CONTACTS | PEOPLE | NUMBERING | FILLERS:
        return False
    return distinct > 2 if words & CONTACTS else bool(words & PEOPLE) and distinct > FEW_VALUES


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
    return bool(is_numbering or words_of(column.name) & NUMBERING)
