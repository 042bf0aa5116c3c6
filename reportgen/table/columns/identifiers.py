"""Telling identifiers from measurements, by a column's name and by its values."""

import re
import unicodedata

import numpy as np

from reportgen.table.columns.kinds import FEW_VALUES, Levels, Usable

IDENTIFIERS = {"id", "uuid", "identifiant", "identifier", "matricule", "ipp", "nip", "nir", "mrn", "seqn", "pid"}
ROW_NUMBERS = {"unnamed", "rownames"}
MAILBOXES = {"email", "mail", "courriel"}
CONTACTS = {"nom", "prenom", "name", "surname", "firstname", "lastname", "tel", "telephone", "phone"} | MAILBOXES
PEOPLE = {"patient", "patiente", "client", "customer", "sujet", "subject", "subj", "usubj", "participant", "individu"}
PEOPLE |= {"user", "etudiant", "eleve", "student", "menage", "foyer", "household", "dossier", "record", "person"}
PEOPLE |= {"personne", "respondent", "repondant"}
SHORT_PEOPLE = {"pt", "pat", "sub", "case", "study", "row"}  # only beside "id" or the like
BEFORE_ID = {"hh", "child", "cust", "emp", "employee", "member", "resp", "fam", "family", "mother", "animal", "donor"}
BEFORE_ID |= {"prof", "teacher", "doctor", "physician", "therapist", "rater", "worker", "account"}
NUMBERING = {"n", "no", "nr", "nbr", "num", "number", "numero", "code", "index", "ref"}
FILLERS = {"d", "de", "du", "e", "famille", "first", "last", "full"}


def words_of(name: str) -> set[str]:
    """PassengerId has two words, and so have USUBJID and idpatient."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)}
    for word in sorted(words):
        for mark in ("id", "no", "num", "number"):
            if (
                rest := word.removesuffix(mark).removeprefix(mark)
            ) != word and rest in PEOPLE | SHORT_PEOPLE | BEFORE_ID:
                words = words - {word} | {rest, mark}
    return words


def names_an_identifier(name: str, distinct: int) -> bool:
    """Such as PassengerId, USUBJID, Prénom or N° patient; not Nom du traitement, nor has_id with two values."""
    words = words_of(name)
    if words & (IDENTIFIERS | ROW_NUMBERS):
        return distinct > 2
    if words & CONTACTS:
        return words <= CONTACTS | PEOPLE | NUMBERING | FILLERS and distinct > 2
    return (names_a_person(name) or words == {"row"}) and distinct > FEW_VALUES


def names_a_person(name: str) -> bool:
    """Such as id, patient_study_id, Sujet or N° dossier; not site_id, nor a name, which strangers share."""
    words = words_of(name) - FILLERS
    if words & IDENTIFIERS:
        return bool(words <= IDENTIFIERS | NUMBERING or words & (PEOPLE | SHORT_PEOPLE - {"study", "row"}))
    if words & BEFORE_ID and re.search(r"(?i)(no|nr|num|number)$", name):  # but num_child is a count
        return len(words) == 2 and bool(words & NUMBERING)
    if words & NUMBERING and words & SHORT_PEOPLE:
        return words <= NUMBERING - {"n"} | SHORT_PEOPLE  # n_case is a count
    return bool(words & (PEOPLE | MAILBOXES)) and words <= PEOPLE | MAILBOXES | NUMBERING


def holds_identifiers(column: Usable) -> bool:
    filled = len(column.missing) - int(column.missing.sum())
    if isinstance(column, Levels):
        return len(column.levels) > max(filled / 2, FEW_VALUES) or len(column.levels) == filled > 2
    opening = column.values[:100]
    if filled <= FEW_VALUES or (opening % 1 > 0).any() or len(np.unique(opening)) < len(opening) * 0.9:
        return False
    values = column.values[~column.missing]
    if (values % 1 > 0).any() or len(np.unique(values)) < filled:
        return False
    # All different whole numbers. A measurement spread over the same range would have about this many ties.
    ties = filled**2 / (2 * np.ptp(values))
    is_sorted = (np.diff(values) > 0).all()
    is_numbering = np.ptp(values) < 1.2 * filled or ties > (5 if is_sorted else 20)
    is_named_so = words_of(column.name) & NUMBERING - {"number", "nbr"} or column.name.endswith("ID")  # those two count
    return bool((is_numbering and values.min() >= 0) or is_named_so)
