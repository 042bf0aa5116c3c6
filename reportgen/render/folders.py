"""The only places that rendering reads: the owner's templates, the project's folder and the package."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.config.project import PROJECT_FILE, is_builtin
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError, nearest
from reportgen.render.assets import relink
from reportgen.text import read_text

SHIPPED = Path(str(files("reportgen.templates"))).resolve()
BUILTIN = "builtin/"
SUFFIXES = (".html", ".css", ".js", ".jinja", ".toml")


def templates_in(folder: Path | None) -> list[Path]:
    paths = folder.rglob("[!.]*") if folder else ()
    # A folder of templates may hold the output too.
    return sorted(
        path for path in paths if path.suffix in SUFFIXES and path.name != FILE_NAMES["html"] and path.is_file()
    )


def shipped_names() -> list[str]:
    return [path.relative_to(SHIPPED).as_posix() for path in templates_in(SHIPPED)]


def check_templates(folder: Path) -> None:
    if not folder.is_dir():
        raise RenderError(f"The templates folder {folder} does not exist. Check the path.")
    for name in map(Path, shipped_names()):
        if name.parent.name and (misplaced := folder / name.name).exists():
            raise RenderError(f"{misplaced} would be ignored. Move it to {folder / name}.")


def appearance_files(settings: Settings) -> list[Path]:
    """The owner's files that shape how a report looks: templates, the pictures that they name, and the logo."""
    found = [*templates_in(settings.templates), *filter(None, [settings.logo])]

    def note(link: str) -> str:
        with suppress(RenderError):
            found.append(Folders.of(settings).asset(link))
        return link

    for path in [path for path in found if path.suffix in (".html", ".css")]:
        with suppress(RenderError):
            text = read_text(path, RenderError)
            relink(text if path.suffix == ".html" else f"<style>{text}</style>", note)
    return [path for path in found if path.is_file() and path.name != PROJECT_FILE.name]


def input_files(settings: Settings) -> list[Path]:
    return [*filter(None, (settings.table, settings.project)), *appearance_files(settings)]


@dataclass(frozen=True)
class Folders:
    project: Path
    templates: Path | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Folders":
        project = settings.project.parent if settings.project and not is_builtin(settings.project) else Path()
        return cls(project.resolve(), settings.templates and settings.templates.resolve())

    def holds(self, path: Path) -> bool:
        return any(root and path.resolve().is_relative_to(root) for root in (self.templates, self.project, SHIPPED))

    def template(self, name: str) -> Path | None:
        """The owner's template of that name, else the shipped one."""
        roots = (SHIPPED,) if name.startswith(BUILTIN) or not self.templates else (self.templates, SHIPPED)
        paths = (root / name.removeprefix(BUILTIN) for root in roots if ".." not in Path(name).parts)
        return next((path for path in paths if path.is_file() and not Path(name).anchor and self.holds(path)), None)

    def source(self, name: str) -> str:
        path = self.template(name)
        if path is None:
            raise RenderError(f"There is no template {name!r} that may be read.")
        return read_text(path, RenderError)

    def added_sections(self) -> list[str]:
        own = sorted(self.templates.glob("sections/[!._]*.html")) if self.templates else []
        return [f"sections/{path.name}" for path in own if not (SHIPPED / "sections" / path.name).exists()]

    def macros(self) -> list[str]:
        """The shipped files of macros, the building blocks first, then those that the owner adds."""
        roots = filter(None, (SHIPPED, self.templates))
        found = [f"macros/{path.name}" for root in roots for path in sorted(root.glob("macros/[!._]*.html"))]
        return list(dict.fromkeys(["macros/blocks.html", "macros/phrases.html", *found]))

    def words(self) -> dict[str, Any]:
        """The shipped wording of figures, with the owner's changes."""
        words = tomllib.loads(self.source(BUILTIN + "words.toml"))
        try:
            own = tomllib.loads(self.source("words.toml"))
        except tomllib.TOMLDecodeError as error:
            raise RenderError(f"{self.template('words.toml')}: {error}.") from error
        for key, value in own.items():
            if key not in words or not isinstance(value, str):
                advice = f"The nearest valid key is {nearest(key, words)}, and it takes text"
                raise RenderError(f"{self.template('words.toml')}: {key!r} is not valid. {advice}.")
        return words | own

    def asset(self, link: str) -> Path:
        for root in filter(None, (self.templates, self.templates and self.templates / "style", self.project, SHIPPED)):
            path = root / unquote(link)
            if ":" not in link[2:] and not link.startswith("//") and self.holds(path) and path.is_file():
                return path.resolve()
        raise self.mistake(
            link,
            f"{link!r} is not a file in the templates folder or the project's folder. "
            "A report loads nothing from elsewhere: copy the file there.",
        )

    def mistake(self, text: str, problem: str) -> RenderError:
        """An error at the first line of the owner's templates that holds this text."""
        for path in filter(self.holds, templates_in(self.templates)):
            for number, line in enumerate(read_text(path, RenderError).splitlines(), 1):
                if text in line:
                    return RenderError(f"{path}, line {number}: {problem}")
        return RenderError(problem)
