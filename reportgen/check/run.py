"""Running a check: finding or computing the results that a reference is compared with."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.check.compare import compare, require_numbers
from reportgen.check.history import nearest_options
from reportgen.check.outcome import Outcome
from reportgen.config.project import LAB_PROJECT, PROJECT_FILE, is_project, local_options, read_project, settings_for
from reportgen.config.rules import Rules
from reportgen.config.settings import OPTIONS, TEST_FRAME, Settings, parse_options
from reportgen.errors import CheckError
from reportgen.snapshot import REPORT_SUFFIXES, Snapshot, read_snapshot, section, to_json

if TYPE_CHECKING:
    from reportgen.build import Build
    from reportgen.table.formats.frames import Frame


def check(path: Path, source: "Path | Build | Frame | None" = None, trust: bool = False) -> Outcome:
    """Compare the reference at `path` with the results of `source`. `trust` lets the project's own code run."""
    reference = read_snapshot(path)
    require_numbers(reference, str(path))
    if source is None:
        source = default_source(reference, path)

    if isinstance(source, Path) and source.suffix.lower() in REPORT_SUFFIXES:
        current, rules = read_snapshot(source), local_rules()
        require_numbers(current, str(source))
    else:
        build, rules = build_source(source, reference, path, trust)
        current = json.loads(to_json(build.results))
    return Outcome(reference, current, compare(reference, current, rules))


def build_source(source: "Path | Build | Frame", reference: Snapshot, path: Path, trust: bool) -> "tuple[Build, Rules]":
    """Compute today's results, and find the rules that apply to them."""
    from reportgen.build import Build, analyse  # Comparing two stored reports needs none of this.

    if isinstance(source, Build):
        return source, source.settings.check
    table, frame = (source, None) if isinstance(source, Path) else (None, source)
    if table and is_project(table):
        settings = settings_for(table, {}, trust)
    else:
        settings = replace(stored_settings(reference, path, table), check=local_rules(), trust=trust, asks=False)
    return analyse(settings, frame, draw=False), settings.check


def default_source(reference: Snapshot, path: Path) -> Path:
    """Without a source, use the current folder's project file, or else the lab if the reference was built from it."""
    if PROJECT_FILE.exists():
        return PROJECT_FILE
    if section(reference, "source").get("builtin"):
        return Path(read_project(LAB_PROJECT)["table"])
    raise CheckError(
        f"{path} was not built from the built-in lab, and there is no {PROJECT_FILE} here. "
        f"Give a table, a project file or a second report: reportgen check {path} SOURCE"
    )


def stored_settings(reference: Snapshot, path: Path, table: Path | None) -> Settings:
    """The settings that the reference was built with, applied to this table."""
    stored = section(reference, "settings")
    if not stored.get("target"):
        raise CheckError(f"{path} lacks its settings, so a table cannot be recomputed. Give a project file instead.")
    if stored.get("test") == TEST_FRAME:
        raise CheckError(f"{path} was validated on a second DataFrame. Give the report that analyse() makes of both.")
    # An empty list of features or scores stands for an option that was not given.
    given = {key: value for key, value in stored.items() if key in OPTIONS and value != []}
    given |= nearest_options(reference)
    # A threshold of 0.5 is also stored when none was given.
    if not stored.get("threshold_given", stored.get("scores") or stored.get("threshold") != 0.5):
        given.pop("threshold", None)
    options = parse_options(given | {"table": table}, where=f"{path}: settings: ")
    for key in ("test", "code"):
        if key in options:
            options[key] = file_beside(table, options[key].name, path)
    return Settings(**options)


def file_beside(table: Path | None, name: str, reference: Path) -> Path:
    """A reference names its other inputs without their folders. Look for one beside the table, then here."""
    for path in (table.with_name(name) if table else Path(name), Path(name)):
        if path.is_file():
            return path
    raise CheckError(
        f"{reference} was also built from {name}, which is neither beside the table nor in this folder. "
        "Put it there, or give a project file instead of the table."
    )


def local_rules() -> Rules:
    """The [check] table of the current folder's project file, if there is one."""
    rules: Rules = local_options().get("check", Rules())
    return rules
