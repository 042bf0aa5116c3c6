"""Cross-validation, and how it and the holdout move with the seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from reportgen.analysis.common import Ints, Progress, ratio
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.logistic import Fit, Model, Prediction
from reportgen.analysis.models.refit import Refitter
from reportgen.analysis.sampling.partition import Partition
from reportgen.notices import Notice
from reportgen.notices.model import AliasedInFolds, OneClassInFold, SeparationInFolds
from reportgen.threads import in_threads

THREADED_CELLS = 200_000  # below this, threads only queue for the interpreter's lock
RATES = (
    "accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "negative_predictive_value",
    "balanced_accuracy",
    "f1",
    "mcc",
)


@dataclass(frozen=True)
class Fold:
    rows: Ints
    prediction: Prediction
    confusion: Confusion
    auc: float | None
    aliased: list[str]
    separated: list[str]


@dataclass(frozen=True)
class Spread:
    """Of the `count` values that are defined."""

    count: int
    mean: float | None = None
    sd: float | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class CrossValidation:
    accuracy: float
    fold_accuracy: list[float | None]
    majority_accuracy: float
    fold_majority_accuracy: list[float | None]
    folds_above_majority: int
    metrics: dict[str, Spread]
    # Where a probability all but equals the threshold, another program may round it to the other side.
    closest_to_threshold: float = field(default=1.0, metadata={"stored": False})


@dataclass(frozen=True)
class Estimates:
    accuracy: list[float]
    spread: Spread


@dataclass(frozen=True)
class SeedStudy:
    holdout: Estimates
    cross_validation: Estimates


def spread_of(values: Sequence[float | None]) -> Spread:
    defined = [value for value in values if value is not None]
    if not defined:
        return Spread(count=0)
    sd = float(np.std(np.subtract(defined, defined[0]), ddof=1)) if len(defined) > 1 else None
    return Spread(len(defined), fmean(defined), sd, min(defined), max(defined))


class Validator:
    """Judges the model on rows that it was not fitted on."""

    def __init__(self, dataset: Dataset, whole: Fit, threshold: float) -> None:
        self._dataset, self._threshold = dataset, threshold
        self._refitter = Refitter(dataset, whole)

    def hold_out(self, rows: Ints) -> Fold:
        if not len(rows):  # caret leaves a fold empty when both classes are smaller than k
            return Fold(rows, Prediction(np.empty(0), np.empty(0, dtype=bool)), Confusion(0, 0, 0, 0), None, [], [])
        model = self._refitter.without(rows)
        prediction = model.predict(self._dataset.x, rows)
        ranking = Ranking(self._dataset.truth[rows], prediction.probabilities)
        return Fold(
            rows, prediction, ranking.confusion_at(self._threshold), ranking.auc, model.aliased, model.separated
        )

    def closest(self, folds: Sequence[Fold]) -> float:
        return min(float(np.abs(fold.prediction.probabilities - self._threshold).min(initial=1)) for fold in folds)

    def folds(self, partition: Partition, progress: Progress) -> Iterator[Fold]:
        each_fold = in_threads if self._dataset.x.size > THREADED_CELLS else map
        for number, fold in enumerate(each_fold(self.hold_out, partition.fold_rows()), 1):
            progress(f"Cross-validating: fold {number} of {partition.folds}")
            yield fold


def out_of_fold(folds: Sequence[Fold]) -> Prediction:
    """Each row's probability from the model that was fitted without its fold."""
    size = sum(len(fold.rows) for fold in folds)
    joined = Prediction(np.empty(size), np.empty(size, dtype=bool))
    for fold in folds:
        joined.probabilities[fold.rows] = fold.prediction.probabilities
        joined.unbounded[fold.rows] = fold.prediction.unbounded
    return joined


def cross_validation_of(folds: Sequence[Fold]) -> CrossValidation:
    """The plain mean of each rate over the folds. Stone (1974). R: `caret::train` with `method = "cv"`."""
    matrices = [fold.confusion for fold in folds]
    mostly_positive = sum(counts.positives - counts.negatives for counts in matrices) > 0
    majority = [ratio(counts.positives if mostly_positive else counts.negatives, counts.rows) for counts in matrices]
    accuracy = [counts.accuracy for counts in matrices]
    pairs = [
        (ours, naive) for ours, naive in zip(accuracy, majority, strict=True) if ours is not None and naive is not None
    ]
    metrics = {name: spread_of([getattr(counts, name) for counts in matrices]) for name in RATES}
    return CrossValidation(
        accuracy=fmean(ours for ours, _ in pairs),
        fold_accuracy=accuracy,
        majority_accuracy=fmean(naive for _, naive in pairs),
        fold_majority_accuracy=majority,
        folds_above_majority=sum(ours > naive for ours, naive in pairs),
        metrics=metrics | {"auc": spread_of([fold.auc for fold in folds])},
    )


def fold_notices(folds: Sequence[Fold], terms: Sequence[str], shown: Model) -> Iterator[Notice]:
    def concerning(kind: type[SeparationInFolds | AliasedInFolds], by_fold: list[set[str]]) -> Iterator[Notice]:
        if named := set().union(*by_fold):
            numbers = [number for number, found in enumerate(by_fold, 1) if found]
            yield kind(terms=[term for term in terms if term in named], folds=numbers)

    yield from concerning(SeparationInFolds, [set(fold.separated) for fold in folds])
    # A term that every fit leaves out is reported once, for the model that is shown.
    everywhere = set(shown.aliased).intersection(*(fold.aliased for fold in folds))
    yield from concerning(AliasedInFolds, [set(fold.aliased) - everywhere for fold in folds])
    if one_class := [number for number, fold in enumerate(folds, 1) if fold.auc is None]:
        yield OneClassInFold(folds=one_class)


def seed_study(validator: Validator, partitions: Iterator[Partition], progress: Progress) -> SeedStudy:
    holdouts, validations = [], []
    for partition in partitions:
        counts = validator.hold_out(np.flatnonzero(~partition.train)).confusion
        holdouts.append(counts.correct / counts.rows)
        validations.append(cross_validation_of(list(validator.folds(partition, progress))).accuracy)
    return SeedStudy(Estimates(holdouts, spread_of(holdouts)), Estimates(validations, spread_of(validations)))
