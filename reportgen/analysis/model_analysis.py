"""An evaluation's model: fitted on the development rows, then judged on rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.common import Floats, Ints, Progress
from reportgen.analysis.crossval import Fold, Validator, fold_notices, limit_refits, out_of_fold, summarise_folds
from reportgen.analysis.dataset import Dataset, encode
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.final import final_model
from reportgen.analysis.models.linearity import LinearityTests, PValues, choose_curves
from reportgen.analysis.models.logistic import Fit, fit, fit_notices, require_terms
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import partition
from reportgen.analysis.validation import validate


def with_model(results: Results, dataset: Dataset, fold_rows: Sequence[Ints], progress: Progress) -> Results:
    settings, development = results.settings, dataset.development()
    limit_refits(development, len(fold_rows))

    progress("Fitting the model")
    linearity, curves_by_fold = test_linearity(development, fold_rows, settings)
    curves = choose_curves(linearity, settings)
    development = development.with_curves(curves)
    whole = require_terms(fit(development, development.all_rows), development)
    folds = cross_validate(development, whole, fold_rows, curves_by_fold, settings.working_threshold, progress)

    progress("Validating the model")
    apparent = Ranking(development.truth, whole.predict(development.term_values, development.all_rows).probabilities)
    if dataset.given_test is None:
        evaluated = dataset
        validation = validate(evaluated, out_of_fold(folds), settings.working_threshold)
    else:
        evaluated = dataset.take(np.flatnonzero(dataset.given_test)).with_curves(curves)
        predicted = whole.predict(evaluated.term_values, evaluated.all_rows)
        validation = validate(evaluated, predicted, settings.working_threshold, development=apparent)
    model = final_model(development, whole, linearity, apparent.auc, settings)

    notices = [
        *results.notices,
        *fit_notices(whole),
        *fold_notices(folds, development.terms, whole),
        *cautions.model_cautions(development, model, validation),
        *cautions.dropped_rows_cautions(dataset),
        *warnings.sample_size_cautions(evaluated),
        *warnings.evaluation_cautions(None, validation),
    ]
    cross_validation = summarise_folds(folds, settings.working_threshold)
    return replace(results, notices=notices, model=model, validation=validation, cross_validation=cross_validation)


def test_linearity(
    dataset: Dataset, fold_rows: Sequence[Ints], settings: AnalysisSettings
) -> tuple[PValues, list[frozenset[str]]]:
    """The tests on all the rows, and the curves that the fit without each fold chooses by its own tests."""
    if not any(variable.knots for variable in dataset.variables):
        return {}, [frozenset()] * len(fold_rows)
    tests = LinearityTests(dataset)
    on_all_rows = tests.p_values()
    if settings.straight:  # no test decides a shape, so the folds need none
        return on_all_rows, [choose_curves(on_all_rows, settings)] * len(fold_rows)
    return on_all_rows, [choose_curves(p_values, settings) for p_values in map(tests.p_values, fold_rows)]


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
