"""The probabilities that a report's model gives to new rows."""

from pathlib import Path

import pandas as pd

from reportgen.analysis.model_analysis import predictor
from reportgen.build import Build
from reportgen.errors import SettingsError
from reportgen.table.new_rows import read_new_rows
from reportgen.table.variables import as_column, values_for
from reportgen.threads import one_blas_thread


class Predictor:
    """Called with a table, it returns the probability of each row."""

    def __init__(self, build: Build) -> None:
        if build.settings.scores:
            raise SettingsError("Score columns cannot predict new rows, since no model was fitted.")
        self._settings, self._variables = build.settings, build.dataset.variables
        with one_blas_thread():
            self._predict = predictor(build.dataset, build.results)

    def __call__(self, table: pd.DataFrame | Path) -> pd.Series:
        """The rows are read as those of a test table are. A DataFrame's index is kept."""
        columns = read_new_rows(table, self._settings, [as_column(variable) for variable in self._variables])
        values = [values_for(variable, column) for variable, column in zip(self._variables, columns, strict=True)]
        index = table.index if isinstance(table, pd.DataFrame) else None
        return pd.Series(self._predict(values), index, name="probability")
