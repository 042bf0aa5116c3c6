"""The model that an evaluation shows: fitted on all rows, with one test for each variable."""

from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.analysis.common import Interval
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.models.logistic import Coefficient, Fit, Inference, infer, wald

USUAL_SPREAD = (0.1, 50)  # between these standard deviations, an odds ratio for one unit is easy to read


@dataclass(frozen=True)
class VariableTest:
    degrees_of_freedom: int
    p_value: float | None


@dataclass(frozen=True)
class Effect:
    unit: float
    odds_ratio: float | None
    odds_ratio_ci: Interval | None


@dataclass(frozen=True)
class FinalModel:
    rows: int
    positives: int
    apparent_auc: float | None
    deviance: float
    aic: float
    coefficients: dict[str, Coefficient]
    effects: dict[str, Effect]
    variables: dict[str, VariableTest]


def joint_test(variable: Variable, inference: Inference) -> VariableTest:
    """βᵀ V⁻¹ β over a variable's terms, against the χ² law with one degree of freedom for each.

    Wald (1943). R: `anova` of an `rms::lrm` fit.
    """
    names = list(inference.coefficients)
    places = [names.index(term) for term in variable.terms if term in names]
    tested = [inference.coefficients[names[place]] for place in places]
    if not tested or inference.covariance is None or any(each.z is None for each in tested):
        return VariableTest(len(places), None)
    estimates = np.array([each.estimate for each in tested])
    covariance = inference.covariance[np.ix_(places, places)]
    if np.linalg.matrix_rank(covariance, hermitian=True) < len(places):  # fewer groups than terms
        return VariableTest(len(places), None)
    statistic = estimates @ np.linalg.solve(covariance, estimates)
    return VariableTest(len(places), float(scipy.special.chdtrc(len(places), statistic)))


def readable_unit(sd: float) -> float:
    """1, or for a quantity on a far scale the power of ten nearest its standard deviation."""
    return 1.0 if USUAL_SPREAD[0] <= sd < USUAL_SPREAD[1] else 10.0 ** round(np.log10(sd))


def effect(coefficient: Coefficient, unit: float) -> Effect:
    """The odds ratio for an increase of `unit`: exp(unit × estimate)."""
    if coefficient.estimate is None:
        return Effect(unit, None, None)
    scaled = wald(unit * coefficient.estimate, coefficient.std_error and (unit * coefficient.std_error) ** 2)
    return Effect(unit, scaled.odds_ratio, scaled.odds_ratio_ci)


def final_model(dataset: Dataset, model: Fit, apparent_auc: float | None, settings: AnalysisSettings) -> FinalModel:
    inference = infer(model, dataset.terms, dataset.groups)
    kept = [dataset.terms[index] for index in model.basis.kept]
    sd = dict(zip(kept, model.basis.standard_deviations.tolist(), strict=True))
    effects = {}
    for variable in dataset.variables:
        for term in filter(sd.__contains__, variable.terms):
            unit = 1.0 if variable.levels else settings.column(variable.name).unit or readable_unit(sd[term])
            effects[term] = effect(inference.coefficients[term], unit)
    return FinalModel(
        rows=len(dataset.truth),
        positives=int(dataset.truth.sum()),
        apparent_auc=apparent_auc,
        deviance=inference.deviance,
        aic=inference.aic,
        coefficients=inference.coefficients,
        effects=effects,
        variables={variable.name: joint_test(variable, inference) for variable in dataset.variables},
    )
