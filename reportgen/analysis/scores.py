"""Score columns from any model: what kind each is, how good, and which is better."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.analysis.common import Floats, Interval, is_binary
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import Evaluation, evaluate
from reportgen.analysis.inputs import DEFAULT_THRESHOLD, AnalysisSettings, ColumnChoices
from reportgen.analysis.metrics.delong import Auc, compare_aucs
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.summary import Kind
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.verdicts import MarkersTurned, MayBePercent, ThresholdNotApplied
from reportgen.threads import in_threads


@dataclass(frozen=True)
class ScoreComparison:
    """The first score's AUC less the second's, with the paired test."""

    first: str
    second: str
    difference: float | None
    difference_ci: Interval | None
    delong_p_value: float | None
    holm_p_value: float | None


def kind_of(name: str, values: Floats, chosen: ColumnChoices) -> Kind:
    """A column within [0, 1] is a probability, unless it is declared a marker or said to be bad when low."""
    could_be_probability = values.min() >= 0 and values.max() <= 1 and chosen.direction != "low"
    if chosen.kind in ("probability", "percent") and not could_be_probability:
        raise SettingsError(
            f"{name!r} is said to be a risk, so it must be high for the positive class, and lie from 0 to 1 or, with "
            'kind = "percent", to 100. Mend the column or its kind, or give it kind = "marker".'
        )
    is_probability = could_be_probability and chosen.kind != "marker"
    if is_probability and not 0 <= (chosen.threshold or 0) <= 1:
        raise SettingsError(
            f"{name!r} is a probability, so its threshold must be from 0 to 1, not {chosen.threshold:g}."
        )
    if not is_probability:
        return "marker"
    return "binary" if is_binary(values) else "probability"  # The result of a test has no calibration.


def columns_meant_by(threshold: float, columns: Mapping[str, Floats], kinds: Mapping[str, Kind]) -> list[str]:
    """The columns that a threshold is surely meant for, when it was given for no column in particular.

    Probabilities share a scale. Markers do not, so one takes it only if no other has values on both sides of it.
    """
    probabilities = [name for name in columns if kinds[name] != "marker"]
    if 0 <= threshold <= 1 and set(kinds.values()) != {"marker"}:
        return probabilities
    if columns and len(probabilities) == len(columns):
        raise SettingsError(f"The scores are probabilities, so the threshold must be from 0 to 1, not {threshold:g}.")
    spanning = [name for name, values in columns.items() if values.min() <= threshold <= values.max()]
    return spanning if len(spanning) == 1 else []


def negate(value: float | None) -> float | None:
    return None if value is None else 0.0 - value  # a plain minus would turn 0 into −0


def restore_scale(negated: Evaluation) -> Evaluation:
    """A marker for which low is bad is evaluated with its sign changed. Put its thresholds back on its own scale.

    A row is then positive strictly under a threshold.
    """
    counts, best = negated.distribution, negated.youden
    return replace(
        negated,
        direction="low",
        threshold=negate(negated.threshold),
        youden=replace(best, threshold=negate(best.threshold), round_threshold=negate(best.round_threshold)),
        distribution=Histogram(
            [0.0 - edge for edge in counts.edges[::-1]], counts.negatives[::-1], counts.positives[::-1]
        ),
        thresholds=tuple(replace(cut, threshold=0.0 - cut.threshold) for cut in reversed(negated.thresholds)),
    )


def ranks_backwards(ranking: Ranking) -> bool:
    """Whether the AUC's whole interval lies under 0.5."""
    auc = Auc.of(ranking) if (ranking.auc or 0) < 0.5 else None
    return bool(auc and auc.interval and auc.interval[1] < 0.5)


def compare_pairs(aucs: Mapping[str, Auc | None]) -> list[ScoreComparison]:
    """Compare the AUCs of every pair, and correct the p-values for their number. Holm (1979). R: `p.adjust`."""
    tests = {pair: compare_aucs(aucs[pair[0]], aucs[pair[1]]) for pair in combinations(aucs, 2)}
    by_p_value = sorted((p_value, pair) for pair, (_, _, p_value) in tests.items() if p_value is not None)
    corrected, highest = {}, 0.0
    for rank, (p_value, pair) in enumerate(by_p_value):
        corrected[pair] = highest = min(max(highest, p_value * (len(by_p_value) - rank)), 1.0)
    return [ScoreComparison(pair[0], pair[1], *test, corrected.get(pair)) for pair, test in tests.items()]


def evaluate_scores(
    dataset: Dataset, settings: AnalysisSettings
) -> tuple[dict[str, Evaluation], list[ScoreComparison], list[Notice]]:
    """Evaluate each score column and compare each pair. The notices say which direction and threshold were taken."""
    columns = {variable.name: values for variable, values in dataset.columns()}
    kinds = {name: kind_of(name, values, settings.column(name)) for name, values in columns.items()}
    without_own = {name: values for name, values in columns.items() if settings.column(name).threshold is None}
    meant = [] if settings.threshold is None else columns_meant_by(settings.threshold, without_own, kinds)

    def evaluate_column(name: str) -> tuple[Auc | None, Evaluation]:
        kind, chosen = kinds[name], settings.column(name)
        threshold = settings.threshold if name in meant else chosen.threshold
        if threshold is None and kind != "marker":
            threshold = DEFAULT_THRESHOLD
        ranking = Ranking(dataset.truth, columns[name], dataset.groups)
        is_low = chosen.direction == "low" or (kind == "marker" and not chosen.direction and ranks_backwards(ranking))
        if is_low:
            ranking, threshold = Ranking(dataset.truth, np.negative(columns[name]), dataset.groups), negate(threshold)
        evaluation = evaluate(
            ranking, threshold, ranking, dataset.people, kind=kind, in_full=True, subgroups=dataset.subgroups
        )
        return Auc.of(ranking) if len(columns) > 1 else None, restore_scale(evaluation) if is_low else evaluation

    evaluated = dict(zip(columns, in_threads(evaluate_column, columns, dataset.cells), strict=True))
    scores = {name: evaluation for name, (_, evaluation) in evaluated.items()}
    notices: list[Notice] = []
    if turned := [name for name in scores if scores[name].direction == "low" and not settings.column(name).direction]:
        notices.append(MarkersTurned(columns=turned))
    markers = [name for name in scores if kinds[name] == "marker" and not settings.column(name).kind]
    if in_percent := [
        name for name in markers if name not in turned and 0 <= columns[name].min() <= columns[name].max() <= 100
    ]:
        notices.append(MayBePercent(columns=in_percent))
    if settings.threshold is not None and (spared := [name for name in scores if scores[name].threshold is None]):
        notices.append(ThresholdNotApplied(columns=spared, threshold=settings.threshold))
    return scores, compare_pairs({name: auc for name, (auc, _) in evaluated.items()}), notices
