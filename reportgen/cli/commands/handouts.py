"""Write a statement and a solution for each student, and the teacher's key."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import FORCE, add_options, add_source
from reportgen.cli.notices import print_notices
from reportgen.cli.terminal import print_saved, progress_line
from reportgen.config.project import settings_here
from reportgen.config.values import names


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("students", type=Path, metavar="STUDENTS", help="the class list")
    add_source(command)
    command.add_argument("--id", dest="id_columns", metavar="COLS", help="the columns that identify a student")
    command.add_argument("--students-sheet", metavar="NAME", help="the class list's sheet, in a workbook")
    command.add_argument("--force", action="store_true", help=f"change seeds or answers that DIR holds, and {FORCE}")
    add_options(command, without=["edition"], format="pdf", out="handouts")
    command.set_defaults(out="handouts")


def run(
    students: Path,
    source: Path | None,
    id_columns: str | None,
    students_sheet: str | None,
    force: bool,
    **options: Any,
) -> int:
    settings = settings_here(source, options | {"edition": "lab", "format": options["format"] or "pdf"})
    from reportgen.teaching.handouts import write_handouts

    with progress_line() as progress:
        common, class_list, saved = write_handouts(
            settings, students, names(id_columns or ""), students_sheet, force, progress
        )
    print_notices(common.dataset.notices)
    print_saved(saved, written=False)
    print(f"Wrote {len(class_list)} statement{'s' * (len(class_list) > 1)} in {settings.out / 'students'}")
    print(f"Wrote their solutions and key.xlsx in {settings.out / 'teacher'}")
    return 0
