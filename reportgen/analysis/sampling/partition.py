"""Which rows train the model, and which fold each row falls in."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Ints, rows_by_class
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.sampling.rsample import Sampler
from reportgen.errors import SettingsError


@dataclass(frozen=True)
class Partition:
    train: Flags
    fold: Ints  # counts from 0
    folds: int

    def fold_rows(self) -> list[Ints]:
        return rows_by_fold(self.fold, self.folds)


def rows_by_fold(fold: Ints, folds: int) -> list[Ints]:
    order = np.argsort(fold.astype(np.int16), kind="stable")  # narrow integers sort in linear time
    return np.split(order, np.cumsum(np.bincount(fold, minlength=folds))[:-1])


@lru_cache(maxsize=1)  # A lab's analysis, its students' table and its quiz all ask for the same draw.
def simple(size: int, seed: int, split: float, folds: int) -> Partition:
    """R: `sample(n, round(split * n))` and `sample(rep_len(1:k, n))`."""
    # The lab seeds twice with the same seed, so the training rows are the start of the folds' permutation.
    permutation = Sampler(seed).sample(size)
    train = np.zeros(size, dtype=bool)
    train[permutation[: round(split * size)]] = True
    return Partition(train, permutation % folds, folds)


def stratified_folds(truth: Flags, sampler: Sampler, folds: int) -> Ints:
    """caret's createFolds."""
    fold = np.arange(len(truth))
    for rows in rows_by_class(truth) if folds < len(truth) else ():
        size = len(rows)
        labels = np.append(np.tile(np.arange(folds), size // folds), sampler.sample(folds, size % folds))
        fold[rows] = labels[sampler.sample(size)] if size >= folds else labels
    return fold


def stratified(truth: Flags, seed: int, split: float, folds: int) -> Partition:
    """caret's createDataPartition and createFolds, each after its own `set.seed`."""
    train, sampler = np.zeros(len(truth), dtype=bool), Sampler(seed)
    for rows in rows_by_class(truth):
        train[rows if len(rows) == 1 else rows[sampler.sample(len(rows), math.ceil(len(rows) * split))]] = True
    return Partition(train, stratified_folds(truth, Sampler(seed), folds), folds)


def units_to_draw(dataset: Dataset, folds: int) -> Flags:
    """The class of each row or, when they are grouped, of each group. A group is positive if any of its rows is."""
    groups = dataset.groups
    units = dataset.truth if groups is None else np.bincount(groups, weights=dataset.truth) > 0
    counted = f"{len(units)} {'rows' if groups is None else 'groups'}"
    if len(units) < 3:
        raise SettingsError(f"{counted} cannot be split into training and test sets. Give more data.")
    if not 2 <= folds <= len(units):
        most = min(len(units), limits.FOLDS.most)
        remedy = "" if groups is None else " If the rows are independent, give --no-group."
        raise SettingsError(f"--folds must be from 2 to {most} with {counted}, not {folds}.{remedy}")
    limits.FOLDS.enforce(folds, "--folds")
    return units


def partition(dataset: Dataset, settings: AnalysisSettings, seed: int) -> Partition:
    """A lab's split and folds."""
    groups, folds = dataset.groups, settings.folds
    units = units_to_draw(dataset, folds)
    if settings.sampling == "stratified":
        drawn = stratified(units, seed, settings.split, folds)
    else:
        drawn = simple(len(units), seed, settings.split, folds)
    if drawn.train.all() or not drawn.train.any():
        empty, remedy = ("test", "Lower") if drawn.train.any() else ("training", "Raise")
        raise SettingsError(f"--split {settings.split} leaves the {empty} set empty. {remedy} it.")
    return drawn if groups is None else Partition(drawn.train[groups], drawn.fold[groups], folds)


def repeated_folds(dataset: Dataset, settings: AnalysisSettings) -> list[list[Ints]]:
    """The rows of an evaluation's folds in each repeat, drawn one after another from one `set.seed`."""
    folds, sampler, repeats = settings.folds, Sampler(settings.seed), []
    units = units_to_draw(dataset, folds)
    for _ in range(settings.repeats):
        is_simple = settings.sampling == "simple"
        fold = sampler.sample(len(units)) % folds if is_simple else stratified_folds(units, sampler, folds)
        repeats.append(rows_by_fold(fold if dataset.groups is None else fold[dataset.groups], folds))
    return repeats
