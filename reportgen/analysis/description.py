"""The rows and the variables, as a paper's first table describes them."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Flags, Floats, Interval
from reportgen.analysis.dataset import SMALLEST_AGGREGATE, Classes, Dataset, Variable
from reportgen.threads import in_threads

MOST_SHARES = 6
QUARTILE_DIGITS = 5  # counted from the first digit of the interquartile range


@dataclass(frozen=True)
class Profile:
    """A variable on some of the rows. Under five rows, there is only their number."""

    rows: int
    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    quartiles: Interval | None = None
    counts: list[int] | None = None
    shares: list[float] | None = None


@dataclass(frozen=True)
class Description:
    levels: tuple[str, ...]
    missing: int
    overall: Profile
    negative: Profile
    positive: Profile
    development: Profile | None = None
    test: Profile | None = None


@dataclass(frozen=True)
class DataSummary:
    rows_used: int
    rows_dropped: int
    positives: int
    negatives: int
    prevalence: float
    groups: int | None
    classes: Classes
    variables: dict[str, Description]


def profile(variable: Variable, values: Floats) -> Profile:
    """R: `mean`, `sd`, `quantile` (type 7) and `table`."""
    if len(values) < SMALLEST_AGGREGATE:
        return Profile(len(values))
    if variable.levels:
        counts = np.bincount(values.astype(int), minlength=len(variable.levels))
        shares = (counts / len(values)).tolist() if len(counts) <= MOST_SHARES else None
        return Profile(len(values), counts=counts.tolist(), shares=shares)
    # numpy sorts faster than it partitions round six places.
    places = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    below, ordered = places.astype(int), np.sort(values)
    quartiles = ordered[below] + (places - below) * (ordered[below + 1] - ordered[below])
    if spread := quartiles[2] - quartiles[0]:  # a quartile is often one row's value, whose last digits would name it
        quartiles = quartiles.round(QUARTILE_DIGITS - math.ceil(math.log10(spread)))
    first, median, third = quartiles.tolist()
    return Profile(len(values), float(values.mean()), float(values.std(ddof=1)), median, (first, third))


def describe(dataset: Dataset) -> DataSummary:
    truth, test = dataset.truth, dataset.given_test
    parts: dict[str, Flags] = {"negative": ~truth, "positive": truth}
    if test is not None:
        parts |= {"development": ~test, "test": test}
    rows_of = {name: np.flatnonzero(flags) for name, flags in parts.items()}

    def description(column: tuple[Variable, Floats]) -> Description:
        variable, values = column
        profiles = {name: profile(variable, values.take(rows)) for name, rows in rows_of.items()}
        return Description(
            variable.levels, dataset.missing.get(variable.name, 0), profile(variable, values), **profiles
        )

    positives, names = int(truth.sum()), [variable.name for variable in dataset.variables]
    return DataSummary(
        rows_used=len(truth),
        rows_dropped=dataset.rows_dropped,
        positives=positives,
        negatives=len(truth) - positives,
        prevalence=positives / len(truth),
        groups=None if dataset.groups is None else int(dataset.groups.max()) + 1,
        classes=dataset.classes,
        variables=dict(zip(names, in_threads(description, dataset.columns()), strict=True)),
    )
