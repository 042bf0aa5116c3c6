"""What a reviewer would object to, as notices for the evaluation edition's first page."""

from collections.abc import Iterator

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Notice, notice
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Dataset, Variable
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings import verdicts
from reportgen.analysis.inputs import DEFAULT_THRESHOLD
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.validation import Validation

EVENTS_PER_TERM = 10  # Peduzzi and others (1996)
EVENTS_TO_VALIDATE = 100  # Vergouwe and others (2005)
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


def events_of(dataset: Dataset) -> int:
    """The rows of the rarer class or, since a person's rows count once, the groups that hold it."""
    sides = (dataset.truth, ~dataset.truth)
    if dataset.groups is None:
        return min(int(side.sum()) for side in sides)
    return min(int(np.count_nonzero(np.bincount(dataset.groups[side]))) for side in sides)


def model_cautions(development: Dataset, model: FinalModel, validation: Validation) -> Iterator[Notice]:
    events, terms = events_of(development), len(model.coefficients) - 1
    if events < EVENTS_PER_TERM * terms:
        yield notice("few_events", events=events, term_count=terms, advised=EVENTS_PER_TERM)
    apparent, validated = model.apparent_auc, validation.roc.auc
    if apparent is not None and validated is not None and apparent - validated > LARGE_AUC_GAP:
        yield notice("train_test_gap", train_auc=apparent, test_auc=validated)
    if columns := leaking_predictors(development):
        yield notice("target_leak", columns=columns, auc=LEAKING_AUC)


def dropped_rows_cautions(dataset: Dataset) -> Iterator[Notice]:
    share = dataset.rows_dropped / (dataset.rows_dropped + len(dataset.truth))
    if share > MANY_DROPPED:
        yield notice("many_rows_dropped", share=share)
    negatives, positives = dataset.dropped_classes
    if negatives + positives >= SMALLEST_AGGREGATE:
        kept = int(dataset.truth.sum())
        # Fisher's exact test. R: `fisher.test`.
        odds_ratio, p_value = scipy.stats.fisher_exact([[positives, negatives], [kept, len(dataset.truth) - kept]])
        if verdicts.is_significant(p_value) and not 1 / NOTABLE_ODDS_RATIO < odds_ratio < NOTABLE_ODDS_RATIO:
            yield notice(
                "dropped_rows_differ",
                rows=negatives + positives,
                dropped_share=positives / (negatives + positives),
                kept_share=kept / len(dataset.truth),
                p_value=float(p_value),
            )


def sample_size_cautions(evaluated: Dataset) -> Iterator[Notice]:
    if (events := events_of(evaluated)) < EVENTS_TO_VALIDATE:
        yield notice("few_events_to_judge", events=events, advised=EVENTS_TO_VALIDATE)


def lacks_benefit(evaluation: Evaluation) -> bool:
    """At every threshold, or at one that the user chose. The default threshold states no cost, so is not judged."""
    metrics = evaluation.metrics
    if not (evaluation.decision and metrics) or evaluation.roc.auc is None:
        return False
    if not verdicts.useful_thresholds(evaluation):
        return True
    verdict = verdicts.benefit_verdict(metrics.net_benefit, metrics.net_benefit_all)
    return verdict != "better" and evaluation.threshold != DEFAULT_THRESHOLD


def evaluation_cautions(column: str | None, evaluation: Evaluation, out_of_fold: bool = False) -> Iterator[Notice]:
    """`column` is a score's name, or None for the fitted model."""
    calibration = evaluation.calibration
    if not calibration:
        return
    if column and verdicts.against_chance(evaluation.roc) in ("backwards", "inverse"):
        yield notice("probability_backwards", column=column)
    if faults := verdicts.calibration_faults(calibration, out_of_fold):
        yield notice(
            "miscalibrated",
            column=column,
            faults=faults,
            informative=verdicts.is_informative(evaluation.roc, out_of_fold),
        )
    if lacks_benefit(evaluation):
        useful = verdicts.useful_thresholds(evaluation)
        yield notice("no_net_benefit", column=column, threshold=evaluation.threshold, useful=useful and list(useful))
    if calibration.clipped:
        yield notice("scores_clipped", column=column, rows=calibration.clipped)
