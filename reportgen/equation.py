"""The published equation, read back from a report's results. It is all that a prediction needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.common import Floats, Interval
from reportgen.analysis.dataset import BLANK, INTERCEPT, Variable
from reportgen.analysis.likelihood import logistic
from reportgen.errors import SettingsError
from reportgen.snapshot import Snapshot, stored_format

FAR_OUT = 3  # interquartile ranges beyond a quartile: Tukey (1977)


@dataclass(frozen=True)
class Predictor:
    """One variable's share of the log-odds."""

    variable: Variable
    coefficients: list[float]  # of its terms
    gap_coefficient: float
    usual_range: Interval | None  # A number outside it deserves a warning.
    typical: float  # its median, or the index of its commonest level

    @property
    def is_tick_box(self) -> bool:
        """Whether an empty cell is one of its levels, and so no gap."""
        return BLANK in self.variable.levels

    def log_odds(self, values: Floats) -> Floats:
        total: Floats = np.where(np.isnan(values), self.gap_coefficient, 0.0)
        for coefficient, term in zip(self.coefficients, self.variable.encode(values), strict=True):
            total += coefficient * term
        return total

    @property
    def typical_log_odds(self) -> float:
        return float(self.log_odds(np.array([self.typical]))[0])


@dataclass(frozen=True)
class Equation:
    intercept: float
    predictors: list[Predictor]
    fills_gaps: bool  # A model that was fitted on complete rows says nothing of a row that has a gap.

    def probabilities(self, values: Sequence[Floats]) -> Floats:
        """`values` has each predictor's numbers, or the indices of its levels, with NaN in a gap."""
        shares = (each.log_odds(column) for each, column in zip(self.predictors, values, strict=True))
        return logistic(sum(shares, np.array(self.intercept)))

    @property
    def example(self) -> tuple[float, float]:
        """The log-odds and the probability of a row that is typical in every predictor."""
        log_odds = self.intercept + sum(each.typical_log_odds for each in self.predictors)
        return log_odds, float(logistic(np.array([log_odds]))[0])


def read_equation(snapshot: Snapshot) -> Equation:
    """The equation of an evaluation's model, or that of a lab's training rows."""
    if stored_format(snapshot) < 4:
        raise SettingsError("This report is from before reportgen 0.4.0, and lacks its equation. Build it again.")
    if "scores" in snapshot:
        raise SettingsError("Score columns cannot predict new rows, since no model was fitted.")
    model = snapshot.get("model")
    terms = (
        model["equation"]
        if model
        else {term: each["estimate"] for term, each in snapshot["holdout"]["coefficients"].items()}
    )
    if not terms or None in terms.values():
        raise SettingsError(
            "This model has no equation, since it separates the classes. The default penalty gives one."
        )
    predictors = [
        read_predictor(name, described, model["variables"][name] if model else {}, terms)
        for name, described in snapshot["data"]["variables"].items()
    ]
    return Equation(terms[INTERCEPT], predictors, fills_gaps=bool(model) and not snapshot["settings"]["complete_rows"])


def read_predictor(name: str, described: dict[str, Any], fitted: dict[str, Any], terms: dict[str, float]) -> Predictor:
    levels, filling, overall = tuple(described["levels"]), fitted.get("filled_with"), described["overall"]
    variable = Variable(
        name,
        levels,
        described["written_unit"],
        filled_with=levels.index(filling) if isinstance(filling, str) else filling or 0,
        bounds=fitted.get("bounds"),
        knots=tuple(fitted.get("knots") or ()),
        is_curved=bool(fitted.get("knots")),
    )
    usual_range = variable.bounds or ((0, 1) if overall["counts"] else None)
    if not usual_range and overall["quartiles"]:
        first, third = overall["quartiles"]
        reach = FAR_OUT * (third - first or overall["sd"] or 0)
        usual_range = first - reach, third + reach
    return Predictor(
        variable,
        [terms.get(term, 0) for term in variable.terms],  # A term that the fit left out has no effect.
        terms.get(variable.gap_term, 0),
        None if levels else usual_range,
        int(np.argmax(overall["counts"] or 0)) if levels and filling is None else variable.filled_with,
    )
