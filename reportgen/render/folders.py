"""The only places that rendering reads: the owner's templates, the project's folder and the package."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.config.project import is_builtin
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError, nearest
from reportgen.text import read_text

SHIPPED = Path(str(files("reportgen.templates"))).resolve()
BUILTIN = "builtin/"
SUFFIXES = (".html", ".css", ".js", ".jinja", ".toml")
SPLIT_FILES = ("macros.html", "notices.html")  # of 0.1.0, whose macros are now in macros/

parse_toml = lru_cache(maxsize=8)(tomllib.loads)


def templates_in(folder: Path | None) -> list[Path]:
    if not folder:
        return []
    # A folder of templates may hold the output too, and a README.
    files = (path for path in folder.rglob("[!.]*") if path.suffix in SUFFIXES and path.name != FILE_NAMES["html"])
    return sorted(path for path in (*files, *folder.glob("sections/**/[!.]*.md")) if path.is_file())


def shipped_names() -> list[str]:
    return [path.relative_to(SHIPPED).as_posix() for path in templates_in(SHIPPED)]


def check_templates(folder: Path) -> None:
    if not folder.is_dir():
        raise RenderError(f"The templates folder {folder} does not exist. Check the path.")
    for old in (folder / name for name in SPLIT_FILES):
        if old.exists():
            raise RenderError(
                f"{old} would be ignored. Move the macros that you changed or added to a file of your own in "
                f"{folder / 'macros'}, such as own.html, and delete it."
            )
    for name in map(Path, shipped_names()):
        if name.parent.name and (misplaced := folder / name.name).exists():
            raise RenderError(f"{misplaced} would be ignored. Move it to {folder / name}.")
        if name.parent.name == "sections" and (misplaced := folder / f"{name.stem}.md").exists():
            raise RenderError(f"{misplaced} would be ignored. Move it to {folder / 'sections'}.")
    for section in folder.glob("sections/**/[!.]*.md"):
        if (twin := section.with_suffix(".html")).exists():
            raise RenderError(f"{section} and {twin} are the same section. Keep one of them.")


@dataclass(frozen=True)
class Folders:
    project: Path
    templates: Path | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Folders":
        project = settings.project.parent if settings.project and not is_builtin(settings.project) else Path()
        return cls(project.resolve(), settings.templates and settings.templates.resolve())

    @property
    def roots(self) -> list[Path]:
        return [root for root in (self.templates, self.project, SHIPPED) if root]

    def holds(self, path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, self.roots))

    def template(self, name: str) -> Path | None:
        """The owner's template of that name, in Markdown if it is a section, else the shipped one."""
        relative = Path(name.removeprefix(BUILTIN))
        if relative.anchor or ".." in relative.parts:
            return None
        if self.templates and not name.startswith(BUILTIN):
            is_section = relative.parts[:1] == ("sections",) and relative.suffix == ".html"
            for own in (relative.with_suffix(".md"), relative) if is_section else (relative,):
                if (path := self.templates / own).is_file() and self.holds(path):
                    return path
        return path if (path := SHIPPED / relative).is_file() else None

    def source(self, name: str) -> str:
        path = self.template(name)
        if path is None:
            raise RenderError(f"There is no template {name!r} that may be read.")
        return read_text(path, RenderError)

    def added_sections(self) -> list[str]:
        own = self.templates.glob("sections/[!._]*") if self.templates else ()
        names = sorted(f"sections/{path.stem}.html" for path in own if path.suffix in (".html", ".md"))
        return [name for name in names if not (SHIPPED / name).exists()]

    def macros(self) -> list[str]:
        """The shipped files of macros, the building blocks first, then those that the owner adds."""
        roots = filter(None, (SHIPPED, self.templates))
        found = [f"macros/{path.name}" for root in roots for path in sorted(root.glob("macros/[!._]*.html"))]
        return list(dict.fromkeys(["macros/blocks.html", "macros/phrases.html", *found]))

    def words(self) -> dict[str, Any]:
        """The shipped wording of figures, with the owner's changes."""
        words = parse_toml(self.source(BUILTIN + "words.toml"))
        try:
            own = parse_toml(self.source("words.toml"))
        except tomllib.TOMLDecodeError as error:
            raise RenderError(f"{self.template('words.toml')}: {error}.") from error
        for key, value in own.items():
            if key not in words or not isinstance(value, str):
                advice = f"The nearest valid key is {nearest(key, words)}, and it takes text"
                raise RenderError(f"{self.template('words.toml')}: {key!r} is not valid. {advice}.")
        return words | own

    def places(self, address: str) -> list[Path]:
        """Where a file that markup loads may lie, in order. An address with a scheme or a host lies nowhere."""
        if ":" in address[2:] or address.replace("\\", "/").startswith("//"):
            return []
        roots = self.templates, self.templates and self.templates / "style", self.project, SHIPPED
        return [root / unquote(address) for root in roots if root]
