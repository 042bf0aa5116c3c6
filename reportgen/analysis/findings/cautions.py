"""What a reviewer would object to in the rows and in the fitted model, as warnings for an evaluation's first page."""

from collections.abc import Iterator

import numpy as np
import scipy

from reportgen.analysis.common import SIGNIFICANCE, Flags, Floats
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.models.linearity import failed_tests
from reportgen.analysis.validation import Validation
from reportgen.notices import Notice
from reportgen.notices.model import (
    DroppedRowsDiffer,
    FewEvents,
    ManyRowsDropped,
    NotStraight,
    TargetLeak,
    TrainTestGap,
)

EVENTS_PER_TERM = 10  # Peduzzi and others (1996)
LARGE_AUC_GAP = 0.1
LEAKING_AUC = 0.99
MANY_DROPPED = 0.1
NOTABLE_ODDS_RATIO = 1.25
SCREENED_ROWS = 2_000  # of each class
SUSPECT_AUC = 0.9  # on those rows


def lone_auc(variable: Variable, values: Floats, truth: Flags) -> float:
    """How well one predictor orders the classes by itself, either way round.

    Levels are ordered by their share of positives. Gaps are one more level or, for a quantity, lie beyond the values
    on whichever side gives the higher AUC.
    """
    gaps = np.isnan(values)
    if variable.levels:
        level = np.where(gaps, len(variable.levels), values).astype(int)
        orderings = [(np.bincount(level, weights=truth) / np.maximum(np.bincount(level), 1))[level]]
    else:
        far = np.finfo(float).max / 4
        orderings = [np.where(gaps, -far, values), np.where(gaps, far, values)] if gaps.any() else [values]
    return max(abs((Ranking(truth, scores).auc or 0.0) - 0.5) + 0.5 for scores in orderings)


def leaking_predictors(dataset: Dataset) -> list[str]:
    truth = dataset.truth
    # A few rows of each class are enough to clear most predictors, which spares sorting every column.
    sides = np.flatnonzero(~truth), np.flatnonzero(truth)
    few = np.concatenate([rows[:: len(rows) // SCREENED_ROWS + 1] for rows in sides])
    suspects = (column for column in dataset.columns() if lone_auc(column[0], column[1][few], truth[few]) > SUSPECT_AUC)
    return [variable.name for variable, values in suspects if lone_auc(variable, values, truth) >= LEAKING_AUC]


def model_cautions(development: Dataset, model: FinalModel, validation: Validation) -> Iterator[Notice]:
    events, terms = development.events, len(model.coefficients) - 1
    if events < EVENTS_PER_TERM * terms:
        yield FewEvents(events=events, term_count=terms, advised=EVENTS_PER_TERM)
    apparent, validated = model.apparent_auc, validation.roc.auc
    # A model that learnt nothing often falls under 0.5 out of fold, which is not overfitting.
    if apparent is not None and validated is not None and apparent - max(validated, 0.5) > LARGE_AUC_GAP:
        yield TrainTestGap(train_auc=apparent, test_auc=validated)
    if columns := leaking_predictors(development):
        yield TargetLeak(columns=columns, auc=LEAKING_AUC)
    of_straight = {name: each.linearity_p_value for name, each in model.variables.items() if not each.knots}
    if columns := failed_tests(of_straight):
        yield NotStraight(columns=columns)


def dropped_rows_cautions(dataset: Dataset) -> Iterator[Notice]:
    dropped, kept_rows = dataset.dropped, len(dataset.truth)
    share = dropped.rows / (dropped.rows + kept_rows + dataset.unsampled_rows)
    if share > MANY_DROPPED:
        yield ManyRowsDropped(share=share)
    if dropped.people < dataset.people.for_estimates.fewest:
        return
    rows, kept_positives = dropped.rows - dropped.without_target, int(dataset.truth.sum())
    counts = [[dropped.positives, rows - dropped.positives], [kept_positives, kept_rows - kept_positives]]
    odds_ratio, p_value = scipy.stats.fisher_exact(counts)  # R: `fisher.test`
    if p_value < SIGNIFICANCE and not 1 / NOTABLE_ODDS_RATIO < odds_ratio < NOTABLE_ODDS_RATIO:
        yield DroppedRowsDiffer(
            rows=rows,
            dropped_share=dropped.positives / rows,
            kept_share=kept_positives / kept_rows,
            p_value=float(p_value),
        )
