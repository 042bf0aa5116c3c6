"""Finding what a reference is compared with."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.check.compare import compare, require_numbers
from reportgen.check.verdict import Verdict
from reportgen.config.project import LAB_PROJECT, PROJECT_FILE, is_project, local_options, read_project, settings_for
from reportgen.config.rules import Rules
from reportgen.config.settings import FILE_NAMES, OPTIONS, Settings, parse_options
from reportgen.errors import CheckError
from reportgen.snapshot import REPORT_SUFFIXES, Snapshot, read_snapshot, section, to_json

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.build import Build


def check(path: Path, source: "Path | Build | pd.DataFrame | None" = None, trust: bool = False) -> Verdict:
    """`trust` lets the Python file that the settings name in `code` run."""
    reference = read_snapshot(path)
    require_numbers(reference, str(path))
    if source is None:
        source = default_source(reference, path)

    if not isinstance(source, Path):
        from reportgen.build import Build

        if isinstance(source, Build):
            current, rules = snapshot_of(source), source.settings.check
        else:
            current, rules = recompute(own_settings(reference, path, None), trust, source), local_rules()
    elif is_project(source):
        settings = settings_for(source, {})
        current, rules = recompute(settings, trust), settings.check
    elif source.suffix.lower() in REPORT_SUFFIXES:
        current, rules = read_snapshot(source), local_rules()
        require_numbers(current, str(source))
    else:
        current, rules = recompute(own_settings(reference, path, source), trust), local_rules()
    return Verdict(reference, current, compare(reference, current, rules))


def default_source(reference: Snapshot, path: Path) -> Path:
    if PROJECT_FILE.exists():
        return PROJECT_FILE
    if section(reference, "source").get("builtin"):
        return Path(read_project(LAB_PROJECT)["table"])
    raise CheckError(
        f"{path} was not built from the built-in lab, and there is no {PROJECT_FILE} here. "
        f"Give a table, a project file or a second report: reportgen check {path} SOURCE"
    )


def own_settings(reference: Snapshot, path: Path, table: Path | None) -> Settings:
    stored = section(reference, "settings")
    if not stored.get("target"):
        raise CheckError(f"{path} lacks its settings, so a table cannot be recomputed. Give a project file instead.")
    if section(reference, "source").get("test_sha256") and not stored.get("test"):
        raise CheckError(f"{path} was validated on a second DataFrame. Give the report that analyse() makes of both.")
    # An empty list of features or scores stands for an option that was not given.
    given = {key: value for key, value in stored.items() if key in OPTIONS and value != []}
    options = parse_options(given | {"table": table}, where=f"{path}: settings: ")
    for key in ("test", "code"):
        if key in options:
            options[key] = file_beside(table, options[key].name, path)
    return Settings(**options)


def file_beside(table: Path | None, name: str, reference: Path) -> Path:
    """A reference holds the names of its other inputs, and not their folders."""
    for path in (table.with_name(name) if table else Path(name), Path(name)):
        if path.is_file():
            return path
    raise CheckError(
        f"{reference} was also built from {name}, which is neither beside the table nor in this folder. "
        "Put it there, or give a project file instead of the table."
    )


def local_rules() -> Rules:
    rules: Rules = local_options().get("check", Rules())
    return rules


def recompute(settings: Settings, trust: bool, frame: "pd.DataFrame | None" = None) -> Snapshot:
    from reportgen.build import compute, read_table  # comparing two stored reports needs no numpy

    settings = replace(settings, trust=trust)
    return snapshot_of(compute(settings, *read_table(settings, frame), draw=False))


def snapshot_of(build: "Build") -> Snapshot:
    return dict(json.loads(to_json(build.results)))


def outdated_reports(folder: Path, current: Snapshot) -> Iterator[Path]:
    """The folder's page and PDF, if they hold other results."""
    for path in (folder / FILE_NAMES["html"], folder / FILE_NAMES["pdf"]):
        with suppress(CheckError):  # there is none, or it is not a report
            if compare(read_snapshot(path), current, Rules()).differences:
                yield path
