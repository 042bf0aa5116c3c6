"""An evaluation's model: fitted on the development rows, then judged on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.added_value import added_value, p_value_of_added_terms
from reportgen.analysis.common import Ints, Progress
from reportgen.analysis.crossval import fold_notices, out_of_fold, summarise_folds
from reportgen.analysis.dataset import Dataset, encode
from reportgen.analysis.evaluation import evaluate
from reportgen.analysis.findings import cautions, warnings
from reportgen.analysis.metrics.delong import Auc, FoldRankings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.logistic import fit_notices
from reportgen.analysis.results import Results
from reportgen.analysis.training import Trained, train
from reportgen.analysis.validation import Validation


def rank_unseen(trained: Trained, evaluated: Dataset) -> tuple[Ranking, FoldRankings | None]:
    """Rank the rows of a given test set by the model or, without one, all the rows by their out-of-fold probability."""
    if evaluated.given_test is None:
        return Ranking(evaluated.truth, out_of_fold(trained.typical_folds), evaluated.groups), trained.all_folds
    probabilities = trained.model.predict(encode(trained.variables, evaluated.values), evaluated.all_rows)
    return Ranking(evaluated.truth, probabilities, evaluated.groups), None


def with_model(results: Results, dataset: Dataset, repeats: Sequence[Sequence[Ints]], progress: Progress) -> Results:
    """`repeats` has the rows of each fold, counted among the development rows, in each repeat."""
    settings, development = results.settings, dataset.development()
    evaluated = dataset if dataset.given_test is None else dataset.take(np.flatnonzero(dataset.given_test))
    trained = train(development, repeats, settings, progress)
    progress("Validating the model")
    threshold, (ranking, folds) = settings.working_threshold, rank_unseen(trained, evaluated)
    # With a test set, Youden's threshold is chosen on the rows that were fitted.
    tuned_on = ranking if folds else trained.apparent
    evaluation = evaluate(
        ranking, threshold, tuned_on, evaluated.people, in_full=True, subgroups=evaluated.subgroups, folds=folds
    )
    method = "cross_validation" if folds else "test"
    validation = Validation(**vars(evaluation), method=method, repeats=len(repeats) if folds else None)
    notices = [
        *results.notices,
        *fit_notices(trained.model),
        *fold_notices(trained.typical_folds, list(trained.summary.coefficients), trained.model),
        *cautions.model_cautions(development, trained.summary, validation),
        *(() if folds else cautions.shift_cautions(development, evaluated)),
        *cautions.dropped_rows_cautions(dataset),
        *warnings.sample_size_cautions(evaluated),
        *warnings.evaluation_cautions(None, validation, settings),
    ]
    if settings.added:
        base = train(development.without(settings.added), repeats, settings, progress)
        base_ranking, base_folds = rank_unseen(base, evaluated.without(settings.added))
        p_value = p_value_of_added_terms(development, base.variables, settings)
        auc, base_auc = Auc.of(ranking, folds), Auc.of(base_ranking, base_folds)
        results = replace(
            results, added_value=added_value(p_value, auc, base_ranking, base_auc, evaluated.people, settings)
        )
    folds_summary = summarise_folds(trained.typical_folds, threshold)
    return replace(
        results, notices=notices, model=trained.summary, validation=validation, cross_validation=folds_summary
    )
