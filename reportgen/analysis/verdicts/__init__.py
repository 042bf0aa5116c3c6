"""Page one's four answers. Each is decided on the rows, by one test or one family of tests.

benchmarks/simulation.py measures how often each is wrong, and docs/verdicts.md gives the rates.
"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import Interval
from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.metrics.delong import Auc, FoldRankings
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import Recalibration
from reportgen.analysis.metrics.summary import Kind
from reportgen.analysis.verdicts.discrimination import beats_chance
from reportgen.analysis.verdicts.heterogeneity import Departures, Level, compare_levels, rank_levels
from reportgen.analysis.verdicts.reliability import CalibrationChecks, check_calibration
from reportgen.analysis.verdicts.usefulness import find_useful_range


@dataclass(frozen=True)
class Verdicts:
    discriminates: bool
    calibration: Literal["good", "poor", "unknown"]
    useful: Interval | None  # the two ends of the range of thresholds
    unequal: list[str]  # the columns whose levels differ


@dataclass(frozen=True)
class Judgement:
    """The verdicts, with the reasons that a report gives for them."""

    verdicts: Verdicts
    calibration_checks: CalibrationChecks | None
    levels: dict[str, dict[str, Level]]  # by column, then by level
    departures: dict[str, Departures]  # by column


def judge(
    ranking: Ranking,
    auc: Auc | None,
    kind: Kind,
    recalibration: Recalibration | None,
    subgroups: tuple[Subgroups, ...] = (),
    folds: FoldRankings | None = None,
) -> Judgement:
    """Decide every verdict on one set of scores. Only probabilities have a `recalibration`."""
    discriminates = beats_chance(auc)
    checks = check_calibration(ranking, recalibration, out_of_fold=bool(folds)) if recalibration else None
    # Noise gains at some threshold by luck, so a range is sought only for scores that discriminate.
    useful = find_useful_range(ranking) if discriminates and kind != "marker" else None
    levels = {column.name: rank_levels(ranking, column, folds) for column in subgroups}
    departures = compare_levels(levels, recalibration, subgroups)
    unequal = [column for column, by_level in departures.items() if any(by_level.values())]
    verdicts = Verdicts(discriminates, checks.verdict if checks else "unknown", useful, unequal)
    return Judgement(verdicts, checks, levels, departures)
