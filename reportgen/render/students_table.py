"""donnees.csv: the plain CSV that students get, and that the listings and a teacher's code read."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.sampling.partition import partition
from reportgen.text import FORMULA, SIGNED_NUMBER

TABLE_FILE = "donnees.csv"
BLOCK_ROWS = 10_000  # Rows are written in blocks, since their cells take much more memory as Python objects.


def added_columns(dataset: Dataset, words: Mapping[str, str]) -> tuple[str, str]:
    """Name the two columns that give a row's side of the split and its fold, unlike any that the table has."""
    taken = {dataset.target, *(variable.name for variable in dataset.variables), *dataset.also}
    side, fold = words["side_column"], words["fold_column"]
    while {side, fold} & taken:
        side, fold = side + words["column_suffix"], fold + words["column_suffix"]
    return side, fold


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if re.match(FORMULA, text) and not re.match(SIGNED_NUMBER, text) else text


def format_column(values: NDArray[Any]) -> NDArray[Any]:
    """Return a column for the file: text is made safe, whole numbers lose their decimals, and NaN is left empty."""
    if values.dtype.kind != "f":
        return np.array([as_cell(each) if isinstance(each, str) else each for each in values], dtype=object)
    is_missing = np.isnan(values)
    known = np.where(is_missing, 0, values)
    are_whole = np.abs(known).max() < 2**31 and not (known % 1).any()
    numbers = known.astype(int) if are_whole else values
    return np.where(is_missing, "", numbers.astype(object)) if is_missing.any() else numbers


def students_table(dataset: Dataset, settings: AnalysisSettings, words: Mapping[str, str]) -> bytes:
    """Write the used columns of the complete rows, then the split and the folds, which the listings read there."""
    negative, positive = as_cell(dataset.classes.negative), as_cell(dataset.classes.positive)
    columns = {dataset.target: np.where(dataset.truth, positive, negative)}
    for variable, values in dataset.columns():
        levels = format_column(np.array(variable.levels, dtype=object))
        columns[variable.name] = levels.take(values.astype(int)) if variable.levels else format_column(values)
    columns |= {name: format_column(values) for name, values in dataset.also.items() if name not in columns}
    if not settings.scores:
        drawn = partition(dataset, settings, settings.seed)
        side, fold = added_columns(dataset, words)
        columns |= {side: np.where(drawn.train, words["side_train"], words["side_test"]), fold: drawn.fold + 1}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    for start in range(0, len(dataset.truth), BLOCK_ROWS):
        block = [values[start : start + BLOCK_ROWS].tolist() for values in columns.values()]
        writer.writerows(zip(*block, strict=True))
    return text.getvalue().encode()
