"""Page one's four answers. Each is decided on the rows, by one test or one family of tests.

benchmarks/simulation.py measures how often each is wrong, and docs/verdicts.md gives the rates.
"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.common import Interval
from reportgen.analysis.metrics.delong import Auc
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.summary import Kind
from reportgen.analysis.verdicts.discrimination import beats_chance
from reportgen.analysis.verdicts.heterogeneity import Departures
from reportgen.analysis.verdicts.reliability import CalibrationChecks
from reportgen.analysis.verdicts.usefulness import find_useful_range


@dataclass(frozen=True)
class Verdicts:
    discriminates: bool
    calibration: Literal["good", "poor", "unknown"]
    useful: Interval | None  # the two ends of the range of thresholds
    unequal: list[str]  # the columns whose levels differ


def judge(
    ranking: Ranking, auc: Auc | None, kind: Kind, checks: CalibrationChecks | None, departures: dict[str, Departures]
) -> Verdicts:
    """Give every verdict on one set of scores. Only probabilities have `checks`, and `departures` is by column."""
    discriminates = beats_chance(auc)
    # Noise gains at some threshold by luck, so a range is sought only for scores that discriminate.
    useful = find_useful_range(ranking) if discriminates and kind != "marker" else None
    unequal = [column for column, by_level in departures.items() if any(by_level.values())]
    return Verdicts(discriminates, checks.verdict if checks else "unknown", useful, unequal)
