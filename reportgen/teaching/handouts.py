"""A statement and a solution for each student of a class, and the teacher's key."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os.path import lexists
from pathlib import Path

from reportgen.analysis.common import Progress
from reportgen.analysis.dataset import Dataset
from reportgen.build import Build, compute, input_files, read_table
from reportgen.config.settings import CODE_FORMATS, FILE_NAMES, Settings
from reportgen.errors import RenderError, ReportgenError
from reportgen.notices import Notice
from reportgen.output import Saved, locked, publish
from reportgen.render.drafts import RenderLog
from reportgen.render.folders import Folders
from reportgen.render.page import Drawings, Renderer
from reportgen.render.pdf import load_weasyprint
from reportgen.render.students_table import TABLE_FILE
from reportgen.render.templating.questions import Question
from reportgen.teaching.draws import UnsoundDrawError, compute_with_shared_study, first_sound_draw
from reportgen.teaching.handed_out import (
    DOCUMENT_FORMATS,
    KEY,
    RECORD,
    STUDENTS,
    TEACHER,
    HandedOut,
    make_recipe,
    record_notes,
)
from reportgen.teaching.key import KeyRow, key_workbook
from reportgen.teaching.roster import Student, read_roster
from reportgen.workers import Workers

MOST_ATTEMPTS = 20  # The number of seeds to try for one student.

Handout = tuple[dict[str, bytes], KeyRow]  # a student's files, by their paths in the folder, and their answers


@dataclass(frozen=True)
class WrittenHandouts:
    """What the command tells the teacher."""

    common: Build
    notices: list[Notice]  # on the class list, then on the table
    saved: Saved
    added: int  # the number of new statements
    kept: int  # the number of those that were already there
    unlisted: list[str]  # the folders of statements whose student has left the list
    reworded: list[Question]  # those that read differently in the statements that are out
    unsound: dict[str, str]  # for each student whom no draw suited, the reason


@dataclass(frozen=True)
class SeedChoice:
    """The seed that a student gets."""

    student: Student
    seed: int
    problem: str = ""  # why no draw gave sound answers, if none did


@dataclass(frozen=True)
class Course:
    """What all students share: the whole table, the project's own solution, and the figures that no seed changes."""

    table: Dataset
    common: Build
    drawings: Drawings
    handed_out: HandedOut

    def choose_seed(self, student: Student) -> SeedChoice:
        """Give the seed of the statement that is out or, for a new student, the first one with sound answers.

        On some tables no seed has them. The student then gets the first that gives a report.
        """
        settings = self.common.settings
        seeds = [student.seed(settings.seed, attempt) for attempt in range(MOST_ATTEMPTS)]
        if student.folder in self.handed_out.served:
            return SeedChoice(student, self.handed_out.seeds.get(student.folder, seeds[0]))
        try:
            draw = first_sound_draw(self.common, self.table, Renderer(settings), seeds, "print")
        except UnsoundDrawError as reason:
            return SeedChoice(student, reason.seed or seeds[0], str(reason))
        return SeedChoice(student, draw.build.settings.seed)

    def make_handout(self, choice: SeedChoice) -> Handout:
        """Return the files to write for one student, and their row in the key."""
        student, seed = choice.student, choice.seed
        try:
            solution = replace(self.solve(seed), student=student.name)
            files = self.make_files(solution, student)
            questions = Renderer(solution.settings).questions(solution.document.statement(), "print")
        except ReportgenError as error:
            raise type(error)(f"For {student.name} (seed {seed}): {error}") from error
        assert solution.results.holdout
        return files, KeyRow(student, seed, solution.results.holdout.confusion, questions)

    def solve(self, seed: int) -> Build:
        """Compute the solution that this seed gives."""
        settings = replace(self.common.settings, seed=seed)
        if settings.sample < 1:
            return compute(settings, self.table, self.common.results.source)
        # On the same rows, the study of seeds is the same for everyone.
        return compute_with_shared_study(settings, self.table, self.common)

    def make_files(self, solution: Build, student: Student) -> dict[str, bytes]:
        """Make the files that the folder does not have to keep as they are."""
        files: dict[str, bytes] = {}
        log = RenderLog(dict(self.drawings))
        table = f"{STUDENTS}/{student.folder}/{TABLE_FILE}"
        if not self.handed_out.has_solution_to_keep(student):
            files |= render_named_files(solution, log, TEACHER, student)
        if student.folder not in self.handed_out.served:
            files |= render_named_files(as_statement(solution), log, STUDENTS, student)
        elif not lexists(self.handed_out.folder / table):
            files[table] = solution.table_file
        return files


