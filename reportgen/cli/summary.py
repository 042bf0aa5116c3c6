"""The main results, as the terminal shows them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reportgen.cli.terminal import print_note, print_notices
from reportgen.config.project import is_builtin
from reportgen.errors import listed

if TYPE_CHECKING:
    from reportgen.analysis.dataset import Dataset
    from reportgen.analysis.evaluation import Evaluation
    from reportgen.analysis.results import Results
    from reportgen.build import Build


def rounded(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def evaluation_lines(title: str, evaluation: "Evaluation") -> Iterator[str]:
    bounds = evaluation.roc.auc_ci
    yield f"{title}: AUC {rounded(evaluation.roc.auc)}" + (f" [{bounds[0]:.3f}, {bounds[1]:.3f}]" if bounds else "")
    if evaluation.calibration and evaluation.decision:
        yield f"  calibration slope {rounded(evaluation.calibration.slope)}"
    if evaluation.confusion and evaluation.metrics:
        counts = ", ".join(f"{name} {count}" for name, count in vars(evaluation.confusion).items())
        yield f"  at threshold {evaluation.threshold:g}: {counts}"
        rates = ("accuracy", "sensitivity", "specificity", "balanced_accuracy")
        yield "  " + ", ".join(
            f"{name.replace('_', ' ')} {rounded(getattr(evaluation.metrics, name))}" for name in rates
        )
    if verdicts := evaluation.verdicts:
        useful = "from {:g} to {:g}".format(*verdicts.useful) if verdicts.useful else "not shown"
        discriminates = "yes" if verdicts.discriminates else "not shown"
        yield f"  discriminates: {discriminates}; calibration: {verdicts.calibration}; useful: {useful}"


def result_lines(results: "Results") -> Iterator[str]:
    folds, repeats = results.settings.folds, f"{results.settings.repeats} × " if results.settings.repeats > 1 else ""
    for name, evaluation in (results.scores or {}).items():
        yield from evaluation_lines(name, evaluation)
    if results.validation:
        rows = "Given test set" if results.validation.method == "test" else f"Out of fold, {repeats}{folds} folds"
        yield from evaluation_lines(f"{rows} ({results.validation.rows:,} rows)", results.validation)
    if added := results.added_value:
        yield f"Added value: {'shown' if added.shown else 'not shown'}; AUC {rounded(added.auc_without)} without it"
    if results.holdout and results.cross_validation:
        yield from evaluation_lines(f"Holdout ({results.holdout.test_rows:,} test rows)", results.holdout)
        yield f"Cross-validated accuracy ({folds} folds): {rounded(results.cross_validation.accuracy)}"


def print_reading(dataset: "Dataset") -> None:
    """No rule can tell a key or a survey's weight from a measurement, so show what each column became."""
    from reportgen.table.columns.kinds import REASONS

    lines = {
        "Quantities": [repr(each.name) for each in dataset.variables if not each.levels],
        "Levels": [f"{each.name!r} ({len(each.levels)})" for each in dataset.variables if each.levels],
    }
    for notice in dataset.notices:
        if notice.code == "columns_left_out":
            lines[f"Left out, as each {REASONS[notice['reason']]}"] = list(map(repr, notice["columns"]))
    for title, names in lines.items():
        if names:
            print(f"{title}: {', '.join(names)}", flush=True)
    print_notices(dataset.private_notices)


def print_lab_reading(build: "Build") -> None:
    from reportgen.render.program import rare_levels

    print_reading(build.dataset)
    for name, levels in rare_levels(build.dataset, build.results.settings).items():
        print_note(
            f"{name!r} has the rare level(s) {listed(levels)}, which a fit may lack, so students' code takes a "
            "precaution. To avoid it, merge them with another level in the table, or use --exclude."
        )


def print_summary(build: "Build") -> None:
    results, settings = build.results, build.settings
    if settings.project and not is_builtin(settings.project):
        print(f"Using {settings.project}")
    for path in sorted({settings.table, settings.test} & settings.outside, key=str):
        print(f"Read {path}, which lies outside the project's folder.")
    if results.source.sheet:
        print(f"Sheet {results.source.sheet!r}")
    dropped = f", once {results.data.rows_dropped:,} incomplete ones are dropped" if results.data.rows_dropped else ""
    positive = f"{results.settings.target} = {results.settings.positive}"
    print(f"{results.data.rows_used:,} rows{dropped}; positive class: {positive}")
    if results.holdout:
        print_lab_reading(build)
    else:
        print_reading(build.dataset)
    if settings.edition != "statement":
        print(*result_lines(results), sep="\n")
    print_notices(results.notices)
    # In TOML, a line that is added at the end of a project file belongs to the last heading.
    for name, column in settings.columns.items():
        if column.threshold is not None and not settings.scores:
            print_note(f"the threshold under [columns.{name}] is not used. The model's own goes above any [heading].")
