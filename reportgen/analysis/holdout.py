"""The lab's method: a model fitted on the training rows and judged on the others."""

from dataclasses import dataclass, replace

from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.summary import Metrics
from reportgen.analysis.models.inference import Coefficient, deviance_and_aic, infer
from reportgen.analysis.models.logistic import Fit


@dataclass(frozen=True, kw_only=True)
class Holdout(Evaluation):
    threshold: float
    confusion: Confusion
    metrics: Metrics
    train_rows: int
    test_rows: int
    train_positives: int
    train_auc: float | None
    coefficients: dict[str, Coefficient]
    deviance: float
    aic: float


def as_holdout(test: Evaluation, train: Ranking, model: Fit) -> Holdout:
    """Add the training rows' figures to the test rows' evaluation. An undefined precision is 0, as in the lab."""
    assert test.metrics and test.confusion
    metrics = replace(test.metrics, precision=test.confusion.precision_or_zero)
    deviance, aic = deviance_and_aic(model.optimum)
    return Holdout(
        **vars(replace(test, metrics=metrics)),
        train_rows=train.rows,
        test_rows=test.rows,
        train_positives=train.positives,
        train_auc=train.auc,
        coefficients=infer(model, model.optimum, groups=None).coefficients,
        deviance=deviance,
        aic=aic,
    )
