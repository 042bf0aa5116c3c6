"""A class list: who the students are, and each one's seed and folder."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen import limits
from reportgen.config.settings import LARGEST_SEED
from reportgen.errors import SettingsError, TableError, listed
from reportgen.table.columns import text_of
from reportgen.table.formats.source import open_file
from reportgen.text import caseless, tidy

LONGEST_SLUG = 48
FOOTER = re.compile(r"(total|effectif|nombre d.*)\W*(\d|$)|\d+ (étudiant|inscrit|élève|student)s$")


@dataclass(frozen=True)
class Student:
    cells: tuple[str, ...]

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def identity(self) -> tuple[str, ...]:
        return tuple(map(caseless, self.cells))

    def _hash(self, *salt: int) -> bytes:
        # Handouts already given out depend on this recipe: it must never change.
        return hashlib.sha256(json.dumps([*salt, *self.identity]).encode()).digest()

    def seed(self, project_seed: int) -> int:
        return int.from_bytes(self._hash(project_seed)[:8]) % LARGEST_SEED + 1

    @property
    def folder(self) -> str:
        """Safe on any system. The suffix keeps look-alikes apart, whoever joins the class later."""
        bare = "".join(c for c in unicodedata.normalize("NFKD", caseless(self.name)) if not unicodedata.combining(c))
        slug = "-".join(re.findall(r"[^\W_]+", bare.replace("œ", "oe").replace("æ", "ae").lower()))
        return f"{slug[:LONGEST_SLUG]}-{self._hash().hex()[:8]}".lstrip("-")


def read_roster(path: Path, id_columns: Sequence[str], sheet: str | None = None) -> tuple[list[str], list[Student]]:
    """The names of the identifying columns, as the list spells them, and the students."""
    grid, _ = open_file(path, id_columns, sheet)
    if not id_columns:
        raise SettingsError(
            f"Which columns identify a student? {path} has {listed(filter(None, grid.names), 50)}. "
            "Name them with --id, separated by commas."
        )
    indices = list(dict.fromkeys(map(grid.find, id_columns)))
    limits.STUDENTS.enforce(len(grid.lines), str(path))
    columns = [[tidy(cell or "") for cell in text_of(grid.cells(index)).to_pylist()] for index in indices]
    students = [Student(cells) for cells in zip(*columns, strict=True)]
    seen: dict[tuple[str, ...], int] = {}
    for line, student in zip(grid.lines.tolist(), students, strict=True):
        if not student.name:
            raise TableError(f"{grid.title}, {grid.unit} {line}: the --id columns are empty. Fill or delete the row.")
        if FOOTER.match(caseless(student.name)):
            raise TableError(f"{grid.title}, {grid.unit} {line}: {student.name!r} is not a student. Delete the row.")
        if (earlier := seen.setdefault(student.identity, line)) != line:
            raise TableError(
                f"{grid.title}, {grid.unit}s {earlier} and {line}: the same student twice ({student.name!r}). "
                "Delete one, or add a column that tells them apart to --id."
            )
    if not students:
        raise TableError(f"{grid.title} lists no student.")
    return [grid.names[index] for index in indices], students
