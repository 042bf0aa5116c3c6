"""The options that affect the results, as they apply to one table."""

from dataclasses import fields
from typing import Any

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import DEFAULT_THRESHOLD, AnalysisSettings, ColumnChoices
from reportgen.config.settings import Settings

STUDY_SEEDS = 20  # By default, a small lab repeats its split and its folds with this many seeds.
SMALL_TABLE_CELLS = 50_000  # Up to this size, the study of seeds takes under a second.


def collect_column_choices(settings: Settings, dataset: Dataset) -> dict[str, ColumnChoices]:
    """The [columns.NAME] keys that affect the results, for each column that is used and has any."""
    names = [dataset.target, dataset.group, *dataset.also]
    names += [variable.name for variable in dataset.variables] + [column.name for column in dataset.subgroups]
    keys = [each.name for each in fields(ColumnChoices)]
    given = {name: vars(settings.column(name)) for name in filter(None, names)}
    choices = {name: ColumnChoices(**{key: each[key] for key in keys}) for name, each in given.items()}
    return {name: each for name, each in choices.items() if each != ColumnChoices()}


def resolve(settings: Settings, dataset: Dataset) -> AnalysisSettings:
    """Put the table's own names, and the defaults that depend on the table, in place of what the user typed."""
    found: dict[str, Any] = {
        "target": dataset.target,
        "positive": dataset.classes.positive,
        "scores" if settings.scores else "features": tuple(variable.name for variable in dataset.variables),
        "group": dataset.group,
        "by": tuple(column.name for column in dataset.subgroups),
        "also": tuple(dataset.also),
        "test": settings.test and settings.test.name,
        "code": settings.code and settings.code.name,
        "columns": collect_column_choices(settings, dataset),
    }
    # Scores get no default threshold: without one, a marker has no confusion matrix.
    if settings.threshold is None and not settings.scores:
        found["threshold"] = DEFAULT_THRESHOLD
    if settings.seeds is None:
        is_small_lab = settings.edition != "evaluation" and dataset.cells <= SMALL_TABLE_CELLS
        found["seeds"] = STUDY_SEEDS if is_small_lab and settings.folds <= STUDY_SEEDS else 0
    given = {each.name: getattr(settings, each.name) for each in fields(AnalysisSettings)}
    return AnalysisSettings(**given | found)
