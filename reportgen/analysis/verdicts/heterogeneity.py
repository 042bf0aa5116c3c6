"""Which subgroups fare differently from the others.

Each level is tested against the other levels of its column, on its AUC and on its number of positives. All these tests,
over all the columns, share one error rate by Bonferroni's correction.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.metrics.delong import auc_std_error, independent_std_error
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import Recalibration
from reportgen.analysis.metrics.uncertainty import StandardError, count_degrees_of_freedom, count_groups

# The tests are only approximate on small levels. Sharing this rate among them keeps the true one under 5 %.
FAMILY_SIGNIFICANCE = 0.025
# A level with fewer rows of a class, or fewer expected ones, is not compared: the normal law would not hold.
FEWEST_EVENTS = 5
# On many rows the least difference is significant. These are on the scales that are tested.
NEGLIGIBLE_AUC_ANGLE = 0.025  # about 0.02 of an AUC
NEGLIGIBLE_LOG_ODDS = 0.1

Departure = Literal["lower_auc", "higher_auc", "fewer_positives", "more_positives"]
# How each level of a column departs from the others. A level that could not be compared is absent.
Departures = dict[str, list[Departure]]


@dataclass(frozen=True)
class Estimate:
    value: float
    error: StandardError

    @property
    def weight(self) -> float:
        return 1 / max(self.error.independent, self.error.grouped) ** 2


def groups_among(groups: Ints | None, rows: Ints) -> Ints | None:
    """The groups of a level's rows. A level that is a single group is a centre, within which rows are independent."""
    if groups is None or groups[rows].min() == groups[rows].max():
        return None
    return groups[rows]


def rank_levels(ranking: Ranking, column: Subgroups) -> dict[str, Ranking]:
    """The ranking of each level that has rows."""
    members = {level: np.flatnonzero(column.codes == code) for code, level in enumerate(column.levels)}
    return {
        level: Ranking(ranking.truth[rows], ranking.row_scores[rows], groups_among(ranking.groups, rows))
        for level, rows in members.items()
        if len(rows)
    }


def estimate_aucs(levels: Mapping[str, Ranking]) -> dict[str, Estimate]:
    """Each level's AUC as the angle arcsin √AUC, whose error is nearly normal even for an AUC near 1.

    A small level's own variance is unreliable. The levels are equal under the hypothesis that is tested, so each
    class's variance is pooled over them. A level's groups then raise that variance as much as they raise its own.
    """
    large = {name: part for name, part in levels.items() if min(part.positives, part.negatives) >= FEWEST_EVENTS}
    if not large:
        return {}
    class_sizes = np.array([(part.negatives, part.positives) for part in large.values()])
    pooled = np.average([part.placement_variances for part in large.values()], axis=0, weights=class_sizes)
    mean_auc = np.average([part.auc or 0 for part in large.values()], weights=class_sizes.min(axis=1))
    if not pooled.any():
        return {}
    estimates = {}
    for name, part in large.items():
        if own := auc_std_error(part):
            independent = independent_std_error(part, (pooled[0], pooled[1])) / math.sqrt(4 * mean_auc * (1 - mean_auc))
            grouped = independent * own.grouped / own.independent if own.independent else 0
            error = StandardError(independent, grouped, own.degrees_of_freedom)
            estimates[name] = Estimate(math.asin(math.sqrt(part.auc or 0)), error)
    return estimates


def estimate_excesses(recalibration: Recalibration, column: Subgroups) -> dict[str, Estimate]:
    """Each level's excess of positives, in log-odds, over what rows with the same probabilities have overall.

    Probabilities that are equally wrong everywhere do not make subgroups unequal, so the expected number comes from
    the smooth calibration curve of all the rows.
    """
    sample, correction = recalibration.sample, recalibration.curve or recalibration.shift
    if correction is None:
        return {}
    risks, codes = correction.predict(sample.logits), column.codes[sample.rows]
    estimates = {}
    for code, level in enumerate(column.levels):
        rows = np.flatnonzero(codes == code)
        truth, risk = sample.truth[rows], risks[rows]
        expected, variance = float(risk.sum()), float(risk @ (1 - risk))
        if min(expected, len(rows) - expected) < FEWEST_EVENTS or variance < 1:
            continue
        error = excess_std_error(truth - risk, variance, groups_among(sample.groups, rows))
        z = deviance_residual(int(truth.sum()), expected, variance, len(rows))
        estimates[level] = Estimate(z * error.independent, error)
    return estimates


