"""Score tests of terms that a fit lacks: the curve of each quantity, or the columns of --added."""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.likelihood import Likelihood, logistic, penalised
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


def standardised(term: Floats | Flags) -> Floats:
    return np.asarray((term - term.mean()) / (term.std() or 1))


def bends(variable: Variable, values: Floats) -> list[Floats]:
    """What a spline's terms add to the straight line. A penalised line leaves a slope that they must not take up."""
    straight = np.asarray(variable.encode(values)[0], dtype=float)
    line, terms = standardised(straight), map(standardised, curve_terms(straight, variable.knots))
    return [term - line * (line @ term) / len(line) for term in terms]


class ScoreTests:
    """Rao's (1948) test of each set of `further` terms, against a fit of this likelihood. R: `anova(test = "Rao")`.

    It needs no other fit, so it is cheap to repeat in each fold. With `groups`, the variance of the score is estimated
    from the groups' own scores: Boos (1992).
    """

    def __init__(self, likelihood: Likelihood, further: Mapping[str, Sequence[Floats]], groups: Ints | None) -> None:
        self._likelihood, self._groups = likelihood, groups
        self._further = np.array([term for terms in further.values() for term in terms]).T
        ends = np.cumsum([len(terms) for terms in further.values()])
        self._places = {name: slice(end - len(further[name]), end) for name, end in zip(further, ends, strict=True)}

    def p_values(self, params: Floats, weight: float, left_out: Ints) -> PValues:
        """`params` were fitted, with a penalty of this `weight`, on all the rows but those `left_out`."""
        if not self._places:
            return {}
        design, further = self._likelihood.design, self._further
        probabilities = logistic(design @ params)
        residuals, variances = self._likelihood.truth - probabilities, probabilities * (1 - probabilities)
        residuals[left_out] = variances[left_out] = 0

        # What counts is the part of each further term that the fitted terms do not explain.
        weighted = design.T * variances
        shared, scores = weighted.dot(further), residuals.dot(further)
        explained = np.linalg.pinv(penalised(weighted.dot(design), weight), 1e-12, hermitian=True) @ shared

        def p_value(place: slice) -> float | None:
            terms = further[:, place]
            whole = (terms.T * variances).dot(terms)
            # Directions in which nothing is left, to within rounding, are not tested.
            sizes, directions = np.linalg.eigh(whole - shared[:, place].T @ explained[:, place])
            is_left = sizes > NEGLIGIBLE_INFORMATION * max(whole.trace(), 1)
            if not is_left.any():
                return None
            score = scores[place] @ directions[:, is_left]
            statistic = score @ (score / sizes[is_left])
            if self._groups is not None:
                row_scores = ((terms - design @ explained[:, place]) @ directions[:, is_left]).T * residuals
                group_scores = np.array([np.bincount(self._groups, each) for each in row_scores])
                statistic = score @ np.linalg.pinv(group_scores @ group_scores.T, hermitian=True) @ score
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
