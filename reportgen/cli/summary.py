"""The main results, as the terminal shows them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reportgen.cli.notices import print_notices

if TYPE_CHECKING:
    from reportgen.analysis.evaluation import Evaluation
    from reportgen.build import Build


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def evaluation_lines(title: str, evaluation: "Evaluation") -> Iterator[str]:
    bounds = evaluation.roc.auc_ci
    yield f"{title}: AUC {figure(evaluation.roc.auc)}" + (f" [{bounds[0]:.3f}, {bounds[1]:.3f}]" if bounds else "")
    if evaluation.calibration and evaluation.decision:
        yield f"  calibration slope {figure(evaluation.calibration.slope)}"
    if evaluation.confusion and evaluation.metrics:
        counts = ", ".join(f"{name} {count}" for name, count in vars(evaluation.confusion).items())
        yield f"  at threshold {evaluation.threshold:g}: {counts}"
        rates = ("accuracy", "sensitivity", "specificity", "balanced_accuracy")
        yield "  " + ", ".join(
            f"{name.replace('_', ' ')} {figure(getattr(evaluation.metrics, name))}" for name in rates
        )


def print_summary(build: "Build") -> None:
    from reportgen.config.project import is_builtin

    results, settings = build.results, build.settings
    if settings.project and not is_builtin(settings.project):
        print(f"Using {settings.project}")
    if results.source.sheet:
        print(f"Sheet {results.source.sheet!r}")
    print(f"{results.data.rows_used:,} rows; positive class: {results.settings.target} = {results.settings.positive}")
    if settings.edition != "statement":
        for name, evaluation in (results.scores or {}).items():
            print(*evaluation_lines(name, evaluation), sep="\n")
        if results.validation:
            rows = "Given test set" if results.validation.method == "test" else f"Out of fold, {settings.folds} folds"
            print(*evaluation_lines(f"{rows} ({results.validation.rows:,} rows)", results.validation), sep="\n")
        elif results.holdout and results.cross_validation:
            print(
                *evaluation_lines(f"Holdout ({results.holdout.test_rows:,} test rows)", results.holdout),
                sep="\n",
            )
            print(f"Cross-validated accuracy ({settings.folds} folds): {figure(results.cross_validation.accuracy)}")
    print_notices([*results.notices, *build.dataset.private_notices])
