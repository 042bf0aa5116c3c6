"""The project file that `reportgen init` writes, which shows how each column was understood."""

import os
from collections.abc import Iterator, Mapping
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
from reportgen.table.problems import IGNORED, Problems, column_heading, key_lines, write_toml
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
    classes = dataset.classes.negative, dataset.classes.positive
    lines = [
        "# Run `reportgen build` in this folder. Paths are relative to this file.",
        *(f"{key} = {write_option(value)}" for key, value in chosen.items()),
        *question,
        "",
        *(f"# {key} = {write_toml(value)}  # {use}" for key, (value, use) in SUGGESTED.items() if key not in chosen),
        "",
        "[labels]  # French names for the columns",
        *(f"# {write_toml(name)} = {write_toml(name)}" for name in names[:3]),
        "",
        "[classes]  # French names for the two classes",
        *(f"# {write_toml(name)} = {write_toml(name)}" for name in classes),
        "",
        *COLUMNS_HELP,
        *write_columns(table, dataset, problems),
    ]
    return "\n".join(lines) + "\n"


def write_columns(table: Table, dataset: Dataset, problems: Problems) -> Iterator[str]:
    """Write a [columns.NAME] for each column: its role or its kind, and the settings that settled its problems."""
    settings = table.settings
    reasons = {
        name: REASONS[notice["reason"]]
        for notice in dataset.notices
        if notice["code"] == "columns_left_out"
        for name in notice["columns"]
    }
    reasons |= {table.names[index]: "was excluded" for name in settings.exclude for index in table.all_named(name)}
    reasons |= {
        name: "cannot be read as it is (TO CHECK)" for name, keys in problems.columns.items() if keys == IGNORED
    }
    if problems.count_column:
        reasons[problems.count_column] = 'seems to count cases (TO CHECK): if it is a predictor, write "quantity"'
    roles = {dataset.target: "the target"} | dict.fromkeys(dataset.also, "handed out, and not modelled")
    if split := split_column(settings):
        roles[table.spelling(split)] = "marks the test rows"
    kinds = {variable.name: write_kind(variable, values, dataset, settings) for variable, values in dataset.columns()}
    if dataset.group:
        roles[dataset.group] = "keeps together the rows that share it"
        kinds.pop(dataset.group, None)  # a predictor that has a kind is never taken for an identifier

    for name in filter(None, dict.fromkeys(table.names)):
        heading = column_heading(name)
        if name in roles:
            heading += f"  # {roles[name]}"
        elif name not in kinds and name not in reasons:
            heading += f"  # left out: it is not among the {'scores' if settings.scores else 'features'} above"
        yield from ("", heading)
        if name in reasons:
            yield f'kind = "ignored"  # left out: it {reasons[name]}'
            continue
        remedies = problems.columns.get(name, {})
        if name in kinds and "kind" not in remedies:
            yield kinds[name]
        yield from (f"{line}  # TO CHECK: a guess" for line in key_lines(remedies))
    for position in (str(index) for index, name in enumerate(table.names, 1) if not name and str(index) in reasons):
        yield from ("", f"## Column {position} is left out: it has no name.")


def write_kind(variable: Variable, values: Floats, dataset: Dataset, settings: Settings) -> str:
    """Write the line that gives a predictor's or a score's kind, with a comment on its levels or on a doubt."""
    if variable.levels:
        reference, *others = variable.levels
        return f'kind = "levels"  # {reference!r} (the reference), {listed(others, 6) or "and no other"}'
    if settings.scores:
        return f'kind = "{kind_of(variable.name, values, ColumnChoices())}"'
    may_be_codes = any(
        notice["code"] in ("coded_numbers", "possible_codes") and variable.name in notice["columns"]
        for notice in (*dataset.notices, *dataset.private_notices)
    )
    return 'kind = "quantity"' + ('  # if these numbers are codes, write "levels"' if may_be_codes else "")


def write_option(value: object) -> str:
    """Write an option's value. A path is made relative to the current folder, unless it is on another drive."""
    if isinstance(value, Path):
        value = Path(os.path.relpath(value) if value.anchor in ("", Path.cwd().anchor) else value).as_posix()
    return write_toml(value)
