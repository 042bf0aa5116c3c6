"""How many rows it takes to develop a model. Riley and others, BMJ 2020;368:m441. R: `pmsampsize`."""

import math

import scipy

from reportgen.analysis.common import SIGNIFICANCE
from reportgen.analysis.models.final import FinalModel

MARGIN = 0.05  # for the overall risk, for the mean error of a risk, and for the optimism of Nagelkerke's R²
SHRINKAGE = 0.9
USUAL_SHARE = 0.15  # of the highest R², which the paper advises where nothing better is known
MOST_TERMS_FOR_MEAN_ERROR = 30  # The formula was fitted on no more.


def highest_r_squared(prevalence: float) -> float:
    """The Cox-Snell R² of perfect predictions."""
    return float(1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2)


def expected_r_squared(model: FinalModel) -> float:
    """The model's Cox-Snell R², less what its terms earn by chance. If it may all be chance, the usual one."""
    terms = len(model.coefficients) - 1
    if not scipy.special.chdtrc(terms, model.chi_squared) < SIGNIFICANCE:
        return USUAL_SHARE * highest_r_squared(model.positives / model.rows)
    return 1 - math.exp((model.effective_terms - model.chi_squared) / model.rows)


def rows_needed(terms: int, prevalence: float, r_squared: float) -> int:
    """The largest of the paper's four sizes, B1 to B4."""

    def to_shrink_by(factor: float) -> float:
        return terms / ((factor - 1) * math.log(1 - r_squared / factor))

    for_overall_risk = (1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)
    rarer = min(prevalence, 1 - prevalence)
    for_mean_error = math.exp((-0.508 + 0.259 * math.log(rarer) + 0.504 * math.log(terms) - math.log(MARGIN)) / 0.544)
    for_optimism = to_shrink_by(r_squared / (r_squared + MARGIN * highest_r_squared(prevalence)))
    sizes = [for_overall_risk, to_shrink_by(SHRINKAGE), for_optimism]
    return math.ceil(max(*sizes, for_mean_error if terms <= MOST_TERMS_FOR_MEAN_ERROR else 0))
