"""A new project file, which shows how each column was understood."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reportgen.analysis.common import Floats
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import ColumnChoices
from reportgen.analysis.scores import kind_of
from reportgen.config.settings import Settings
from reportgen.errors import listed
from reportgen.table.columns.predictors import REASONS
from reportgen.table.tables import Table, test_column

SUGGESTED = {
    "seed": (Settings.seed, "as in R's set.seed"),
    "split": (Settings.split, "share of the rows that train the holdout's model"),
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


def starter(table: Table, dataset: Dataset, options: Mapping[str, Any]) -> str:
    """For the current folder. `options` are those that the user gave."""
    chosen = {"table": table.settings.table, **options, "target": dataset.target, "positive": dataset.classes.positive}
    chosen.pop("exclude", None)  # each of these columns is written as ignored
    names = [variable.name for variable in dataset.variables]
    chosen |= {role: names for role in ("features", "scores") if role in chosen}
    classes = dataset.classes.negative, dataset.classes.positive
    lines = [
        "# Run `reportgen build` in this folder. Paths are relative to this file.",
        *(f"{key} = {toml(value)}" for key, value in chosen.items()),
        "",
        *(f"# {key} = {toml(value)}  # {use}" for key, (value, use) in SUGGESTED.items() if key not in chosen),
        "",
        "[labels]  # French names for the columns",
        *(f"# {toml(name)} = {toml(name)}" for name in names[:3]),
        "",
        "[classes]  # French names for the two classes",
        *(f"# {toml(name)} = {toml(name)}" for name in classes),
        "",
        *COLUMNS_HELP,
        *column_lines(table, dataset),
    ]
    return "\n".join(lines) + "\n"


def column_lines(table: Table, dataset: Dataset) -> Iterator[str]:
    settings = table.settings
    reasons = {
        name: REASONS[notice["reason"]]
        for notice in dataset.notices
        if notice["code"] == "columns_left_out"
        for name in notice["columns"]
    }
    reasons |= {table.names[index]: "was excluded" for name in settings.exclude for index in table.all_named(name)}
    roles = {dataset.target: "the target"} | dict.fromkeys(dataset.also, "handed out, and not modelled")
    if split := test_column(settings):
        roles[table.spelling(split)] = "marks the test rows"
    if dataset.group:
        roles[dataset.group] = "keeps together the rows that share it"
    used = {variable.name: understanding(variable, values, dataset, settings) for variable, values in dataset.columns()}

    for name in filter(None, dict.fromkeys(table.names)):
        heading = f"[columns.{name if re.fullmatch('[A-Za-z0-9_-]+', name) else toml(name)}]"
        if name in roles:
            heading += f"  # {roles[name]}"
        elif name not in used and name not in reasons:
            heading += f"  # left out: it is not among the {'scores' if settings.scores else 'features'} above"
        yield from ("", heading)
        if name in used:
            yield used[name]
        elif name in reasons:
            yield f'kind = "ignored"  # left out: it {reasons[name]}'
    for position in (str(index) for index, name in enumerate(table.names, 1) if not name and str(index) in reasons):
        yield from ("", f"## Column {position} is left out: it has no name.")


def understanding(variable: Variable, values: Floats, dataset: Dataset, settings: Settings) -> str:
    if variable.levels:
        reference, *others = variable.levels
        return f'kind = "levels"  # {reference!r} (the reference), {listed(others, 6) or "and no other"}'
    if settings.scores:
        return f'kind = "{kind_of(variable.name, values, ColumnChoices())}"'
    may_be_codes = any(
        notice["code"] == "coded_numbers" and variable.name in notice["columns"] for notice in dataset.notices
    )
    doubt = '  # a few whole values: if they are codes, write "levels"' if may_be_codes else ""
    return f'kind = "quantity"{doubt}'


def toml(value: object) -> str:
    """JSON's strings, numbers and lists are valid TOML."""
    return json.dumps(value, ensure_ascii=False, default=relative).replace("\x7f", r"\u007f")


def relative(path: Path) -> str:
    return Path(os.path.relpath(path) if path.anchor in ("", Path.cwd().anchor) else path).as_posix()
