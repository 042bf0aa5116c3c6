"""Project files: finding, reading and starting one."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from reportgen.config.settings import Settings, parse_options
from reportgen.errors import SettingsError
from reportgen.text import caseless, read_text

PROJECT_FILE = Path("reportgen.toml")
LAB_FOLDER = Path(str(files("reportgen.data")))
LAB_PROJECT = LAB_FOLDER / PROJECT_FILE


def is_project(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_builtin(path: Path | None) -> bool:
    return path is not None and path.resolve().parent == LAB_FOLDER.resolve()


def read_project(path: Path) -> dict[str, Any]:
    try:
        content = tomllib.loads(read_text(path, SettingsError))
    except tomllib.TOMLDecodeError as error:
        advice = 'Put text in "straight quotes", and write paths with / and numbers with a point.'
        raise SettingsError(f"{path} is not valid TOML: {error}. {advice}") from error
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
    project = read_project(source or LAB_PROJECT)
    if caseless(options.get("target", "")) not in ("", caseless(project.get("target", options.get("target", "")))):
        # These describe the project's own target, and would mislabel another.
        project = {key: value for key, value in project.items() if key not in ("positive", "classes")}
    for chosen, other in (("scores", "features"), ("features", "scores")):
        if chosen in options:
            project.pop(other, None)
    if options.get("edition") == "evaluation" and "format" in project:
        project["format"] = tuple(name for name in project["format"] if name not in ("r", "py")) or Settings.format
    return Settings(**project | options)


def settings_here(source: Path | None, given: Mapping[str, object]) -> Settings:
    """As `settings_for`, with the current folder's project file where it applies.

    It does not apply to another table that comes with its own target.
    """
    if PROJECT_FILE.exists() and not (source and is_project(source)):
        if source is None:
            return settings_for(PROJECT_FILE, given)
        if not given.get("target") or read_project(PROJECT_FILE).get("table", Path()).resolve() == source.resolve():
            return settings_for(PROJECT_FILE, {**given, "table": source})
    return settings_for(source, given)


def starter(table: Path, options: Mapping[str, Any], columns: Sequence[str], classes: Sequence[str]) -> str:
    """The text of a new project file in the current folder."""

    def relative(path: Path) -> str:
        return Path(os.path.relpath(path) if path.anchor in ("", Path.cwd().anchor) else path).as_posix()

    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, default=relative)  # JSON's strings and lists are valid TOML

    chosen = {"table": table, **options}
    suggested = {
        "seed": (Settings.seed, "as in R's set.seed"),
        "split": (Settings.split, "share of the rows that train the model"),
        "threshold": (0.5, "a probability above it is predicted positive"),
        "folds": (Settings.folds, "for cross-validation"),
        "edition": (Settings.edition, 'or "lab", or "statement"'),
        "format": (Settings.format, "written to output/"),
        "title": ("Mon rapport", "likewise subtitle, author, date and description"),
    }
    lines = [
        "# Run `reportgen build` in this folder. Paths are relative to this file.",
        *(f"{key} = {quoted(value)}" for key, value in chosen.items()),
        "",
        *(f"# {key} = {quoted(value)}  # {use}" for key, (value, use) in suggested.items() if key not in chosen),
        "",
        "[labels]  # French names for the columns",
        *(f"# {quoted(name)} = {quoted(name)}" for name in columns[:3]),
        "",
        "[classes]  # French names for the two classes",
        *(f"# {quoted(name)} = {quoted(name)}" for name in classes),
    ]
    return "\n".join(lines) + "\n"
