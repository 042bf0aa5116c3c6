"""Keeping an evaluation from describing just a few people, directly or by subtraction from a total.

It acts twice, once the rows are drawn and grouped. Before the analysis, `pool_levels` and its neighbours leave no
category that is so small. After it, `describe_safely` and `withhold` blank the statistics that would still be. Curves
need neither, since they are read at steps that lie enough people apart.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.analysis.dataset import AND_OTHER, MISSING, OTHER, Dataset, Subgroups, Variable
from reportgen.analysis.description import DataSummary, Description, Profile, describe
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.metrics.curves import Youden
from reportgen.analysis.people import People
from reportgen.analysis.results import Results
from reportgen.errors import TableError

DOMINANT_SHARE = 0.8  # of a variance, past which it gives away the value of the person who makes it

AnyEvaluation = TypeVar("AnyEvaluation", bound=Evaluation)


def require_enough_people(dataset: Dataset, people: People) -> None:
    for side, rows in dataset.sides.items():
        if not people.are_enough(rows):
            raise TableError(
                f"The {side} are those of {people.count(rows)} {people.counted}, which an evaluation would describe. "
                f"It needs {people.fewest} or more, unless the report is not to be published: see --min-people."
            )


def pool_levels(levels: Sequence[str], codes: Floats, rows: Flags, people: People) -> list[str]:
    """The levels that may be published for these rows. Those of too few people are pooled into one.

    If the pool is itself too small, it joins the smallest other level, whose name then says so.
    """
    counts = dict(zip(levels, people.count_by_level(codes, len(levels), rows), strict=True))
    rare = {level for level, count in counts.items() if 0 < count < people.fewest or (count and level == OTHER)}
    common = [level for level, count in counts.items() if count and level not in rare]
    if not rare:
        return common
    pool = rows & np.isin(codes, [index for index, level in enumerate(levels) if level in rare])
    if not common or people.are_enough(pool):
        return [*common, OTHER]
    smallest = min(common, key=counts.__getitem__)
    return [level + AND_OTHER if level == smallest else level for level in common]


def pool_subgroups(column: Subgroups, evaluated: Flags, people: People) -> Subgroups:
    """The rows with no level are a subgroup like the others, and are pooled if they are few."""
    levels, codes = (
        [*column.levels, MISSING],
        np.where(column.codes < 0, len(column.levels), column.codes).astype(float),
    )
    pooled = Variable(column.name, tuple(pool_levels(levels, codes, evaluated, people)))
    return Subgroups(column.name, pooled.levels, pooled.recode(codes, levels).astype(np.int64))


def without_rare_exceptions(values: Floats, median: float, rows: Flags, people: People) -> Floats:
    """A quantity that is the same for all but a few people is made constant, since its slope would describe them."""
    known = ~np.isnan(values)
    return np.where(known, median, np.nan) if people.are_exposed(rows & known & (values != median)) else values


def withhold(results: Results, dataset: Dataset, folds: Sequence[Ints]) -> Results:
    """Return the results without the thresholds and folds that would describe a few people.

    `folds` has the rows of each fold, counted among the development rows.
    """
    people, test = dataset.people, dataset.given_test
    if results.scores:
        return replace(results, scores={name: safe_youden(each) for name, each in results.scores.items()})

    assert results.validation and results.cross_validation
    results = replace(results, validation=safe_youden(results.validation))
    in_folds = people if test is None else people.take(~test)
    if all(in_folds.rows_to_reach_enough(rows) <= len(rows) for rows in folds):
        return results
    # Anyone can draw the folds again from the seed, and so know whose outcome a small fold's figures give.
    assert results.cross_validation
    return replace(
        results,
        cross_validation=replace(results.cross_validation, fold_accuracy=[], fold_majority_accuracy=[]),
        notices=[notice for notice in results.notices if notice.code != "one_class_in_fold"],
    )


def describe_safely(dataset: Dataset) -> DataSummary:
    """The description of the table, without the statistics that would describe a few people.

    A few gaps are described as filled. Were they left out, each class's count would give their outcome.
    """
    shown = [
        np.nan_to_num(values, nan=variable.filled_with) if dataset.people.are_exposed(np.isnan(values)) else values
        for variable, values in dataset.columns()
    ]
    summary = describe(dataset, shown)
    described = zip(summary.variables.items(), shown, strict=True)
    return replace(
        summary, variables={name: safe_description(each, values, dataset) for (name, each), values in described}
    )


def safe_description(description: Description, values: Floats, dataset: Dataset) -> Description:
    """Two profiles that add up to the overall one are withheld together, since either would give the other."""
    known, truth, test, people = ~np.isnan(values), dataset.truth, dataset.given_test, dataset.people
    profiles = {name: each for name, each in vars(description).items() if isinstance(each, Profile)}
    partitions = [{"overall": known}, {"negative": known & ~truth, "positive": known & truth}]
    if test is not None:
        partitions.append({"development": known & ~test, "test": known & test})
    if any(is_dominated(profiles[name], values, rows, people) for parts in partitions for name, rows in parts.items()):
        profiles = {name: replace(each, mean=None, sd=None) for name, each in profiles.items()}
    for parts in partitions:
        if any(map(people.are_exposed, parts.values())):
            profiles |= {name: Profile(profiles[name].rows) for name in parts}
    return replace(description, **profiles)  # type: ignore[arg-type]


def is_dominated(profile: Profile, values: Floats, rows: Flags, people: People) -> bool:
    """Whether one person makes nearly all the variance of these rows, so that it would give their value away."""
    if not profile.sd or profile.mean is None or people.fewest == 1:
        return False
    widest = np.fmax.reduce(values) - np.fmin.reduce(values)
    if people.ids is None and widest < profile.sd * np.sqrt(DOMINANT_SHARE * (profile.rows - 1)):
        return False  # no row can be that far from the mean, which spares a large table the pass below
    squares = (values.compress(rows) - profile.mean) ** 2
    by_person = squares if people.ids is None else np.bincount(people.ids[rows], squares)
    return bool(by_person.max() > DOMINANT_SHARE * squares.sum())


def safe_youden(evaluation: AnyEvaluation) -> AnyEvaluation:
    """If Youden's threshold is too near another to be a step of the curve, the best stored threshold stands for it."""
    best, roc = evaluation.youden, evaluation.roc
    if best.sensitivity is None or best.specificity is None:
        return evaluation
    distances = np.hypot(
        np.subtract(roc.sensitivity, best.sensitivity), np.subtract(roc.false_positive_rate, 1 - best.specificity)
    )
    if distances.min() < 1e-12:
        return evaluation
    gains = {cut: (cut.sensitivity or 0) + (cut.specificity or 0) - 1 for cut in evaluation.thresholds}
    if max(gains.values(), default=0) <= 0:
        return replace(evaluation, youden=Youden())
    cut = max(gains, key=gains.__getitem__)
    return replace(
        evaluation, youden=Youden(cut.threshold, cut.sensitivity, cut.specificity, cut.threshold, cut.precision)
    )