def as_statement(solution: Build) -> Build:
    """A statement has the documents and the starter files that --format names, or else a PDF and every starter."""
    documents = [name for name in solution.settings.format if name in DOCUMENT_FORMATS] or ["pdf"]
    starters = [name for name in solution.settings.format if name in CODE_FORMATS] or list(CODE_FORMATS)
    return solution.with_settings(edition="statement", format=(*documents, *starters))


def render_named_files(build: Build, log: RenderLog, side: str, student: Student) -> dict[str, bytes]:
    """Render a student's files under students/ or teacher/, which `side` names.

    A document's name says what it is and whose, so that a solution is never taken for a statement.
    """
    key = "statement_file" if side == STUDENTS else "solution_file"
    kind = Folders.of(build.settings).words()[key]
    if not re.fullmatch(r"\w[\w .-]*", kind):
        raise RenderError(f"words.toml: {key} starts a file's name, so it cannot be {kind!r}. Use letters and digits.")
    names = {FILE_NAMES[name]: f"{kind}-{student.folder}.{name}" for name in DOCUMENT_FORMATS}
    files = build.render(log, beside=[names.get(name, name) for name in build.file_names])
    return {f"{side}/{student.folder}/{names.get(name, name)}": content for name, content in files.items()}


def write_handouts(
    settings: Settings,
    class_list: Path,
    id_columns: Sequence[str],
    workers: Workers,
    sheet: str | None,
    force: bool,
    progress: Progress,
) -> WrittenHandouts:
    """Serve each student of the list who has no statement yet, and write the solutions and the key again."""
    with locked(settings.out):
        handed_out = HandedOut(settings.out) if force else HandedOut.read(settings.out)
        roster = read_roster(class_list, id_columns, sheet, handed_out.served)
        if "pdf" in settings.format:
            load_weasyprint()  # so that a missing library is reported before any long work
        table, source = read_table(settings)
        settings = replace(settings, is_earlier_lesson=handed_out.is_earlier_lesson)
        # No student gets the project's own draw, so the teacher's code need not work on it.
        common = replace(compute(replace(settings, code=None), table, source, progress), settings=settings)
        log = RenderLog()
        course = Course(table, common, log.drawings, handed_out)
        first = course.solve(course.choose_seed(roster.students[0]).seed)

        questions = Renderer(settings).questions(first.document.statement(), "print")
        recipe = make_recipe(table, common.results.settings, roster.id_names, bool(settings.templates))
        handed_out.refuse_changes(recipe, questions, roster.students)
        students = [*roster.students, *handed_out.former_students(roster)]
        # A first page shows a template's mistakes at once, and draws the figures that no seed changes.
        first.with_settings(format=("html",)).render(log)

        progress("Choosing each student's seed")
        choices = list(workers.map(course.choose_seed, students))
        seeds = {
            each.student.folder: each.seed for each in choices if not handed_out.is_from_earlier_release(each.student)
        }

        def all_files(handouts: Iterable[Handout]) -> Iterator[tuple[str, bytes]]:
            """Give the files as they come, so that a class's PDFs are never all in memory."""
            key_rows = []
            for files, key_row in handouts:
                key_rows.append(key_row)
                progress(f"Handouts: {len(key_rows)} of {len(students)} students")
                yield from files.items()
            yield KEY, key_workbook(roster, key_rows, questions, Folders.of(settings).words())

        saved = publish(
            settings.out,
            all_files(workers.map(course.make_handout, choices)),
            # A folder keeps the other files of the same build, which a forced run must not do.
            hashlib.sha256(repr((common.fingerprint, students, force)).encode()).hexdigest(),
            [class_list, *input_files(settings)],
            force,
            RECORD,
            notes=record_notes(recipe, questions, {**handed_out.seeds, **seeds})
            | {"is_earlier_lesson": settings.is_earlier_lesson},
            keep=handed_out.fixed_files(students),
            pictures=log.pictures,
        )

    listed = {each.folder for each in roster.students}
    return WrittenHandouts(
        common=common,
        notices=[*roster.notices, *table.notices],
        saved=saved,
        added=len(listed - handed_out.served),
        kept=len(listed & handed_out.served),
        unlisted=sorted(handed_out.served - listed),
        reworded=handed_out.reworded_questions(questions),
        unsound={each.student.name: each.problem for each in choices if each.problem},
    )
