"""The analysis of one dataset: a lab, a fitted model's evaluation, or that of score columns."""

from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.description import describe
from reportgen.analysis.disclosure import describe_safely, withhold
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lab_analysis import with_lab
from reportgen.analysis.model_analysis import analyse_model
from reportgen.analysis.results import Results
from reportgen.analysis.sampling.partition import partition
from reportgen.analysis.scores import evaluate_scores


def run(dataset: Dataset, settings: AnalysisSettings, source: Source, progress: Progress = silent) -> Results:
    """`dataset` is one that `prepare` returned."""
    if settings.edition != "evaluation":
        return with_lab(Results(source, settings, list(dataset.notices), describe(dataset)), dataset, progress)
    if settings.scores:
        progress("Evaluating the scores")
        return withhold(analyse_scores(dataset, settings, source), dataset, folds=[])
    folds = partition(dataset.development(), settings, settings.seed).fold_rows()
    return withhold(analyse_model(dataset, settings, source, folds, progress), dataset, folds)


def analyse_scores(dataset: Dataset, settings: AnalysisSettings, source: Source) -> Results:
    scores, comparisons, notices = evaluate_scores(dataset, settings)
    notices += [*cautions.dropped_rows_cautions(dataset), *warnings.sample_size_cautions(dataset)]
    for name, evaluation in scores.items():
        notices += warnings.evaluation_cautions(name, evaluation)
    data = describe_safely(dataset)
    return Results(source, settings, [*dataset.notices, *notices], data, scores=scores, score_comparisons=comparisons)
