"""What some columns add to a model that has all the other predictors."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.common import Flags, Floats, Interval
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.evaluation import round_prevalence
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.likelihood import maximise
from reportgen.analysis.metrics.curves import DecisionCurve, decision_curve
from reportgen.analysis.metrics.delong import Auc, compare_aucs
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.steps import spaced_steps
from reportgen.analysis.models.linearity import ScoreTests, fixed_shape, standardised
from reportgen.analysis.models.logistic import fit
from reportgen.analysis.people import People
from reportgen.analysis.training import NO_ROWS

# A penalty leaves a part of each effect unexplained, and a marker that merely follows a predictor would take it up. So
# the test is made against a fit whose penalty does no more than keep it finite.
BASE_WEIGHT = 0.05
# With many terms for few rows, the test rejects up to 8 % of the time at the level of 5 %. This one holds.
ADDED_SIGNIFICANCE = 0.02


@dataclass(frozen=True)
class AddedValue:
    columns: list[str]
    p_value: float | None
    shown: bool
    auc_without: float | None
    auc_difference: float | None
    auc_difference_ci: Interval | None
    decision_without: DecisionCurve
    significance: float = ADDED_SIGNIFICANCE


def p_value_of_added_terms(
    development: Dataset, base: tuple[Variable, ...], settings: AnalysisSettings
) -> float | None:
    """One score test of all the terms that the added columns could have, against the model of the `base` variables.

    A curve's terms are tested whether or not the model chose them, since that choice looked at the outcome.
    """
    others = development.without(settings.added).with_curves([each.name for each in base if each.is_curved])
    optimum = fit(others, others.all_rows, "plain" if settings.no_penalty else "ridge").optimum
    if optimum.weight:
        optimum = maximise(optimum.likelihood, optimum.params, BASE_WEIGHT)
    terms: list[Floats | Flags] = []
    for variable, values in development.columns():
        if variable.name in settings.added:
            may_curve = bool(variable.knots) and fixed_shape(variable.name, settings) != "straight"
            terms += replace(variable, is_curved=may_curve).encode(values)
            terms += [np.isnan(values)] * variable.has_gap_term
    tests = ScoreTests(optimum.likelihood, {"added": list(map(standardised, terms))}, development.groups)
    return tests.p_values(optimum.params, optimum.weight, NO_ROWS)["added"]


def added_value(
    p_value: float | None,
    auc: Auc | None,
    base: Ranking,
    base_auc: Auc | None,
    people: People,
    settings: AnalysisSettings,
) -> AddedValue:
    """`base` ranks the evaluated rows by the model that lacks the added columns.

    DeLong's test is not valid for nested models on their own rows (Demler and others, 2012), so it decides nothing.
    """
    difference, interval, _ = compare_aucs(auc, base_auc)
    thresholds = spaced_steps(base, people, settings.working_threshold, round_prevalence(base), None).thresholds
    is_shown = p_value is not None and p_value < ADDED_SIGNIFICANCE
    without = base_auc.value if base_auc else None
    return AddedValue(
        list(settings.added), p_value, is_shown, without, difference, interval, decision_curve(base, thresholds)
    )
