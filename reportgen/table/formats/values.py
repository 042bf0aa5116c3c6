"""Python values, from a workbook or a DataFrame, as columns."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal

import pyarrow as pa
from python_calamine import CellError

DECIMAL_COMMA = re.compile(r"(?!\s*[-+]?[1-9]\d{0,2},\d{3}\s*$)[-+\d\s]*,\d+\s*")  # not 1,234, which is doubtful


def as_text(value: object) -> str | None:
    """A cell as a spreadsheet would export it."""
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
    return str(value)


def column_of(values: Sequence[object]) -> pa.ChunkedArray:
    """Numbers if every cell is one, else text."""
    cells = [None if isinstance(value, str) and not value else value for value in values]
    if set(map(type, cells)) <= {float, type(None)}:
        return pa.chunked_array([pa.array(cells, pa.float64())])
    # True numbers take the decimal mark of the numbers stored as text beside them.
    mark = "," if any(isinstance(cell, str) and DECIMAL_COMMA.fullmatch(cell) for cell in cells) else "."

    def text(cell: object) -> str | None:
        written = as_text(cell)
        return written.replace(".", mark) if written and isinstance(cell, float | Decimal) else written

    return pa.chunked_array([pa.array(map(text, cells), pa.string(), size=len(cells))])
