"""donnees.csv: the plain CSV that students get, and that the listings and a teacher's code read."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.sampling.partition import partition
from reportgen.text import FORMULA, SIGNED_NUMBER

if TYPE_CHECKING:
    import pandas as pd

TABLE_FILE = "donnees.csv"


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


def format_column(values: "pd.Series") -> "pd.Series":
    """Return a column for the file: text is made safe, and whole numbers lose their decimals."""
    if values.dtype.kind not in "fi":
        return values.map({text: as_cell(text) for text in values.dropna().unique()})
    return values.astype("Int64") if values.abs().max() < 2**31 and not (values % 1).any() else values


def students_table(dataset: Dataset, settings: AnalysisSettings, words: Mapping[str, str]) -> bytes:
    """Write the used columns of the complete rows, then the split and the folds, which the listings read there."""
    import pandas as pd

    columns = {dataset.target: np.where(dataset.truth, dataset.classes.positive, dataset.classes.negative)}
    for variable, values in dataset.columns():
        columns[variable.name] = np.take(variable.levels, values.astype(int)) if variable.levels else values
    columns |= {name: values for name, values in dataset.also.items() if name not in columns}
    if not settings.scores:
        drawn = partition(dataset, settings, settings.seed)
        side, fold = added_columns(dataset, words)
        columns |= {side: np.where(drawn.train, words["side_train"], words["side_test"]), fold: drawn.fold + 1}
    table = pd.DataFrame({as_cell(name): format_column(pd.Series(values)) for name, values in columns.items()})
    return str(table.to_csv(index=False, lineterminator="\n")).encode()
