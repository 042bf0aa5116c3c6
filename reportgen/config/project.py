"""Project files: finding and reading one, and laying options over it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from reportgen.config.settings import ColumnSettings, Settings, parse_options
from reportgen.errors import SettingsError
from reportgen.text import name_key, read_text

PROJECT_FILE = Path("reportgen.toml")
LAB_FOLDER = Path(str(files("reportgen.data")))
LAB_PROJECT = LAB_FOLDER / PROJECT_FILE
OWN_TEMPLATES = Path("templates")
TEMPLATES_MARK = ".reportgen-templates"  # `reportgen templates` leaves it; a folder of that name may be another tool's
# An option takes the place of the project's keys that would contradict it.
DISPLACES = {
    "features": ("scores", "exclude"),
    "scores": ("features", "exclude", "test", "test_where"),
    "test": ("test_where",),
    "test_where": ("test",),
    "group": ("no_group",),
    "no_group": ("group",),
}


def is_project(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_builtin(path: Path | None) -> bool:
    return path is not None and path.resolve().parent == LAB_FOLDER.resolve()


def read_project(path: Path) -> dict[str, Any]:
    text = read_text(path, SettingsError)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise SettingsError(
            f"{path} is not valid TOML: {error}, in {line[:200]!r}. Put text, and a name with an accent or a space, "
            'in "straight quotes". Write paths with / and numbers with a point.'
        ) from error
    options = parse_options(content, where=f"{path}: ")
    if not is_builtin(path):
        options.setdefault("out", Settings.out)
    anchored = {key: path.parent / value for key, value in options.items() if isinstance(value, Path)}
    return options | anchored | {"project": path}


def local_options() -> dict[str, Any]:
    """Those of the current folder's project file, if there is one."""
    return read_project(PROJECT_FILE) if PROJECT_FILE.exists() else {}


def settings_for(source: Path | None, given: Mapping[str, object]) -> Settings:
    """Lay options over a project file, a table or, without a source, the built-in lab."""
    options = parse_options(given)
    if source and not is_project(source):
        options.setdefault("edition", "lab" if is_builtin(source) else Settings.edition)
        options["table"] = source
        return Settings(**options)
    return Settings(**overlaid(read_project(source or LAB_PROJECT), options))


def overlaid(project: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    displaced = [key for option, keys in DISPLACES.items() if options.get(option) for key in keys]
    if "target" in options and name_key(options["target"]) != name_key(project.get("target", options["target"])):
        displaced += ["positive", "classes"]  # they describe the project's own target, and would mislabel another
    if options.get("edition") in ("lab", "statement"):
        displaced += ["test", "test_where", "by"]
    if options.get("edition") == "evaluation" and project.get("edition", "evaluation") != "evaluation":
        displaced += ["title", "subtitle"]  # they name a lesson
    kept = {key: value for key, value in project.items() if key not in displaced}
    if options.get("edition") == "evaluation" and "format" in kept:
        kept["format"] = tuple(name for name in kept["format"] if name not in ("r", "py")) or Settings.format
    kept["columns"] = {name: in_new_role(name, own, options) for name, own in kept.get("columns", {}).items()}
    return kept | options | {"exclude": kept.get("exclude", ()) + options.get("exclude", ())}


def in_new_role(name: str, own: ColumnSettings, options: Mapping[str, Any]) -> ColumnSettings:
    """A column that the options name as the target, a predictor or a score loses the settings of its former role."""
    if name_key(name) == name_key(options.get("target", "")):
        return ColumnSettings(missing=own.missing, not_missing=own.not_missing)
    if name_key(name) in map(name_key, options.get("features", ())):
        kind = own.kind if own.kind in ("quantity", "levels") else None
        return replace(own, kind=kind, direction=None, threshold=None)
    if name_key(name) in map(name_key, options.get("scores", ())):
        kind = own.kind if own.kind in ("probability", "marker") else None
        return replace(own, kind=kind, reference=None, levels={}, unit=None, shape=None)
    return own


def settings_here(source: Path | None, given: Mapping[str, object]) -> Settings:
    """As `settings_for`, with the current folder's project file where it applies.

    It does not apply to another table that comes with its own target.
    """
    if PROJECT_FILE.exists() and not (source and is_project(source)):
        if source is None:
            source = PROJECT_FILE
        elif not given.get("target") or read_project(PROJECT_FILE).get("table", Path()).resolve() == source.resolve():
            source, given = PROJECT_FILE, {**given, "table": source}
    return with_own_templates(settings_for(source, given))


def with_own_templates(settings: Settings) -> Settings:
    """The folder that `reportgen templates` made beside the project applies, unless another is named."""
    home = settings.project.parent if settings.project and not is_builtin(settings.project) else Path()
    if settings.templates is None and (home / OWN_TEMPLATES / TEMPLATES_MARK).exists():
        return replace(settings, templates=home / OWN_TEMPLATES)
    return settings
