"""A statement and a solution for each student of a class."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from reportgen.analysis.common import Progress, silent
from reportgen.build import Build, analyse, compute
from reportgen.config.settings import Settings
from reportgen.errors import OutputError, ReportgenError
from reportgen.output import Record, Saved, publish
from reportgen.process import quietly, relax_collector
from reportgen.render.folders import input_files
from reportgen.render.page import Drawings, Renderer
from reportgen.render.pdf import load_weasyprint
from reportgen.teaching.key import Answers, answers_of, key_workbook
from reportgen.teaching.roster import Student, read_roster
from reportgen.text import caseless

RECORD = ".reportgen-handouts.json"
STATEMENT_FORMATS = ("html", "pdf")


def handout(common: Build, drawings: Drawings, student: Student) -> tuple[dict[str, bytes], Answers]:
    """One student's files. `common` holds what does not depend on the seed: the table, and the study of seeds."""
    settings = replace(common.settings, seed=student.seed(common.settings.seed))
    relax_collector()
    with quietly():
        try:
            results = compute(replace(settings, seeds=0), common.dataset, common.results.source).results
        except ReportgenError as error:
            raise type(error)(f"For {student.name} (seed {settings.seed}): {error}") from error
        resolved = replace(results.settings, seeds=common.results.settings.seeds)
        results = replace(results, settings=resolved, seed_study=common.results.seed_study)
        solution = Build(settings, common.dataset, results, student=student.name)
        formats = tuple(name for name in settings.format if name in STATEMENT_FORMATS) or ("pdf",)
        statement = replace(solution, settings=replace(settings, edition="statement", format=formats))
        render = Renderer(settings, dict(drawings)).render
        files = {
            f"{side}/{student.folder}/{name}": content
            for side, build in (("students", statement), ("teacher", solution))
            for name, content in build.files(render).items()
        }
    return files, answers_of(results)


def recipe_of(common: Build, id_names: Sequence[str], students: Sequence[Student]) -> dict[str, Any]:
    """All that decides the students' answers."""
    dataset, settings = common.dataset, common.results.settings
    arrays = (array.tobytes() for array in (dataset.truth, dataset.x, dataset.groups) if array is not None)
    rows = hashlib.sha256(b"".join(arrays)).hexdigest()
    options = {f"--{name}": getattr(settings, name) for name in ("seed", "split", "threshold", "folds", "sampling")}
    return options | {
        "--id": list(map(caseless, id_names)),
        "the data": rows,
        "students": [each.folder for each in students],
    }


def refuse_other_answers(held: dict[str, Any], wanted: dict[str, Any], folder: Path) -> None:
    changed = [key for key in held if key != "students" and held[key] != wanted.get(key)]
    if held and not changed and not set(held.get("students", ())) & set(wanted["students"]):
        changed = ["every student's identity"]
    if changed:
        raise OutputError(
            f"{folder} holds handouts whose seeds or answers this run would change, as it differs by "
            f"{' and '.join(changed)}. Keep the earlier choices, or use another --out, or --force."
        )


def write_handouts(
    settings: Settings,
    roster: Path,
    id_columns: Sequence[str],
    roster_sheet: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> tuple[Build, list[Student], Saved]:
    id_names, students = read_roster(roster, id_columns, roster_sheet)
    if "pdf" in settings.format:
        load_weasyprint()

    common = analyse(settings, progress=progress)
    recipe = recipe_of(common, id_names, students)
    if not force:
        refuse_other_answers(Record.read(settings.out / RECORD).notes, recipe, settings.out)
    # A first page shows a template's mistakes at once, and draws the figures that no seed changes.
    renderer = Renderer(settings)
    renderer.render(common.document, ["html"])
    parallel = joblib.Parallel(min(joblib.cpu_count(), len(students)), return_as="generator")

    def files() -> Iterator[tuple[str, bytes]]:
        rows = []
        progress(f"Handouts: 0 of {len(students)} students")
        made = parallel(joblib.delayed(handout)(common, renderer.drawings, student) for student in students)
        for student, (own_files, answers) in zip(students, made, strict=True):
            rows.append((student, answers))
            progress(f"Handouts: {len(rows)} of {len(students)} students")
            yield from own_files.items()
        yield "teacher/key.xlsx", key_workbook(id_names, rows)

    fingerprint = hashlib.sha256(repr((common.fingerprint, students)).encode()).hexdigest()
    saved = publish(settings.out, files(), fingerprint, [roster, *input_files(settings)], force, RECORD, recipe)
    return common, students, saved
