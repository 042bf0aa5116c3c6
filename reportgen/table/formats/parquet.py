"""Parquet files, which give the same cells as the DataFrames that they were saved from."""

from collections.abc import Sequence

import pyarrow as pa

from reportgen.errors import TableError
from reportgen.table.formats.arrow import read_arrow_column
from reportgen.table.formats.frames import read_series
from reportgen.table.formats.grid import Grid, matching_columns
from reportgen.text import tidy


def read_parquet(data: bytes, title: str, wanted: Sequence[str]) -> Grid:
    """Open the file, and read each column when it is asked for. A pandas index is a column only if it is `wanted`."""
    from pyarrow.parquet import ParquetFile

    def unreadable(error: Exception) -> TableError:
        return TableError(f"{title} is not a readable Parquet file ({error}). Export it again.")

    try:
        file = ParquetFile(pa.BufferReader(data))
        from_pandas = file.schema_arrow.pandas_metadata or {}
    except (pa.ArrowException, OSError, ValueError) as error:
        raise unreadable(error) from error
    stored = file.schema_arrow.names
    asked_for = [stored[index] for index in matching_columns(stored, wanted)]
    names = [name for name in stored if name in asked_for or name not in from_pandas.get("index_columns", [])]
    described = {column.get("field_name"): column for column in from_pandas.get("columns", [])}

    def cells(index: int) -> pa.ChunkedArray:
        try:
            reader = ParquetFile(pa.BufferReader(data), metadata=file.metadata)  # threads cannot share a reader
            table = reader.read([names[index]], use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(error) from error
        # Parquet keeps periods, intervals and categories of numbers as plain numbers, which only pandas can tell.
        column, about = table.column(0), described.get(names[index], {})
        if str(about.get("numpy_type")).startswith(("period", "interval")):
            return read_series(table.to_pandas().reset_index()[names[index]])
        if about.get("pandas_type") == "categorical" and not pa.types.is_dictionary(column.type):
            series = column.to_pandas().astype("category")
            return read_series(series.cat.as_ordered() if about["metadata"]["ordered"] else series)
        return read_arrow_column(table, 0)

    return Grid.numbered_from_one(title, list(map(tidy, names)), cells, file.metadata.num_rows)
