"""Start a reportgen.toml in this folder."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import add_options
from reportgen.cli.notices import print_notices
from reportgen.cli.terminal import progress_line
from reportgen.config.project import PROJECT_FILE, settings_for, starter
from reportgen.output import refuse_existing, write_file


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("table", type=Path, metavar="TABLE", help="the table")
    add_options(command)


def run(table: Path, **options: Any) -> int:
    from reportgen.table.load import load

    refuse_existing(PROJECT_FILE)
    settings = settings_for(table, options)
    with progress_line() as progress:
        progress("Reading the table")
        dataset, _ = load(settings)
    columns = [variable.name for variable in dataset.variables]
    given = {key: getattr(settings, key) for key, value in options.items() if value is not None}
    role = "scores" if settings.scores else "features"
    found = {"target": dataset.target, "positive": dataset.classes.positive, role: columns}
    text = starter(table, given | found, columns, (dataset.classes.negative, dataset.classes.positive))
    write_file(PROJECT_FILE, text.encode())
    print_notices(dataset.notices)
    print(f"Wrote {PROJECT_FILE}. Next: reportgen build")
    return 0
