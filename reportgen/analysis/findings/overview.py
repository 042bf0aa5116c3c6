"""All the findings of the evaluation edition, as its templates receive them."""

import math
from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.dataset import Variable
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.findings.best_score import BestScore, find_best_score
from reportgen.analysis.findings.model import ModelFindings, model_findings
from reportgen.analysis.findings.one_score import ScoreFindings, describe_score
from reportgen.analysis.findings.thresholds import Origin, ReportedPoint, missed_class
from reportgen.analysis.results import Results
from reportgen.analysis.verdicts.heterogeneity import Departure


@dataclass(frozen=True)
class EvaluationFindings:
    judged: list[ScoreFindings]  # the fitted model, or each score column
    out_of_fold: bool
    missed_by_default: Literal["positives", "negatives"] | None  # why the report leaves the default threshold
    model: ModelFindings | None
    lead: BestScore | None  # if there are several scores

    def of(self, column: str) -> ScoreFindings:
        """The findings on the score of this name."""
        return next(each for each in self.judged if each.column == column)

    def is_compared(self, column: str) -> bool:
        """Whether the subgroups of this column could be compared, for one score at least."""
        return any(each.by[column].is_compared for each in self.judged)

    @property
    def only(self) -> ScoreFindings | None:
        """The fitted model, or a score that is evaluated alone."""
        return None if self.lead else self.judged[0]

    @property
    def has_curves(self) -> bool:
        """Whether figures are drawn. A curve that keeps only its ends would pass for a real one."""
        return not self.judged[0].evaluation.curves_withheld

    @property
    def probabilities(self) -> list[ScoreFindings]:
        return [each for each in self.judged if each.kind == "probability"]

    @property
    def with_benefit(self) -> list[ScoreFindings]:
        """The scores that have a net benefit: probabilities, and the results of a test."""
        return [each for each in self.judged if each.kind != "marker"]

    @property
    def markers(self) -> list[str | None]:
        return [each.column for each in self.judged if each.kind == "marker"]

    @property
    def binaries(self) -> list[str | None]:
        return [each.column for each in self.judged if each.kind == "binary"]

    @property
    def without_threshold(self) -> list[str | None]:
        return [each.column for each in self.judged if not each.point]

    @property
    def idle_by_default(self) -> list[str | None]:
        """The probabilities that are useful at some thresholds, but not at the one taken for want of a choice."""
        return [
            each.column
            for each in self.probabilities
            if each.useful and each.point and each.point.origin != "chosen" and each.point.benefit != "better"
        ]

    @property
    def shared_point(self) -> ReportedPoint | None:
        """The point of the first score that has a net benefit, if all of those are read at the same threshold."""
        points = [each.point for each in self.with_benefit if each.point]
        return points[0] if len({point.threshold for point in points}) == 1 else None

    @property
    def benefit_decimals(self) -> int:
        """The decimals of a net benefit: enough for three digits of the prevalence, which is the highest it can be."""
        first = self.judged[0].evaluation
        return 2 - math.floor(math.log10(first.positives / first.rows))

    @property
    def uneven(self) -> dict[str, dict[Departure, list[str]]]:
        """For each column whose subgroups fare differently, the levels that stand out, for one score at least."""
        found: dict[str, dict[Departure, list[str]]] = {}
        for each in self.judged:
            for column, subgroups in each.by.items():
                for way, levels in subgroups.standing_out.items() if subgroups.is_unequal else ():
                    known = found.setdefault(column, {}).setdefault(way, [])
                    known += [level for level in levels if level not in known]
        return found


def evaluation_findings(results: Results, variables: tuple[Variable, ...]) -> EvaluationFindings:
    settings, validation, scores = results.settings, results.validation, results.scores or {}
    evaluations: list[tuple[str | None, Evaluation]] = [(None, validation)] if validation else [*scores.items()]

    # If the default threshold fails one score, all leave it together, so that they can still be compared.
    missed_classes = (missed_class(each) for name, each in evaluations if not settings.is_chosen(each.threshold, name))
    missed = next(filter(None, missed_classes), None)
    otherwise: Origin = "prevalence" if missed else "default"
    aucs = {name: each.roc.auc for name, each in scores.items()}
    return EvaluationFindings(
        judged=[
            describe_score(name, index, each, "chosen" if settings.is_chosen(each.threshold, name) else otherwise)
            for index, (name, each) in enumerate(evaluations)
        ],
        out_of_fold=validation is not None and validation.method == "cross_validation",
        missed_by_default=missed,
        model=model_findings(results, variables) if validation else None,
        lead=find_best_score(aucs, results.score_comparisons) if results.score_comparisons else None,
    )
