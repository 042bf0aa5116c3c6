"""A class list: who the students are, and each one's seed and folder."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from reportgen import limits
from reportgen.config.settings import LARGEST_SEED
from reportgen.errors import SettingsError, TableError, listed
from reportgen.notices import Notice
from reportgen.table.columns.kinds import to_text
from reportgen.table.formats.source import open_file
from reportgen.text import caseless, tidy

LONGEST_SLUG = 48
# An exported list often ends with a row such as « Total : 42 étudiants ».
FOOTER = re.compile(r"(total|effectif|nombre d.*)\W*(\d|$)|\d+ (étudiant|inscrit|élève|student)s$")
# An empty cell, or what a spreadsheet's formula leaves when it fails, such as #N/A or #REF!.
NO_IDENTIFIER = re.compile(r"(#N/A|#[A-Z/0]+[!?])?")


def hash_parts(*parts: int | str) -> bytes:
    """Handouts that are already given out depend on this hash and on `derive_seed`, so neither may ever change."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


def derive_seed(project_seed: int, *identity: int | str) -> int:
    """Make a seed that R accepts, from the project's seed and whatever identifies a student or a variant."""
    return int.from_bytes(hash_parts(project_seed, *identity)[:8]) % LARGEST_SEED + 1


@dataclass(frozen=True)
class Student:
    """A row of the class list. `cells` are those of the --id columns, and `other_cells` only go into the key."""

    cells: tuple[str, ...]
    other_cells: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def identity(self) -> tuple[str, ...]:
        """The cells in a form that neither letter case nor the encoding of accents changes."""
        return tuple(unicodedata.normalize("NFC", cell.casefold()) for cell in self.cells)

    def seed(self, project_seed: int, attempt: int = 0) -> int:
        """Give the student's own seed or, for a later `attempt`, one to try if it gives no sound answers."""
        own = derive_seed(project_seed, *self.identity)
        return derive_seed(own, attempt) if attempt else own

    @property
    def folder(self) -> str:
        """A folder name that any system accepts. Its suffix keeps look-alike names apart, whoever joins later."""
        bare = "".join(c for c in unicodedata.normalize("NFKD", self.name.casefold()) if not unicodedata.combining(c))
        slug = "-".join(re.findall(r"[^\W_]+", bare.replace("œ", "oe").replace("æ", "ae").lower()))
        return f"{slug[:LONGEST_SLUG]}-{hash_parts(*self.identity).hex()[:8]}".lstrip("-")


@dataclass(frozen=True)
class Roster:
    """A class list, with its columns' names as it spells them."""

    id_names: list[str]
    other_names: list[str]
    students: list[Student]
    notices: tuple[Notice, ...]


def as_first_release_read(cell: str) -> str:
    """Spell a cell as release 0.1.0 did: it kept invisible characters, and gave a long number an exponent."""
    if re.fullmatch(r"\d{11,}", cell):
        return str(pa.scalar(float(cell)).cast(pa.string()))
    return " ".join(unicodedata.normalize("NFC", cell).split())


def identify_student(cells: Sequence[str], served: Collection[str]) -> Student:
    """Make the student that these cells name. One whom release 0.1.0 served keeps the spelling that it used."""
    earlier = Student(tuple(map(as_first_release_read, cells)))
    return earlier if earlier.folder in served else Student(tuple(map(tidy, cells)))


def read_roster(
    path: Path, id_columns: Sequence[str], sheet: str | None = None, served: Collection[str] = ()
) -> Roster:
    """Read a class list, and refuse a row that is not clearly one student.

    `served` names the folders of those who have their statement, and so keep the identity that it was made for.
    """
    grid, _ = open_file(path, id_columns, sheet)
    if not id_columns:
        raise SettingsError(
            f"Which columns identify a student? {path} has {listed(filter(None, grid.names), 50)}. "
            "Name them with --id, separated by commas."
        )
    indices = list(dict.fromkeys(map(grid.find, id_columns)))
    id_names = [grid.names[index] for index in indices]
    limits.STUDENTS.enforce(len(grid.lines), str(path))
    columns = [[cell or "" for cell in to_text(grid.cells(index)).to_pylist()] for index in range(len(grid.names))]
    others = {name: columns[index] for index, name in enumerate(grid.names) if name and index not in indices}
    students = []
    seen: dict[tuple[str, ...], int] = {}
    for row, line in enumerate(grid.lines.tolist()):
        student = identify_student([columns[index][row] for index in indices], served)
        if FOOTER.match(caseless(student.name)):
            raise TableError(f"{grid.title}, {grid.unit} {line}: {student.name!r} is not a student. Delete the row.")
        for name, cell in zip(id_names, student.cells, strict=True):
            if NO_IDENTIFIER.fullmatch(cell) and student.folder not in served:
                raise TableError(
                    f"{grid.title}, {grid.unit} {line}: the identifier {name!r} is {cell or 'empty'}. Fill it in now, "
                    "since doing so later would give the student another subject, or delete the row."
                )
        if (earlier := seen.setdefault(student.identity, line)) != line:
            raise TableError(
                f"{grid.title}, {grid.unit}s {earlier} and {line}: the same student twice ({student.name!r}). "
                "Delete one, or add a column that tells them apart to --id."
            )
        students.append(replace(student, other_cells={name: cells[row] for name, cells in others.items()}))
    if not students:
        raise TableError(f"{grid.title} lists no student.")
    return Roster(id_names, list(others), students, grid.notices)
