"""The terminal's wording of each notice."""

import sys
from collections.abc import Iterable
from typing import Any

from reportgen.cli.table_notices import TABLE_NOTICES
from reportgen.errors import listed

NOTICES = TABLE_NOTICES | {
    "separation": "separation{place}: no finite estimate for {terms}.",
    "aliased": "aliased{place}, so left out of the fit: {terms}.",
    "one_class_in_test": "the holdout's test rows hold one class, so it has no AUC. Try --sampling stratified.",
    "one_class_in_fold": "not both classes{place}; an undefined metric is left out of its mean.",
    "nothing_predicted_positive": "no test row is predicted positive, so precision is 0 by convention.",
    "fisher_undefined": "Fisher's axis is undefined: a term is constant within each class, or the means are equal.",
    "few_events": "only {events} cases of the rarer class for {term_count} term(s); {advised} each is advised.",
    "train_test_gap": "the AUC falls from {train_auc:.3f} on the fitted rows to {test_auc:.3f} on unseen ones.",
    "target_leak": "{columns} alone nearly gives the target away. Is it known at prediction time?",
    "many_rows_dropped": "{share:.0%} of the rows were dropped, so the rest may not be representative.",
    "dropped_rows_differ": "{dropped_share:.1%} of the dropped rows are positive, and {kept_share:.1%} of the rest.",
    "few_events_to_judge": "the evaluation rests on {events} cases of the rarer class; {advised} are advised.",
    "miscalibrated": "the probabilities of {model} cannot be taken at face value: {faults}.",
    "no_net_benefit": "{model} does no better than treating everyone or no one {where}.",
    "probability_backwards": "{model} is higher for the negative class. Is it the probability of the other class?",
    "markers_turned": "low values of {columns} point to the positive class, and were read so.",
    "threshold_not_applied": (
        "the threshold {threshold:g} was not applied to {columns}, as it may be on another scale. "
        "Give each its own, with threshold under [columns.NAME] in a project file."
    ),
    "scores_clipped": "{rows} score(s) of exactly 0 or 1 from {model} were clipped for the calibration slope.",
}


def print_notices(notices: Iterable[dict[str, Any]]) -> None:
    for notice in notices:
        values = {key: listed(value) if isinstance(value, list) else value for key, value in notice.items()}
        values["missing"] = ", ".join(f"{count} in {name!r}" for name, count in notice.get("missing", {}).items())
        values["place"] = f" in fold(s) {values['folds']}" if "folds" in notice else ""
        if notice.get("holdout"):
            values["place"] = " in the holdout's training rows"
        values["faults"] = ", ".join(notice.get("faults", ())).replace("_", " ")
        values["where"] = f"at the threshold {notice['threshold']:g}" if notice.get("useful") else "at any threshold"
        values["model"] = repr(notice["column"]) if notice.get("column") else "the model"
        values["reason"] = notice.get("reason", "").replace("_", " ")
        print(f"Note [{notice['code']}]: {NOTICES[notice['code']].format(**values)}", file=sys.stderr)
