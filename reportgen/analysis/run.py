"""The analysis, step by step."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Floats, Progress, notice, silent
from reportgen.analysis.crossval import Validator, cross_validation_of, fold_notices, seed_study
from reportgen.analysis.dataset import INTERCEPT, Dataset, describe
from reportgen.analysis.evaluation import Evaluation, evaluate
from reportgen.analysis.findings.cautions import model_cautions, shared_cautions
from reportgen.analysis.holdout import holdout_notices, holdout_of
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lesson import lesson_of
from reportgen.analysis.metrics.curves import paired_delong_p_value
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.fisher import Scatter, fisher_of
from reportgen.analysis.models.logistic import fit
from reportgen.analysis.results import Comparison, Results
from reportgen.analysis.sampling.partition import partition
from reportgen.errors import SettingsError, TableError, listed
from reportgen.threads import in_threads


def run(dataset: Dataset, settings: AnalysisSettings, source: Source, progress: Progress = silent) -> Results:
    results = Results(source, settings, list(dataset.notices), describe(dataset))
    return (with_scores if settings.scores else with_model)(results, dataset, progress)


def with_model(results: Results, dataset: Dataset, progress: Progress) -> Results:
    settings, x, truth = results.settings, dataset.x, dataset.truth
    threshold = settings.threshold
    assert threshold is not None
    drawn = partition(dataset, settings, settings.seed)
    limits.REFIT_CELLS.enforce(x.size * settings.folds * (settings.seeds + 1), "The cross-validation")
    train, test = np.flatnonzero(drawn.train), np.flatnonzero(~drawn.train)

    progress("Fitting the model")
    model = fit(dataset, train)
    if not len(model.basis.kept):
        raise TableError(f"No predictor varies in the training rows: {listed(dataset.terms)}. Choose others.")
    on_train, on_test = (Ranking(truth[rows], model.probabilities(x, rows)) for rows in (train, test))
    holdout = holdout_of(model, on_train, on_test, threshold)

    scatter = Scatter(dataset, train, model.basis)
    fisher = fisher_of(scatter, dataset, test, on_test, threshold)

    validator = Validator(dataset, model, threshold)
    folds = list(validator.folds(drawn, progress))
    others = (partition(dataset, settings, seed) for seed in range(1, settings.seeds + 1))

    notices = [*results.notices, *holdout_notices(model, holdout)]
    notices += fold_notices(folds, [INTERCEPT, *dataset.terms], model)
    if fisher.direction is None:
        notices.append(notice("fisher_undefined"))
    if settings.edition == "evaluation":
        notices += [*model_cautions(dataset, holdout), *shared_cautions(dataset, [(None, holdout)])]
    return replace(
        results,
        notices=notices,
        holdout=holdout,
        cross_validation=cross_validation_of(folds),
        seed_study=seed_study(validator, others, progress) if settings.seeds else None,
        fisher=fisher,
        pca=scatter.pca,
        lesson=lesson_of(dataset, train, model, scatter) if settings.edition == "lab" else None,
    )


def with_scores(results: Results, dataset: Dataset, progress: Progress) -> Results:
    def assess(score: Floats) -> tuple[Ranking, Evaluation]:
        ranking = Ranking(dataset.truth, score)
        return ranking, evaluate(ranking, results.settings.threshold, tuned_on=ranking)

    progress("Evaluating the scores")
    assessed = dict(zip(dataset.terms, in_threads(assess, dataset.x.T), strict=True))
    scores = {name: evaluation for name, (_, evaluation) in assessed.items()}
    threshold = results.settings.threshold
    if threshold is not None and all(evaluation.threshold != threshold for evaluation in scores.values()):
        raise SettingsError(f"The scores are probabilities, so --threshold must be from 0 to 1, not {threshold:g}.")
    return replace(
        results,
        notices=[*results.notices, *shared_cautions(dataset, scores.items())],
        scores=scores,
        score_comparisons=[
            Comparison(first, second, paired_delong_p_value(assessed[first][0], assessed[second][0]))
            for first, second in combinations(assessed, 2)
        ],
    )
