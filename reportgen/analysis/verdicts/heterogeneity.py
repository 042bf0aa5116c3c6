"""Which subgroups fare differently from the others.

The levels of a column are tested together, once on their AUCs and once on their numbers of positives. All these tests,
over all the columns, share one error rate by Bonferroni's correction. Only a test that rejects names any level.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import scipy

from reportgen.analysis.common import NORMAL_QUANTILE, Floats, Ints, count_true
from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.metrics.delong import Auc, FoldRankings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import Recalibration
from reportgen.analysis.metrics.uncertainty import count_degrees_of_freedom, count_groups, critical_value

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


class Estimate(NamedTuple):
    value: float
    std_error: float


@dataclass(frozen=True)
class Level:
    """The rows of one subgroup."""

    ranking: Ranking
    auc: Auc | None


def groups_among(groups: Ints | None, rows: Ints) -> Ints | None:
    """The groups of a level's rows. A level that is a single group is a centre, within which rows are independent."""
    return None if groups is None or not np.ptp(groups[rows]) else groups[rows]


def rank_levels(ranking: Ranking, column: Subgroups, folds: FoldRankings | None) -> dict[str, Level]:
    levels = {}
    for code, name in enumerate(column.levels):
        members = column.codes == code
        if len(rows := np.flatnonzero(members)):
            own = Ranking(ranking.truth[rows], ranking.row_scores[rows], groups_among(ranking.groups, rows))
            levels[name] = Level(own, Auc.of(own, folds and folds.among(members)))
    return levels


def estimate_aucs(levels: Mapping[str, Level]) -> dict[str, Estimate]:
    """Each level's AUC as the angle arcsin √AUC, whose error is nearly normal even for an AUC near 1.

    A small level's own variance is unreliable. The levels are equal under the hypothesis that is tested, so each
    class's variance is pooled over them. A level's groups then raise that variance as much as they raise its own.
    """
    sizes = {name: np.array([each.ranking.negatives, each.ranking.positives]) for name, each in levels.items()}
    aucs = {name: each.auc for name, each in levels.items() if each.auc and sizes[name].min() >= FEWEST_EVENTS}
    if not any(any(auc.class_variances) for auc in aucs.values()):
        return {}
    weights = np.array([sizes[name] for name in aucs])
    pooled = np.average(weights * [auc.class_variances for auc in aucs.values()], axis=0, weights=weights)
    mean = np.average([auc.value for auc in aucs.values()], weights=weights.min(axis=1))
    estimates = {}
    for name, auc in aucs.items():
        if own := auc.error:
            for_groups = own.margin / NORMAL_QUANTILE / own.independent if own.independent else 1
            error = math.sqrt(np.sum(pooled / sizes[name]) / (4 * mean * (1 - mean)))
            estimates[name] = Estimate(math.asin(math.sqrt(auc.value)), error * for_groups)
    return estimates


def estimate_excesses(recalibration: Recalibration | None, column: Subgroups) -> dict[str, Estimate]:
    """Each level's excess of positives, in log-odds, over what rows with the same probabilities have overall.

    Probabilities that are equally wrong everywhere do not make subgroups unequal, so the expected number comes from
    the smooth calibration curve of all the rows.
    """
    if recalibration is None or (correction := recalibration.curve or recalibration.shift) is None:
        return {}
    sample, estimates = recalibration.sample, {}
    risks, codes = correction.predict(sample.logits), column.codes[sample.rows]
    for code, level in enumerate(column.levels):
        rows = np.flatnonzero(codes == code)
        truth, risk = sample.truth[rows], risks[rows]
        expected, variance = float(risk.sum()), float(risk @ (1 - risk))
        if min(expected, len(rows) - expected) >= FEWEST_EVENTS and variance >= 1:
            excess = deviance_residual(count_true(truth), expected, variance, len(rows)) / math.sqrt(variance)
            count_error = max(math.sqrt(variance), grouped_error(truth - risk, groups_among(sample.groups, rows)))
            estimates[level] = Estimate(excess, count_error / variance)
    return estimates


def deviance_residual(observed: int, expected: float, variance: float, rows: int) -> float:
    """A count's distance from its expected value, in standard errors.

    A small count is skewed, so (observed − expected) / √variance would often be too large. The root of the binomial
    deviance is nearly normal. It is rescaled, because rows of unequal risks vary less than a binomial count.
    """
    deviance = 2 * scipy.special.rel_entr([observed, rows - observed], [expected, rows - expected]).sum()
    binomial_variance = expected * (1 - expected / rows)
    return math.copysign(math.sqrt(max(deviance, 0) * binomial_variance / variance), observed - expected)


def grouped_error(residuals: Floats, groups: Ints | None) -> float:
    """The standard error of the residuals' sum between groups, raised as Student's law asks if they are few."""
    if groups is None:
        return 0
    sizes, sums = np.bincount(groups), np.bincount(groups, residuals - residuals.mean())
    count, reach = np.count_nonzero(sizes), critical_value(count_degrees_of_freedom(count_groups(sizes)))
    return math.sqrt(count / (count - 1) * (sums @ sums)) * reach / NORMAL_QUANTILE


def find_outliers(estimates: Mapping[str, Estimate], significance: float, negligible: float) -> dict[str, bool]:
    """The levels that differ from the others, each with whether it is higher.

    For as long as Cochran's (1954) test rejects that the levels are equal, the clearest outlier is set aside.
    """
    remaining, outliers = dict(estimates), {}
    while len(remaining) > 1:
        values, errors = np.array(list(remaining.values())).T
        weights = errors**-2
        deviations = values - np.average(values, weights=weights)
        from_others = deviations / (1 - weights / weights.sum())  # each level less the mean of the others
        clarity = np.where(np.abs(from_others) > negligible, weights * deviations * from_others, 0)
        if not clarity.any() or scipy.special.chdtrc(len(values) - 1, weights @ deviations**2) >= significance:
            break
        # Of two levels, neither is the odd one: each differs from the other.
        for index in [1, 0] if len(values) == 2 else [int(clarity.argmax())]:
            outliers[name := list(remaining)[index]] = bool(deviations[index] > 0)
            del remaining[name]
    return outliers


def compare_levels(
    levels: Mapping[str, Mapping[str, Level]], recalibration: Recalibration | None, columns: tuple[Subgroups, ...]
) -> dict[str, Departures]:
    """How the levels of each column depart from one another."""
    aucs = {column.name: estimate_aucs(levels[column.name]) for column in columns}
    excesses = {column.name: estimate_excesses(recalibration, column) for column in columns}
    tests = sum(len(estimates) > 1 for estimates in (*aucs.values(), *excesses.values()))
    significance = FAMILY_SIGNIFICANCE / max(tests, 1)
    found: dict[str, Departures] = {}
    for name in aucs:
        found[name] = {level: [] for each in (aucs[name], excesses[name]) if len(each) > 1 for level in each}
        for level, is_higher in find_outliers(aucs[name], significance, NEGLIGIBLE_AUC_ANGLE).items():
            found[name][level].append("higher_auc" if is_higher else "lower_auc")
        for level, is_higher in find_outliers(excesses[name], significance, NEGLIGIBLE_LOG_ODDS).items():
            found[name][level].append("more_positives" if is_higher else "fewer_positives")
    return found
