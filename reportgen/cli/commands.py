"""What each command does. Imports wait for the command that needs them, so that the others start at once."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from reportgen.cli.terminal import print_notices, print_saved, print_summary, progress_line
from reportgen.errors import CheckError, SettingsError, nearest
from reportgen.output import refuse_existing, write_file
from reportgen.project import PROJECT_FILE, local_options, settings_for, settings_here, starter
from reportgen.settings import FILE_NAMES, names


def build(source: Path | None, force: bool, watch: bool, **options: Any) -> int:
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


def init(table: Path, **options: Any) -> int:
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


def check(reference: Path, source: Path | None, update: bool, every: bool) -> int:
    from reportgen.check.run import check
    from reportgen.check.verdict import MOST_ROWS
    from reportgen.snapshot import dumps

    if update and reference.suffix.lower() != ".json":
        raise CheckError(f"--update rewrites a JSON reference only. To renew {reference}, run reportgen build.")
    verdict = check(reference, source)
    print(verdict.describe(None if every else MOST_ROWS))
    if not update:
        return 0 if verdict.passed else 1
    if not verdict.within_bounds:
        print(f"{reference} was not updated, since a value is out of its bounds.")
        return 1
    write_file(reference, dumps(verdict.current).encode(), replace=True)
    print(f"Updated {reference}.")
    return 0


def handouts(
    students: Path,
    source: Path | None,
    id_columns: str | None,
    students_sheet: str | None,
    force: bool,
    **options: Any,
) -> int:
    settings = settings_here(source, options | {"edition": "lab", "format": options["format"] or "pdf"})
    from reportgen.handouts import write_handouts

    with progress_line() as progress:
        common, class_list, saved = write_handouts(
            settings, students, names(id_columns or ""), students_sheet, force, progress
        )
    print_notices(common.dataset.notices)
    print_saved(saved, written=False)
    print(f"Wrote {len(class_list)} statement{'s' * (len(class_list) > 1)} in {settings.out / 'students'}")
    print(f"Wrote their solutions and key.xlsx in {settings.out / 'teacher'}")
    return 0


def templates(name: str | None, folder: Path | None) -> int:
    from reportgen.render.folders import SHIPPED, shipped_names

    shipped = shipped_names()
    if name is None:
        print(*shipped, sep="\n")
        return 0
    spellings = {
        spelling: each
        for each in shipped
        for whole in (each, Path(each).name)
        for spelling in (
            whole,
            whole.removesuffix(".jinja"),
            whole.removesuffix(".html").removesuffix(".css"),
        )
    }
    if name not in spellings:
        raise SettingsError(f"No template is called {name!r}. The nearest: {nearest(name, spellings, 3)}.")
    configured = local_options().get("templates")
    folder = folder or configured or Path("templates")
    write_file(folder / spellings[name], (SHIPPED / spellings[name]).read_bytes())
    print(f"Wrote {folder / spellings[name]}. Edit it, then: reportgen build --templates {folder}")
    return 0


COMMANDS: dict[str, Callable[..., int]] = {
    command.__name__: command for command in (build, init, check, handouts, templates)
}
