"""The analysis, step by step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen import limits
from reportgen.analysis.common import Ints, Progress, silent
from reportgen.analysis.crossval import Fold, Validator, cross_validation_of, fold_notices, out_of_fold, seed_study
from reportgen.analysis.dataset import INTERCEPT, Dataset
from reportgen.analysis.description import describe
from reportgen.analysis.evaluation import evaluate
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.holdout import holdout_of
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lesson import lesson_of
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel, final_model
from reportgen.analysis.models.fisher import Scatter, fisher_of
from reportgen.analysis.models.logistic import Fit, Model, fit, infer
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import Partition, partition
from reportgen.analysis.scores import evaluate_scores
from reportgen.analysis.validation import Validation, validate
from reportgen.errors import TableError, listed
from reportgen.notices import Notice
from reportgen.notices.model import Aliased, FisherUndefined, NothingPredictedPositive, OneClassInTest, Separation


def run(dataset: Dataset, settings: AnalysisSettings, source: Source, progress: Progress = silent) -> Results:
    results = Results(source, settings, list(dataset.notices), describe(dataset))
    if settings.scores:
        progress("Evaluating the scores")
        return with_scores(results, dataset)

    development = dataset if dataset.given_test is None else dataset.take(np.flatnonzero(~dataset.given_test))
    drawn = partition(development, settings, settings.seed)
    limits.REFIT_CELLS.enforce(development.x.size * settings.folds * (settings.seeds + 1), "The cross-validation")

    progress("Fitting the model")
    whole = require_terms(fit(development, np.arange(len(development.truth))), dataset)
    validator = Validator(development, whole, settings.working_threshold)
    folds = list(validator.folds(drawn, progress))
    results, shown = with_holdout(results, development, drawn, whole)

    warned: list[Notice] = []
    if settings.edition == "evaluation":
        progress("Validating the model")
        shown = whole
        model, validation, warned = validated_model(dataset, development, whole, folds, settings)
        results = replace(results, model=model, validation=validation)

    other_draws = (partition(development, settings, seed) for seed in range(1, settings.seeds + 1))
    return replace(
        results,
        notices=[*results.notices, *fold_notices(folds, [INTERCEPT, *dataset.terms], shown), *warned],
        cross_validation=replace(cross_validation_of(folds), closest_to_threshold=validator.closest(folds)),
        seed_study=seed_study(validator, other_draws, progress) if settings.seeds else None,
    )


def require_terms(model: Fit, dataset: Dataset) -> Fit:
    if not len(model.basis.kept):
        raise TableError(f"No predictor varies in the training rows: {listed(dataset.terms)}. Choose others.")
    return model


def fit_notices(model: Model) -> Iterator[Notice]:
    if model.separated:
        yield Separation(terms=model.separated)
    if model.aliased:
        yield Aliased(terms=model.aliased)


def with_holdout(results: Results, dataset: Dataset, drawn: Partition, whole: Fit) -> tuple[Results, Fit]:
    """The lab's method, with Fisher's axis and PCA's. Also returns the model of the training rows."""
    settings = results.settings
    threshold, is_evaluation = settings.working_threshold, settings.edition == "evaluation"
    train, test = np.flatnonzero(drawn.train), np.flatnonzero(~drawn.train)

    def groups_of(rows: Ints) -> Ints | None:
        return dataset.groups[rows] if is_evaluation and dataset.groups is not None else None

    model = require_terms(fit(dataset, train, whole), dataset)
    predicted = model.predict(dataset.x, test)
    on_train = Ranking(dataset.truth[train], model.predict(dataset.x, train).probabilities)
    on_test = Ranking(dataset.truth[test], predicted.probabilities, groups_of(test))
    evaluation = evaluate(on_test, threshold, on_train, spaced=is_evaluation, unbounded=predicted.unbounded)
    holdout = holdout_of(infer(model, dataset.terms, groups_of(train)), on_train, evaluation)

    scatter = Scatter(dataset, train, model.basis)
    fisher = fisher_of(scatter, dataset, test, on_test, threshold, spaced=is_evaluation)

    notices = [*fit_notices(whole if is_evaluation else model)]
    if holdout.roc.auc is None:
        notices.append(OneClassInTest())
    if not holdout.confusion.flagged and not is_evaluation:
        notices.append(NothingPredictedPositive())
    if fisher.direction is None:
        notices.append(FisherUndefined())
    results = replace(
        results,
        notices=[*results.notices, *notices],
        holdout=holdout,
        fisher=fisher,
        pca=scatter.pca,
        lesson=lesson_of(dataset, train, model, scatter) if not is_evaluation else None,
    )
    return results, model


def validated_model(
    dataset: Dataset, development: Dataset, whole: Fit, folds: list[Fold], settings: AnalysisSettings
) -> tuple[FinalModel, Validation, list[Notice]]:
    """What an evaluation shows, and what a reviewer would object to in it."""
    threshold = settings.working_threshold
    apparent = Ranking(development.truth, whole.predict(development.x, np.arange(len(development.truth))).probabilities)
    if dataset.given_test is None:
        evaluated = dataset
        validation = validate(evaluated, out_of_fold(folds), threshold)
    else:
        test = np.flatnonzero(dataset.given_test)
        evaluated = dataset.take(test)
        validation = validate(evaluated, whole.predict(dataset.x, test), threshold, development=apparent)
    model = final_model(development, whole, apparent.auc, settings)
    notices = [
        *cautions.model_cautions(development, model, validation),
        *cautions.dropped_rows_cautions(dataset),
        *warnings.sample_size_cautions(evaluated),
        *warnings.evaluation_cautions(None, validation, out_of_fold=dataset.given_test is None),
    ]
    return model, validation, notices


def with_scores(results: Results, dataset: Dataset) -> Results:
    scores, comparisons, notices = evaluate_scores(dataset, results.settings)
    notices += [*cautions.dropped_rows_cautions(dataset), *warnings.sample_size_cautions(dataset)]
    for name, evaluation in scores.items():
        notices += warnings.evaluation_cautions(name, evaluation)
    return replace(results, notices=[*results.notices, *notices], scores=scores, score_comparisons=comparisons)
