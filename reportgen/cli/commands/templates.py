"""Copy a shipped template out to edit it, or list them."""

from argparse import ArgumentParser
from pathlib import Path

from reportgen.config.project import local_options
from reportgen.errors import SettingsError, nearest
from reportgen.output import write_file


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("name", nargs="?", metavar="NAME", help="such as introduction or custom.css")
    where = "where to copy it (default: templates)"
    command.add_argument("--templates", "--out", dest="folder", type=Path, metavar="DIR", help=where)


def run(name: str | None, folder: Path | None) -> int:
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
