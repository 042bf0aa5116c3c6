"""Turning the Python values of a workbook, a DataFrame or a statistics package into Arrow columns."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow as pa
from python_calamine import CellError

from reportgen.analysis.common import Flags

DECIMAL_COMMA = re.compile(r"(?!\s*[-+]?[1-9]\d{0,2},\d{3}\s*$)[-+\d\s]*,\d+\s*")  # not 1,234, which is doubtful


def cell_text(value: object) -> str | None:
    """Write a value as a spreadsheet would export it. An empty cell gives None."""
    match value:
        case None | "":
            return None
        case bool():
            return str(value).upper()
        case float() if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        case CellError():
            return value.value
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def whole_if_possible(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Store numbers as integers if they are all whole. As a float, a student number would be written 1.23e+10."""
    try:
        numbers.slice(0, 100).cast(pa.int64())  # a cast that fails is slow, so fail on a few rows
        return numbers.cast(pa.int64())
    except pa.ArrowInvalid:
        return numbers


def make_column(values: Sequence[object]) -> pa.ChunkedArray:
    """Make a column of numbers if every value is one, and a column of text otherwise."""
    cells = [None if isinstance(value, str) and not value else value for value in values]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float, int}:
        with suppress(pa.ArrowInvalid, OverflowError):  # whole numbers that a float would round
            return whole_if_possible(pa.chunked_array([pa.array(cells, pa.float64(), from_pandas=True)]))
    if kinds == {datetime.timedelta}:
        return pa.chunked_array([pa.array(cells)])
    # True numbers take the decimal mark of the numbers stored as text beside them.
    mark = "," if any(isinstance(cell, str) and DECIMAL_COMMA.fullmatch(cell) for cell in cells) else "."

    def text(cell: object) -> str | None:
        written = cell_text(cell)
        return written.replace(".", mark) if written and isinstance(cell, float | Decimal) else written

    return pa.chunked_array([pa.array(map(text, cells), pa.string(), size=len(cells))])


def filled_rows(columns: Sequence[pa.ChunkedArray]) -> Flags:
    """Flag the rows that have a value in any of the columns."""
    if not all(column.null_count for column in columns):
        return np.ones(len(columns[0]), dtype=bool)
    filled = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        filled |= column.is_valid().to_numpy()
    return filled
