"""Notices on the rows and terms that the model is given, and on its fits."""

from typing import Any

from reportgen.notices import Notice


class RowsDropped(Notice, code="rows_dropped", place="data"):
    rows: int
    missing: dict[str, int]
    text = "dropped {rows} incomplete row(s). Missing cells: {missing}."

    def shown_values(self) -> dict[str, Any]:
        return {**self, "missing": ", ".join(f"{count} in {name!r}" for name, count in self["missing"].items())}


class LevelsLost(Notice, code="levels_lost", place="data", gravity=32):
    column: str
    levels: list[str]
    text = "every row of {column!r} with the level(s) {levels} was dropped, so the results say nothing of them."


class ManyRowsDropped(Notice, code="many_rows_dropped", place="data", gravity=30):
    share: float
    text = "{share:.0%} of the rows were dropped, so the rest may not be representative."


class DroppedRowsDiffer(Notice, code="dropped_rows_differ", place="data", gravity=25):
    rows: int
    dropped_share: float
    kept_share: float
    p_value: float
    text = "{dropped_share:.1%} of the dropped rows are positive, and {kept_share:.1%} of the rest."


class LevelsPooled(Notice, code="levels_pooled", place="data"):
    columns: list[str]
    text = "levels of under five people were pooled as '(other)' in {columns}."


class RareLevels(Notice, code="rare_levels", place="terminal"):
    column: str
    levels: list[str]
    text = "the rare levels of {column!r}, which the report does not name: {levels}."


class NearlyConstant(Notice, code="nearly_constant", place="data"):
    column: str
    text = "{column!r} has one value for all but four people at most, so it is taken as constant."


class ReferencePassedOver(Notice, code="reference_passed_over", place="data"):
    column: str
    reference: str
    text = "the declared reference of {column!r} has too few rows or a single class, so {reference!r} is the reference."


class UnseenLevels(Notice, code="unseen_levels", place="data", gravity=20):
    column: str
    rows: int
    levels: list[str]
    counted_as: str
    text = "{rows} test row(s) have a level of {column!r} that no development row has, and count as {counted_as!r}."


class Separation(Notice, code="separation", place="model", gravity=60):
    terms: list[str]
    text = "separation: no finite estimate for {terms}."


class SeparationInFolds(Notice, code="separation", place="folds"):
    terms: list[str]
    folds: list[int]
    text = "separation in fold(s) {folds}: no finite estimate for {terms}."


class Aliased(Notice, code="aliased", place="model"):
    terms: list[str]
    text = "aliased, so left out of the fit: {terms}."


class AliasedInFolds(Notice, code="aliased", place="folds"):
    terms: list[str]
    folds: list[int]
    text = "aliased in fold(s) {folds}, so left out of the fit: {terms}."


class OneClassInFold(Notice, code="one_class_in_fold", place="folds"):
    folds: list[int]
    text = "not both classes in fold(s) {folds}; an undefined metric is left out of its mean."


class OneClassInTest(Notice, code="one_class_in_test", place="roc"):
    text = "the holdout's test rows hold one class, so it has no AUC. Try --sampling stratified."


class NothingPredictedPositive(Notice, code="nothing_predicted_positive", place="metrics"):
    text = "no test row is predicted positive, so precision is 0 by convention."


class FisherUndefined(Notice, code="fisher_undefined", place="fisher"):
    text = "Fisher's axis is undefined: a term is constant within each class, or the means are equal."


class NotStraight(Notice, code="not_straight", place="model", gravity=57):
    columns: list[str]
    text = "the effect of {columns} is clearly not a straight line, though the settings make it one."


class FewEvents(Notice, code="few_events", place="model", gravity=40):
    events: int
    term_count: int
    advised: int
    text = "only {events} cases of the rarer class for {term_count} term(s); {advised} each is advised."


class TrainTestGap(Notice, code="train_test_gap", place="model", gravity=45):
    train_auc: float
    test_auc: float
    text = "the AUC falls from {train_auc:.3f} on the fitted rows to {test_auc:.3f} on unseen ones."


class TargetLeak(Notice, code="target_leak", place="model", gravity=80):
    columns: list[str]
    auc: float
    text = "{columns} alone nearly gives the target away. Is it known at prediction time?"
