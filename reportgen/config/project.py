"""Project files: finding and reading one, and laying options over it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from reportgen.config.settings import CODE_FORMATS, ColumnSettings, Settings, parse_options
from reportgen.errors import SettingsError
from reportgen.text import is_among, name_key, read_text

PROJECT_FILE = Path("reportgen.toml")
LAB_FOLDER = Path(str(files("reportgen.data")))
LAB_PROJECT = LAB_FOLDER / PROJECT_FILE
OWN_TEMPLATES = Path("templates")
# `reportgen templates` leaves this file in the folder. Without it, a folder called templates may be another tool's.
TEMPLATES_MARK = ".reportgen-templates"
# Up to format 3, `init` noted in a comment the people that it had found, and each build guessed them again.
FORMERLY_GROUPED = re.compile(r"(?m)^(\[columns\..*\])  # keeps together the rows that share it$")
# An option takes the place of the project's keys that would contradict it.
DISPLACES = {
    "features": ("scores", "exclude"),
    "scores": ("features", "added", "exclude", "test", "test_where"),
    "test": ("test_where",),
    "test_where": ("test",),
    "group": ("no_group",),
    "no_group": ("group",),
}


def is_project(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_builtin(path: Path | None) -> bool:
    """Whether the path is the table or the project file that ships with reportgen."""
    return path is not None and path.resolve().parent == LAB_FOLDER.resolve()


def read_project(path: Path) -> dict[str, Any]:
    """Return a project file's options, checked, and with its paths made relative to the file's own folder."""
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
    if found := FORMERLY_GROUPED.search(text):
        options["formerly_grouped"] = next(iter(tomllib.loads(found[1])["columns"]))
    if not is_builtin(path):
        options.setdefault("out", Settings.out)
    anchored = {key: path.parent / value for key, value in options.items() if isinstance(value, Path)}
    return options | anchored | {"project": path}


def local_options() -> dict[str, Any]:
    """The options of the current folder's project file, if there is one."""
    return read_project(PROJECT_FILE) if PROJECT_FILE.exists() else {}


def settings_for(
    source: Path | None, given: Mapping[str, object], trust: bool = False, has_frame: bool = False
) -> Settings:
    """Make the settings of a build from its source and from the options that were given, which take precedence.

    The source is a project file or a table. Without one, it is the built-in lab, unless the caller has a DataFrame.
    """
    options = parse_options(given)
    if source and not is_project(source):
        options = {"edition": "lab" if is_builtin(source) else Settings.edition} | options | {"table": source}
    elif not has_frame:
        project = read_project(source or LAB_PROJECT)
        named = [path for key, path in project.items() if isinstance(path, Path) and key not in options]
        outside = frozenset(path for path in named if is_outside(path, project["project"].parent))
        options = override_project(project, options) | {"outside": outside}
    if options.get("edition") == "statement":
        options.setdefault("format", ("html", "pdf", *CODE_FORMATS))
    return refuse_leaks(Settings(**options, trust=trust))


def is_outside(path: Path, home: Path) -> bool:
    """Whether a path, once its links are followed, lies above the project's `home`, or neither in it nor here."""
    path, home = path.resolve(), home.resolve()
    is_inside = path.is_relative_to(home) or path.is_relative_to(Path.cwd().resolve()) or is_builtin(path)
    return not is_inside or path in home.parents


def refuse_leaks(settings: Settings) -> Settings:
    """A project may come from anyone, so it must not copy the user's other files into its output.

    An evaluation publishes only aggregates, so it may read any table, unless the rule of disclosure is loosened.
    """
    shows_rows = not settings.is_evaluation or settings.min_people < Settings.min_people
    for key in ("templates", "logo", *(("table", "test") if shows_rows else ())):
        if (path := getattr(settings, key)) in settings.outside and not settings.trust:
            raise SettingsError(
                f"The project's {key}, {path}, lies outside both its folder and the current one, and the report would "
                "show what it holds. If that is what you want, type that path on the command line, or add --trust."
            )
    return settings


def override_project(project: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Merge a project's keys with the given options, and drop the keys that no longer make sense with them."""
    displaced = [key for option, keys in DISPLACES.items() if options.get(option) for key in keys]
    if "target" in options and name_key(options["target"]) != name_key(project.get("target", options["target"])):
        displaced += ["positive", "classes"]  # They describe the project's own target, and would mislabel another.
    if options.get("edition") in ("lab", "statement"):
        displaced += ["test", "test_where", "by", "added"]
    if options.get("edition") == "evaluation" and project.get("edition", "evaluation") != "evaluation":
        displaced += ["title", "subtitle", "questions"]  # They belong to a lesson.
    kept = {key: value for key, value in project.items() if key not in displaced}
    grouped, merged = kept.pop("formerly_grouped", None), kept | options
    if grouped and merged.get("edition", "evaluation") == "evaluation" and not merged.get("no_group"):
        kept.setdefault("group", grouped)
    if options.get("edition") == "evaluation" and "format" in kept:
        kept["format"] = tuple(name for name in kept["format"] if name not in CODE_FORMATS) or Settings.format
    kept["columns"] = {name: reset_for_new_role(name, own, options) for name, own in kept.get("columns", {}).items()}
    return kept | options | {"exclude": kept.get("exclude", ()) + options.get("exclude", ())}


def reset_for_new_role(name: str, own: ColumnSettings, options: Mapping[str, Any]) -> ColumnSettings:
    """A column that the options name as the target, a predictor or a score loses the settings of its former role."""
    if name_key(name) == name_key(options.get("target", "")):
        return ColumnSettings(missing=own.missing, not_missing=own.not_missing)
    if is_among(name, (*options.get("features", ()), *options.get("added", ()))):
        kind = own.kind if own.kind in ("quantity", "levels") else None
        return replace(own, kind=kind, direction=None, threshold=None)
    if is_among(name, options.get("scores", ())):
        kind = own.kind if own.kind in ("probability", "percent", "marker") else None
        return replace(own, kind=kind, reference=None, levels={}, unit=None, shape=None)
    return own


def settings_here(source: Path | None, given: Mapping[str, object], trust: bool = False) -> Settings:
    """As `settings_for`, with the current folder's project file where it applies.

    It does not apply to another table that comes with its own target.
    """
    if PROJECT_FILE.exists() and not (source and is_project(source)):
        if source is None:
            source = PROJECT_FILE
        elif not given.get("target") or read_project(PROJECT_FILE).get("table", Path()).resolve() == source.resolve():
            source, given = PROJECT_FILE, {**given, "table": source}
    return with_own_templates(settings_for(source, given, trust))


def project_folder(settings: Settings) -> Path:
    """The folder of the user's project file, or else the current one."""
    return settings.project.parent if settings.project and not is_builtin(settings.project) else Path()


def with_own_templates(settings: Settings) -> Settings:
    """Use the folder that `reportgen templates` made beside the project, unless another folder is named."""
    folder = project_folder(settings) / OWN_TEMPLATES
    if settings.templates is None and (folder / TEMPLATES_MARK).exists():
        outside = settings.outside | {path for path in [folder] if is_outside(path, folder.parent)}
        return refuse_leaks(replace(settings, templates=folder, outside=outside))
    return settings
