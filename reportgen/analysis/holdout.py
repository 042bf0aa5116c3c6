"""The model fitted on the training rows and judged on the others."""

from dataclasses import dataclass, replace

from reportgen.analysis.common import Notice, notice
from reportgen.analysis.evaluation import Evaluation, evaluate
from reportgen.analysis.metrics.confusion import Confusion, Metrics
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.models.logistic import Coefficient, Fit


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


def holdout_of(model: Fit, train: Ranking, test: Ranking, threshold: float) -> Holdout:
    evaluation = evaluate(test, threshold, tuned_on=train)
    assert evaluation.metrics
    metrics = replace(evaluation.metrics, precision=evaluation.metrics.precision or 0.0)  # the lab's convention
    return Holdout(
        **vars(replace(evaluation, metrics=metrics)),
        train_rows=len(train.truth),
        test_rows=len(test.truth),
        train_positives=train.positives,
        train_auc=train.auc,
        coefficients=model.coefficients,
        deviance=model.deviance,
        aic=model.deviance + 2 * len(model.coefficients),
    )


def holdout_notices(model: Fit, holdout: Holdout) -> list[Notice]:
    raised = [
        (model.separated, notice("separation", terms=model.separated)),
        (model.aliased, notice("aliased", terms=model.aliased)),
        (holdout.roc.auc is None, notice("one_class_in_test")),
        (not holdout.confusion.flagged, notice("nothing_predicted_positive")),
    ]
    return [each for applies, each in raised if applies]
