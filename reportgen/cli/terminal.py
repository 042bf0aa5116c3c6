"""What the commands print: progress, notices and the summary."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from reportgen.errors import listed
from reportgen.output import Saved

if TYPE_CHECKING:
    from reportgen.analysis.evaluation import Evaluation
    from reportgen.build import Build

NOTICES = {
    "columns_left_out": "left out {columns}: {reason}.",
    "levels_merged": "levels that differ only by letter case or a final period were merged in {columns}.",
    "rows_dropped": "dropped {rows} incomplete row(s). Missing cells: {missing}.",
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


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself on a terminal. A pipe gets nothing."""
    shown, last = "", 0.0

    def show(step: str) -> None:
        nonlocal shown, last
        same_stage = step.partition(":")[0] == shown.partition(":")[0]
        if sys.stderr.isatty() and not (same_stage and time.monotonic() - last < 0.1):
            print(f"\r{step:<{len(shown)}}\r{step}", end="", file=sys.stderr, flush=True)
            shown, last = step, time.monotonic()

    try:
        yield lambda step: show(f"{step}…")
    finally:
        if shown:
            show("")


def print_notices(notices: Iterable[dict[str, Any]]) -> None:
    for notice in notices:
        values = {key: listed(value) if isinstance(value, list) else value for key, value in notice.items()}
        values["missing"] = ", ".join(f"{count} in {name!r}" for name, count in notice.get("missing", {}).items())
        values["place"] = f" in fold(s) {values['folds']}" if "folds" in notice else ""
        values["model"] = repr(notice["column"]) if notice.get("column") else "the model"
        values["reason"] = notice.get("reason", "").replace("_", " ")
        print(f"Note [{notice['code']}]: {NOTICES[notice['code']].format(**values)}", file=sys.stderr)


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def evaluation_lines(title: str, evaluation: "Evaluation") -> Iterator[str]:
    bounds = evaluation.roc.auc_ci
    yield f"{title}: AUC {figure(evaluation.roc.auc)}" + (f" [{bounds[0]:.3f}, {bounds[1]:.3f}]" if bounds else "")
    if evaluation.confusion and evaluation.metrics:
        counts = ", ".join(f"{name} {count}" for name, count in vars(evaluation.confusion).items())
        yield f"  at threshold {evaluation.threshold:g}: {counts}"
        rates = ("accuracy", "sensitivity", "specificity", "balanced_accuracy")
        yield "  " + ", ".join(
            f"{name.replace('_', ' ')} {figure(getattr(evaluation.metrics, name))}" for name in rates
        )


def print_summary(build: "Build") -> None:
    from reportgen.project import is_builtin

    results, settings = build.results, build.settings
    if settings.project and not is_builtin(settings.project):
        print(f"Using {settings.project}")
    if results.source.sheet:
        print(f"Sheet {results.source.sheet!r}")
    print(f"{results.data.rows_used:,} rows; positive class: {results.settings.target} = {results.settings.positive}")
    if settings.edition != "statement":
        for name, evaluation in (results.scores or {}).items():
            print(*evaluation_lines(name, evaluation), sep="\n")
        if results.holdout and results.cross_validation:
            print(
                *evaluation_lines(f"Holdout ({results.holdout.test_rows:,} test rows)", results.holdout),
                sep="\n",
            )
            print(f"Cross-validated accuracy ({settings.folds} folds): {figure(results.cross_validation.accuracy)}")
    print_notices(results.notices)


def print_saved(saved: Saved, written: bool = True) -> None:
    for verb, paths in (("Replaced", saved.replaced), ("Removed", saved.removed)):
        if paths:
            print(f"{verb} from an earlier build: {listed(map(str, paths), 6)}")
    for path in saved.written if written else ():
        print(f"Wrote {path}")
