"""What each format of results.json changed, so that a reference from an earlier release can still be checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.snapshot import Snapshot, section, stored_format, stored_notices


def is_evaluation(settings: dict[str, Any]) -> bool:
    return settings.get("edition") == "evaluation"


def fits_a_model(settings: dict[str, Any]) -> bool:
    return is_evaluation(settings) and not settings.get("scores")


def is_grouped_evaluation(settings: dict[str, Any]) -> bool:
    return is_evaluation(settings) and bool(settings.get("group"))


def has_threshold_between_hundredths(settings: dict[str, Any]) -> bool:
    """Whether the working threshold falls between the whole hundredths that the table of thresholds lists."""
    threshold = settings.get("threshold")
    return isinstance(threshold, float) and threshold != round(threshold, 2)


@dataclass(frozen=True)
class Change:
    """What one format did to one path, which is written as in a [check] table, except that a notice goes by its code.

    `applies` is given the settings of a report, and says whether such a report is concerned.
    """

    format_version: int
    kind: Literal["retired", "redefined"]
    path: str
    applies: Callable[[dict[str, Any]], bool] = lambda settings: True
    replacement: str = ""  # The path that takes the place of a retired one, if any does.


EVALUATIONS = ("validation", "scores.*")
# The parts of an evaluation that list points, whose number and places depend on the rule of disclosure.
POINTS = (
    "roc.false_positive_rate",
    "roc.sensitivity",
    "precision_recall.recall",
    "precision_recall.precision",
    "calibration.bins",
    "distribution",
    "thresholds",
)

# What a release adds needs no line: the older file lacks it.
CHANGES = [
    Change(2, "retired", "notices.majority_not_beaten"),
    Change(2, "retired", "notices.nothing_predicted_positive", is_evaluation),
    # A small lab has its study of seeds by default.
    Change(2, "redefined", "settings.seeds"),
    # The working threshold takes its place among the others.
    Change(2, "redefined", "holdout.thresholds", has_threshold_between_hundredths),
    # These now describe the model fitted on all the rows.
    *(
        Change(2, "redefined", f"notices.{code}", is_evaluation)
        for code in ("few_events", "train_test_gap", "separation", "aliased", "scores_clipped")
    ),
    # Intervals and tests now allow for the groups that were given.
    *(Change(2, "redefined", path, is_grouped_evaluation) for path in ("*_ci", "*p_value", "*.std_error", "*.z")),
    # Their points now lie several rows apart, so that none discloses a row.
    *(
        Change(2, "redefined", f"{evaluation}.{points}", is_evaluation)
        for evaluation in ("holdout", "fisher", "scores.*")
        for points in POINTS
    ),
    # An evaluation has one estimate, and no longer runs the lab's.
    # The first line that covers a path gives its replacement, so the most specific come first.
    Change(3, "retired", "holdout.coefficients", is_evaluation, "model.coefficients"),
    Change(3, "retired", "holdout.deviance", is_evaluation, "model.deviance"),
    Change(3, "retired", "holdout.aic", is_evaluation, "model.aic"),
    Change(3, "retired", "holdout.train_auc", is_evaluation, "model.apparent_auc"),
    Change(3, "retired", "holdout.train_rows", is_evaluation, "model.rows"),
    Change(3, "retired", "holdout.train_positives", is_evaluation, "model.positives"),
    Change(3, "retired", "holdout.test_rows", is_evaluation, "validation.rows"),
    Change(3, "retired", "holdout", is_evaluation, "validation"),
    *(
        Change(3, "retired", path, is_evaluation)
        for path in ("fisher", "pca", "seed_study", "notices.one_class_in_test", "notices.fisher_undefined")
    ),
    # These were also given for the holdout's fit.
    *(Change(3, "redefined", f"notices.{code}", is_evaluation) for code in ("separation", "aliased")),
    # Points lie five people apart, the histogram stops short of the extremes, and a rare class has finer steps.
    *(
        Change(3, "redefined", f"{evaluation}.{points}", is_evaluation)
        for evaluation in EVALUATIONS
        for points in (*POINTS, "youden", "at_prevalence", "decision", "calibration.curve")
    ),
    # Each verdict is now decided by one test, and these notices follow the verdicts.
    *(
        Change(3, "redefined", f"notices.{code}", is_evaluation)
        for code in ("miscalibrated", "no_net_benefit", "few_events_to_judge")
    ),
    # With few groups, intervals use Student's law, and none is narrower than that of independent rows.
    *(
        Change(3, "redefined", f"{part}.*{ending}", is_grouped_evaluation)
        for part in (*EVALUATIONS, "score_comparisons")
        for ending in ("_ci", "p_value")
    ),
    # A 0/1 predictor is counted too.
    *(Change(3, "redefined", f"data.variables.*.{key}") for key in ("counts", "shares")),
    # An AUC is taken within the folds, so its tests are too. The sample's size is judged by other criteria.
    *(
        Change(4, "redefined", path, fits_a_model)
        for path in (
            "validation.roc.auc",
            "validation.roc.auc_ci",
            "validation.by.*.auc",
            "validation.by.*.auc_ci",
            "validation.verdicts",
            "notices.few_events",
            "notices.train_test_gap",
        )
    ),
    # The level and the slope are tested together, as are a column's subgroups. The rows with no level are a subgroup.
    *(
        Change(4, "redefined", f"{evaluation}.{part}", is_evaluation)
        for evaluation in EVALUATIONS
        for part in ("calibration_checks", "verdicts.calibration", "verdicts.unequal", "by.*.stands_out")
    ),
    *(Change(4, "redefined", f"notices.{code}", is_evaluation) for code in ("miscalibrated", "no_net_benefit")),
    Change(4, "redefined", "*.calibration.left_out"),
    Change(4, "retired", "notices.rows_grouped.stems"),
]

# By format, the notices that show a mended fault at work. The numbers that the mending moves are true differences,
# and these words give their cause.
MENDED = {
    2: {
        "rows_grouped": "rows that share an identifier stay together, and intervals allow for it",
        "copies_grouped": "copies of a row stay together",
        "levels_pooled": "levels of under five rows are pooled",
        "markers_turned": "a marker for which low values are bad is turned round",
        "threshold_not_applied": "a threshold is not applied to a score on another scale",
        "aliased": "a term that the others nearly explain is left out",
        "separation": "a value that depended on where the optimiser stopped is now its limit, or undefined",
    },
    3: {
        "levels_pooled": "rare levels are counted in people, and a pool of under five joins another level",
        "scores_clipped": "probabilities of exactly 0 or 1 are left out of the calibration's fit, and not clipped",
        "copies_grouped": "an interval over grouped rows is never narrower than one over independent rows",
        "nearly_constant": "a predictor that differs for under five people is taken as constant",
    },
    4: {
        "copies_grouped": "copies are found among columns of few values too",
        "separation": "a probability that separation makes certain is now exactly 0 or 1",
    },
}
OTHER_FAULTS = "the reference is from an earlier release (the changelog lists the mended faults that move numbers)"


def nearest_options(reference: Snapshot) -> dict[str, Any]:
    """The options with which today's default model comes nearest to that of an older reference."""
    settings, version = section(reference, "settings"), stored_format(reference)
    if version >= 4 or not fits_a_model(settings):
        return {}
    options = {"no_penalty": True, "sampling": settings.get("sampling", "simple"), "repeats": 1}
    return options if version == 3 else options | {"complete_rows": True, "straight": True}


def formats_crossed(older: Snapshot, newer: Snapshot) -> range:
    """The format versions that came after the older snapshot's, up to the newer one's."""
    return range(stored_format(older) + 1, stored_format(newer) + 1)


def changes_between(older: Snapshot, newer: Snapshot) -> list[Change]:
    """The changes of those formats that concern a report such as the older one."""
    crossed, settings = formats_crossed(older, newer), section(older, "settings")
    changes = [change for change in CHANGES if change.format_version in crossed and change.applies(settings)]
    # A path that was redefined and then retired is simply gone.
    return sorted(changes, key=lambda change: change.kind != "retired")


def mended_faults(reference: Snapshot, current: Snapshot) -> list[str]:
    """The likely causes of a difference from a reference that has an older format."""
    crossed, codes = formats_crossed(reference, current), [notice.get("code") for notice in stored_notices(current)]
    causes = [cause for version in crossed for code, cause in MENDED[version].items() if code in codes]
    return [f"a fault was mended: {cause}" for cause in causes] or ([OTHER_FAULTS] if crossed else [])
