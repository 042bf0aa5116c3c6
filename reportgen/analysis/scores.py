"""Score columns from any model: what kind each is, how good, and which is better."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.analysis.common import Floats, Interval
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import Evaluation, evaluate
from reportgen.analysis.inputs import DEFAULT_THRESHOLD, AnalysisSettings, ColumnChoices
from reportgen.analysis.metrics.delong import auc_difference, auc_interval
from reportgen.analysis.metrics.histogram import Histogram
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.verdicts import MarkersTurned, ThresholdNotApplied
from reportgen.threads import in_threads


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    difference: float | None
    difference_ci: Interval | None
    delong_p_value: float | None
    holm_p_value: float | None


def kind_of(name: str, values: Floats, chosen: ColumnChoices) -> str:
    """A column within [0, 1] is a probability, unless it is said to be a marker or to be bad when low."""
    could_be_probability = values.min() >= 0 and values.max() <= 1 and chosen.direction != "low"
    if chosen.kind == "probability" and not could_be_probability:
        raise SettingsError(
            f"{name!r} is said to be a probability, so it must lie from 0 to 1 and be high for the positive class. "
            'Mend the column, or give it kind = "marker".'
        )
    is_probability = could_be_probability and chosen.kind != "marker"
    if is_probability and not 0 <= (chosen.threshold or 0) <= 1:
        raise SettingsError(
            f"{name!r} is a probability, so its threshold must be from 0 to 1, not {chosen.threshold:g}."
        )
    return "probability" if is_probability else "marker"


def takers_of(threshold: float, columns: Mapping[str, Floats], kinds: Mapping[str, str]) -> list[str]:
    """The columns that a threshold given for no column in particular is surely meant for.

    Probabilities share a scale. Markers do not, so one takes it only if no other has values on both sides of it.
    """
    probabilities = [name for name in columns if kinds[name] == "probability"]
    if 0 <= threshold <= 1 and "probability" in kinds.values():
        return probabilities
    if columns and len(probabilities) == len(columns):
        raise SettingsError(f"The scores are probabilities, so the threshold must be from 0 to 1, not {threshold:g}.")
    spanning = [name for name, values in columns.items() if values.min() <= threshold <= values.max()]
    return spanning if len(spanning) == 1 else []


def opposite(value: float | None) -> float | None:
    return None if value is None else 0.0 - value


def on_own_scale(negated: Evaluation) -> Evaluation:
    """A marker for which low is bad is evaluated as its opposite, so it is positive strictly under a threshold."""
    counts, best = negated.distribution, negated.youden
    return replace(
        negated,
        direction="low",
        threshold=opposite(negated.threshold),
        youden=replace(best, threshold=opposite(best.threshold), round_threshold=opposite(best.round_threshold)),
        distribution=Histogram(
            [0.0 - edge for edge in counts.edges[::-1]], counts.negatives[::-1], counts.positives[::-1]
        ),
        thresholds=tuple(replace(cut, threshold=0.0 - cut.threshold) for cut in reversed(negated.thresholds)),
    )


def ranks_backwards(ranking: Ranking) -> bool:
    interval = auc_interval(ranking)
    return interval is not None and interval[1] < 0.5


def compare(rankings: Mapping[str, Ranking]) -> list[Comparison]:
    """Every pair, with the p-values corrected for their number. Holm (1979). R: `p.adjust(p, "holm")`."""
    from statsmodels.stats.multitest import multipletests

    pairs = list(combinations(rankings, 2))
    differences = [auc_difference(rankings[first], rankings[second]) for first, second in pairs]
    p_values = [each.p_value for each in differences if each.p_value is not None]
    corrected = iter(multipletests(p_values, method="holm")[1].tolist() if p_values else [])
    return [
        Comparison(*pair, each.value, each.interval, each.p_value, None if each.p_value is None else next(corrected))
        for pair, each in zip(pairs, differences, strict=True)
    ]


def evaluate_scores(
    dataset: Dataset, settings: AnalysisSettings
) -> tuple[dict[str, Evaluation], list[Comparison], list[Notice]]:
    columns = dict(zip(dataset.terms, dataset.x.T, strict=True))
    kinds = {name: kind_of(name, values, settings.column(name)) for name, values in columns.items()}
    open_columns = {name: values for name, values in columns.items() if settings.column(name).threshold is None}
    takers = [] if settings.threshold is None else takers_of(settings.threshold, open_columns, kinds)

    def assess(name: str) -> tuple[Ranking, Evaluation]:
        kind, chosen = kinds[name], settings.column(name)
        threshold = settings.threshold if name in takers else chosen.threshold
        if threshold is None and kind == "probability":
            threshold = DEFAULT_THRESHOLD
        ranking = Ranking(dataset.truth, columns[name], dataset.groups)
        is_low = chosen.direction == "low" or (kind == "marker" and not chosen.direction and ranks_backwards(ranking))
        if is_low:
            ranking, threshold = Ranking(dataset.truth, np.negative(columns[name]), dataset.groups), opposite(threshold)
        evaluation = evaluate(
            ranking, threshold, ranking, kind=kind, spaced=True, in_full=True, subgroups=dataset.subgroups
        )
        return ranking, on_own_scale(evaluation) if is_low else evaluation

    assessed = dict(zip(columns, in_threads(assess, columns), strict=True))
    scores = {name: evaluation for name, (_, evaluation) in assessed.items()}
    notices: list[Notice] = []
    if turned := [name for name in scores if scores[name].direction == "low" and not settings.column(name).direction]:
        notices.append(MarkersTurned(columns=turned))
    if settings.threshold is not None and (spared := [name for name in scores if scores[name].threshold is None]):
        notices.append(ThresholdNotApplied(columns=spared, threshold=settings.threshold))
    return scores, compare({name: ranking for name, (ranking, _) in assessed.items()}), notices
