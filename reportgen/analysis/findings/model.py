"""What an evaluation concludes about its fitted model: how each predictor bears on the outcome."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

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
class Associations:
    """The predictors, sorted by what the test of each shows."""

    raising: list[str] = field(default_factory=list)  # straight quantities
    lowering: list[str] = field(default_factory=list)
    curved: dict[Shape, list[str]] = field(default_factory=dict)
    higher: list[str] = field(default_factory=list)  # the terms of variables that have two levels, or are 0/1
    lower: list[str] = field(default_factory=list)
    varying: dict[str, tuple[str, str]] = field(default_factory=dict)  # with more levels: the lowest and the highest
    not_shown: list[str] = field(default_factory=list)
    higher_if_missing: list[str] = field(default_factory=list)
    lower_if_missing: list[str] = field(default_factory=list)

    @property
    def any_shown(self) -> bool:
        of_values = self.raising, self.lowering, self.curved, self.higher, self.lower, self.varying
        return any((*of_values, self.higher_if_missing, self.lower_if_missing))


def extreme_levels(model: FinalModel, variable: Variable) -> tuple[str, str]:
    """The levels of lowest and of highest odds."""
    log_odds = {variable.levels[0]: 0.0}
    for level, term in zip(variable.levels[1:], variable.terms, strict=True):
        if term in model.coefficients:
            log_odds[level] = model.coefficients[term].estimate or 0.0
    return min(log_odds, key=log_odds.__getitem__), max(log_odds, key=log_odds.__getitem__)


def find_associations(model: FinalModel, variables: Iterable[Variable], binary: Collection[str]) -> Associations:
    """`binary` names the quantities that hold only 0 and 1."""
    found = Associations()
    for variable in variables:
        name, fitted = variable.name, model.variables[variable.name]
        gap = model.coefficients.get(variable.gap_term)
        if gap and gap.z and is_significant(gap.p_value):
            (found.higher_if_missing if gap.z > 0 else found.lower_if_missing).append(name)
        if fitted.p_value is None:
            continue
        if not is_significant(fitted.p_value):
            found.not_shown.append(name)
        elif fitted.curve:
            found.curved.setdefault(fitted.curve.shape, []).append(name)
        elif fitted.degrees_of_freedom > 1:
            found.varying[name] = extreme_levels(model, variable)
        else:
            (term,) = (term for term in variable.terms if term in model.coefficients)
            is_up = (model.coefficients[term].estimate or 0) > 0
            if variable.levels or name in binary:
                (found.higher if is_up else found.lower).append(term)
            else:
                (found.raising if is_up else found.lowering).append(term)
    return found


@dataclass(frozen=True)
class ModelFindings:
    associations: Associations
    plotted_terms: list[str]
    spreads: dict[str, float | None]  # the standard deviation of each quantity that is not 0/1
    plotted_curves: list[str]
    has_equation: bool
    conditions: list[str]  # the terms that are 1 for a level or a gap, else 0
    tested_for_curves: bool
    tested_on_a_sample: bool
    # These list variables by name.
    collinear: list[str]
    fixed_shapes: list[str]
    curved: list[str]
    filled: list[str]  # those that have gaps on the rows that are used
    replaced: list[str]  # those among them for which a value stands in
    with_gap_term: list[str]
    described_as_filled: list[str]  # those whose gaps are too few to be left out of their description
    unused: list[str]  # those that have no term in the fit
    constant: list[str]
    left_out: list[str]  # the file's other columns that could have been predictors, and the unused ones


def model_findings(results: Results) -> ModelFindings:
    model, described = results.model, results.data.variables
    assert model
    variables = [Variable(name, each.levels) for name, each in described.items()]
    binary = [name for name, each in described.items() if each.overall.counts and not each.levels]
    finite = [term for term, effect in model.effects.items() if effect.odds_ratio_ci]
    curves = [name for name, each in model.variables.items() if each.curve]
    with_gap_term = [each.name for each in variables if each.gap_term in model.coefficients]
    unused = [name for name, each in model.variables.items() if not (each.degrees_of_freedom or name in with_gap_term)]
    filled = [] if results.settings.complete_rows else [name for name, each in described.items() if each.missing]
    not_read = [notice for notice in results.notices if notice.code == "columns_left_out"]
    usable = [notice["columns"] for notice in not_read if notice["reason"] not in ("identifier", "unnamed")]
    return ModelFindings(
        associations=find_associations(model, variables, binary),
        plotted_terms=finite if len(finite) <= MOST_PLOTTED_TERMS else [],
        spreads={name: each.overall.sd for name, each in described.items() if not each.overall.counts},
        plotted_curves=curves[:MOST_PLOTTED_CURVES],
        has_equation=all(each.estimate is not None for each in model.coefficients.values()),
        conditions=[
            term
            for each in variables
            for term in (*(each.terms if each.levels else ()), each.gap_term)
            if term in model.coefficients
        ],
        tested_for_curves=any(each.linearity_p_value is not None for each in model.variables.values()),
        tested_on_a_sample=model.rows > MOST_TESTED_ROWS,
        collinear=[name for name, each in model.variables.items() if (each.variance_inflation or 0) > LARGE_INFLATION],
        fixed_shapes=[name for name in described if results.settings.column(name).shape],
        curved=[name for name, each in model.variables.items() if each.knots],
        filled=filled,
        replaced=[name for name in filled if model.variables[name].filled_with is not None],
        with_gap_term=with_gap_term,
        described_as_filled=[name for name in filled if described[name].overall.rows == results.data.rows_used],
        unused=unused,
        constant=[name for name in unused if len(described[name].levels) == 1 or described[name].overall.sd == 0],
        left_out=[name for columns in usable for name in columns] + unused,
    )
