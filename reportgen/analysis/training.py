"""Fitting an evaluation's model on all the development rows, and again without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Ints, Progress
from reportgen.analysis.crossval import Fold, cross_validate, limit_refits, out_of_fold, score_fold
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.metrics.delong import FoldRankings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel, final_model, infer_effects
from reportgen.analysis.models.inference import Inference
from reportgen.analysis.models.linearity import PValues, ScoreTests, bends, choose_curves, tested_rows
from reportgen.analysis.models.logistic import Method, Model, fit_all_rows
from reportgen.threads import in_threads

NO_ROWS = np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Trained:
    """What is kept of the fits. Their design matrices, which are as large as the table, are not."""

    variables: tuple[Variable, ...]  # with the curves that were chosen
    model: Model
    summary: FinalModel
    apparent: Ranking  # of the rows that were fitted
    all_folds: FoldRankings
    typical_folds: list[Fold]  # those of the repeat whose deviance is the median


def train(
    dataset: Dataset, repeats: Sequence[Sequence[Ints]], settings: AnalysisSettings, progress: Progress
) -> Trained:
    """`repeats` has the rows of each fold, in each repeat. Every fit chooses its own penalty and its own curves."""
    fold_rows = [rows for repeat in repeats for rows in repeat]
    limit_refits(dataset, len(fold_rows))
    method: Method = "plain" if settings.no_penalty else "ridge"
    progress("Fitting the model")
    linearity, curves_by_fold, folds = choose_shapes(dataset, fold_rows, method, settings)
    shown = choose_curves(linearity, settings)
    # A fold's fit starts from the fit of the same terms on all rows, so folds that chose alike are done together. The
    # model that is shown comes last, so that only one design matrix is held at a time.
    for curves in sorted({shown, *curves_by_fold}, key=lambda each: each == shown):
        alike = [number for number, each in enumerate(curves_by_fold) if each == curves and number not in folds]
        if not alike and curves != shown:
            continue
        curved, whole = dataset.with_curves(curves), None
        whole = fit_all_rows(curved, method)
        folds |= zip(alike, cross_validate(curved, whole, [fold_rows[each] for each in alike], progress), strict=True)
    assert whole
    in_order = [folds[number] for number in range(len(fold_rows))]
    by_repeat = [in_order[start : start + settings.folds] for start in range(0, len(in_order), settings.folds)]
    if len(by_repeat) > 1:
        by_repeat.sort(key=lambda repeat: deviance(dataset, out_of_fold(repeat)))
    apparent, inference = score_fold(curved, whole, curved.all_rows).ranking, infer_effects(curved, whole)
    summary = final_model(curved, whole, inference, linearity, apparent.auc, settings)
    return Trained(
        variables=curved.variables,
        model=Model(whole.log_odds, whole.aliased, whole.separated, whole.weight),
        summary=summary,
        apparent=apparent,
        all_folds=FoldRankings([(fold.rows, fold.ranking) for fold in in_order], widening(summary, inference)),
        typical_folds=by_repeat[(len(by_repeat) - 1) // 2],
    )


def choose_shapes(
    dataset: Dataset, fold_rows: Sequence[Ints], method: Method, settings: AnalysisSettings
) -> tuple[PValues, list[frozenset[str]], dict[int, Fold]]:
    """Test each quantity's curve against the fit in which all are straight, on all the rows and without each fold.

    Give the first tests, the curves that each fold chooses, and the folds whose straight fit is thus their last.
    """
    if not any(variable.knots for variable in dataset.variables):
        return {}, [frozenset()] * len(fold_rows), {}
    sample = tested_rows(dataset)
    tested = dataset if len(sample) == len(dataset.truth) else dataset.take(sample)
    straight = fit_all_rows(tested, method)
    further = {each.name: bends(each, values) for each, values in tested.columns() if each.knots}
    tests = ScoreTests(straight.optimum.likelihood, further, tested.groups)
    linearity = tests.p_values(straight.optimum.params, straight.weight, NO_ROWS)
    if settings.straight:  # No test decides a shape, so the folds need none.
        return linearity, [choose_curves(linearity, settings)] * len(fold_rows), {}
    positions = np.full(len(dataset.truth), -1)
    positions[sample] = tested.all_rows

    def choose(rows: Ints) -> tuple[frozenset[str], Fold | None]:
        left_out = positions[rows][positions[rows] >= 0]
        model = straight.without(tested, left_out)
        curves = choose_curves(tests.p_values(straight.basis.params(model.log_odds), model.weight, left_out), settings)
        return curves, score_fold(dataset, model, rows) if tested is dataset and not curves else None

    chosen = list(in_threads(choose, fold_rows, tested.cells))
    return (
        linearity,
        [curves for curves, _ in chosen],
        {number: fold for number, (_, fold) in enumerate(chosen) if fold},
    )


def deviance(dataset: Dataset, probabilities: Floats) -> float:
    return -2 * float(np.log(np.where(dataset.truth, probabilities, 1 - probabilities) + 1e-300).sum())


def widening(model: FinalModel, inference: Inference) -> float:
    """The factor by which DeLong's variance falls short out of fold: near 1 for a clear signal, and up to 4 for noise.

    It follows the share of the model's χ² that its terms would earn by chance, which groups make larger. The two
    constants come from simulations: with smaller ones, intervals on small tables held the truth under 93 % of the time.
    """
    design_effect = inference.covariance.design_effect if inference.covariance else 1
    by_chance = (len(model.coefficients) - 1) * max(design_effect, 1)
    return 1 + min(2.5 * by_chance / max(model.chi_squared, 1e-9), 3)
