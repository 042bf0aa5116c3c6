"""The final model, judged on rows that it has not seen."""

from dataclasses import dataclass

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import Evaluation, evaluate
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.summary import Metrics
from reportgen.analysis.models.logistic import Prediction
from reportgen.analysis.verdicts import Verdicts


@dataclass(frozen=True, kw_only=True)
class Validation(Evaluation):
    method: str  # "cross_validation" for out-of-fold probabilities, "test" for a given test set
    verdicts: Verdicts
    threshold: float
    confusion: Confusion
    metrics: Metrics


def validate(rows: Dataset, prediction: Prediction, threshold: float, development: Ranking | None = None) -> Validation:
    """Evaluate the model's probabilities for these rows, which are out of fold or else those of a given test set.

    With a test set, `development` ranks the rows that were fitted, and Youden's threshold is chosen on those.
    """
    ranking = Ranking(rows.truth, prediction.probabilities, rows.groups)
    evaluation = evaluate(
        ranking,
        threshold,
        tuned_on=development or ranking,
        people=rows.people,
        in_full=True,
        subgroups=rows.subgroups,
        unbounded=prediction.unbounded,
        out_of_fold=development is None,
    )
    return Validation(**vars(evaluation), method="test" if development else "cross_validation")
