"""A share of the rows, so that each student has a table of their own."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.sampling.rsample import Sampler
from reportgen.errors import SettingsError


def subsample(dataset: Dataset, share: float, seed: int) -> Dataset:
    """R's `set.seed(seed); sort(sample(n, round(share * n)))`, among the rows or, when they are grouped, the groups."""
    if share == 1:
        return dataset
    units = np.arange(len(dataset.truth)) if dataset.groups is None else dataset.groups
    count = int(units.max()) + 1
    drawn = np.zeros(count, dtype=bool)
    drawn[Sampler(seed).sample(count, round(share * count))] = True
    sample = dataset.take(np.flatnonzero(drawn[units]))
    if sample.truth.all() or not sample.truth.any():
        raise SettingsError(
            f"--sample {share:g} keeps {len(sample.truth)} of the {len(units)} rows, and not both classes. Raise it."
        )
    return replace(sample, unsampled_rows=len(units) - len(sample.truth))
