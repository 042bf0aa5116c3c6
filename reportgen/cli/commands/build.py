"""Write the page, the PDF and results.json."""

from argparse import ArgumentParser
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from reportgen import speed
from reportgen.cli.arguments import FORCE, add_options, add_source, add_trust
from reportgen.cli.summary import print_summary
from reportgen.cli.terminal import print_note, print_saved, progress_line
from reportgen.config.project import settings_here
from reportgen.config.settings import FILE_NAMES, Settings


def add_arguments(command: ArgumentParser) -> None:
    add_source(command)
    command.add_argument("--force", action="store_true", help=FORCE)
    command.add_argument("--watch", action="store_true", help="build again whenever an input changes")
    add_trust(command)
    add_options(command, edition="the project's; solution for the built-in lab; evaluation for a table")


def run(source: Path | None, force: bool, watch: bool, trust: bool, **options: Any) -> int:
    read_settings = partial(settings_here, source, options, trust)
    if watch:
        from reportgen.cli.watch import keep_building

        keep_building(read_settings, source, force)
    else:
        build_once(read_settings(), force)
    return 0


def build_once(settings: Settings, force: bool) -> None:
    """Build, print what was done, and point out any file that looks like a report's but belongs to another."""
    speed.start_render_worker(settings)
    with closing(speed.render_worker), progress_line() as progress:
        from reportgen.build import analyse
        from reportgen.cli.template_notes import print_template_notes
        from reportgen.render.drafts import RenderLog

        print_template_notes(settings)
        build = analyse(settings, progress=progress)
        progress("Writing the report")
        saved = build.save(RenderLog(), force)
    print_summary(build)
    print_saved(saved)
    for path in (settings.out / name for name in FILE_NAMES.values()):
        if path.exists() and path not in (*saved.written, *saved.kept):
            print_note(f"{path} is not from this build. reportgen has no record of it, so left it.")
