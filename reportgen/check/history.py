"""What each format of results.json changed, so that a reference from an earlier release can still be checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen.snapshot import Snapshot, section, stored_format

Applies = Callable[[dict[str, Any]], object]  # Given a report's settings, it says whether such a report is concerned.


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
    """What a format did to a path, which is written as in a [check] table, except that a notice goes by its code."""

    format_version: int
    kind: str  # "retired" or "redefined"
    path: str
    applies: Applies


def changed(
    version: int, kind: str, paths: str, applies: Applies = lambda settings: True, under: str = ""
) -> list[Change]:
    """The same change to each of these `paths`, under each of the prefixes. Spaces separate them."""
    return [Change(version, kind, start + path, applies) for start in under.split() or [""] for path in paths.split()]


EVALUATIONS = "validation. scores.*."
# The parts of an evaluation that list points, whose number and places depend on the rule of disclosure.
POINTS = (
    "roc.false_positive_rate roc.sensitivity precision_recall.recall precision_recall.precision calibration.bins "
    "distribution thresholds"
)

# What a release adds needs no line: the older file lacks it.
CHANGES = [
    *changed(2, "retired", "notices.majority_not_beaten"),
    *changed(2, "retired", "notices.nothing_predicted_positive", is_evaluation),
    # A small lab has its study of seeds by default.
    *changed(2, "redefined", "settings.seeds"),
    # The working threshold takes its place among the others.
    *changed(2, "redefined", "holdout.thresholds", has_threshold_between_hundredths),
    # These now describe the model fitted on all the rows.
    *changed(2, "redefined", "few_events train_test_gap separation aliased scores_clipped", is_evaluation, "notices."),
    # Intervals and tests now allow for the groups that were given.
    *changed(2, "redefined", "*_ci *p_value *.std_error *.z", is_grouped_evaluation),
    # Their points now lie several rows apart, so that none discloses a row.
    *changed(2, "redefined", POINTS, is_evaluation, "holdout. fisher. scores.*."),
    # An evaluation has one estimate, and no longer runs the lab's.
    *changed(3, "retired", "holdout", is_evaluation),
    *changed(3, "retired", "fisher pca seed_study notices.one_class_in_test notices.fisher_undefined", is_evaluation),
    # The first two were also given for the holdout's fit. The others follow verdicts, which one test now decides.
    *changed(
        3, "redefined", "separation aliased miscalibrated no_net_benefit few_events_to_judge", is_evaluation, "notices."
    ),
    # Points lie five people apart, the histogram stops short of the extremes, and a rare class has finer steps.
    *changed(3, "redefined", f"{POINTS} youden at_prevalence decision calibration.curve", is_evaluation, EVALUATIONS),
    # With few groups, intervals use Student's law, and none is narrower than that of independent rows.
    *changed(3, "redefined", "*_ci *p_value", is_grouped_evaluation, f"{EVALUATIONS} score_comparisons."),
    # A 0/1 predictor is counted too.
    *changed(3, "redefined", "data.variables.*.counts data.variables.*.shares"),
    # An AUC is taken within the folds, so its tests are too. The sample's size is judged by other criteria.
    *changed(4, "redefined", "roc.auc roc.auc_ci by.*.auc by.*.auc_ci verdicts", fits_a_model, "validation."),
    *changed(4, "redefined", "notices.few_events notices.train_test_gap", fits_a_model),
    # The level and the slope are tested together, as are a column's subgroups. The rows with no level are a subgroup.
    *changed(
        4,
        "redefined",
        "calibration_checks verdicts.calibration verdicts.unequal by.*.stands_out",
        is_evaluation,
        EVALUATIONS,
    ),
    *changed(4, "redefined", "notices.miscalibrated notices.no_net_benefit", is_evaluation),
    *changed(4, "redefined", "*.calibration.left_out"),
    # Thresholds that follow the ROC curve are chosen in another way.
    *changed(4, "redefined", f"{POINTS} youden decision calibration.curve", is_evaluation, EVALUATIONS),
    *changed(4, "retired", "notices.rows_grouped.stems"),
]


def nearest_options(reference: Snapshot) -> dict[str, Any]:
    """The options with which today's default model comes nearest to that of an older reference."""
    settings, version = section(reference, "settings"), stored_format(reference)
    if version >= 4 or not fits_a_model(settings):
        return {}
    options = {"no_penalty": True, "sampling": settings.get("sampling", "simple"), "repeats": 1}
    return options if version == 3 else options | {"complete_rows": True, "straight": True}


def changes_between(older: Snapshot, newer: Snapshot) -> list[Change]:
    """The changes of those formats that concern a report such as the older one."""
    crossed, settings = range(stored_format(older) + 1, stored_format(newer) + 1), section(older, "settings")
    changes = [change for change in CHANGES if change.format_version in crossed and change.applies(settings)]
    # A path that was redefined and then retired is simply gone.
    return sorted(changes, key=lambda change: change.kind != "retired")
