"""Start a reportgen.toml in this folder."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import add_options
from reportgen.cli.summary import print_reading
from reportgen.cli.terminal import print_notices, progress_line
from reportgen.config.project import LAB_PROJECT, PROJECT_FILE, is_project, read_project, settings_for
from reportgen.errors import SettingsError
from reportgen.output import refuse_existing, write_file


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("table", nargs="?", type=Path, metavar="TABLE", help="the table")
    command.add_argument("--lab", action="store_true", help="copy the built-in lab's project file and table instead")
    add_options(command)


def run(table: Path | None, lab: bool, **options: Any) -> int:
    given = {key: value for key, value in options.items() if value is not None}
    if lab and (table or given):
        raise SettingsError("--lab copies the built-in lab as it is. Give it alone, then edit the project file.")
    if lab:
        written = copy_lab()
    elif table and not is_project(table):
        written = start_project(table, given)
    else:
        raise SettingsError("Give a table and its --target, or --lab to start from the built-in lab.")
    print(f"Wrote {' and '.join(map(str, written))}. Next: reportgen build")
    return 0


def copy_lab() -> list[Path]:
    """Copy the built-in lab's project file and table into this folder, unless either is there already."""
    copies = {Path(original.name): original for original in (LAB_PROJECT, read_project(LAB_PROJECT)["table"])}
    for copy in copies:
        refuse_existing(copy)
    for copy, original in copies.items():
        write_file(copy, original.read_bytes())
    return list(copies)


def start_project(path: Path, given: dict[str, Any]) -> list[Path]:
    """Write a project file for this table. Its problems are printed, and the file holds guesses that settle them."""
    from reportgen.cli.starter import read_in_spite_of_problems, write_starter

    refuse_existing(PROJECT_FILE)
    settings = settings_for(path, given)
    with progress_line() as progress:
        progress("Reading the table")
        table, dataset, problems = read_in_spite_of_problems(settings)
    options = {key: getattr(settings, key) for key in given}
    write_file(PROJECT_FILE, write_starter(table, dataset, options, problems).encode())
    print_reading(dataset)
    print_notices(dataset.notices)
    for error in problems.errors:
        print(f"To check: {error}", file=sys.stderr)
    if problems.errors:
        print(f"Read the lines marked TO CHECK in {PROJECT_FILE} before you build.", file=sys.stderr)
    return [PROJECT_FILE]
