"""The final model, judged on rows that it has not seen."""

from dataclasses import dataclass

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.summary import Metrics
from reportgen.analysis.verdicts import Verdicts


@dataclass(frozen=True, kw_only=True)
class Validation(Evaluation):
    method: str  # "cross_validation" for out-of-fold probabilities, "test" for a given test set
    repeats: int | None
    verdicts: Verdicts
    threshold: float
    confusion: Confusion
    metrics: Metrics
