"""Which rows train the model, and which fold each row falls in."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Flags, Ints
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.sampling.rsample import Sampler
from reportgen.errors import SettingsError, flag


@dataclass(frozen=True)
class Partition:
    train: Flags
    fold: Ints  # counts from 0
    folds: int

    def fold_rows(self) -> list[Ints]:
        order = np.argsort(self.fold.astype(np.int16), kind="stable")  # narrow integers sort in linear time
        return np.split(order, np.cumsum(np.bincount(self.fold, minlength=self.folds))[:-1])


@lru_cache(maxsize=1)  # A lab's analysis, its students' table and its quiz all ask for the same draw.
def simple(size: int, seed: int, split: float, folds: int) -> Partition:
    """R: `sample(n, round(split * n))` and `sample(rep_len(1:k, n))`."""
    # The lab seeds twice with the same seed, so the training rows are the start of the folds' permutation.
    permutation = Sampler(seed).sample(size)
    train = np.zeros(size, dtype=bool)
    train[permutation[: round(split * size)]] = True
    return Partition(train, permutation % folds, folds)


def stratified(truth: Flags, seed: int, split: float, folds: int) -> Partition:
    """caret's createDataPartition and createFolds."""
    train, fold = np.zeros(len(truth), dtype=bool), np.arange(len(truth))
    for_split, for_folds = Sampler(seed), Sampler(seed)
    for rows in (np.flatnonzero(~truth), np.flatnonzero(truth)):
        size = len(rows)
        train[rows if size == 1 else rows[for_split.sample(size, math.ceil(size * split))]] = True
        if folds < len(truth):
            labels = np.append(np.tile(np.arange(folds), size // folds), for_folds.sample(folds, size % folds))
            fold[rows] = labels[for_folds.sample(size)] if size >= folds else labels
    return Partition(train, fold, folds)


def partition(dataset: Dataset, settings: AnalysisSettings, seed: int) -> Partition:
    """Draw rows or, when they are grouped, whole groups. A group is positive if any of its rows is."""
    groups, folds = dataset.groups, settings.folds
    units = dataset.truth if groups is None else np.bincount(groups, weights=dataset.truth) > 0
    counted = f"{len(units)} {'rows' if groups is None else 'groups'}"
    if len(units) < 3:
        raise SettingsError(f"{counted} cannot be split into training and test sets. Give more data.")
    if not 2 <= folds <= len(units):
        most = min(len(units), limits.FOLDS.most)
        remedy = "" if groups is None else " If the rows are independent, give --no-group."
        raise SettingsError(f"{flag('folds')} must be from 2 to {most} with {counted}, not {folds}.{remedy}")
    limits.FOLDS.enforce(folds, flag("folds"))

    if settings.sampling == "stratified":
        drawn = stratified(units, seed, settings.split, folds)
        splits = 0.0, 1 - 1 / max(np.bincount(units))
    else:
        drawn = simple(len(units), seed, settings.split, folds)
        splits = 0.5 / len(units), 1 - 0.5 / len(units)
    # An evaluation uses the folds alone.
    if settings.edition != "evaluation" and (drawn.train.all() or not drawn.train.any()):
        raise SettingsError(
            f"{flag('split')} {settings.split} leaves the {'test' if drawn.train.any() else 'training'} set empty. "
            f"With {counted} it must lie between {splits[0]:.6g} and {splits[1]:.6g}."
        )
    return drawn if groups is None else Partition(drawn.train[groups], drawn.fold[groups], folds)