def deviance_residual(observed: int, expected: float, variance: float, rows: int) -> float:
    """A count's distance from its expected value, in standard errors.

    A small count is skewed, so (observed − expected) / √variance would often be too large. The root of the binomial
    deviance is nearly normal. It is rescaled, because rows of unequal risks vary less than a binomial count.
    """
    deviance = 2 * scipy.special.rel_entr([observed, rows - observed], [expected, rows - expected]).sum()
    binomial_variance = expected * (1 - expected / rows)
    return math.copysign(math.sqrt(max(deviance, 0) * binomial_variance / variance), observed - expected)


def excess_std_error(residuals: Floats, variance: float, groups: Ints | None) -> StandardError:
    """The standard error of a level's excess in log-odds. `variance` is that of its count, on independent rows."""
    if groups is None:
        return StandardError(1 / math.sqrt(variance))
    sizes = np.bincount(groups)
    count = np.count_nonzero(sizes)
    sums = np.bincount(groups, residuals - residuals.mean())
    grouped = math.sqrt(count / (count - 1) * (sums @ sums)) / variance
    return StandardError(1 / math.sqrt(variance), grouped, count_degrees_of_freedom(count_groups(sizes)))


def subtract_others(level: str, estimates: Mapping[str, Estimate]) -> Estimate:
    """One level's estimate less the weighted mean of the others'."""
    total = sum(each.weight for name, each in estimates.items() if name != level)
    weights = np.array([1 if name == level else -each.weight / total for name, each in estimates.items()])
    values, independent, grouped, degrees = np.array(
        [(each.value, *vars(each.error).values()) for each in estimates.values()]
    ).T
    variances = (weights * grouped) ** 2
    # Satterthwaite (1946) gives the degrees of freedom of a sum of variances.
    unsteadiness = float((variances**2 / degrees).sum())
    degrees_of_freedom = variances.sum() ** 2 / unsteadiness if unsteadiness else math.inf
    error = StandardError(math.hypot(*weights * independent), math.sqrt(variances.sum()), degrees_of_freedom)
    return Estimate(float(weights @ values), error)


def find_outliers(estimates: Mapping[str, Estimate], significance: float, negligible: float) -> dict[str, bool]:
    """The levels that differ from the others, each with whether it is higher.

    One far level pulls the mean away from all the rest. So the clearest is set aside, and the rest are compared again.
    """
    remaining, outliers = dict(estimates), {}
    while len(remaining) > 1:
        contrasts = {level: subtract_others(level, remaining) for level in remaining}
        significant = {
            level: each
            for level, each in contrasts.items()
            if abs(each.value) > negligible and each.error.p_value(each.value) < significance
        }
        if not significant:
            break
        clearest = max(significant, key=lambda level: abs(significant[level].value) / significant[level].error.margin)
        # Of two levels, neither is the odd one: each differs from the other.
        for level in significant if len(remaining) == 2 else [clearest]:
            outliers[level] = significant[level].value > 0
            del remaining[level]
    return outliers


def count_tests(levels: int) -> int:
    """Each level is tested against the others, which for two levels is one test."""
    return levels if levels > 2 else max(levels - 1, 0)


def compare_levels(
    levels: Mapping[str, Mapping[str, Ranking]], recalibration: Recalibration | None, columns: Sequence[Subgroups]
) -> dict[str, Departures]:
    """How the levels of each column depart from one another. `levels` holds each column's ranking of each level."""
    aucs = {column.name: estimate_aucs(levels[column.name]) for column in columns}
    excesses = {column.name: estimate_excesses(recalibration, column) if recalibration else {} for column in columns}
    tests = sum(count_tests(len(estimates)) for estimates in (*aucs.values(), *excesses.values()))
    significance = FAMILY_SIGNIFICANCE / max(tests, 1)

    found: dict[str, Departures] = {}
    for name in aucs:
        compared = [level for each in (aucs[name], excesses[name]) if len(each) > 1 for level in each]
        found[name] = {level: [] for level in compared}
        for level, is_higher in find_outliers(aucs[name], significance, NEGLIGIBLE_AUC_ANGLE).items():
            found[name][level].append("higher_auc" if is_higher else "lower_auc")
        for level, is_higher in find_outliers(excesses[name], significance, NEGLIGIBLE_LOG_ODDS).items():
            found[name][level].append("more_positives" if is_higher else "fewer_positives")
    return found
