"""A statement and a solution for each student of a class."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.build import Build, compute, read_table
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import ReportgenError
from reportgen.notices import Notice
from reportgen.output import Saved, is_there, locked, publish
from reportgen.render.page import Drawings, Renderer
from reportgen.render.pdf import load_weasyprint
from reportgen.render.students_table import TABLE_FILE
from reportgen.render.templating.folders import Folders
from reportgen.render.templating.sources import input_files
from reportgen.teaching.handed_out import KEY, RECORD, STATEMENT_FORMATS, STUDENTS, TEACHER, HandedOut, recipe_of
from reportgen.teaching.key import Marking, key_workbook
from reportgen.teaching.roster import Student, read_roster
from reportgen.teaching.workers import in_processes

Handout = tuple[dict[str, bytes], Marking]


@dataclass(frozen=True)
class Written:
    notices: list[Notice]  # on the class list, then on the table
    saved: Saved
    added: int
    kept: int  # statements that were already there
    unlisted: list[str]  # the folders of statements whose student has left the list


@dataclass(frozen=True)
class Course:
    """What all students share: the whole table, the project's own solution, and the figures that no seed changes."""

    dataset: Dataset
    common: Build
    drawings: Drawings
    handed_out: HandedOut

    def handout(self, student: Student) -> Handout:
        seed = student.seed(self.common.settings.seed)
        renderer = Renderer(self.common.settings, dict(self.drawings))
        try:
            solution = replace(self.solution(seed), student=student.name)
            files = self.files(solution, renderer, student)
            questions = renderer.questions(solution.document.statement(), "print")
        except ReportgenError as error:
            raise type(error)(f"For {student.name} (seed {seed}): {error}") from error
        assert solution.results.holdout
        return files, Marking(student, seed, solution.results.holdout.confusion, questions)

    def files(self, solution: Build, renderer: Renderer, student: Student) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        table = f"{STUDENTS}/{student.folder}/{TABLE_FILE}"
        if not self.handed_out.keeps_solution(student):
            files |= named_files(solution, renderer, TEACHER, student)
        if student.folder not in self.handed_out.statements:
            files |= named_files(statement_of(solution), renderer, STUDENTS, student)
        elif not is_there(self.handed_out.folder / table):
            files[table] = solution.table_file
        return files

    def solution(self, seed: int) -> Build:
        settings, shared = replace(self.common.settings, seed=seed), self.common.results
        if settings.sample < 1:
            return compute(settings, self.dataset, shared.source)
        # On the same rows, the study of seeds is the same for everyone.
        own = compute(replace(settings, seeds=0), self.dataset, shared.source)
        results = replace(own.results, settings=replace(shared.settings, seed=seed), seed_study=shared.seed_study)
        return replace(own, settings=settings, results=results)


def statement_of(solution: Build) -> Build:
    formats = tuple(name for name in solution.settings.format if name in STATEMENT_FORMATS) or ("pdf",)
    return replace(solution, settings=replace(solution.settings, edition="statement", format=formats))


def named_files(build: Build, renderer: Renderer, side: str, student: Student) -> dict[str, bytes]:
    """A document's name says what it is and whose, so that a solution is never taken for a statement."""
    kind = Folders.of(build.settings).words()["statement_file" if side == STUDENTS else "solution_file"]
    names = {name: name for name in build.file_names}
    names |= {FILE_NAMES[name]: f"{kind}-{student.folder}.{name}" for name in STATEMENT_FORMATS}
    files = build.all_files(renderer, [names[name] for name in build.file_names])
    return {f"{side}/{student.folder}/{names[name]}": content for name, content in files.items()}


def write_handouts(
    settings: Settings,
    class_list: Path,
    id_columns: Sequence[str],
    sheet: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Written:
    with locked(settings.out):
        handed_out = HandedOut(settings.out) if force else HandedOut.read(settings.out)
        roster = read_roster(class_list, id_columns, sheet, handed_out.statements)
        id_names, listed = roster.id_names, roster.students
        if "pdf" in settings.format:
            load_weasyprint()
        dataset, source = read_table(settings)
        common = compute(settings, dataset, source, progress)

        renderer = Renderer(settings)
        questions = renderer.questions(common.document.statement(), "print")
        recipe = recipe_of(dataset, common.results.settings, id_names, questions, own=bool(settings.templates))
        handed_out.refuse_changes(recipe, listed)
        students = [*listed, *handed_out.former_students(id_names, listed)]
        # A first page shows a template's mistakes at once, and draws the figures that no seed changes.
        renderer.render(common.document, ["html"])

        def files(handouts: Iterable[Handout]) -> Iterator[tuple[str, bytes]]:
            markings = []
            progress(f"Handouts: 0 of {len(students)} students")
            for own_files, marking in handouts:
                markings.append(marking)
                progress(f"Handouts: {len(markings)} of {len(students)} students")
                yield from own_files.items()
            yield KEY, key_workbook(id_names, markings, questions, Folders.of(settings).words())

        fixed = handed_out.fixed_files(students)
        # A folder keeps the other files of the same build, which a forced run must not do.
        fingerprint = hashlib.sha256(repr((common.fingerprint, students, force)).encode()).hexdigest()
        inputs = [class_list, *input_files(settings)]
        with in_processes(Course(dataset, common, renderer.drawings, handed_out).handout, students) as handouts:
            saved = publish(settings.out, files(handouts), fingerprint, inputs, force, RECORD, recipe, fixed)

    folders = {each.folder for each in listed}
    added, kept = folders - handed_out.statements, folders & handed_out.statements
    notices = [*roster.notices, *dataset.notices, *dataset.private_notices]
    return Written(notices, saved, len(added), len(kept), sorted(handed_out.statements - folders))
