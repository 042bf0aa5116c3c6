"""What a reviewer would object to, as notices for the evaluation edition's summary."""

from collections.abc import Iterable, Iterator

import numpy as np

from reportgen.analysis.common import Flags, Floats, Notice, notice
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.holdout import Holdout
from reportgen.analysis.metrics.ranking import Ranking

EVENTS_PER_TERM = 10
LARGE_AUC_GAP = 0.1
TELLTALE_AUC = 0.99
MANY_DROPPED = 0.1
SCREENED_ROWS = 2_000


def lone_auc(variable: Variable, values: Floats, truth: Flags) -> float:
    """How well one predictor orders the classes, either way round. A level scores its share of positives."""
    if variable.levels:
        level = values.astype(int)
        values = (np.bincount(level, weights=truth) / np.maximum(np.bincount(level), 1))[level]
    return abs((Ranking(truth, values).auc or 0.0) - 0.5) + 0.5


def telltales(dataset: Dataset) -> list[str]:
    truth = dataset.truth
    # A few rows of each class clear most predictors, without sorting every column.
    sides = np.flatnonzero(~truth), np.flatnonzero(truth)
    few = np.concatenate([rows[:: len(rows) // SCREENED_ROWS + 1] for rows in sides])
    return [
        variable.name
        for variable, values in dataset.columns()
        if lone_auc(variable, values[few], truth[few]) > 0.9 and lone_auc(variable, values, truth) >= TELLTALE_AUC
    ]


def model_cautions(dataset: Dataset, holdout: Holdout) -> Iterator[Notice]:
    events = min(holdout.train_positives, holdout.train_rows - holdout.train_positives)
    terms = len(holdout.coefficients) - 1
    if events < EVENTS_PER_TERM * terms:
        yield notice("few_events", events=events, term_count=terms, advised=EVENTS_PER_TERM)
    train, test = holdout.train_auc, holdout.roc.auc
    if train is not None and test is not None and train - test > LARGE_AUC_GAP:
        yield notice("train_test_gap", train_auc=train, test_auc=test)
    if columns := telltales(dataset):
        yield notice("target_leak", columns=columns, auc=TELLTALE_AUC)


def shared_cautions(dataset: Dataset, evaluations: Iterable[tuple[str | None, Evaluation]]) -> Iterator[Notice]:
    """Each evaluation comes with its score column, or None for the fitted model."""
    dropped = dataset.rows_dropped / (dataset.rows_dropped + len(dataset.truth))
    if dropped > MANY_DROPPED:
        yield notice("many_rows_dropped", share=dropped)
    for column, evaluation in evaluations:
        if evaluation.metrics and not evaluation.metrics.beats_majority:
            yield notice("majority_not_beaten", column=column, p_value=evaluation.metrics.accuracy_p_value)
        if evaluation.calibration and evaluation.calibration.clipped:
            yield notice("scores_clipped", column=column, rows=evaluation.calibration.clipped)
