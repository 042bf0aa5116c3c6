"""Tables that are already in memory: pandas DataFrames, and anything with the Arrow interface, such as polars'."""

import hashlib
from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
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


def read_frame(frame: Frame) -> tuple[Grid, str]:
    """Give the table's cells, and a hash of its contents that stands for a file's."""
    import pandas as pd

    # A DataFrame has the Arrow interface too, but that refuses a column of mixed types, even one that is not used.
    if isinstance(frame, pd.DataFrame):
        names = [tidy(str(name)) for name in frame.columns]
        grid = Grid.numbered_from_one(TITLE, names, lambda index: read_series(frame.iloc[:, index]), len(frame))
        return grid, hash_data_frame(frame, names)
    try:
        table = pa.RecordBatchReader.from_stream(frame).read_all()
    except (TypeError, pa.ArrowException) as error:
        raise TableError(
            f"The table must be a path, a pandas or polars DataFrame or an Arrow table, not {type(frame).__name__}."
        ) from error
    names = list(map(tidy, table.column_names))
    grid = Grid.numbered_from_one(TITLE, names, lambda index: read_arrow_column(table, index), len(table))
    return grid, hash_arrow_table(table)


def read_series(series: "pd.Series") -> pa.ChunkedArray:
    """Convert a pandas column. Periods become dates and intervals become levels, where Arrow would see numbers."""
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.IntervalDtype):
        series = series.astype("category")
    is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
    if is_categorical and isinstance(series.cat.categories, pd.IntervalIndex | pd.PeriodIndex):
        series = series.cat.rename_categories(str)
    try:
        return simplify_type(pa.table({"cells": pa.array(series, from_pandas=True)})["cells"])
    except (pa.ArrowException, OverflowError, TypeError):  # the column mixes several types
        return make_column(series.astype(object).where(series.notna(), None).tolist())


def hash_data_frame(frame: "pd.DataFrame", names: list[str]) -> str:
    from pandas.util import hash_pandas_object

    digest = hashlib.sha256("\0".join(names).encode())
    for _, series in frame.items():
        try:
            hashes = hash_pandas_object(series.astype(str) if series.dtype == object else series, index=False)
        except (TypeError, ValueError, NotImplementedError):  # the cells are lists, records or bytes
            hashes = hash_pandas_object(series.map(repr), index=False)
        digest.update(np.asarray(hashes).data)
    return digest.hexdigest()


def hash_arrow_table(table: pa.Table) -> str:
    """Hash the table as Arrow would save it, one column at a time so that it is never copied whole."""
    digest = hashlib.sha256("\0".join(table.column_names).encode())
    for index in range(table.num_columns):
        for batch in table.select([index]).combine_chunks().to_batches():
            digest.update(batch.serialize())
            if pa.types.is_dictionary(batch.field(0).type):  # a batch is saved without its levels
                digest.update(repr(batch.column(0).dictionary.to_pylist()).encode())
    return digest.hexdigest()
