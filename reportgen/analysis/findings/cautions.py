"""What a reviewer would object to, as notices for the evaluation edition's first page."""

from collections.abc import Iterator

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Dataset, Variable
from reportgen.analysis.findings import verdicts
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.validation import Validation
from reportgen.notices import Notice
from reportgen.notices.model import DroppedRowsDiffer, FewEvents, ManyRowsDropped, TargetLeak, TrainTestGap

EVENTS_PER_TERM = 10  # Peduzzi and others (1996)
LARGE_AUC_GAP = 0.1
LEAKING_AUC = 0.99
MANY_DROPPED = 0.1
NOTABLE_ODDS_RATIO = 1.25
SCREENED_ROWS = 2_000


def lone_auc(variable: Variable, values: Floats, truth: Flags) -> float:
    """How well one predictor orders the classes, either way round. A level scores its share of positives."""
    if variable.levels:
        level = values.astype(int)
        values = (np.bincount(level, weights=truth) / np.maximum(np.bincount(level), 1))[level]
    return abs((Ranking(truth, values).auc or 0.0) - 0.5) + 0.5


def leaking_predictors(dataset: Dataset) -> list[str]:
    truth = dataset.truth
    # A few rows of each class clear most predictors, without sorting every column.
    sides = np.flatnonzero(~truth), np.flatnonzero(truth)
    few = np.concatenate([rows[:: len(rows) // SCREENED_ROWS + 1] for rows in sides])
    return [
        variable.name
        for variable, values in dataset.columns()
        if lone_auc(variable, values[few], truth[few]) > 0.9 and lone_auc(variable, values, truth) >= LEAKING_AUC
    ]


def model_cautions(development: Dataset, model: FinalModel, validation: Validation) -> Iterator[Notice]:
    events, terms = development.events, len(model.coefficients) - 1
    if events < EVENTS_PER_TERM * terms:
        yield FewEvents(events=events, term_count=terms, advised=EVENTS_PER_TERM)
    apparent, validated = model.apparent_auc, validation.roc.auc
    if apparent is not None and validated is not None and apparent - validated > LARGE_AUC_GAP:
        yield TrainTestGap(train_auc=apparent, test_auc=validated)
    if columns := leaking_predictors(development):
        yield TargetLeak(columns=columns, auc=LEAKING_AUC)


def dropped_rows_cautions(dataset: Dataset) -> Iterator[Notice]:
    share = dataset.rows_dropped / (dataset.rows_dropped + len(dataset.truth))
    if share > MANY_DROPPED:
        yield ManyRowsDropped(share=share)
    negatives, positives = dataset.dropped_classes
    if negatives + positives >= SMALLEST_AGGREGATE:
        kept = int(dataset.truth.sum())
        # Fisher's exact test. R: `fisher.test`.
        odds_ratio, p_value = scipy.stats.fisher_exact([[positives, negatives], [kept, len(dataset.truth) - kept]])
        if verdicts.is_significant(p_value) and not 1 / NOTABLE_ODDS_RATIO < odds_ratio < NOTABLE_ODDS_RATIO:
            yield DroppedRowsDiffer(
                rows=negatives + positives,
                dropped_share=positives / (negatives + positives),
                kept_share=kept / len(dataset.truth),
                p_value=float(p_value),
            )
