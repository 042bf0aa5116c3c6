"""Notices on the rows and terms that the model is given, and on its fits."""

from reportgen.notices import Notice


class RowsDropped(Notice, code="rows_dropped", place="data"):
    rows: int
    missing: dict[str, int]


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


class LevelsPooled(Notice, code="levels_pooled", place="data"):
    columns: list[str]


class RareLevels(Notice, code="rare_levels", place="terminal"):
    column: str
    levels: list[str]
    fewest: int
    counted: str  # "people" or "groups"
    text = "{column!r}: levels of under {fewest} {counted} are pooled, and not named: {levels}. See --min-people."


class NearlyConstant(Notice, code="nearly_constant", place="data"):
    column: str
    text = "{column!r} varies for too few people to be published, so it is taken as constant. See --min-people."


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


class Aliased(Notice, code="aliased", place="model"):
    terms: list[str]
    text = "aliased, so left out of the fit: {terms}."


class AliasedInFolds(Notice, code="aliased", place="folds"):
    terms: list[str]
    folds: list[int]


class OneClassInFold(Notice, code="one_class_in_fold", place="folds"):
    folds: list[int]


class OneClassInTest(Notice, code="one_class_in_test", place="roc"):
    text = "the holdout's test rows hold one class, so it has no AUC. Try --sampling stratified."


class NothingPredictedPositive(Notice, code="nothing_predicted_positive", place="metrics"):
    pass


class FisherUndefined(Notice, code="fisher_undefined", place="fisher"):
    text = "Fisher's axis is undefined: a term is constant within each class, or the means are equal."


class NotStraight(Notice, code="not_straight", place="model", gravity=57):
    columns: list[str]
    text = "the effect of {columns} is clearly not a straight line, though the settings make it one."


class Constant(Notice, code="constant", place="model"):
    columns: list[str]


class MissingInTest(Notice, code="missing_in_test", place="data", gravity=68):
    columns: list[str]
    shares: dict[str, list[float]]  # by column, the share of gaps among the development rows, then the test rows
    text = "{columns}: missing far more often in the test rows. If that is so in use too, leave it out with --exclude."


class BeyondBounds(Notice, code="beyond_bounds", place="data"):
    columns: list[str]
    rows: int


class FewEvents(Notice, code="few_events", place="model", gravity=40):
    events: int
    term_count: int
    rows: int
    rows_needed: int


class TrainTestGap(Notice, code="train_test_gap", place="model", gravity=45):
    train_auc: float
    test_auc: float


class TargetLeak(Notice, code="target_leak", place="model", gravity=80):
    columns: list[str]
    auc: float
    text = "{columns} alone nearly gives the target away. Is it known at prediction time?"
