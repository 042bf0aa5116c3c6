"""The only places that rendering reads: the user's templates folder, the project's folder and the package.

The templates in the package are called *shipped*. A user's template of the same name takes the place of one.
"""

import re
import string
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path, PurePath
from urllib.parse import unquote

from reportgen.config.project import project_folder
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError, nearest
from reportgen.text import read_text

SHIPPED = Path(str(files("reportgen.templates"))).resolve()
BUILTIN = "builtin/"  # before a template's name, it asks for the shipped one
WORDS_FILE = "words.toml"
SUFFIXES = (".html", ".css", ".js", ".jinja")
INCLUDED_SUFFIXES = (*SUFFIXES, ".md", ".svg")
BUILT_PAGE = re.compile(r'<meta name="generator" content="reportgen \d')

parse_toml = lru_cache(maxsize=8)(tomllib.loads)


def templates_in(folder: Path | None) -> list[Path]:
    """List a folder's templates. It may also hold a README or a built page, which are left out."""
    if not folder:
        return []
    found = [path for path in folder.rglob("[!.]*") if path.suffix in SUFFIXES and path.name != FILE_NAMES["html"]]
    found += [folder / WORDS_FILE, *folder.glob("sections/**/[!.]*.md")]
    return sorted(path for path in found if path.is_file())


def shipped_names() -> list[str]:
    """List the shipped templates, by names such as sections/roc.html."""
    return [path.relative_to(SHIPPED).as_posix() for path in templates_in(SHIPPED)]


def is_includable(path: PurePath) -> bool:
    """Tell whether a template may print this file.

    Tables, project files and hidden files may lie beside the templates, and must stay out of the report.
    """
    return path.name == WORDS_FILE or (path.suffix in INCLUDED_SUFFIXES and not path.name.startswith("."))


def refuse_misplaced_templates(folder: Path) -> None:
    """Refuse a folder in which a file that is clearly meant as a template would have no effect."""
    if not folder.is_dir():
        raise RenderError(f"The templates folder {folder} does not exist. Check the path.")
    for name in map(Path, shipped_names()):
        if name.parent.name and (misplaced := folder / name.name).exists():
            raise RenderError(f"{misplaced} would be ignored. Move it to {folder / name}.")
        if name.parent.name == "sections" and (misplaced := folder / f"{name.stem}.md").exists():
            raise RenderError(f"{misplaced} would be ignored. Move it to {folder / 'sections'}.")
    for section in folder.glob("sections/**/[!.]*.md"):
        if (twin := section.with_suffix(".html")).exists():
            raise RenderError(f"{section} and {twin} are the same section. Keep one of them.")


def find_fault_in_wording(key: str, text: object, shipped: dict[str, str]) -> str | None:
    """Return what is wrong with one entry of the user's words.toml, or None if it is valid.

    The text will go through `str.format`, where a field such as {value.attribute} could read any Python object. So it
    may hold only the fields of the shipped text, as they are written there.
    """
    if key not in shipped:
        return f"{key!r} is not a key of this file. The nearest valid key is {nearest(key, shipped)}"
    if not isinstance(text, str):
        return f'{key!r} takes text, in "straight quotes"'
    if key == "months" and len(text.split()) != 12:
        return "'months' takes twelve words, with spaces between them"
    fields = {name: f"{{{name}}}" for _, name, _, _ in string.Formatter().parse(shipped[key]) if name}
    escaped_braces_and_fields = "|".join(map(re.escape, ["{{", "}}", *fields.values()]))
    if re.search("[{}]", re.sub(escaped_braces_and_fields, "", text)):
        allowed = f"may hold {' and '.join(fields.values())}, and no other" if fields else "may hold no"
        return f"{key!r} {allowed} name between braces. To print a brace, double it"
    return None


@dataclass(frozen=True)
class Folders:
    """Finds templates by name. One in the user's `templates` folder takes the place of the shipped one."""

    project: Path
    templates: Path | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Folders":
        """Return the folders that these settings name. Without a project file, the project's is the current one."""
        return cls(project_folder(settings).resolve(), settings.templates and settings.templates.resolve())

    @property
    def roots(self) -> list[Path]:
        return [root for root in (self.templates, self.project, SHIPPED) if root]

    def has_path(self, path: Path) -> bool:
        """Tell whether the path lies in one of the folders, once symbolic links are followed."""
        return any(map(path.resolve().is_relative_to, self.roots))

    def template(self, name: str) -> Path | None:
        """Return the file of a template, or None if there is none that may be read.

        The user's file comes first, and a section may be in Markdown instead of HTML.
        """
        relative = Path(name.removeprefix(BUILTIN))
        if relative.anchor or ".." in relative.parts or not is_includable(relative):
            return None
        if self.templates and not name.startswith(BUILTIN):
            is_section = relative.parts[:1] == ("sections",) and relative.suffix == ".html"
            for candidate in (relative.with_suffix(".md"), relative) if is_section else (relative,):
                path = self.templates / candidate
                if path.is_file() and self.has_path(path) and is_includable(path.resolve()):
                    return path
        return path if (path := SHIPPED / relative).is_file() else None

    def source(self, name: str) -> str:
        """Read a template. A page that reportgen built is refused, since it may hold a lab's answers."""
        path = self.template(name)
        if path is None:
            raise RenderError(f"There is no template {name!r} that may be read.")
        text = read_text(path, RenderError)
        if BUILT_PAGE.search(text):
            raise RenderError(f"{path} is a report, and not a template. Move it out of the templates folder.")
        return text

    def list_added_sections(self) -> list[str]:
        """Name the user's sections that replace no shipped one."""
        paths = self.templates.glob("sections/[!._]*") if self.templates else ()
        names = sorted(f"sections/{path.stem}.html" for path in paths if path.suffix in (".html", ".md"))
        return [name for name in names if not (SHIPPED / name).exists()]

    def list_macro_files(self) -> list[str]:
        """Name the files of macros in the order of loading: building blocks, other shipped ones, then the user's."""
        roots = filter(None, (SHIPPED, self.templates))
        found = [f"macros/{path.name}" for root in roots for path in sorted(root.glob("macros/[!._]*.html"))]
        return list(dict.fromkeys(["macros/blocks.html", "macros/phrases.html", *found]))

    def words(self) -> dict[str, str]:
        """Return the entries of the shipped words.toml, with the user's in place of those that they change."""
        shipped = parse_toml(self.source(BUILTIN + WORDS_FILE))
        path, source = self.template(WORDS_FILE), self.source(WORDS_FILE)
        try:
            users_words = parse_toml(source)
        except tomllib.TOMLDecodeError as error:
            raise RenderError(f"{path}: {error}.") from error
        for key, text in users_words.items():
            if text != shipped.get(key) and (fault := find_fault_in_wording(key, text, shipped)):
                raise RenderError(f"{path}: {fault}.")
        return shipped | users_words

    def list_asset_paths(self, address: str) -> list[Path]:
        """List where a picture or a font may lie, in order. For an address with a scheme or a host, list nothing."""
        address = unquote(address)
        has_scheme = ":" in address[2:]  # C:/ is a drive
        if has_scheme or address.replace("\\", "/").startswith("//") or "\0" in address:
            return []
        roots = self.templates, self.templates and self.templates / "style", self.project, SHIPPED
        return [root / address for root in roots if root]
