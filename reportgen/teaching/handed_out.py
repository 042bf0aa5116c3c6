"""What a folder of handouts already holds, and the runs that would contradict it."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.errors import OutputError, ReportgenError
from reportgen.output import FolderRecord
from reportgen.render.markup.typography import plain_text
from reportgen.render.templating.questions import Question
from reportgen.teaching.key import ANSWERS_SHEET, read_question_texts
from reportgen.teaching.roster import Roster, Student, read_roster
from reportgen.text import caseless

RECORD = ".reportgen-handouts.json"
STUDENTS, TEACHER = "students", "teacher"
KEY = f"{TEACHER}/key.xlsx"
DOCUMENT_FORMATS = ("html", "pdf")

Recipe = Mapping[str, object]  # All that decides the seeds and the answers, which a later run must not change.


def make_recipe(dataset: Dataset, settings: AnalysisSettings, id_names: Sequence[str], has_templates: bool) -> Recipe:
    """Gather all that decides the students' seeds and answers, under the names that an error message gives them."""
    rows = hashlib.sha256()
    for array in (dataset.truth, dataset.x, dataset.groups):
        rows.update(b"" if array is None else array.tobytes())
    for name, values in dataset.also.items():
        rows.update(repr((name, values.tolist())).encode())
    options = ("seed", "split", "threshold", "folds", "sampling", "sample")
    return {f"--{name}": getattr(settings, name) for name in options} | {
        "--id": list(map(caseless, id_names)),
        "--templates": has_templates,
        "the data": rows.hexdigest(),
    }


@dataclass(frozen=True)
class RecordedQuestion:
    """What a folder remembers of a question, to tell a new wording from another question."""

    text: str
    paths: list[str] = field(default_factory=list)  # of its answers; release 0.2.0 did not record them

    def is_reworded_in(self, question: Question) -> bool:
        return self.text.split() != plain_text(question.text).split()

    def is_replaced_by(self, question: Question) -> bool:
        """Tell whether the text has changed and an answer that was asked for is gone too."""
        still_asked = {answer.path for answer in question.answers}
        return self.is_reworded_in(question) and not still_asked.issuperset(self.paths)


def record_notes(recipe: Recipe, questions: Sequence[Question], seeds: Mapping[str, int]) -> dict[str, object]:
    """Make the notes that a run leaves in the folder's record, for `HandedOut.read` to find."""
    asked = [RecordedQuestion(plain_text(each.text), [answer.path for answer in each.answers]) for each in questions]
    return {**recipe, "questions": list(map(asdict, asked)), "seeds": seeds}


@dataclass(frozen=True)
class HandedOut:
    """A folder as earlier runs left it. Students are known here by the names of their own folders."""

    folder: Path
    record: FolderRecord = field(default_factory=FolderRecord)
    served: frozenset[str] = frozenset()  # the students who have a statement
    seeds: Mapping[str, int] = field(default_factory=dict)  # lacks those whom releases 0.1.0 and 0.2.0 served
    questions: Sequence[RecordedQuestion] = ()

    @classmethod
    def read(cls, folder: Path) -> "HandedOut":
        record = FolderRecord.read(folder / RECORD)
        statements = (path for name in DOCUMENT_FORMATS for path in folder.glob(f"{STUDENTS}/*/*.{name}"))
        served = frozenset(path.parent.name for path in statements)
        is_missing = bool(served) and not record.notes and not record.damaged
        if not is_missing and not record.damaged:
            with suppress(TypeError, ValueError, AttributeError, KeyError):  # these mean that the notes are damaged
                notes: dict[str, Any] = record.notes
                seeds = {name: int(seed) for name, seed in notes.get("seeds", {}).items()}
                questions = [RecordedQuestion(str(q["text"]), list(q["paths"])) for q in notes.get("questions", ())]
                # Release 0.2.0 wrote the questions' text in the key alone.
                questions = questions or list(map(RecordedQuestion, read_question_texts(folder / KEY)))
                return cls(folder, record, served, seeds, questions if served else ())
        raise OutputError(
            f"{folder / RECORD} is {'missing or unfinished' if is_missing else 'damaged'}, so this run could "
            "contradict the statements handed out. Restore it, or use another --out, or --force."
        )

    @property
    def is_earlier_lesson(self) -> bool:
        """Whether a release before 0.4.0 began this folder. A whole class must get the same questions."""
        return bool(self.served and self.record.notes.get("is_earlier_lesson", True))

    def refuse_changes(self, recipe: Recipe, questions: Sequence[Question], students: Sequence[Student]) -> None:
        """Stop a run whose key and solutions would not match the statements that are out."""
        held = self.record.notes and {"--sample": 1} | self.record.notes  # release 0.1.0 had no --sample
        changed = [name for name in recipe if name in held and held[name] != recipe[name]]
        if self.questions:  # they tell better than --templates whether students are asked something else
            changed = [name for name in changed if name != "--templates"] or self.changed_questions(questions)
        if not changed and self.served and self.served.isdisjoint(each.folder for each in students):
            changed = ["every student's identity"]
        if changed:
            raise OutputError(
                f"{self.folder} holds handouts whose seeds, questions or answers this run would change, as it differs "
                f"by {' and '.join(changed)}. Keep the earlier choices, or use another --out, or --force."
            )

    def changed_questions(self, questions: Sequence[Question]) -> list[str]:
        """Say how the questions differ from those that are out, beyond their wording."""
        if len(questions) != len(self.questions):
            return [f"the number of questions ({len(questions)}, not {len(self.questions)})"]
        pairs = zip(self.questions, questions, strict=True)
        return [f"what question {now.number} asks for" for earlier, now in pairs if earlier.is_replaced_by(now)]

    def reworded_questions(self, questions: Sequence[Question]) -> list[Question]:
        """Return those of today's questions whose text is not the one that the folder remembers."""
        return [now for earlier, now in zip(self.questions, questions, strict=False) if earlier.is_reworded_in(now)]

    def former_students(self, roster: Roster) -> list[Student]:
        """Find in the key those who have a statement and have left the list."""
        missing = self.served - {each.folder for each in roster.students}
        with suppress(ReportgenError):  # without a key, their files stay all the same
            if missing:
                earlier = read_roster(self.folder / KEY, roster.id_names, ANSWERS_SHEET, self.served).students
                return [each for each in earlier if each.folder in missing]
        return []

    def is_from_earlier_release(self, student: Student) -> bool:
        """Tell whether release 0.1.0 or 0.2.0 wrote this student's statement. Neither ever drew a seed again."""
        return student.folder in self.served and student.folder not in self.seeds

    def has_solution_to_keep(self, student: Student) -> bool:
        """Tell whether an earlier release wrote this student's solution. It matches their statement, so it stays."""
        return self.is_from_earlier_release(student) and any((self.folder / TEACHER / student.folder).glob("*"))

    def fixed_files(self, students: Sequence[Student]) -> set[str]:
        """Name the files that this run leaves alone: all the students', and the solutions that it does not write."""
        solved = {each.folder for each in students if not self.has_solution_to_keep(each)}
        return {name for name in self.record.files if name.startswith(STUDENTS) or solved.isdisjoint(Path(name).parts)}
