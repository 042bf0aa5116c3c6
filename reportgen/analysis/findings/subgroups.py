"""What a report says of one column's subgroups."""

from dataclasses import dataclass
from typing import get_args

from reportgen.analysis.common import Interval
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.metrics.delong import interval_or_none
from reportgen.analysis.verdicts.heterogeneity import Departure


@dataclass(frozen=True)
class SubgroupFindings:
    auc_ci: dict[str, Interval | None]  # by level
    standing_out: dict[Departure, list[str]]  # the levels that depart from the others in each way
    is_unequal: bool
    is_compared: bool  # whether at least two levels could be compared
    not_compared: list[str]


def describe_subgroups(evaluation: Evaluation, column: str) -> SubgroupFindings:
    levels = evaluation.by[column]
    not_compared = [name for name, level in levels.items() if level.stands_out is None]
    return SubgroupFindings(
        auc_ci={
            name: None if evaluation.curves_withheld else interval_or_none(level.auc_ci)
            for name, level in levels.items()
        },
        standing_out={
            way: [name for name, level in levels.items() if way in (level.stands_out or ())]
            for way in get_args(Departure)
        },
        is_unequal=any(level.stands_out for level in levels.values()),
        is_compared=len(not_compared) < len(levels),
        not_compared=not_compared,
    )
