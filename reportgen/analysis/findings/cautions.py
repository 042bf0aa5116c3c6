"""What a reviewer would object to in the rows and in the fitted model, as warnings for an evaluation's first page."""

from collections.abc import Iterator

import numpy as np
import scipy

from reportgen.analysis.common import SIGNIFICANCE, Flags, Floats, count_true, rows_by_class
from reportgen.analysis.dataset import Dataset, Variable, count_events
from reportgen.analysis.findings.sample_size import expected_r_squared, rows_needed
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.models.linearity import failed_tests
from reportgen.analysis.validation import Validation
from reportgen.notices import Notice
from reportgen.notices.model import (
    BeyondBounds,
    DroppedRowsDiffer,
    FewEvents,
    ManyRowsDropped,
    MissingInTest,
    NotStraight,
    TargetLeak,
    TrainTestGap,
)

LARGE_AUC_GAP = 0.1
LEAKING_AUC = 0.99
LEAKING_GAPS_AUC = 0.9  # Whether a cell is filled seldom tells so much, unless it is filled once the class is known.
MORE_GAPS = 0.15  # as a share of the rows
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
    few = np.concatenate([rows[:: len(rows) // SCREENED_ROWS + 1] for rows in rows_by_class(truth)])
    suspects = (column for column in dataset.columns() if lone_auc(column[0], column[1][few], truth[few]) > SUSPECT_AUC)
    return [variable.name for variable, values in suspects if lone_auc(variable, values, truth) >= LEAKING_AUC]


def gaps_auc(gaps: Flags, truth: Flags) -> float:
    """How well the gaps alone tell the classes apart, either way round."""
    return float(0.5 + abs(gaps[truth].mean() - gaps[~truth].mean()) / 2)


def model_cautions(development: Dataset, model: FinalModel, validation: Validation) -> Iterator[Notice]:
    terms = len(model.coefficients) - 1
    rows = model.rows if development.groups is None else int(development.groups.max()) + 1
    if rows < (needed := rows_needed(terms, model.positives / model.rows, expected_r_squared(model))):
        yield FewEvents(
            events=count_events(development.truth, development.groups), term_count=terms, rows=rows, rows_needed=needed
        )
    apparent, validated = model.apparent_auc, validation.roc.auc
    # A model that learnt nothing often falls under 0.5 out of fold, which is not overfitting.
    if apparent is not None and validated is not None and apparent - max(validated, 0.5) > LARGE_AUC_GAP:
        yield TrainTestGap(train_auc=apparent, test_auc=validated)
    if leaking := leaking_predictors(development):
        yield TargetLeak(columns=leaking, auc=LEAKING_AUC)
    gaps = {
        variable.name: np.isnan(values) for variable, values in development.columns() if variable.name not in leaking
    }
    if columns := [
        name for name, flags in gaps.items() if flags.any() and gaps_auc(flags, development.truth) >= LEAKING_GAPS_AUC
    ]:
        yield TargetLeak(columns=columns, auc=LEAKING_GAPS_AUC).with_values(by_gaps=True)
    of_straight = {name: each.linearity_p_value for name, each in model.variables.items() if not each.knots}
    if columns := failed_tests(of_straight):
        yield NotStraight(columns=columns)


def shift_cautions(development: Dataset, test: Dataset) -> Iterator[Notice]:
    """How the test rows differ in ways that the model cannot follow: by their gaps, and by lying beyond its bounds."""
    emptier, beyond, rows = {}, {}, len(test.truth)
    for (variable, usual), values in zip(development.columns(), test.values, strict=True):
        share, gaps = float(np.isnan(usual).mean()), count_true(np.isnan(values))
        if gaps / rows > share + MORE_GAPS and scipy.special.bdtrc(gaps - 1, rows, share + 1 / len(usual)) < 0.001:
            emptier[variable.name] = [share, gaps / rows]
        if variable.bounds and (outside := (values < variable.bounds[0]) | (values > variable.bounds[1])).any():
            beyond[variable.name] = outside
    if emptier:
        yield MissingInTest(columns=list(emptier), shares=emptier)
    if beyond:
        yield BeyondBounds(columns=list(beyond), rows=count_true(np.logical_or.reduce(list(beyond.values()))))


def dropped_rows_cautions(dataset: Dataset) -> Iterator[Notice]:
    dropped, kept_rows = dataset.dropped, len(dataset.truth)
    share = dropped.rows / (dropped.rows + kept_rows + dataset.unsampled_rows)
    if share > MANY_DROPPED:
        yield ManyRowsDropped(share=share)
    if dropped.people < dataset.people.for_estimates.fewest:
        return
    rows, kept_positives = dropped.rows - dropped.without_target, dataset.positives
    counts = [[dropped.positives, rows - dropped.positives], [kept_positives, kept_rows - kept_positives]]
    odds_ratio, p_value = scipy.stats.fisher_exact(counts)  # R: `fisher.test`
    if p_value < SIGNIFICANCE and not 1 / NOTABLE_ODDS_RATIO < odds_ratio < NOTABLE_ODDS_RATIO:
        yield DroppedRowsDiffer(
            rows=rows,
            dropped_share=dropped.positives / rows,
            kept_share=kept_positives / kept_rows,
            p_value=float(p_value),
        )
