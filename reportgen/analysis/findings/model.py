"""What an evaluation concludes about its fitted model: how each predictor bears on the outcome."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.dataset import Variable
from reportgen.analysis.findings.significance import is_significant
from reportgen.analysis.models.curve import Shape
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.models.linearity import MOST_TESTED_ROWS
from reportgen.analysis.results import Results

MOST_PLOTTED_TERMS = 60
MOST_PLOTTED_CURVES = 24
LARGE_INFLATION = 10  # the usual sign of collinearity


@dataclass(frozen=True)
class Association:
    """How the risk goes with one predictor, as the tests of its values and of its gaps show."""

    name: str
    weight: float  # its importance, as a share of the greatest
    shape: Literal[Shape, "by_level", "not_shown", "untested"]
    extremes: tuple[str, str] | None  # the levels, or the values of a 0/1 quantity, of lowest and of highest risk
    gaps: Literal["higher", "lower"] | None


def find_association(model: FinalModel, variable: Variable, is_binary: bool) -> Association:
    name, fitted, gap = variable.name, model.variables[variable.name], model.coefficients.get(variable.gap_term)
    estimates = [model.coefficients[term].estimate or 0 if term in model.coefficients else 0 for term in variable.terms]
    by_level = dict(zip(variable.levels or "01", [0, *estimates], strict=False))
    shape: Literal[Shape, "by_level", "not_shown", "untested"]
    if not is_significant(fitted.p_value):
        shape = "untested" if fitted.p_value is None else "not_shown"
    elif variable.levels or is_binary:
        shape = "by_level"
    else:
        shape = fitted.curve.shape if fitted.curve else "rising" if estimates[0] > 0 else "falling"
    return Association(
        name,
        fitted.importance / (max(each.importance for each in model.variables.values()) or 1),
        shape,
        (min(by_level, key=by_level.__getitem__), max(by_level, key=by_level.__getitem__))
        if shape == "by_level"
        else None,
        ("higher" if gap.z > 0 else "lower") if gap and gap.z and is_significant(gap.p_value) else None,
    )


@dataclass(frozen=True)
class ModelFindings:
    associations: list[Association]  # the most important first
    plotted_terms: list[str]
    plotted_curves: list[str]
    conditions: list[str]  # the terms that are 1 for a level or a gap, else 0
    tested_for_curves: bool
    tested_on_a_sample: bool
    # These list variables by name.
    missing_together: dict[str, list[str]]  # for each variable whose gaps have a term, all those that it stands for
    collinear: list[str]
    fixed_shapes: list[str]
    curved: list[str]
    filled: list[str]  # those that have gaps on the rows that are used
    described_as_filled: list[str]  # those whose gaps are too few to be left out of their description
    unused: list[str]  # those that have no term in the fit
    left_out: list[str]  # the file's other columns that could have been predictors, and the unused ones


def model_findings(results: Results, variables: tuple[Variable, ...]) -> ModelFindings:
    model, described = results.model, results.data.variables
    assert model
    finite = [term for term, effect in model.effects.items() if effect.odds_ratio_ci]
    together = {
        owner.name: [each.name for each in variables if owner.name in (each.name, each.gaps_with)]
        for owner in variables
        if owner.gap_term in model.coefficients
    }
    unused = [name for name, each in model.variables.items() if not (each.degrees_of_freedom or name in together)]
    filled = [] if results.settings.complete_rows else [name for name, each in described.items() if each.missing]
    not_read = [notice for notice in results.notices if notice.code == "columns_left_out"]
    usable = [notice["columns"] for notice in not_read if notice["reason"] not in ("identifier", "unnamed")]
    associations = [find_association(model, each, bool(described[each.name].overall.counts)) for each in variables]
    return ModelFindings(
        associations=sorted((each for each in associations if each.name not in unused), key=lambda each: -each.weight),
        plotted_terms=finite if len(finite) <= MOST_PLOTTED_TERMS else [],
        plotted_curves=[name for name, each in model.variables.items() if each.curve][:MOST_PLOTTED_CURVES],
        conditions=[
            term
            for each in variables
            for term in (*(each.terms if each.levels else ()), each.gap_term)
            if term in model.coefficients
        ],
        tested_for_curves=any(each.linearity_p_value is not None for each in model.variables.values()),
        tested_on_a_sample=model.rows > MOST_TESTED_ROWS,
        missing_together=together,
        collinear=[name for name, each in model.variables.items() if (each.variance_inflation or 0) > LARGE_INFLATION],
        fixed_shapes=[name for name in described if results.settings.column(name).shape],
        curved=[name for name, each in model.variables.items() if each.knots],
        filled=filled,
        described_as_filled=[name for name in filled if described[name].overall.rows == results.data.rows_used],
        unused=unused,
        left_out=[name for columns in usable for name in columns] + unused,
    )
