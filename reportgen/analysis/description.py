"""The rows and the variables, as a paper's first table describes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.common import Floats, Interval, Ints, count_true, is_binary, rounded_quartiles
from reportgen.analysis.dataset import Classes, Dataset, Variable
from reportgen.threads import in_threads

MOST_SHARES = 6
QUARTILE_DIGITS = 5


@dataclass(frozen=True)
class Profile:
    """A variable on the rows of one part of the table that have a value for it."""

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
    written_unit: str
    missing: int
    missing_in_test: int | None
    overall: Profile
    negative: Profile
    positive: Profile
    development: Profile | None = None
    test: Profile | None = None


@dataclass(frozen=True)
class DataSummary:
    rows_read: int
    rows_without_target: int
    rows_used: int
    rows_dropped: int
    positives: int
    negatives: int
    prevalence: float
    groups: int | None
    classes: Classes
    variables: dict[str, Description]


def with_counts(profile: Profile, codes: Floats, levels: int) -> Profile:
    """R: `table`."""
    counts = np.bincount(codes.astype(int), minlength=levels)
    return replace(
        profile, counts=counts.tolist(), shares=(counts / len(codes)).tolist() if levels <= MOST_SHARES else None
    )


def quantity_profile(values: Floats) -> Profile:
    """R: `mean`, `sd` and `quantile`."""
    ordered = np.sort(values)
    first, median, third = rounded_quartiles(ordered, QUARTILE_DIGITS)
    if ordered[0] == ordered[-1]:  # rounding would leave a constant some spread
        return Profile(len(values), median, 0.0, median, (first, third))
    return Profile(len(values), float(values.mean()), float(values.std(ddof=1)), median, (first, third))


def profile_variable(variable: Variable, values: Floats, parts: dict[str, Ints], fewest: int) -> dict[str, Profile]:
    has_gaps, is_counted = np.isnan(values).any(), not variable.levels and is_binary(values)

    def profile(part: Floats) -> Profile:
        part = part[~np.isnan(part)] if has_gaps else part
        if len(part) < fewest:
            return Profile(len(part))
        if variable.levels:
            return with_counts(Profile(len(part)), part, len(variable.levels))
        return with_counts(quantity_profile(part), part, 2) if is_counted else quantity_profile(part)

    return {"overall": profile(values)} | {name: profile(values.take(rows)) for name, rows in parts.items()}


def describe(dataset: Dataset, shown: Sequence[Floats]) -> DataSummary:
    """`shown` has the values to describe, for each variable."""
    truth, test = dataset.truth, dataset.given_test
    parts = {"negative": np.flatnonzero(~truth), "positive": np.flatnonzero(truth)}
    if test is not None:
        parts |= {"development": np.flatnonzero(~test), "test": np.flatnonzero(test)}

    def named_description(index: int) -> tuple[str, Description]:
        variable, gaps = dataset.variables[index], np.isnan(dataset.values[index])
        missing = dataset.missing.get(variable.name, 0) + count_true(gaps)
        in_test = None if test is None or variable.name in dataset.missing else count_true(gaps & test)
        profiles = profile_variable(variable, shown[index], parts, dataset.people.fewest)
        return variable.name, Description(variable.levels, variable.written_unit, missing, in_test, **profiles)

    return DataSummary(
        rows_read=len(truth) + dataset.dropped.rows + dataset.unsampled_rows,
        rows_without_target=dataset.dropped.without_target,
        rows_used=len(truth),
        rows_dropped=dataset.dropped.rows,
        positives=dataset.positives,
        negatives=len(truth) - dataset.positives,
        prevalence=dataset.positives / len(truth),
        groups=None if dataset.groups is None else int(dataset.groups.max()) + 1,
        classes=dataset.classes,
        variables=dict(in_threads(named_description, range(len(shown)), dataset.cells)),
    )
