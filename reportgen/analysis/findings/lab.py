"""What the lab's solution concludes, and what its quiz marks as the right choice. Templates only choose the words."""

import math
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import SIGNIFICANCE
from reportgen.analysis.crossval import CrossValidation, SeedStudy
from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.findings.significance import Chance, against_chance, against_majority
from reportgen.analysis.lesson import BOUNDARY_THRESHOLDS
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.models.fisher import Axis
from reportgen.analysis.models.inference import Coefficient
from reportgen.analysis.results import Results

DECIMALS = 3  # The text prints rates with this many, and must not call unequal two numbers that read alike.
FLATTERY = 0.03  # Accuracy earns a remark when it exceeds balanced accuracy by more than this.
NEARLY_ALL = 0.8  # A rule flags nearly all the test rows from this share of them.
NEAR_PREVALENCE = 0.03  # A precision this close to the prevalence is what flagging at random would give.
CLEAR_ADVANTAGE = 1.25  # Fisher's axis is clearly better when its criterion is this many times that of PCA's.
P_VALUE_NOISE = 1e-4  # R's glm stops a step early, so a p-value near 0.05 may differ from ours by this much.
CLEAR_Z = 3.1  # A normal variable exceeds this once in a thousand times.

WhichClass = Literal["positive", "negative", "neither"]
Sign = Literal["positive", "negative", "not_shown"]
Estimate = Literal["holdout", "cross_validation"]
Move = Literal["rises", "falls", "stays"]
Lowering = Literal["changes_nothing", "flags_nearly_all", "flags_more"]
Wins = Literal["never", "sometimes", "always"]
Advantage = Literal["single_term", "slight", "clear"]


@dataclass(frozen=True)
class LabFindings:
    """The lab's conclusions. Each is None where its numbers are undefined.

    `signs` and `steadier_estimates` list every conclusion that a student could rightly reach, which is usually one.
    The first is the one that our own numbers give.
    """

    larger_class: WhichClass | None
    signs: dict[str, list[Sign]]
    separated: bool
    exact_rates: list[str]
    best_recognised: WhichClass | None
    accuracy_flatters: bool
    against_majority: str
    test_prevalence: float
    lowering: Lowering
    recall_move: Move | None
    precision_move: Move | None
    against_chance: Chance
    ranks_better_than_it_decides: bool
    folds_vary: bool
    fold_wins: Wins
    estimates_coincide: bool
    steadier_estimates: list[Estimate]
    fisher_advantage: Advantage | None
    heaviest_term: str | None
    raw_weights_mislead: bool


def move(before: float | None, after: float | None) -> Move | None:
    """Say how a rate changes, as far as its printed decimals show."""
    if before is None or after is None:
        return None
    if round(before, DECIMALS) == round(after, DECIMALS):
        return "stays"
    return "rises" if after > before else "falls"


def larger(negative: float | None, positive: float | None) -> WhichClass | None:
    """Name the class whose count or rate is the larger, as far as its printed decimals show."""
    sides: dict[Move | None, WhichClass] = {"rises": "positive", "falls": "negative", "stays": "neither"}
    return sides.get(move(negative, positive))


def defensible_signs(coefficient: Coefficient) -> list[Sign]:
    """Read a coefficient by Wald's test. A p-value all but equal to 0.05 may fall on either side of it in R."""
    if coefficient.estimate is None or coefficient.p_value is None:
        return []
    sign: Sign = "positive" if coefficient.estimate > 0 else "negative"
    readings: list[Sign] = [sign, "not_shown"] if coefficient.p_value < SIGNIFICANCE else ["not_shown", sign]
    return readings if abs(coefficient.p_value - SIGNIFICANCE) < P_VALUE_NOISE else readings[:1]


def exact_rates(counts: Confusion) -> list[str]:
    """Name the rates that three decimals give in full. A formula writes = before these, and ≈ before the others."""
    rates = {name: getattr(counts, name) for name in ("accuracy", "sensitivity", "precision")}
    return [name for name, rate in rates.items() if rate is not None and round(rate, DECIMALS) == rate]


