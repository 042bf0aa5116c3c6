"""Copy a shipped template out to edit it, or list them."""

from argparse import ArgumentParser
from os.path import lexists
from pathlib import Path

from reportgen.config.project import OWN_TEMPLATES, TEMPLATES_MARK, local_options
from reportgen.errors import SettingsError, nearest
from reportgen.output import write_file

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
    if folder.resolve() == OWN_TEMPLATES.resolve() and not lexists(folder / TEMPLATES_MARK):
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
