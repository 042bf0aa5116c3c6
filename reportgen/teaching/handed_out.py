"""What a folder of handouts already holds, and the runs that would contradict it."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen import __version__
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.config.settings import FILE_NAMES
from reportgen.errors import OutputError, ReportgenError
from reportgen.output import Record, is_there
from reportgen.render.templating.questions import Question
from reportgen.teaching.key import ANSWERS_SHEET
from reportgen.teaching.roster import Student, read_roster
from reportgen.text import caseless

RECORD = ".reportgen-handouts.json"
STUDENTS, TEACHER = "students", "teacher"
KEY = f"{TEACHER}/key.xlsx"
STATEMENT_FORMATS = ("html", "pdf")

Recipe = Mapping[str, object]


def recipe_of(
    dataset: Dataset, settings: AnalysisSettings, id_names: Sequence[str], questions: Sequence[Question], own: bool
) -> Recipe:
    """All that decides what students are asked, and their answers. `own` says that the teacher has templates."""
    rows = hashlib.sha256()
    for array in (dataset.truth, dataset.x, dataset.groups):
        rows.update(b"" if array is None else array.tobytes())
    for name, values in dataset.also.items():
        rows.update(repr((name, values.tolist())).encode())
    asked = repr([question.text.split() for question in questions])
    options = ("seed", "split", "threshold", "folds", "sampling", "sample")
    return {f"--{name}": getattr(settings, name) for name in options} | {
        "--id": list(map(caseless, id_names)),
        "--templates": own,
        "the data": rows.hexdigest(),
        # Another release words its own questions differently, and must still add a latecomer.
        f"the questions of reportgen {__version__}": hashlib.sha256(asked.encode()).hexdigest(),
    }


@dataclass(frozen=True)
class HandedOut:
    folder: Path
    record: Record = field(default_factory=Record)
    statements: frozenset[str] = frozenset()  # the folders of the students who have one

    @classmethod
    def read(cls, folder: Path) -> "HandedOut":
        record = Record.read(folder / RECORD)
        found = (path for name in STATEMENT_FORMATS for path in folder.glob(f"{STUDENTS}/*/*.{name}"))
        statements = frozenset(path.parent.name for path in found)
        if record.damaged or (statements and not record.notes):
            raise OutputError(
                f"{folder / RECORD} is {'damaged' if record.damaged else 'missing or unfinished'}, so this run could "
                "contradict the statements handed out. Restore it, or use another --out, or --force."
            )
        return cls(folder, record, statements)

    def refuse_changes(self, wanted: Recipe, students: Sequence[Student]) -> None:
        held = self.record.notes and {"--sample": 1} | self.record.notes  # which release 0.1.0 did not note
        changed = [key for key in wanted if key in held and held[key] != wanted[key]]
        if not changed and self.statements and self.statements.isdisjoint(each.folder for each in students):
            changed = ["every student's identity"]
        if changed:
            raise OutputError(
                f"{self.folder} holds handouts whose seeds, questions or answers this run would change, as it differs "
                f"by {' and '.join(changed)}. Keep the earlier choices, or use another --out, or --force."
            )

    def former_students(self, id_names: Sequence[str], students: Sequence[Student]) -> list[Student]:
        """Those who have a statement and have left the list, as the key names them."""
        missing = self.statements - {each.folder for each in students}
        with suppress(ReportgenError):  # without a key, their files stay all the same
            if missing:
                earlier = read_roster(self.folder / KEY, id_names, ANSWERS_SHEET, self.statements).students
                return [each for each in earlier if each.folder in missing]
        return []

    def keeps_solution(self, student: Student) -> bool:
        """One under a plain name is from release 0.1.0, and answers the questions of that student's statement."""
        own = self.folder / TEACHER / student.folder
        return student.folder in self.statements and any(is_there(own / FILE_NAMES[name]) for name in STATEMENT_FORMATS)

    def fixed_files(self, students: Sequence[Student]) -> set[str]:
        """Every statement and its table, and the solutions that this run does not write again."""
        solved = {each.folder for each in students if not self.keeps_solution(each)}
        return {name for name in self.record.files if name.startswith(STUDENTS) or Path(name).parent.name not in solved}