def accuracy_flatters(counts: Confusion) -> bool:
    """Tell whether the larger class lifts accuracy well above balanced accuracy."""
    if counts.accuracy is None or counts.balanced_accuracy is None:
        return False
    return counts.accuracy - counts.balanced_accuracy > FLATTERY


def lowering(high: Confusion, low: Confusion) -> Lowering:
    """Say what going from the high threshold to the low one does.

    A rule that flags nearly every row has the prevalence for its precision, and no longer sorts anything.
    """
    if low.flagged == high.flagged:
        return "changes_nothing"
    as_by_chance = abs(low.tp / low.flagged - low.positives / low.rows) < NEAR_PREVALENCE
    return "flags_nearly_all" if low.flagged / low.rows >= NEARLY_ALL and as_by_chance else "flags_more"


def fold_wins(validation: CrossValidation) -> Wins:
    """Say how often, among the folds, the model beats the majority rule."""
    if not validation.folds_above_majority:
        return "never"
    return "always" if validation.folds_above_majority == len(validation.fold_accuracy) else "sometimes"


def steadier_estimates(study: SeedStudy | None) -> list[Estimate]:
    """Name the estimate that varies less with the seed, or both if other draws could well reverse their order.

    A student who works in Python draws other rows than the study did. Over n seeds, the log of the ratio of two
    standard deviations has a variance near 1 / (n - 2). One estimate is named alone only if it wins well beyond that.
    """
    if study is None or study.holdout.spread.sd is None or study.cross_validation.spread.sd is None:
        return []
    single, crossed = study.holdout.spread.sd, study.cross_validation.spread.sd
    seeds = study.holdout.spread.count
    ranked: list[Estimate] = ["cross_validation", "holdout"] if crossed < single else ["holdout", "cross_validation"]
    is_clear = seeds > 2 and max(single, crossed) > math.exp(CLEAR_Z / math.sqrt(seeds - 2)) * min(single, crossed)
    return ranked[:1] if is_clear else ranked


def fisher_advantage(fisher: Axis, pca: Axis) -> Advantage | None:
    """Say how much better Fisher's axis separates the classes than PCA's does."""
    if fisher.direction is None or fisher.criterion is None or pca.criterion is None:
        return None
    if len(fisher.direction) == 1:
        return "single_term"
    return "clear" if fisher.criterion >= CLEAR_ADVANTAGE * pca.criterion else "slight"


def heaviest(weights: dict[str, float] | None) -> str | None:
    """Name the term whose weight is the largest in absolute value."""
    return max(weights, key=lambda term: abs(weights[term])) if weights else None


def lab_findings(results: Results) -> LabFindings:
    holdout, validation, fisher, pca = results.holdout, results.cross_validation, results.fisher, results.pca
    assert holdout and validation and fisher and pca
    counts, spread = holdout.confusion, validation.metrics["accuracy"]
    high, low = map(holdout.at, BOUNDARY_THRESHOLDS)
    chance, majority = against_chance(holdout.roc), against_majority(holdout.metrics)
    return LabFindings(
        larger_class=larger(results.data.negatives, results.data.positives),
        signs={term: defensible_signs(each) for term, each in holdout.coefficients.items() if term != INTERCEPT},
        separated=any(notice["code"] == "separation" for notice in results.notices),
        exact_rates=exact_rates(counts),
        best_recognised=larger(counts.specificity, counts.sensitivity),
        accuracy_flatters=accuracy_flatters(counts),
        against_majority=majority,
        test_prevalence=counts.positives / counts.rows,
        lowering=lowering(high, low),
        recall_move=move(high.sensitivity, low.sensitivity),
        precision_move=move(high.precision_or_zero, low.precision_or_zero),
        against_chance=chance,
        ranks_better_than_it_decides=chance == "better" and majority != "better",
        folds_vary=move(spread.min, spread.max) != "stays",
        fold_wins=fold_wins(validation),
        estimates_coincide=move(counts.accuracy, validation.accuracy) == "stays",
        steadier_estimates=steadier_estimates(results.seed_study),
        fisher_advantage=fisher_advantage(fisher, pca),
        heaviest_term=heaviest(fisher.standardised),
        raw_weights_mislead=heaviest(fisher.direction) != heaviest(fisher.standardised),
    )
