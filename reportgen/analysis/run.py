"""The analysis of one dataset: a lab, a fitted model's evaluation, or that of score columns."""

from dataclasses import replace

from reportgen.analysis.common import Floats, Progress, silent
from reportgen.analysis.crossval import out_of_fold
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.description import describe
from reportgen.analysis.disclosure import describe_safely, withhold
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lab_analysis import with_lab
from reportgen.analysis.model_analysis import with_model
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import repeated_folds
from reportgen.analysis.scores import evaluate_scores
from reportgen.analysis.training import train
from reportgen.threads import one_blas_thread


def run(dataset: Dataset, settings: AnalysisSettings, source: Source, progress: Progress = silent) -> Results:
    """`dataset` is one that `prepare` returned."""
    data = describe_safely(dataset) if settings.is_evaluation else describe(dataset, dataset.values)
    results = Results(source, settings, list(dataset.notices), data)
    with one_blas_thread():
        if not settings.is_evaluation:
            return with_lab(results, dataset, progress)
        if settings.scores:
            progress("Evaluating the scores")
            return withhold(with_scores(results, dataset), dataset, folds=[])
        repeats = repeated_folds(dataset.development(), settings)
        folds = [rows for repeat in repeats for rows in repeat]
        return withhold(with_model(results, dataset, repeats, progress), dataset, folds)


def with_scores(results: Results, dataset: Dataset) -> Results:
    scores, comparisons, notices = evaluate_scores(dataset, results.settings)
    notices += [*cautions.dropped_rows_cautions(dataset), *warnings.sample_size_cautions(dataset)]
    for name, evaluation in scores.items():
        notices += warnings.evaluation_cautions(name, evaluation, results.settings)
    return replace(results, notices=[*results.notices, *notices], scores=scores, score_comparisons=comparisons)


def out_of_fold_probabilities(dataset: Dataset, settings: AnalysisSettings) -> Floats:
    """Those of the development rows. Results hold no more than they publish, so the folds are fitted again."""
    development = dataset.development()
    with one_blas_thread():
        return out_of_fold(train(development, repeated_folds(development, settings), settings, silent).typical_folds)
