"""The plain CSV that the listings read."""

import numpy as np

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.sampling.partition import partition

TABLE_FILE = "donnees.csv"


def added_columns(dataset: Dataset) -> tuple[str, str]:
    """The names of the columns that hold a row's side and its fold, unlike any of the table's own."""
    taken = {dataset.target, *(variable.name for variable in dataset.variables)}
    side, fold = "partie", "pli"
    while {side, fold} & taken:
        side, fold = f"{side}_tp", f"{fold}_tp"
    return side, fold


def students_table(dataset: Dataset, settings: AnalysisSettings) -> bytes:
    """The used columns of the complete rows. numpy cannot draw R's rows, so the split and the folds come too."""
    import pandas as pd

    drawn = partition(dataset, settings, settings.seed)
    side, fold = added_columns(dataset)
    columns = {dataset.target: np.where(dataset.truth, dataset.classes.positive, dataset.classes.negative)}
    for variable, values in dataset.columns():
        whole = (values % 1 == 0).all() and np.abs(values).max() < 2**31
        codes = values.astype(int) if whole else values
        columns[variable.name] = (
            np.array(variable.levels, dtype=object).take(codes.astype(int)) if variable.levels else codes
        )
    columns |= {side: np.where(drawn.train, "apprentissage", "test"), fold: drawn.fold + 1}
    return str(pd.DataFrame(columns).to_csv(index=False, lineterminator="\n")).encode()
