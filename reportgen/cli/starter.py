"""The project file that `reportgen init` writes, which shows how each column was understood."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

from reportgen.analysis.common import Floats
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import ColumnChoices
from reportgen.analysis.scores import kind_of
from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, listed
from reportgen.table.columns.kinds import REASONS
from reportgen.table.load import read_dataset
from reportgen.table.problems import Problems, column_heading, write_toml
from reportgen.table.tables import Table, open_tables, split_column

SUGGESTED = {
    "seed": (Settings.seed, "as in R's set.seed"),
    "split": (Settings.split, "in a lab, the share of the rows that train the holdout's model"),
    "threshold": (0.5, "a probability above it is predicted positive"),
    "folds": (Settings.folds, "for cross-validation"),
    "edition": (Settings.edition, 'or "lab", or "statement"'),
    "format": (Settings.format, "written to output/"),
    "title": ("Mon rapport", "likewise subtitle, author, date and description"),
}
COLUMNS_HELP = (
    '## How each column was understood. To correct one, set its kind to "quantity", "levels" or "ignored".',
    '## A column also takes keys such as missing = [999], reference = "nord" or unit = 10.',
)


def read_in_spite_of_problems(settings: Settings) -> tuple[Table, Dataset, Problems]:
    """Read the table. If it has problems, read it again with their remedies. Stop only if one of them has none."""
    tables, problems = open_tables(settings), Problems()
    try:
        return tables.main, read_dataset(tables, problems), problems
    except ReportgenError:
        if not problems.errors:
            raise
    tables = open_tables(problems.settle(settings))
    try:
        return tables.main, read_dataset(tables, Problems()), problems
    except ReportgenError:
        problems.stop_if_any()  # the first reading says more, since it met every problem
        raise


def write_starter(table: Table, dataset: Dataset, options: Mapping[str, Any], problems: Problems) -> str:
    """Give the text of a project file for the current folder.

    `options` are those that the user gave. `problems` are those that had to be settled to read the `dataset`.
    """
    chosen = {"table": table.settings.table, **options, "target": dataset.target, "positive": dataset.classes.positive}
    chosen.pop("exclude", None)  # each of these columns is written as ignored
    names = [variable.name for variable in dataset.variables]
    chosen |= {role: names for role in ("features", "scores") if role in chosen}
    question = []
    if problems.classes:  # a guess would turn every result round, so the build must go on asking
        del chosen["positive"]
        question = [
            f"# positive = {write_toml(name)}  # TO CHECK: keep one of these two lines" for name in problems.classes
        ]
    lines = [
        "# Run `reportgen build` in this folder. Paths are relative to this file.",
        *(f"{key} = {write_option(value)}" for key, value in chosen.items()),
        *question,
        *problems.top_lines(classes_too=False),
        "",
        *(f"# {key} = {write_toml(value)}  # {use}" for key, (value, use) in SUGGESTED.items() if key not in chosen),
        "",
        "[labels]  # French names for the columns",
        *(f"# {write_toml(name)} = {write_toml(name)}" for name in names[:3]),
        "",
        "[classes]  # French names for the two classes",
        *(f"# {write_toml(name)} = {write_toml(name)}" for name in astuple(dataset.classes)),
        "",
        *COLUMNS_HELP,
        *write_columns(table, dataset, problems),
    ]
    return "\n".join(lines) + "\n"


def write_columns(table: Table, dataset: Dataset, problems: Problems) -> Iterator[str]:
    """Write a [columns.NAME] for each column: its role or its kind, and the settings that settled its problems."""
    settings = table.settings
    remarks = {table.spelling(name): "marks the test rows" for name in filter(None, [split_column(settings)])}
    remarks |= dict.fromkeys(dataset.also, "handed out, and not modelled")
    remarks |= {dataset.target: "the target", dataset.group or "": "the rows that share it stay together"}
    reasons = {name: "was excluded" for name in table.names if settings.is_excluded(name)}
    for notice in dataset.notices:
        if notice.code == "columns_left_out":
            reasons |= dict.fromkeys(notice["columns"], REASONS[notice["reason"]])
    kinds = {variable.name: write_kind(variable, values, settings) for variable, values in dataset.columns()}
    kinds |= {name: f'kind = "ignored"  # left out: it {reason}' for name, reason in reasons.items()}

    for name in filter(None, dict.fromkeys(table.names)):
        remark = remarks.get(name, "" if name in kinds else "left out: it is not among those that are named above")
        yield from ("", column_heading(name) + (remark and f"  # {remark}"))
        # A guess at a question's answer would spoil the results, so the build must go on asking.
        if name in kinds and name not in problems.answers and "kind" not in problems.columns.get(name, {}):
            yield kinds[name]
        yield from problems.column_lines(name, "  # TO CHECK: a guess")


def write_kind(variable: Variable, values: Floats, settings: Settings) -> str:
    """Write the line that gives a predictor's or a score's kind, with a comment on its levels."""
    if variable.levels:
        reference, *others = variable.levels
        return f'kind = "levels"  # {reference!r} (the reference), {listed(others, 6) or "and no other"}'
    if settings.scores:
        return f'kind = "{kind_of(variable.name, values, ColumnChoices())}"'.replace("binary", "probability")
    return 'kind = "quantity"'


def write_option(value: object) -> str:
    """Write an option's value. A path is made relative to the current folder, unless it is on another drive."""
    if isinstance(value, Path):
        value = Path(os.path.relpath(value) if value.anchor in ("", Path.cwd().anchor) else value).as_posix()
    return write_toml(value)
