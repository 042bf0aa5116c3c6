"""What the lab's solution concludes. Its templates only choose the words."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.crossval import CrossValidation, SeedStudy
from reportgen.analysis.findings.verdicts import Chance, Effects, against_chance, against_majority, effects_of
from reportgen.analysis.lesson import BOUNDARY_THRESHOLDS
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.models.fisher import Axis
from reportgen.analysis.results import Results

DECIMALS = 3  # of the rates in the text, which must not call unequal two numbers that read alike
FLATTERY = 0.03  # by which accuracy must pass balanced accuracy to be worth a remark
NEARLY_ALL = 0.8  # of the test rows
NEAR_PREVALENCE = 0.03
CLEAR_ADVANTAGE = 1.25  # Fisher's criterion over PCA's

Side = Literal["positive", "negative", "neither"]
Move = Literal["rises", "falls", "stays"]
Lowering = Literal["changes_nothing", "flags_nearly_all", "flags_more"]
Wins = Literal["never", "sometimes", "always"]
Advantage = Literal["single_term", "slight", "clear"]


@dataclass(frozen=True)
class LabFindings:
    """A finding is None where its numbers are undefined."""

    larger_class: Side
    effects: Effects
    separated: bool
    exact_rates: list[str]
    best_recognised: Side | None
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
    steadier_by_validation: bool | None
    fisher_advantage: Advantage | None
    heaviest_term: str | None
    raw_weights_mislead: bool


def move(before: float | None, after: float | None) -> Move | None:
    if before is None or after is None:
        return None
    if round(before, DECIMALS) == round(after, DECIMALS):
        return "stays"
    return "rises" if after > before else "falls"


def larger_class(negatives: int, positives: int) -> Side:
    if negatives == positives:
        return "neither"
    return "positive" if positives > negatives else "negative"


def best_recognised(counts: Confusion) -> Side | None:
    if counts.sensitivity is None or counts.specificity is None:
        return None
    if move(counts.specificity, counts.sensitivity) == "stays":
        return "neither"
    return "positive" if counts.sensitivity > counts.specificity else "negative"


def exact_rates(counts: Confusion) -> list[str]:
    """Those that their decimals give in full, and that therefore take = and not ≈."""
    rates = {name: getattr(counts, name) for name in ("accuracy", "sensitivity", "precision")}
    return [name for name, rate in rates.items() if rate is not None and round(rate, DECIMALS) == rate]


def accuracy_flatters(counts: Confusion) -> bool:
    if counts.accuracy is None or counts.balanced_accuracy is None:
        return False
    return counts.accuracy - counts.balanced_accuracy > FLATTERY


def lowering(high: Confusion, low: Confusion) -> Lowering:
    """A rule that flags nearly every row has the prevalence for its precision: it no longer sorts anything."""
    if low.flagged == high.flagged:
        return "changes_nothing"
    as_by_chance = abs(low.tp / low.flagged - low.positives / low.rows) < NEAR_PREVALENCE
    return "flags_nearly_all" if low.flagged / low.rows >= NEARLY_ALL and as_by_chance else "flags_more"


def fold_wins(validation: CrossValidation) -> Wins:
    if not validation.folds_above_majority:
        return "never"
    return "always" if validation.folds_above_majority == len(validation.fold_accuracy) else "sometimes"


def steadier_by_validation(study: SeedStudy | None) -> bool | None:
    if study is None or study.holdout.spread.sd is None or study.cross_validation.spread.sd is None:
        return None
    return study.cross_validation.spread.sd < study.holdout.spread.sd


def fisher_advantage(fisher: Axis, pca: Axis) -> Advantage | None:
    if fisher.direction is None or fisher.criterion is None or pca.criterion is None:
        return None
    if len(fisher.direction) == 1:
        return "single_term"
    return "clear" if fisher.criterion >= CLEAR_ADVANTAGE * pca.criterion else "slight"


def heaviest(weights: dict[str, float] | None) -> str | None:
    return max(weights, key=lambda term: abs(weights[term])) if weights else None


def lab_findings(results: Results) -> LabFindings:
    holdout, validation, fisher, pca = results.holdout, results.cross_validation, results.fisher, results.pca
    assert holdout and validation and fisher and pca
    counts, spread = holdout.confusion, validation.metrics["accuracy"]
    high, low = map(holdout.at, BOUNDARY_THRESHOLDS)
    chance, majority = against_chance(holdout.roc), against_majority(holdout.metrics)
    return LabFindings(
        larger_class=larger_class(results.data.negatives, results.data.positives),
        effects=effects_of(holdout.coefficients),
        separated=any(notice["code"] == "separation" for notice in results.notices),
        exact_rates=exact_rates(counts),
        best_recognised=best_recognised(counts),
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
        steadier_by_validation=steadier_by_validation(results.seed_study),
        fisher_advantage=fisher_advantage(fisher, pca),
        heaviest_term=heaviest(fisher.standardised),
        raw_weights_mislead=heaviest(fisher.direction) != heaviest(fisher.standardised),
    )
