"""Tables that are already in memory: pandas DataFrames, and anything with the Arrow interface, such as polars'."""

import hashlib
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import pyarrow as pa

from reportgen.errors import TableError
from reportgen.table.formats.arrow import read_arrow_column, simplify_type
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.values import make_column
from reportgen.text import tidy

if TYPE_CHECKING:
    import pandas as pd

TITLE = "The DataFrame"


class ArrowTable(Protocol):
    """A table that can hand its rows to Arrow, as those of polars, pyarrow and DuckDB do."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Frame: TypeAlias = "pd.DataFrame | ArrowTable"


def read_frame(frame: Frame) -> Grid:
    import pandas as pd

    # A DataFrame has the Arrow interface too, but that refuses a column of mixed types, even one that is not used.
    if isinstance(frame, pd.DataFrame):
        names = [tidy(str(name)) for name in frame.columns]
        return Grid.numbered_from_one(TITLE, names, cache(lambda index: read_series(frame.iloc[:, index])), len(frame))
    try:
        table = pa.RecordBatchReader.from_stream(without_wide_integers(frame)).read_all()
    except (TypeError, pa.ArrowException) as error:
        raise TableError(
            f"The table must be a path, a pandas or polars DataFrame or an Arrow table, not {type(frame).__name__}."
        ) from error
    names = list(map(tidy, table.column_names))
    return Grid.numbered_from_one(TITLE, names, cache(partial(read_arrow_column, table)), len(table))


def without_wide_integers(frame: Any) -> Any:
    """Arrow has no integers of 128 bits, and would refuse a whole polars table for one. Pass them on as text."""
    with suppress(AttributeError):  # This is another kind of table.
        # The types are told by their names, since older releases of polars lack UInt128.
        return frame.cast({name: str for name, dtype in frame.schema.items() if str(dtype).endswith("Int128")})
    return frame


def read_series(series: "pd.Series") -> pa.ChunkedArray:
    """Convert a pandas column. Periods become dates and intervals become levels, where Arrow would see numbers."""
    import pandas as pd

    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.IntervalDtype):
        series = series.astype("category")
    is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
    if is_categorical and isinstance(series.cat.categories, pd.IntervalIndex | pd.PeriodIndex):
        series = series.cat.rename_categories(str)
    try:
        return simplify_type(pa.table({"cells": pa.array(series, from_pandas=True)})["cells"])
    except (pa.ArrowException, OverflowError, TypeError):  # the column is sparse, or mixes several types
        return make_column(series.astype(object).where(series.notna(), None).tolist())


def hash_cells(grid: Grid) -> str:
    """A hash that stands for a file's. Each column is hashed as Arrow would save it, so the table is never copied."""
    digest = hashlib.sha256("\0".join(grid.names).encode())
    for index in range(len(grid.names)):
        cells = grid.cells(index).combine_chunks()
        # A batch is saved without its levels, so those are written out.
        cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
        digest.update(pa.record_batch([cells], [""]).serialize())
    return digest.hexdigest()
