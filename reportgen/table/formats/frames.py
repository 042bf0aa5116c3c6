"""DataFrames and Parquet files, which give the same cells."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.errors import TableError
from reportgen.table.formats.grid import Grid, positions
from reportgen.table.formats.values import as_text, column_of, whole_if_possible
from reportgen.text import tidy

if TYPE_CHECKING:
    import pandas as pd


def ordinary(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Decimals as numbers, and declared levels as text, in one dictionary."""
    kind = cells.type
    if pa.types.is_string_view(kind):
        return cells.cast(pa.large_string())
    if pa.types.is_decimal(kind):  # through text, since a direct cast can miss the nearest float
        return whole_if_possible(cells.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_dictionary(kind) and len(cells):
        whole = cells.combine_chunks()
        levels = whole.dictionary
        if not pa.types.is_string(levels.type):
            levels = pa.array([as_text(level) or "" for level in levels.to_pylist()], pa.string())
        return pa.chunked_array([pa.DictionaryArray.from_arrays(whole.indices, levels, ordered=kind.ordered)])
    return cells


def series_cells(series: "pd.Series") -> pa.ChunkedArray:
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.IntervalDtype):
        series = series.astype("category")
    if isinstance(series.dtype, pd.CategoricalDtype) and isinstance(
        series.cat.categories, pd.IntervalIndex | pd.PeriodIndex
    ):
        series = series.cat.rename_categories(str)
    try:
        return ordinary(pa.table({"cells": pa.array(series, from_pandas=True)})["cells"])
    except (pa.ArrowException, OverflowError, TypeError):  # mixed types
        return column_of(series.astype(object).where(series.notna(), None).tolist())


def read_frame(frame: "pd.DataFrame") -> Grid:
    names = [tidy(str(name)) for name in frame.columns]
    return Grid.counted("The DataFrame", names, lambda index: series_cells(frame.iloc[:, index]), len(frame))


def frame_digest(frame: "pd.DataFrame", names: list[str]) -> str:
    from pandas.util import hash_pandas_object

    digest = hashlib.sha256("\0".join(names).encode())
    for _, series in frame.items():
        try:
            hashes = hash_pandas_object(series.astype(str) if series.dtype == object else series, index=False)
        except (TypeError, ValueError, NotImplementedError):  # lists, records or bytes
            hashes = hash_pandas_object(series.map(repr), index=False)
        digest.update(np.asarray(hashes).data)
    return digest.hexdigest()


def read_parquet(data: bytes, title: str, wanted: Sequence[str]) -> Grid:
    from pyarrow.parquet import ParquetFile

    def unreadable(error: Exception) -> TableError:
        return TableError(f"{title} is not a readable Parquet file ({error}). Export it again.")

    try:
        file = ParquetFile(pa.BufferReader(data))
        from_pandas = file.schema_arrow.pandas_metadata or {}
    except (pa.ArrowException, OSError, ValueError) as error:
        raise unreadable(error) from error
    stored = file.schema_arrow.names
    asked_for = [stored[index] for index in positions(stored, wanted)]
    names = [name for name in stored if name in asked_for or name not in from_pandas.get("index_columns", [])]
    described = {column.get("field_name"): column for column in from_pandas.get("columns", [])}

    def cells(index: int) -> pa.ChunkedArray:
        try:
            reader = ParquetFile(pa.BufferReader(data), metadata=file.metadata)  # one each, for threads
            table = reader.read([names[index]], use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(error) from error
        # Parquet keeps periods, intervals and categories of numbers as plain numbers, which only pandas can tell.
        column, about = table.column(0), described.get(names[index], {})
        if str(about.get("numpy_type")).startswith(("period", "interval")):
            return series_cells(table.to_pandas().reset_index()[names[index]])
        if about.get("pandas_type") == "categorical" and not pa.types.is_dictionary(column.type):
            series = column.to_pandas().astype("category")
            return series_cells(series.cat.as_ordered() if about["metadata"]["ordered"] else series)
        return ordinary(column)

    return Grid.counted(title, list(map(tidy, names)), cells, file.metadata.num_rows)
