"""Which of several scores has the highest AUC, and whether its lead is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.analysis.findings.significance import is_significant
from reportgen.analysis.scores import ScoreComparison

MOST_PAIRS = 15  # those of six scores, which fill half a page


@dataclass(frozen=True)
class BestScore:
    """The score of highest AUC. The others are sorted by what Holm's p-value shows of its lead over each."""

    best: str
    pairs: list[ScoreComparison]  # those to show: all of them or, if they are too many, the best score's
    tied: list[str] = field(default_factory=list)
    beaten: list[str] = field(default_factory=list)
    not_shown: list[str] = field(default_factory=list)


def find_best_score(aucs: Mapping[str, float | None], comparisons: Sequence[ScoreComparison]) -> BestScore:
    best = max(aucs, key=lambda name: aucs[name] or 0)
    its_own = [pair for pair in comparisons if best in (pair.first, pair.second)]
    found = BestScore(best, list(comparisons) if len(comparisons) <= MOST_PAIRS else its_own)
    for pair in its_own:
        other = pair.second if pair.first == best else pair.first
        if aucs[other] == aucs[best]:
            found.tied.append(other)
        elif is_significant(pair.holm_p_value):
            found.beaten.append(other)
        else:
            found.not_shown.append(other)
    return found
