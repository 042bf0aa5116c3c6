"""The model that an evaluation shows: fitted on all the development rows, with one test for each variable."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Interval, is_binary
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.likelihood import maximise
from reportgen.analysis.models.curve import Curve, describe_curve
from reportgen.analysis.models.inference import Coefficient, Inference, deviance_and_aic, infer, wald
from reportgen.analysis.models.linearity import PValues
from reportgen.analysis.models.logistic import Fit

# What predicts best shrinks a dominant predictor so much that its interval would often miss the truth. So the effects
# come from a fit with this light weight, which keeps every estimate finite.
EFFECTS_WEIGHT = 1
USUAL_SPREAD = (0.1, 50)  # between these standard deviations, an odds ratio for one unit is easy to read


@dataclass(frozen=True)
class ModelVariable:
    degrees_of_freedom: int
    p_value: float | None
    importance: float
    variance_inflation: float | None
    filled_with: float | str | None
    gaps_with: str | None
    bounds: Interval | None
    linearity_p_value: float | None
    knots: list[float] | None
    curve: Curve | None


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
    penalty: float
    effective_terms: float
    equation: dict[str, float] | None
    coefficients: dict[str, Coefficient]
    effects: dict[str, Effect]
    variables: dict[str, ModelVariable]

    @property
    def null_deviance(self) -> float:
        """That of giving every row the prevalence."""
        return -2 * sum(count * math.log(count / self.rows) for count in (self.positives, self.rows - self.positives))

    @property
    def chi_squared(self) -> float:
        """The likelihood-ratio statistic of the whole equation."""
        return self.null_deviance - self.deviance


def joint_p_value(variable: Variable, inference: Inference) -> float | None:
    """One test of all of a variable's terms, but for that of its gaps."""
    if not (selected := inference.select(variable.terms)):
        return None
    estimates, covariance = selected
    return covariance.wald_p_value(estimates)


def variance_inflations(dataset: Dataset, model: Fit) -> dict[str, float]:
    """For each variable, 1 / (1 − R²), where R² is the share of it that the other terms explain.

    With several terms, it is that of their best explained combination. R, for a single term: `car::vif` of an `lm`.
    """
    kept, spreads = model.terms, model.basis.standard_deviations
    # A penalty lets terms follow from one another exactly, and their inflation must still be a number.
    correlations = model.basis.covariance / np.outer(spreads, spreads) + 1e-12 * np.eye(len(kept))
    inverse, inflations = np.linalg.inv(correlations), {}
    for variable in dataset.variables:
        if own := [kept.index(term) for term in variable.terms if term in kept]:
            block = np.ix_(own, own)
            inflations[variable.name] = min(
                float(np.linalg.eigvals(correlations[block] @ inverse[block]).real.max()), 1e6
            )
    return inflations


def importance(variable: Variable, dataset: Dataset, model: Fit) -> float:
    """The standard deviation of the variable's share of the log-odds, its gaps included."""
    is_own = np.isin(dataset.terms, [*variable.terms, variable.gap_term])
    weights = (model.log_odds.weights * is_own)[model.basis.kept]
    return 0.0 if model.separated else math.sqrt(max(float(weights @ model.basis.covariance @ weights), 0))


def readable_unit(sd: float) -> float:
    """1, or for a quantity on a far scale the power of ten nearest its standard deviation."""
    return 1.0 if USUAL_SPREAD[0] <= sd < USUAL_SPREAD[1] else 10.0 ** round(math.log10(sd))


def effect(term: str, unit: float, inference: Inference) -> Effect:
    """The odds ratio for an increase of `unit`: exp(unit × estimate)."""
    if (estimate := inference.coefficients[term].estimate) is None:
        return Effect(unit, None, None)
    selected = inference.select([term])
    scaled = wald(unit * estimate, selected[1].std_error(np.array([unit])) if selected else None)
    return Effect(unit, scaled.odds_ratio, scaled.odds_ratio_ci)


def term_effects(dataset: Dataset, model: Fit, inference: Inference, settings: AnalysisSettings) -> dict[str, Effect]:
    """For each fitted term but a spline's, whose coefficients mean nothing one by one."""
    sd = dict(zip(model.terms, model.basis.standard_deviations.tolist(), strict=True))
    units: dict[str, float] = {}
    for variable, values in dataset.columns():
        if variable.levels:
            units |= dict.fromkeys(variable.terms, 1.0)
        elif variable.name in sd and not variable.is_curved:
            usual = readable_unit(sd[variable.name])
            # A rare 0/1 predictor has a small standard deviation, but can only change by 1.
            units[variable.name] = settings.column(variable.name).unit or (
                1.0 if usual < 1 and is_binary(values) else usual
            )
        if variable.has_gap_term:
            units[variable.gap_term] = 1.0
    return {term: effect(term, unit, inference) for term, unit in units.items() if term in sd}


def filling(variable: Variable) -> float | str | None:
    """The number or the level that stands in for a gap. Text whose gaps are a level of their own has none."""
    if not variable.levels:
        return variable.filled_with
    return None if variable.has_gap_term else variable.levels[int(variable.filled_with)]


def infer_effects(dataset: Dataset, model: Fit) -> Inference:
    optimum = model.optimum
    if model.weight:
        optimum = maximise(optimum.likelihood, optimum.params, EFFECTS_WEIGHT, known=optimum.derivatives)
    return infer(model, optimum, dataset.groups)


def final_model(
    dataset: Dataset,
    model: Fit,
    inference: Inference,
    linearity: PValues,
    apparent_auc: float | None,
    settings: AnalysisSettings,
) -> FinalModel:
    people, inflations = dataset.people.for_estimates, variance_inflations(dataset, model)
    variables = {
        variable.name: ModelVariable(
            degrees_of_freedom=sum(term in inference.coefficients for term in variable.terms),
            p_value=joint_p_value(variable, inference),
            importance=importance(variable, dataset, model),
            variance_inflation=inflations.get(variable.name),
            filled_with=filling(variable),
            gaps_with=variable.gaps_with,
            bounds=variable.bounds,
            linearity_p_value=linearity.get(variable.name),
            knots=list(variable.knots) if variable.is_curved else None,
            curve=describe_curve(variable, values, people, inference) if variable.is_curved else None,
        )
        for variable, values in dataset.columns()
    }
    estimates = (model.basis.to_coefficients() @ model.optimum.params).tolist()
    return FinalModel(
        len(dataset.truth),
        dataset.positives,
        apparent_auc,
        *deviance_and_aic(model.optimum),
        penalty=float(model.weight),
        effective_terms=model.optimum.effective_terms,
        equation=None if model.separated else dict(zip(inference.coefficients, estimates, strict=True)),
        coefficients=inference.coefficients,
        effects=term_effects(dataset, model, inference, settings),
        variables=variables,
    )
