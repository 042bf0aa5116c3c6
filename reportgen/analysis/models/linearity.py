"""Which quantities a fit curves: those for which a score test clearly rejects the straight line."""

from collections.abc import Mapping

import numpy as np
import scipy

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.models.logistic import fit
from reportgen.analysis.models.refit import Refitter
from reportgen.analysis.splines import curve_terms

CURVE_P_VALUE = 0.01
MOST_TESTED_ROWS = 100_000
NEGLIGIBLE_INFORMATION = 1e-9  # a share of what a term would have if the others explained none of it

PValues = Mapping[str, float | None]  # by variable


def tested_rows(dataset: Dataset) -> Ints:
    """All the rows or, in a large table, a fixed sample of them. It has as many of the rarer class as it can."""
    if len(dataset.truth) <= MOST_TESTED_ROWS:
        return dataset.all_rows
    # Sampling the classes at different rates moves the intercept of a logistic model, and no other coefficient.
    rarer, commoner = sorted((np.flatnonzero(dataset.truth), np.flatnonzero(~dataset.truth)), key=len)
    of_rarer = min(len(rarer), MOST_TESTED_ROWS // 2)
    spread = [(rarer, of_rarer), (commoner, MOST_TESTED_ROWS - of_rarer)]
    return np.sort(np.concatenate([rows[np.arange(count) * len(rows) // count] for rows, count in spread]))


class LinearityTests:
    """Rao's score test of each quantity's spline terms, against the model in which every quantity is straight.

    It needs the straight fit alone, so it is cheap to repeat in each fold. Rao (1948). R: `anova(test = "Rao")`.
    With groups, the variance of the score is estimated from the groups' own scores: Boos (1992).
    """

    def __init__(self, dataset: Dataset) -> None:
        self._rows = tested_rows(dataset)
        self._size = len(dataset.truth)
        self._tested = dataset if len(self._rows) == self._size else dataset.take(self._rows)
        self._straight = fit(self._tested, self._tested.all_rows)
        self._refitter = Refitter(self._tested, self._straight)

        columns: list[Floats] = []
        self._places: dict[str, slice] = {}  # of each variable's spline terms among the columns
        for variable, values in self._tested.columns():
            if variable.knots and variable.name not in self._straight.aliased:
                terms = curve_terms(np.nan_to_num(values, nan=variable.filled_with), variable.knots)
                self._places[variable.name] = slice(len(columns), len(columns) + len(terms))
                columns += [(term - term.mean()) / (term.std() or 1) for term in terms]
        self._splines = np.array(columns).reshape(-1, len(self._rows)).T

    def p_values(self, left_out: Ints | None = None) -> PValues:
        """On all the rows, or without those of a fold."""
        if not self._places:
            return {}
        tested, model = self._tested, self._straight
        is_left_out = np.zeros(self._size, dtype=bool)
        is_left_out[[] if left_out is None else left_out] = True
        is_left_out = is_left_out[self._rows]
        refitted = self._refitter.without(np.flatnonzero(is_left_out)) if is_left_out.any() else model

        if refitted.separated:  # in the limit, the separated rows are fitted exactly and weigh nothing
            is_left_out |= refitted.predict(tested.term_values, tested.all_rows).unbounded

        straight, splines = model.optimum.likelihood.exog, self._splines
        probabilities = scipy.special.expit(straight @ model.optimum.basis.params(refitted.log_odds))
        residuals = np.where(is_left_out, 0, tested.truth - probabilities)
        weights = np.where(is_left_out, 0, probabilities * (1 - probabilities))

        # What counts is the part of each spline term that the straight terms do not explain.
        weighted = straight.T * weights
        shared = weighted.dot(splines)
        explained = np.linalg.pinv(weighted.dot(straight), 1e-12, hermitian=True) @ shared
        scores = residuals.dot(splines) - residuals.dot(straight) @ explained

        def p_value(place: slice) -> float | None:
            terms = splines[:, place]
            whole = (terms.T * weights).dot(terms)
            variance = whole - shared[:, place].T @ explained[:, place]
            # Directions in which nothing is left, to within rounding, are not tested.
            sizes, directions = np.linalg.eigh(variance)
            directions = directions[:, sizes > NEGLIGIBLE_INFORMATION * max(whole.trace(), 1)]
            if not directions.size:
                return None
            if tested.groups is not None:
                row_scores = (terms - straight @ explained[:, place]).T * residuals
                group_scores = np.array([np.bincount(tested.groups, each) for each in row_scores])
                variance = group_scores @ group_scores.T
            score = scores[place] @ directions
            statistic = score @ np.linalg.pinv(directions.T @ variance @ directions, hermitian=True) @ score
            return float(scipy.special.chdtrc(len(score), statistic))

        return {name: p_value(place) for name, place in self._places.items()}


def failed_tests(p_values: PValues) -> list[str]:
    return [name for name, p_value in p_values.items() if p_value is not None and p_value < CURVE_P_VALUE]


def fixed_shape(name: str, settings: AnalysisSettings) -> str | None:
    """The shape, "straight" or "curve", if the settings leave the test no say in it."""
    return settings.column(name).shape or ("straight" if settings.straight else None)


def choose_curves(p_values: PValues, settings: AnalysisSettings) -> frozenset[str]:
    shapes = dict.fromkeys(failed_tests(p_values), "curve")
    return frozenset(name for name in p_values if (fixed_shape(name, settings) or shapes.get(name)) == "curve")
