"""Write a statement and a solution for each student, and the teacher's key."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import FORCE, add_options, add_source, add_trust
from reportgen.cli.summary import print_lab_reading
from reportgen.cli.terminal import print_note, print_notices, print_saved, progress_line
from reportgen.config.project import settings_here
from reportgen.config.values import names
from reportgen.errors import listed
from reportgen.teaching import prepare_worker
from reportgen.workers import Workers


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("students", type=Path, metavar="STUDENTS", help="the class list")
    add_source(command)
    command.add_argument("--id", dest="id_columns", metavar="COLS", help="the columns that identify a student")
    command.add_argument("--students-sheet", metavar="NAME", help="the class list's sheet, in a workbook")
    command.add_argument("--force", action="store_true", help=f"replace the statements that DIR holds, and {FORCE}")
    add_trust(command)
    add_options(command, without=["edition"], format="pdf", out="handouts")
    command.set_defaults(out="handouts")


def run(
    students: Path,
    source: Path | None,
    id_columns: str | None,
    students_sheet: str | None,
    force: bool,
    trust: bool,
    **options: Any,
) -> int:
    settings = settings_here(source, options | {"edition": "lab", "format": options["format"] or "pdf"}, trust)
    with Workers(prepare_worker) as workers, progress_line() as progress:
        # These are slow to load, so the workers are started first.
        from reportgen.teaching.handed_out import STUDENTS, TEACHER
        from reportgen.teaching.handouts import write_handouts

        written = write_handouts(settings, students, names(id_columns or ""), workers, students_sheet, force, progress)
    print_lab_reading(written.common)
    print_notices(written.notices)
    if written.reworded:
        reworded = ", ".join(f"question {each.number} ({each.name})" for each in written.reworded)
        print_note(f"Reworded since the last run: {reworded}. The statements that are out keep their own wording.")
    if written.unsound:
        print_note(
            f"No draw gives sound answers for {listed(written.unsound)}, so their numbers may be undefined or differ "
            f"from the key's. In the last one: {list(written.unsound.values())[-1]}"
        )
    if written.unlisted:
        print_note(f"No longer on the list, but kept with their statement: {listed(written.unlisted)}.")
    print_saved(written.saved, written=False)
    if written.kept:
        print(f"Kept {count_statements(written.kept)} as handed out. Only --force replaces a statement.")
    if written.added:
        print(f"Wrote {count_statements(written.added)} in {settings.out / STUDENTS}")
    print(f"Wrote the solutions and key.xlsx in {settings.out / TEACHER}")
    return 0


def count_statements(count: int) -> str:
    return "1 statement" if count == 1 else f"{count} statements"
