"""The options that affect the results, as they apply to one table."""

import math
from typing import Any

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import DEFAULT_THRESHOLD, AnalysisSettings, ColumnChoices
from reportgen.config.settings import AnalysisOptions, Settings, options_of
from reportgen.text import is_among

# By default an evaluation's folds are drawn again until about this many rows have been scored, which steadies its AUC.
REPEATED_ROWS, MOST_REPEATS = 5_000, 10
STUDY_SEEDS = 20  # By default, a small lab repeats its split and its folds with this many seeds.
SMALL_TABLE_CELLS = 50_000  # Up to this size, the study of seeds takes under a second.


def collect_column_choices(settings: Settings, dataset: Dataset) -> dict[str, ColumnChoices]:
    """The [columns.NAME] keys that affect the results, for each column that is used and has any."""
    names = [dataset.target, dataset.group, *dataset.also]
    names += [variable.name for variable in dataset.variables] + [column.name for column in dataset.subgroups]
    choices = {name: ColumnChoices(**options_of(ColumnChoices, settings.column(name))) for name in filter(None, names)}
    return {name: each for name, each in choices.items() if each != ColumnChoices()}


def resolve(settings: Settings, dataset: Dataset) -> AnalysisSettings:
    """Put the table's own names, and the defaults that depend on the table, in place of what the user typed."""
    fits_a_model, rows = settings.is_evaluation and not settings.scores, len(dataset.truth)
    # Repeats add nothing to leaving out one row at a time, nor to a given test set.
    is_worth_repeating = fits_a_model and settings.folds < rows and dataset.given_test is None
    found: dict[str, Any] = {
        "target": dataset.target,
        "positive": dataset.classes.positive,
        "scores" if settings.scores else "features": tuple(variable.name for variable in dataset.variables),
        "added": tuple(each.name for each in dataset.variables if is_among(each.name, settings.added)),
        "group": dataset.group,
        "by": tuple(column.name for column in dataset.subgroups),
        "also": tuple(dataset.also),
        "test": settings.test and settings.test.name,
        "code": settings.code and settings.code.name,
        "columns": collect_column_choices(settings, dataset),
        "threshold_given": settings.threshold is not None,
        "sampling": settings.sampling or ("stratified" if fits_a_model else "simple"),
        "repeats": settings.repeats
        or (min(math.ceil(REPEATED_ROWS / rows), MOST_REPEATS) if is_worth_repeating else 1),
    }
    # Scores get no default threshold: without one, a marker has no confusion matrix.
    if settings.threshold is None and not settings.scores:
        found["threshold"] = DEFAULT_THRESHOLD
    if settings.seeds is None:
        is_small_lab = not settings.is_evaluation and dataset.cells <= SMALL_TABLE_CELLS
        found["seeds"] = STUDY_SEEDS if is_small_lab and settings.folds <= STUDY_SEEDS else 0
    given = options_of(AnalysisOptions, settings)
    return AnalysisSettings(**given | found)
