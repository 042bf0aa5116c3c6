"""What an evaluation concludes about its fitted model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from reportgen.analysis.dataset import Variable
from reportgen.analysis.findings import verdicts
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.results import Results

MOST_PLOTTED_TERMS = 60


@dataclass(frozen=True)
class Associations:
    """The predictors, by what the test of each shows."""

    raising: list[str] = field(default_factory=list)  # quantities
    lowering: list[str] = field(default_factory=list)
    higher: list[str] = field(default_factory=list)  # the term of a variable of two levels
    lower: list[str] = field(default_factory=list)
    varying: dict[str, tuple[str, str]] = field(default_factory=dict)  # of more levels: the lowest and the highest
    not_shown: list[str] = field(default_factory=list)

    @property
    def any_shown(self) -> bool:
        return any((self.raising, self.lowering, self.higher, self.lower, self.varying))


def extreme_levels(model: FinalModel, variable: Variable) -> tuple[str, str]:
    log_odds = {variable.levels[0]: 0.0}
    for level, term in zip(variable.levels[1:], variable.terms, strict=True):
        if term in model.coefficients:
            log_odds[level] = model.coefficients[term].estimate or 0.0
    return min(log_odds, key=log_odds.__getitem__), max(log_odds, key=log_odds.__getitem__)


def associations_of(model: FinalModel, variables: Iterable[Variable]) -> Associations:
    found = Associations()
    for variable in variables:
        p_value, term = model.variables[variable.name].p_value, variable.terms[0]
        if p_value is None:
            continue
        if not verdicts.is_significant(p_value):
            found.not_shown.append(variable.name)
        elif len(variable.terms) > 1:
            found.varying[variable.name] = extreme_levels(model, variable)
        else:
            up, down = (found.higher, found.lower) if variable.levels else (found.raising, found.lowering)
            (up if (model.coefficients[term].estimate or 0) > 0 else down).append(term)
    return found


@dataclass(frozen=True)
class ModelFindings:
    associations: Associations
    plotted_terms: list[str]
    has_equation: bool
    has_levels: bool
    fisher: Literal["better", "worse", "not_shown", "untested"]


def fisher_verdict(
    fisher_auc: float | None, logistic_auc: float | None, p_value: float | None
) -> Literal["better", "worse", "not_shown", "untested"]:
    """Fisher's axis against the holdout's logistic model, by DeLong's paired test."""
    if fisher_auc is None or logistic_auc is None or p_value is None:
        return "untested"
    if not verdicts.is_significant(p_value):
        return "not_shown"
    return "better" if fisher_auc > logistic_auc else "worse"


def model_findings(results: Results) -> ModelFindings:
    model, fisher, holdout = results.model, results.fisher, results.holdout
    assert model and fisher and holdout
    variables = [Variable(name, each.levels) for name, each in results.data.variables.items()]
    finite = [term for term, effect in model.effects.items() if effect.odds_ratio_ci]
    return ModelFindings(
        associations=associations_of(model, variables),
        plotted_terms=finite if len(finite) <= MOST_PLOTTED_TERMS else [],
        has_equation=all(each.estimate is not None for each in model.coefficients.values()),
        has_levels=any(variable.levels for variable in variables),
        fisher=fisher_verdict(fisher.auc, holdout.roc.auc, fisher.delong_p_value),
    )
