"""The terminal's wording of each notice."""

import sys
from collections.abc import Iterable
from typing import Any

from reportgen.cli.table_notices import TABLE_NOTICES
from reportgen.errors import listed

NOTICES = TABLE_NOTICES | {
    "separation": "separation{place}: no finite estimate for {terms}.",
    "aliased": "aliased{place}, so left out of the fit: {terms}.",
    "one_class_in_test": "the test rows hold one class only, so the AUC is undefined. Try --sampling stratified.",
    "one_class_in_fold": "not both classes{place}; an undefined metric is left out of its mean.",
    "nothing_predicted_positive": "no test row is predicted positive, so precision is 0 by convention.",
    "fisher_undefined": "Fisher's axis is undefined: a term is constant within each class, or the means are equal.",
    "few_events": "only {events} training rows in the rarer class for {term_count} term(s); {advised} each is advised.",
    "train_test_gap": "the AUC falls from {train_auc:.3f} on the training rows to {test_auc:.3f} on the test rows.",
    "target_leak": "{columns} alone nearly gives the target away. Is it known at prediction time?",
    "many_rows_dropped": "{share:.0%} of the rows were dropped, so the rest may not be representative.",
    "majority_not_beaten": "{model} is not shown to beat the majority class at this threshold (p = {p_value:.2g}).",
    "scores_clipped": "{rows} score(s) of exactly 0 or 1 from {model} were clipped for the calibration slope.",
}


def print_notices(notices: Iterable[dict[str, Any]]) -> None:
    for notice in notices:
        values = {key: listed(value) if isinstance(value, list) else value for key, value in notice.items()}
        values["missing"] = ", ".join(f"{count} in {name!r}" for name, count in notice.get("missing", {}).items())
        values["place"] = f" in fold(s) {values['folds']}" if "folds" in notice else ""
        values["model"] = repr(notice["column"]) if notice.get("column") else "the model"
        values["reason"] = notice.get("reason", "").replace("_", " ")
        print(f"Note [{notice['code']}]: {NOTICES[notice['code']].format(**values)}", file=sys.stderr)
