"""The only places that rendering reads: the owner's templates, the project's folder and the package."""

import base64
import mimetypes
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.errors import RenderError, nearest
from reportgen.project import is_builtin
from reportgen.settings import Settings
from reportgen.text import read_bytes, read_text

SHIPPED = Path(str(files("reportgen.templates"))).resolve()
BUILTIN = "builtin/"
CSS_LINK = re.compile(r"""(url\(\s*|@import\s*(?=["']))(?:"([^"]*)"|'([^']*)'|([^)\s]*))""", re.IGNORECASE)
TAG_LINK = re.compile(r"""(\s(?:src|srcset|poster|data|href)\s*=\s*)(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
LOADING_TAG = re.compile(r"<(?:img|link|script|source|video|audio|iframe|embed|object|image)\b[^>]*>", re.IGNORECASE)
STYLE = re.compile(r"""<style\b.*?</style>|\sstyle=(?:"[^"]*url\([^"]*"|'[^']*url\([^']*')""", re.DOTALL)


def shipped_names() -> list[str]:
    paths = (path for path in SHIPPED.rglob("*") if path.suffix in (".html", ".css", ".js", ".jinja", ".toml"))
    return sorted(path.relative_to(SHIPPED).as_posix() for path in paths)


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def file_data_url(path: Path) -> str:
    kind = "font/woff2" if path.suffix == ".woff2" else mimetypes.guess_type(path.name)[0]
    return data_url(read_bytes(path, RenderError), kind or "application/octet-stream")


@dataclass(frozen=True)
class Folders:
    project: Path
    templates: Path | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Folders":
        if settings.templates and not settings.templates.is_dir():
            raise RenderError(f"The templates folder {settings.templates} does not exist. Check the path.")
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
        for root in filter(None, (self.templates, self.project, SHIPPED)):
            path = root / unquote(link)
            if ":" not in link[2:] and not link.startswith("//") and self.holds(path) and path.is_file():
                return path.resolve()
        raise RenderError(
            f"{self._place_of(link)}{link!r} is not a file in the templates folder or the project's folder. "
            "A report loads nothing from elsewhere: copy the file there."
        )

    def _place_of(self, text: str) -> str:
        own = self.templates.rglob("*") if self.templates else ()
        for path in sorted(path for path in own if path.suffix in (".html", ".css") and self.holds(path)):
            for number, line in enumerate(read_text(path, RenderError).splitlines(), 1):
                if text in line:
                    return f"{path}, line {number}: "
        return ""

    def embed(self, html: str, url_of: Callable[[Path], str]) -> str:
        """Point each picture, font or style that the markup loads at `url_of` its file."""

        def link(found: re.Match[str]) -> str:
            target = found[2] or found[3] or found[found.re.groups] or ""
            if not target or target.startswith(("data:", "#")):
                return found[0]
            return f"{found[1]}'{url_of(self.asset(unescape(target)))}'"

        html = LOADING_TAG.sub(lambda tag: TAG_LINK.sub(link, tag[0]), html)
        return STYLE.sub(lambda style: CSS_LINK.sub(link, style[0]), html)
