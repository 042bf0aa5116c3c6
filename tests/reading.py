"""Reading a table into a Dataset, without the analysis."""

import numpy as np
import pytest

from reportgen import ReportgenError
from reportgen.analysis.preparation import prepare
from reportgen.config.settings import Settings, parse_options
from reportgen.resolve import resolve
from reportgen.table.load import load

ROWS = np.arange(300)


def cycle(*values):
    """A column of 300 rows that goes round these values."""
    return [values[row % len(values)] for row in ROWS]


def settings_for(table, options):
    return Settings(**parse_options({"target": "y", "table": table if isinstance(table, str) else None} | options))


def as_read(table, test_frame=None, **options):
    """Read a DataFrame or a file, before any level is pooled or any gap filled."""
    return load(settings_for(table, options), None if isinstance(table, str) else table, test_frame)[0]


def dataset_of(table, test_frame=None, **options):
    """Read a DataFrame or a file, and prepare it as a build does."""
    dataset = as_read(table, test_frame, **options)
    return prepare(dataset, resolve(settings_for(table, options), dataset))


def stop(table, test_frame=None, **options):
    with pytest.raises(ReportgenError) as caught:
        dataset_of(table, test_frame, **options)
    return str(caught.value)


def saved(table, name="t.csv", **options):
    table.to_csv(name, index=False, **options)
    return name


def levels_of(dataset):
    return {variable.name: variable.levels for variable in dataset.variables}


def values_of(dataset, name):
    """A predictor's numbers, or its level on each row."""
    variable, values = next(column for column in dataset.columns() if column[0].name == name)
    return [variable.levels[int(code)] for code in values] if variable.levels else list(values)


def told(dataset, code):
    """The values of each notice that has this code."""
    notices = [notice for notice in (*dataset.notices, *dataset.private_notices) if notice["code"] == code]
    return [{key: value for key, value in notice.items() if key != "code"} for notice in notices]
