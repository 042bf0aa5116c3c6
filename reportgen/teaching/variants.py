"""A quiz's variants: each has rows of its own, and answers on which R and Python agree."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.dataset import INTERCEPT, Dataset
from reportgen.analysis.inputs import Source
from reportgen.analysis.models.logistic import fit
from reportgen.analysis.sampling.partition import partition
from reportgen.build import Build, compute
from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, SettingsError, TableError, listed
from reportgen.render.page import Renderer
from reportgen.render.templating.questions import AT_THRESHOLD, Question
from reportgen.resolve import resolve
from reportgen.teaching.roster import seed_of

MOST_DRAWS = 100
NEAR = 1e-7  # R's glm stops about this close to the exact probabilities
TIED = 1e-12  # log-odds this close differ by rounding alone


class UnfitError(Exception):
    """Why a draw cannot be a variant."""


@dataclass(frozen=True)
class Variant:
    number: int
    build: Build
    questions: Sequence[Question]


def draw_variant(settings: Settings, dataset: Dataset, source: Source, renderer: Renderer, number: int) -> Variant:
    """The first fit draw among this variant's own seeds, so that asking for more variants changes none."""
    for draw in range(MOST_DRAWS):
        seeded = replace(settings, seed=seed_of(settings.seed, "variant", number, draw))
        try:
            build = build_for_answers(seeded, dataset, source)
            refuse_unstable_model(build)
            questions = [each for each in renderer.questions(build.document, "quiz") if each.in_quiz]
            refuse_unstable_answers(build, questions)
        except (UnfitError, SettingsError, TableError) as error:
            reason = error
        except ReportgenError as error:
            raise type(error)(f"For variant {number} (seed {seeded.seed}): {error}") from error
        else:
            return Variant(number, build, questions)
    raise SettingsError(f"None of {MOST_DRAWS} draws gives variant {number} sound answers. In the last one: {reason}")


def build_for_answers(settings: Settings, dataset: Dataset, source: Source) -> Build:
    """The statement that these settings give, without the work that only the solution's prose and figures need."""
    build = compute(replace(settings, edition="statement", seeds=0), dataset, source, draw=False)
    unchanged = resolve(settings, build.dataset)  # the questions, and so their numbers, depend on `seeds`
    return replace(build, results=replace(build.results, settings=unchanged))


def refuse_unstable_model(build: Build, in_folds: bool = False) -> None:
    """Where an estimate is infinite or not unique, each program stops at a value of its own."""
    for notice in build.results.notices:
        if notice["code"] not in ("separation", "aliased") or ("folds" in notice) != in_folds:
            continue
        terms = [term for term in notice["terms"] if term != INTERCEPT]
        if notice["code"] == "separation":
            raise UnfitError(f"the terms {listed(terms)} separate the classes. Use --exclude, or raise --sample.")
        # A term that is aliased on all rows is left out of every fit, and the question says so.
        if in_folds or terms != fit(build.dataset, np.arange(len(build.dataset.truth))).aliased:
            raise UnfitError(f"the terms {listed(terms)} are aliased in some fits only. Use --exclude.")


def refuse_unstable_answers(build: Build, questions: Sequence[Question]) -> None:
    answers = [(question.number, answer) for question in questions for answer in question.answers]
    for number, answer in answers:
        if answer.value is None:
            raise UnfitError(f"{answer.path}, which question {number} asks for, is undefined. Use more rows.")
    paths = [answer.path for _, answer in answers]
    validation = build.results.cross_validation
    if validation and any(path.startswith("cross_validation.") for path in paths):
        refuse_unstable_model(build, in_folds=True)
        if validation.closest_to_threshold < NEAR:
            raise UnfitError("in a fold, a probability equals the threshold. Choose another --threshold.")
    if has_near_ties(build, paths):
        raise UnfitError("a test row's probability all but equals a threshold, or another row's. Use more predictors.")


def has_near_ties(build: Build, paths: Collection[str]) -> bool:
    """Rounding would then decide a row's predicted class, or its rank in the AUC."""
    holdout, settings = build.results.holdout, build.results.settings
    assert holdout
    kept = [term in holdout.coefficients for term in build.dataset.terms]
    test = build.dataset.x[~partition(build.dataset, settings, settings.seed).train][:, kept]
    intercept, *slopes = (coefficient.estimate for coefficient in holdout.coefficients.values())
    log_odds = np.sort(np.unique(test, axis=0) @ np.array(slopes) + intercept)
    thresholds = [holdout.threshold, *(float(each) for path in paths for each in AT_THRESHOLD.findall(path))]
    gaps = np.subtract.outer(1 / (1 + np.exp(-log_odds)), thresholds)
    return bool((np.abs(gaps) < NEAR).any() or (np.diff(log_odds) < TIED).any())
