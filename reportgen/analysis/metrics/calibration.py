"""Whether probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.common import Floats, Interval, normal_interval
from reportgen.analysis.dataset import SMALLEST_AGGREGATE
from reportgen.analysis.metrics.confusion import clopper_pearson
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.newton import climb

CLIP = 1e-6
MOST_BINS = 10
ROWS_PER_BIN = 15
WARM_UP_SCORES = 5_000


@dataclass(frozen=True)
class Bin:
    rows: int
    predicted: float
    observed: float
    observed_ci: Interval | None


@dataclass(frozen=True)
class Calibration:
    slope: float | None
    slope_ci: Interval | None
    intercept: float | None
    intercept_ci: Interval | None
    clipped: int
    bins: list[Bin]


def brier(ranking: Ranking) -> float:
    errors = np.diff(ranking.tp) * (1 - ranking.scores) ** 2 + np.diff(ranking.fp) * ranking.scores**2
    return float(errors.sum() / len(ranking.truth))


def bins_of(ranking: Ranking) -> list[Bin]:
    """Bins of about equal size, from the lowest scores up. Tied rows share a bin."""
    flagged, total = ranking.flagged, len(ranking.truth)
    count = min(max(total // ROWS_PER_BIN, 2), MOST_BINS)
    cuts = [0]
    for cut in np.searchsorted(flagged, np.arange(1, count) * total // count):
        if min(flagged[cut] - flagged[cuts[-1]], total - flagged[cut]) >= SMALLEST_AGGREGATE:
            cuts.append(cut)
    edges = [*cuts, len(ranking.scores)]
    sums = np.add.reduceat(ranking.scores * np.diff(flagged), cuts)
    columns = zip(np.diff(flagged[edges]).tolist(), np.diff(ranking.tp[edges]).tolist(), sums.tolist(), strict=True)
    bins = [Bin(rows, mass / rows, hits / rows, clopper_pearson(hits, rows)) for rows, hits, mass in columns]
    return bins[::-1] if total >= SMALLEST_AGGREGATE else []


def recalibrate(logits: Floats, hits: Floats, rows: Floats, free: int) -> tuple[Floats, Floats]:
    """Fit `hits / rows ~ a + (1 + b) · logits`. With one free parameter, b stays 0."""
    design = np.stack([np.ones_like(logits), logits])[:free]

    def height(params: Floats) -> float:
        odds = logits + params @ design
        return float(hits @ odds - rows @ (np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))))

    def slopes(params: Floats) -> tuple[Floats, Floats]:
        odds = logits + params @ design
        tail = np.exp(-np.abs(odds))
        expected = rows * np.where(odds > 0, 1, tail) / (1 + tail)
        return design @ (hits - expected), design * (rows * tail / (1 + tail) ** 2) @ design.T

    start = np.zeros(free)
    if len(logits) > 10 * WARM_UP_SCORES:
        # Pooling neighbouring scores gives nearly the answer, so that few steps see them all.
        cuts = np.arange(0, len(logits), len(logits) // WARM_UP_SCORES)
        pooled_logits, pooled_hits, pooled_rows = (np.add.reduceat(v, cuts) for v in (logits * rows, hits, rows))
        start, _ = recalibrate(pooled_logits / pooled_rows, pooled_hits, pooled_rows, free)
    return climb(height, slopes, start)


def calibration_of(ranking: Ranking) -> Calibration:
    scores = ranking.scores
    hits, rows = np.diff(ranking.tp).astype(float), np.diff(ranking.flagged).astype(float)
    certain = (scores == 0) | (scores == 1)
    clipped = np.where(certain, np.clip(scores, CLIP, 1 - CLIP), scores)
    logits = np.log(clipped / (1 - clipped))

    def estimate(free: int, shift: float) -> tuple[float, Interval]:
        params, information = recalibrate(logits, hits, rows, free)
        value = float(params[-1] + shift)
        return value, normal_interval(value, np.sqrt(np.linalg.pinv(information)[-1, -1]))

    positive, negative = logits.compress(hits > 0), logits.compress(hits < rows)
    both_classes = len(positive) and len(negative)
    # Scores that order the classes without overlap have no finite slope.
    overlap = both_classes and positive.min() < negative.max() and negative.min() < positive.max()
    slope, slope_ci = estimate(2, shift=1) if overlap else (None, None)
    intercept, intercept_ci = estimate(1, shift=0) if both_classes else (None, None)
    return Calibration(slope, slope_ci, intercept, intercept_ci, int(rows[certain].sum()), bins_of(ranking))
