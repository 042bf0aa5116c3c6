"""Write the page, the PDF and results.json."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import FORCE, add_options, add_source
from reportgen.cli.summary import print_summary
from reportgen.cli.terminal import print_saved, progress_line
from reportgen.config.project import settings_here
from reportgen.config.settings import FILE_NAMES


def add_arguments(command: ArgumentParser) -> None:
    add_source(command)
    command.add_argument("--force", action="store_true", help=FORCE)
    command.add_argument("--watch", action="store_true", help="build again whenever an input changes")
    add_options(command)


def run(source: Path | None, force: bool, watch: bool, **options: Any) -> int:
    if watch:
        from reportgen.cli.watch import keep_building

        return keep_building(lambda: settings_here(source, options), source, force)
    settings = settings_here(source, options)
    from reportgen.cli.studio import studio

    with progress_line() as progress, studio(settings) as render:
        from reportgen.build import analyse

        analysed = analyse(settings, progress=progress)
        progress("Writing the report")
        saved = analysed.save(analysed.files(render), force)
    print_summary(analysed)
    print_saved(saved)
    for path in (settings.out / name for name in FILE_NAMES.values()):
        if path.exists() and path not in (*saved.written, *saved.kept):
            print(f"Note: {path} is not from this build. reportgen has no record of it, so left it.", file=sys.stderr)
    return 0
