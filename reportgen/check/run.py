"""Finding what a reference is compared with."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.check.compare import compare, require_numbers, section
from reportgen.check.verdict import Verdict
from reportgen.config.project import LAB_PROJECT, PROJECT_FILE, is_project, local_options, read_project, settings_for
from reportgen.config.rules import Rules
from reportgen.config.settings import OPTIONS, Settings, parse_options
from reportgen.errors import CheckError
from reportgen.snapshot import REPORT_SUFFIXES, Snapshot, read_snapshot, to_json

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.build import Build


def own_settings(reference: Snapshot, name: Path, table: Path | None) -> Settings:
    stored = section(reference, "settings")
    if not stored.get("target"):
        raise CheckError(f"{name} lacks its settings, so a table cannot be recomputed. Give a project file instead.")
    # An empty list of features or scores stands for an option that was not given.
    given = {key: value for key, value in stored.items() if key in OPTIONS and value != []}
    return Settings(**parse_options(given | {"table": table}, where=f"{name}: settings: "))


def local_rules() -> Rules:
    rules: Rules = local_options().get("check", Rules())
    return rules


def recompute(settings: Settings, frame: "pd.DataFrame | None" = None) -> Snapshot:
    from reportgen.build import analyse  # comparing two stored reports needs no numpy

    return snapshot_of(analyse(settings, frame))


def snapshot_of(build: "Build") -> Snapshot:
    return dict(json.loads(to_json(build.results)))


def check(path: Path, source: "Path | Build | pd.DataFrame | None" = None) -> Verdict:
    reference = read_snapshot(path)
    require_numbers(reference, str(path))
    if source is None and PROJECT_FILE.exists():
        source = PROJECT_FILE
    elif source is None and section(reference, "source").get("builtin"):
        source = read_project(LAB_PROJECT)["table"]
    elif source is None:
        raise CheckError(
            f"{path} was not built from the built-in lab, and there is no {PROJECT_FILE} here. "
            f"Give a table, a project file or a second report: reportgen check {path} SOURCE"
        )

    if not isinstance(source, Path):
        from reportgen.build import Build

        if isinstance(source, Build):
            current, rules = snapshot_of(source), source.settings.check
        else:
            current, rules = recompute(own_settings(reference, path, None), source), local_rules()
    elif is_project(source):
        settings = settings_for(source, {})
        current, rules = recompute(settings), settings.check
    elif source.suffix.lower() in REPORT_SUFFIXES:
        current, rules = read_snapshot(source), local_rules()
        require_numbers(current, str(source))
    else:
        current, rules = recompute(own_settings(reference, path, source)), local_rules()
    return Verdict(reference, current, compare(reference, current, rules))
