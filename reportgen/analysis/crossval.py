"""Cross-validation, and how it and the holdout move with the seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Floats, Ints, Progress, ratio
from reportgen.analysis.dataset import INTERCEPT, Dataset
from reportgen.analysis.metrics.confusion import RATES
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.logistic import Fit, Model, noteworthy
from reportgen.analysis.sampling.partition import Partition
from reportgen.notices import Notice
from reportgen.notices.model import AliasedInFolds, OneClassInFold, SeparationInFolds
from reportgen.threads import in_threads


@dataclass(frozen=True)
class Fold:
    """Some rows, as ranked by the model that was fitted without them."""

    rows: Ints
    ranking: Ranking
    aliased: list[str]
    separated: list[str]


@dataclass(frozen=True)
class Spread:
    """How a metric varies across folds or seeds. `count` is the number of them for which it is defined."""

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


def summarise_values(values: Sequence[float | None]) -> Spread:
    defined = [value for value in values if value is not None]
    if not defined:
        return Spread(count=0)
    sd = stdev(defined) if len(defined) > 1 else None
    return Spread(len(defined), fmean(defined), sd, min(defined), max(defined))


def score_fold(dataset: Dataset, model: Model, rows: Ints) -> Fold:
    ranking = Ranking(dataset.truth[rows], model.predict(dataset.term_values, rows))
    return Fold(rows, ranking, model.aliased, model.separated)


def cross_validate(dataset: Dataset, whole: Fit, fold_rows: Sequence[Ints], progress: Progress) -> list[Fold]:
    """Fit the model without each of these sets of rows, and score them with it."""
    folds = []
    for fold in in_threads(
        lambda rows: score_fold(dataset, whole.without(dataset, rows), rows), fold_rows, dataset.cells
    ):
        folds.append(fold)
        progress(f"Cross-validating: fold {len(folds)} of {len(fold_rows)}")
    return folds


def limit_refits(dataset: Dataset, fits: int) -> None:
    limits.REFIT_CELLS.enforce(dataset.cells * fits, "The cross-validation")


def out_of_fold(folds: Sequence[Fold]) -> Floats:
    """Each row's probability from the model that was fitted without its fold."""
    probabilities = np.empty(sum(len(fold.rows) for fold in folds))
    for fold in folds:
        probabilities[fold.rows] = fold.ranking.row_scores
    return probabilities


def mean_accuracy(folds: Sequence[Fold], threshold: float) -> float:
    """caret leaves a fold empty when both classes have fewer rows than there are folds."""
    return fmean(fold.ranking.confusion_at(threshold).correct / len(fold.rows) for fold in folds if len(fold.rows))


def summarise_folds(folds: Sequence[Fold], threshold: float) -> CrossValidation:
    """The plain mean of each rate over the folds. Stone (1974). R: `caret::train` with `method = "cv"`."""
    matrices = [fold.ranking.confusion_at(threshold) for fold in folds]
    mostly_positive = sum(counts.positives - counts.negatives for counts in matrices) > 0
    majority = [ratio(counts.positives if mostly_positive else counts.negatives, counts.rows) for counts in matrices]
    accuracy = [counts.accuracy for counts in matrices]
    metrics = {name: summarise_values([getattr(counts, name) for counts in matrices]) for name in RATES}
    return CrossValidation(
        accuracy=mean_accuracy(folds, threshold),
        fold_accuracy=accuracy,
        majority_accuracy=fmean(each for each in majority if each is not None),
        fold_majority_accuracy=majority,
        folds_above_majority=sum((ours or 0) > (naive or 0) for ours, naive in zip(accuracy, majority, strict=True)),
        metrics=metrics | {"auc": summarise_values([fold.ranking.auc for fold in folds])},
        closest_to_threshold=min(float(np.abs(fold.ranking.scores - threshold).min(initial=1)) for fold in folds),
    )


def fold_notices(folds: Sequence[Fold], terms: Sequence[str], shown: Model) -> Iterator[Notice]:
    """What went wrong in some folds. `shown` is the model that the report shows, and `terms` are its terms."""

    def concerning(kind: type[SeparationInFolds | AliasedInFolds], by_fold: list[set[str]]) -> Iterator[Notice]:
        if named := set().union(*by_fold):
            numbers = [number for number, found in enumerate(by_fold, 1) if found]
            in_order = dict.fromkeys([INTERCEPT, *terms, *sorted(named)])  # a fold may have curves of its own
            yield kind(terms=[term for term in in_order if term in named], folds=numbers)

    yield from concerning(SeparationInFolds, [set(fold.separated) for fold in folds])
    # A term that every fit leaves out is reported once, for the model that is shown.
    everywhere = set(shown.aliased).intersection(*(fold.aliased for fold in folds))
    yield from concerning(AliasedInFolds, [set(noteworthy(fold.aliased)) - everywhere for fold in folds])
    if one_class := [number for number, fold in enumerate(folds, 1) if fold.ranking.auc is None]:
        yield OneClassInFold(folds=one_class)


def study_seeds(
    dataset: Dataset, whole: Fit, partitions: Iterator[Partition], threshold: float, progress: Progress
) -> SeedStudy:
    """The accuracy that the holdout and the cross-validation give with each of these other draws."""
    holdouts, validations = [], []
    for each in partitions:
        holdout, *folds = cross_validate(dataset, whole, [np.flatnonzero(~each.train), *each.fold_rows()], progress)
        holdouts.append(mean_accuracy([holdout], threshold))
        validations.append(mean_accuracy(folds, threshold))
    return SeedStudy(*(Estimates(each, summarise_values(each)) for each in (holdouts, validations)))
