"""The lab's analysis: one holdout, a cross-validation, the same with other seeds, then Fisher's axis and PCA's."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.common import Progress
from reportgen.analysis.crossval import (
    cross_validate,
    fold_notices,
    limit_refits,
    score_fold,
    study_seeds,
    summarise_folds,
)
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import evaluate
from reportgen.analysis.holdout import as_holdout
from reportgen.analysis.lesson import illustrate
from reportgen.analysis.models.fisher import Scatter, evaluate_fisher
from reportgen.analysis.models.logistic import Fit, fit, fit_all_rows, fit_notices, require_terms
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import Partition, partition
from reportgen.notices.model import FisherUndefined, NothingPredictedPositive, OneClassInTest


def with_lab(results: Results, dataset: Dataset, progress: Progress) -> Results:
    settings = results.settings
    drawn = partition(dataset, settings, settings.seed)
    limit_refits(dataset, settings.folds * (settings.seeds + 1))

    progress("Fitting the model")
    whole = fit_all_rows(dataset)
    folds, threshold = cross_validate(dataset, whole, drawn.fold_rows(), progress), settings.working_threshold
    results, trained = with_holdout(results, dataset, drawn, whole)

    other_draws = (partition(dataset, settings, seed) for seed in range(1, settings.seeds + 1))
    return replace(
        results,
        notices=[*results.notices, *fold_notices(folds, dataset.terms, trained)],
        cross_validation=summarise_folds(folds, threshold),
        seed_study=study_seeds(dataset, whole, other_draws, threshold, progress) if settings.seeds else None,
    )


def with_holdout(results: Results, dataset: Dataset, drawn: Partition, whole: Fit) -> tuple[Results, Fit]:
    """All that is fitted on the training rows and judged on the test rows. Also returns their logistic model."""
    threshold = results.settings.working_threshold
    train, test = np.flatnonzero(drawn.train), np.flatnonzero(~drawn.train)

    model = require_terms(fit(dataset, train, "statsmodels", whole))
    on_train, on_test = (score_fold(dataset, model, rows).ranking for rows in (train, test))
    evaluation = evaluate(on_test, threshold, on_train, dataset.people)
    holdout = as_holdout(evaluation, on_train, model)

    scatter = Scatter(dataset, train, model.basis)
    fisher = evaluate_fisher(scatter, dataset, test, on_test, threshold)

    notices = [*results.notices, *fit_notices(model)]
    if holdout.roc.auc is None:
        notices.append(OneClassInTest())
    if not holdout.confusion.flagged:
        notices.append(NothingPredictedPositive())
    if fisher.direction is None:
        notices.append(FisherUndefined())
    lesson = illustrate(dataset, train, model, scatter, whole)
    return replace(results, notices=notices, holdout=holdout, fisher=fisher, pca=scatter.pca, lesson=lesson), model
