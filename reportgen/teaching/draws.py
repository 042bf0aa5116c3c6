"""Choosing the seed of a student or a variant, so that its answers can be marked.

A draw is the sample, the split and the folds that one seed gives. It is sound when every answer is defined, and when R
and Python are sure to agree on it.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.dataset import INTERCEPT, Dataset
from reportgen.analysis.likelihood import logistic
from reportgen.analysis.models.logistic import fit_all_rows
from reportgen.analysis.sampling.partition import partition
from reportgen.build import Build, compute
from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, SettingsError, TableError, listed
from reportgen.own_code import CodeError
from reportgen.render.page import Renderer
from reportgen.render.templating.answers import AT_THRESHOLD
from reportgen.render.templating.questions import Question

NEAR = 1e-7  # R's glm stops about this close to the exact probabilities.
TIED = 1e-12  # Log-odds this close differ by rounding alone.


class UnsoundDrawError(Exception):
    """A seed gives answers that cannot be marked. The message says why, and what a teacher can do."""

    seed: int | None = None  # the first of those that were tried to give a report all the same


@dataclass(frozen=True)
class Draw:
    """The statement that one seed gives, and its questions with their answers."""

    build: Build
    questions: Sequence[Question]


def first_sound_draw(common: Build, table: Dataset, renderer: Renderer, seeds: Iterable[int], medium: str) -> Draw:
    """Return the first sound draw that these seeds give from the whole `table`, or raise UnsoundDrawError.

    `common` is the project's own build, and `medium` is "quiz" or "print".
    """
    statement = replace(common.settings, edition="statement", format=("html",))
    failure = UnsoundDrawError()
    for seed in seeds:
        try:
            build = compute_with_shared_study(replace(statement, seed=seed), table, common, draw=False)
            failure.seed = failure.seed or seed
            refuse_unstable_model(build)
            questions = [
                each for each in renderer.questions(build.document, medium) if each.in_quiz or medium != "quiz"
            ]
            refuse_unstable_answers(build, questions)
        except (UnsoundDrawError, SettingsError, TableError, CodeError) as error:
            failure.args = (str(error),)
        except ReportgenError as error:
            raise type(error)(f"With the seed {seed}: {error}") from error
        else:
            return Draw(build, questions)
    raise failure


def compute_with_shared_study(settings: Settings, table: Dataset, common: Build, draw: bool = True) -> Build:
    """Like `compute`, except that the study of seeds, which is slow, is taken from `common`."""
    build = compute(replace(settings, seeds=0), table, common.results.source, draw=draw)
    resolved = replace(build.results.settings, seeds=common.results.settings.seeds)
    results = replace(build.results, settings=resolved, seed_study=common.results.seed_study)
    return replace(build, settings=settings, results=results)


def refuse_unstable_model(build: Build, in_folds: bool = False) -> None:
    """Refuse an estimate that is infinite or not unique, since each program then stops at a value of its own.

    This looks at the holdout's model or, with `in_folds`, at those of the cross-validation.
    """
    for notice in build.results.notices:
        if notice["code"] not in ("separation", "aliased") or ("folds" in notice) != in_folds:
            continue
        terms = [term for term in notice["terms"] if term != INTERCEPT]
        if notice["code"] == "separation":
            raise UnsoundDrawError(f"the terms {listed(terms)} separate the classes. Use --exclude, or raise --sample.")
        # A term that is aliased on all rows is left out of every fit, and the question says so.
        if in_folds or terms != fit_all_rows(build.dataset).aliased:
            raise UnsoundDrawError(f"the terms {listed(terms)} are aliased in some fits only. Use --exclude.")


def refuse_unstable_answers(build: Build, questions: Sequence[Question]) -> None:
    """Refuse an answer that is undefined, or that the last digits of a probability could change."""
    answers = [(question.number, answer) for question in questions for answer in question.answers]
    for number, answer in answers:
        if not answer.is_defined:
            raise UnsoundDrawError(f"{answer.path}, which question {number} asks for, is undefined. Use more rows.")
    paths = [answer.path for _, answer in answers]
    validation = build.results.cross_validation
    if validation and any(path.startswith("cross_validation.") for path in paths):
        refuse_unstable_model(build, in_folds=True)
        if validation.closest_to_threshold < NEAR:
            raise UnsoundDrawError("in a fold, a probability equals the threshold. Choose another --threshold.")
    if has_near_ties(build, paths):
        raise UnsoundDrawError(
            "a test row's probability all but equals a threshold, or another row's. Use more predictors."
        )


def has_near_ties(build: Build, paths: Collection[str]) -> bool:
    """Tell whether rounding could decide a test row's class at a threshold that is asked for, or its rank in the AUC.

    Identical rows tie in every program, so only distinct rows are compared.
    """
    holdout, settings = build.results.holdout, build.results.settings
    assert holdout
    in_model = [term in holdout.coefficients for term in build.dataset.terms]
    test = build.dataset.x[~partition(build.dataset, settings, settings.seed).train][:, in_model]
    intercept, *slopes = (coefficient.estimate for coefficient in holdout.coefficients.values())
    log_odds = np.sort(np.unique(test, axis=0) @ np.array(slopes) + intercept)
    thresholds = [holdout.threshold, *(float(each) for path in paths for each in AT_THRESHOLD.findall(path))]
    to_thresholds = np.subtract.outer(logistic(log_odds), thresholds)
    return bool((np.abs(to_thresholds) < NEAR).any() or (np.diff(log_odds) < TIED).any())
