"""An evaluation's model: fitted on the development rows, then judged on rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.common import Floats, Ints, Progress
from reportgen.analysis.crossval import (
    Fold,
    Validator,
    fold_notices,
    limit_refits,
    out_of_fold,
    summarise_folds,
)
from reportgen.analysis.dataset import Dataset, Variable, encode
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import FinalModel, final_model
from reportgen.analysis.models.linearity import LinearityTests, PValues, choose_curves
from reportgen.analysis.models.logistic import Fit, Model, fit, fit_notices, require_terms
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import partition
from reportgen.analysis.validation import validate
from reportgen.notices import Notice
from reportgen.threads import in_threads


def with_model(results: Results, dataset: Dataset, fold_rows: Sequence[Ints], progress: Progress) -> Results:
    settings, development = results.settings, dataset.development()
    limit_refits(development, len(fold_rows))
    evaluated = dataset if dataset.given_test is None else dataset.take(np.flatnonzero(dataset.given_test))

    progress("Fitting the model")
    fitted = fit_and_cross_validate(development, fold_rows, settings, progress)

    progress("Validating the model")
    if dataset.given_test is None:
        validation = validate(evaluated, out_of_fold(fitted.folds), settings.working_threshold)
    else:
        predicted = fitted.model.predict(encode(fitted.variables, evaluated.values), evaluated.all_rows)
        validation = validate(evaluated, predicted, settings.working_threshold, development=fitted.apparent)

    notices = [
        *results.notices,
        *fitted.notices,
        *cautions.model_cautions(development, fitted.summary, validation),
        *cautions.dropped_rows_cautions(dataset),
        *warnings.sample_size_cautions(evaluated),
        *warnings.evaluation_cautions(None, validation),
    ]
    folds = summarise_folds(fitted.folds, settings.working_threshold)
    return replace(results, notices=notices, model=fitted.summary, validation=validation, cross_validation=folds)


@dataclass(frozen=True)
class FittedModel:
    """What is kept of the fits. Their design matrices, which are as large as the table, are not."""

    variables: tuple[Variable, ...]  # with the curves that were chosen
    model: Model
    summary: FinalModel
    apparent: Ranking  # of the rows that were fitted
    folds: list[Fold]
    notices: list[Notice]


def fit_and_cross_validate(
    dataset: Dataset, fold_rows: Sequence[Ints], settings: AnalysisSettings, progress: Progress
) -> FittedModel:
    linearity, curves_by_fold = run_linearity_tests(dataset, fold_rows, settings)
    dataset = dataset.with_curves(choose_curves(linearity, settings))
    whole = require_terms(fit(dataset, dataset.all_rows), dataset)
    folds = cross_validate(dataset, whole, fold_rows, curves_by_fold, settings.working_threshold, progress)
    apparent = Ranking(dataset.truth, whole.predict(dataset.term_values, dataset.all_rows).probabilities)
    return FittedModel(
        variables=dataset.variables,
        model=Model(whole.log_odds, whole.aliased, whole.separated, whole.separating),
        summary=final_model(dataset, whole, linearity, apparent.auc, settings),
        apparent=apparent,
        folds=folds,
        notices=[*fit_notices(whole), *fold_notices(folds, dataset.terms, whole)],
    )


def run_linearity_tests(
    dataset: Dataset, fold_rows: Sequence[Ints], settings: AnalysisSettings
) -> tuple[PValues, list[frozenset[str]]]:
    """The tests on all the rows, and the curves that the fit without each fold chooses by its own tests."""
    if not any(variable.knots for variable in dataset.variables):
        return {}, [frozenset()] * len(fold_rows)
    tests = LinearityTests(dataset)
    on_all_rows = tests.p_values()
    if settings.straight:  # no test decides a shape, so the folds need none
        return on_all_rows, [choose_curves(on_all_rows, settings)] * len(fold_rows)
    by_fold = in_threads(tests.p_values, fold_rows, dataset.cells)
    return on_all_rows, [choose_curves(p_values, settings) for p_values in by_fold]


def cross_validate(
    dataset: Dataset,
    whole: Fit,
    fold_rows: Sequence[Ints],
    curves_by_fold: Sequence[frozenset[str]],
    threshold: float,
    progress: Progress,
) -> list[Fold]:
    """A fold's fit starts from the fit of the same terms on all rows, so folds that chose alike are done together."""
    shown = {variable.name for variable in dataset.variables if variable.is_curved}
    folds: dict[int, Fold] = {}
    for curves in dict.fromkeys(curves_by_fold):
        curved = dataset if curves == shown else dataset.with_curves(curves)
        validator = Validator(curved, whole if curves == shown else fit(curved, curved.all_rows), threshold)
        alike = {number: rows for number, rows in enumerate(fold_rows) if curves_by_fold[number] == curves}
        folds |= zip(alike, validator.hold_out_each(list(alike.values()), progress), strict=True)
    return [folds[number] for number in range(len(fold_rows))]


def predictor(dataset: Dataset, results: Results) -> Callable[[Sequence[Floats]], Floats]:
    """The report's model, as a function from the values of each variable to probabilities.

    Results hold no more than they publish, so the model is fitted again. In a lab, it is the training rows' model.
    """
    settings, development = results.settings, dataset.development()
    if results.model:
        development = development.with_curves([name for name, each in results.model.variables.items() if each.knots])
    model = fit(development, development.all_rows)
    if not results.model:
        model = fit(development, np.flatnonzero(partition(development, settings, settings.seed).train), model)

    def predict(values: Sequence[Floats]) -> Floats:
        probabilities = model.predict(encode(development.variables, values), np.arange(len(values[0]))).probabilities
        if settings.complete_rows or not results.model:
            probabilities[np.isnan(values).any(axis=0)] = np.nan
        return probabilities

    return predict
