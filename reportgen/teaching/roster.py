"""A class list: who the students are, and each one's seed and folder."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from reportgen import limits
from reportgen.config.settings import LARGEST_SEED
from reportgen.errors import SettingsError, TableError, listed
from reportgen.notices import Notice
from reportgen.table.columns.kinds import text_of
from reportgen.table.formats.source import open_file
from reportgen.text import caseless, tidy

LONGEST_SLUG = 48
FOOTER = re.compile(r"(total|effectif|nombre d.*)\W*(\d|$)|\d+ (étudiant|inscrit|élève|student)s$")


def hash_of(*parts: int | str) -> bytes:
    # Handouts already given out depend on this recipe, and on the next: they must never change.
    return hashlib.sha256(json.dumps(parts).encode()).digest()


def seed_of(project_seed: int, *identity: int | str) -> int:
    return int.from_bytes(hash_of(project_seed, *identity)[:8]) % LARGEST_SEED + 1


@dataclass(frozen=True)
class Student:
    cells: tuple[str, ...]

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def identity(self) -> tuple[str, ...]:
        return tuple(unicodedata.normalize("NFC", cell.casefold()) for cell in self.cells)

    def seed(self, project_seed: int) -> int:
        return seed_of(project_seed, *self.identity)

    @property
    def folder(self) -> str:
        """Safe on any system. The suffix keeps look-alikes apart, whoever joins the class later."""
        bare = "".join(c for c in unicodedata.normalize("NFKD", self.name.casefold()) if not unicodedata.combining(c))
        slug = "-".join(re.findall(r"[^\W_]+", bare.replace("œ", "oe").replace("æ", "ae").lower()))
        return f"{slug[:LONGEST_SLUG]}-{hash_of(*self.identity).hex()[:8]}".lstrip("-")


@dataclass(frozen=True)
class Roster:
    id_names: list[str]  # as the list spells them
    students: list[Student]
    notices: tuple[Notice, ...]


def as_first_read(cell: str) -> str:
    """Release 0.1.0 left invisible characters in a cell, and wrote a workbook's long number with an exponent."""
    if re.fullmatch(r"\d{11,}", cell):
        return str(pa.scalar(float(cell)).cast(pa.string()))
    return " ".join(unicodedata.normalize("NFC", cell).split())


def student_of(cells: Sequence[str], served: Collection[str]) -> Student:
    earlier = Student(tuple(map(as_first_read, cells)))
    return earlier if earlier.folder in served else Student(tuple(map(tidy, cells)))


def read_roster(
    path: Path, id_columns: Sequence[str], sheet: str | None = None, served: Collection[str] = ()
) -> Roster:
    """`served` names the folders of those who have their statement, and so keep the identity that it was made for."""
    grid, _ = open_file(path, id_columns, sheet)
    if not id_columns:
        raise SettingsError(
            f"Which columns identify a student? {path} has {listed(filter(None, grid.names), 50)}. "
            "Name them with --id, separated by commas."
        )
    indices = list(dict.fromkeys(map(grid.find, id_columns)))
    id_names = [grid.names[index] for index in indices]
    limits.STUDENTS.enforce(len(grid.lines), str(path))
    columns = [[cell or "" for cell in text_of(grid.cells(index)).to_pylist()] for index in indices]
    students = [student_of(cells, served) for cells in zip(*columns, strict=True)]
    seen: dict[tuple[str, ...], int] = {}
    for line, student in zip(grid.lines.tolist(), students, strict=True):
        if FOOTER.match(caseless(student.name)):
            raise TableError(f"{grid.title}, {grid.unit} {line}: {student.name!r} is not a student. Delete the row.")
        if not all(student.cells) and student.folder not in served:
            empty = id_names[student.cells.index("")]
            raise TableError(
                f"{grid.title}, {grid.unit} {line}: the identifier {empty!r} is empty. Fill it in now, since doing so "
                "later would give the student another subject, or delete the row."
            )
        if (earlier := seen.setdefault(student.identity, line)) != line:
            raise TableError(
                f"{grid.title}, {grid.unit}s {earlier} and {line}: the same student twice ({student.name!r}). "
                "Delete one, or add a column that tells them apart to --id."
            )
    if not students:
        raise TableError(f"{grid.title} lists no student.")
    return Roster(id_names, students, grid.notices)
