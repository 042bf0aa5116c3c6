"""Copy a shipped template out to edit it, or list them."""

from argparse import ArgumentParser
from pathlib import Path

from reportgen.cli.terminal import print_note
from reportgen.config.project import OWN_TEMPLATES, TEMPLATES_MARK, local_options, project_folder
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError, nearest
from reportgen.output import is_there, write_file

MARK_TEXT = b"While this file is here, reportgen uses this folder's templates without being told to.\n"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("name", nargs="?", metavar="NAME", help="such as introduction or custom.css")
    where = f"where to copy it (default: {OWN_TEMPLATES})"
    command.add_argument("--templates", "--out", dest="folder", type=Path, metavar="DIR", help=where)


def run(name: str | None, folder: Path | None) -> int:
    from reportgen.render.folders import SHIPPED, shipped_names

    if name is None:
        print(*shipped_names(), sep="\n")
        return 0
    template = template_called(name, shipped_names())
    usual = local_options().get("templates", OWN_TEMPLATES)
    folder = folder or usual
    write_file(folder / template, (SHIPPED / template).read_bytes())
    if folder.resolve() == OWN_TEMPLATES.resolve() and not is_there(folder / TEMPLATES_MARK):
        write_file(folder / TEMPLATES_MARK, MARK_TEXT)
    option = "" if folder.resolve() == usual.resolve() else f" --templates {folder}"
    print(f"Wrote {folder / template}. Edit it, then: reportgen build{option}")
    return 0


def template_called(name: str, shipped: list[str]) -> str:
    """Find the shipped template that a user means by `name`, which may leave out its folder and its suffix."""
    spellings = {}
    for template in shipped:
        for whole in (template, Path(template).name):
            for suffix in ("", ".jinja", ".html", ".css"):
                spellings[whole.removesuffix(suffix)] = template
    if name not in spellings:
        raise SettingsError(f"No template is called {name!r}. The nearest: {nearest(name, spellings, 3)}.")
    return spellings[name]


def print_unused_templates(settings: Settings) -> None:
    """The project may have a templates folder that was made by hand, which nothing names and no mark turns on."""
    folder = project_folder(settings) / OWN_TEMPLATES
    if not is_there(folder) or (settings.templates and settings.templates.resolve().is_relative_to(folder.resolve())):
        return
    from reportgen.render.folders import SHIPPED, shipped_names, templates_in

    # A folder of that name may be another tool's, so only mention files that are laid out as reportgen's are.
    top_names = {Path(name).parts[0] for name in shipped_names()}
    unused = [path for path in templates_in(folder) if path.relative_to(folder).parts[0] in top_names]
    if unused and folder.resolve() != SHIPPED:
        print_note(f"{unused[0]} is not used. To use it, give --templates {folder}.")
