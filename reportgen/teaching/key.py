"""The teacher's key.xlsx: one row of answers for each student."""

import datetime
import io
from collections.abc import Sequence

import xlsxwriter

from reportgen.analysis.lesson import BOUNDARY_THRESHOLDS
from reportgen.analysis.results import Results
from reportgen.teaching.roster import Student

Answers = dict[str, float | None]
METRICS = ("accuracy", "sensitivity", "specificity", "precision", "balanced_accuracy", "no_information_rate")


def answers_of(results: Results) -> Answers:
    """Every number that the statement asks for."""
    holdout, validation, fisher, pca = results.holdout, results.cross_validation, results.fisher, results.pca
    assert holdout and validation and fisher and pca
    answers: Answers = {"seed": results.settings.seed, **vars(holdout.confusion)}
    answers |= {name: getattr(holdout.metrics, name) for name in (*METRICS, "accuracy_p_value")}
    answers["auc"] = holdout.roc.auc
    for name, bounds in (("accuracy", holdout.metrics.accuracy_ci), ("auc", holdout.roc.auc_ci)):
        answers[f"{name}_low"], answers[f"{name}_high"] = bounds or (None, None)
    answers |= {
        "cv_accuracy": validation.accuracy,
        "cv_majority_accuracy": validation.majority_accuracy,
        "positives": results.data.positives,
        "negatives": results.data.negatives,
        "prevalence": results.data.prevalence,
        "train_rows": holdout.train_rows,
        "test_rows": holdout.test_rows,
    }
    for threshold in BOUNDARY_THRESHOLDS:
        answers[f"recall_at_{threshold}"] = holdout.at(threshold).sensitivity
        answers[f"precision_at_{threshold}"] = holdout.at(threshold).precision or 0.0
    answers |= {f"coefficient:{term}": each.estimate for term, each in holdout.coefficients.items()}
    for name, axis in (("fisher", fisher), ("pca", pca)):
        answers[f"{name}_criterion"] = axis.criterion
        answers |= {f"{name}:{term}": weight for term, weight in (axis.direction or {}).items()}
    return answers


def key_workbook(id_names: Sequence[str], rows: Sequence[tuple[Student, Answers]]) -> bytes:
    columns = list(dict.fromkeys(name for _, answers in rows for name in answers))
    header = [*id_names, *columns, "folder"]
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same class gives the same bytes
        sheet = book.add_worksheet("key")
        bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        lines = ([*each.cells, *map(answers.get, columns), each.folder] for each, answers in rows)
        table: list[Sequence[object]] = [header, *lines]
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):  # never write(), which would make a formula of =name
                    sheet.write_string(row, column, cell, as_text if row else bold)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.freeze_panes(1, len(id_names))
        sheet.autofit()
    return buffer.getvalue()
