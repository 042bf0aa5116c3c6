"""Opening a table, whatever its form."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reportgen.analysis.inputs import Source
from reportgen.config.project import is_builtin
from reportgen.errors import TableError
from reportgen.table.formats.delimited import read_delimited
from reportgen.table.formats.values import column_of
from reportgen.table.formats.workbook import read_workbook
from reportgen.table.grid import Grid
from reportgen.text import read_bytes, tidy

if TYPE_CHECKING:
    import pandas as pd

UNSUPPORTED = {
    ".xls",
    ".xlsb",
    ".ods",
    ".numbers",
    ".json",
    ".pdf",
    ".html",
    ".docx",
    ".zip",
    ".gz",
    ".rds",
    ".sav",
}


def read_parquet(data: bytes, title: str) -> Grid:
    from pyarrow.parquet import ParquetFile

    def unreadable(error: Exception) -> TableError:
        return TableError(f"{title} is not a readable Parquet file ({error}). Export it again.")

    try:
        file = ParquetFile(pa.BufferReader(data))
    except (pa.ArrowException, OSError) as error:
        raise unreadable(error) from error
    names = file.schema_arrow.names

    def cells(index: int) -> pa.ChunkedArray:
        try:
            reader = ParquetFile(pa.BufferReader(data), metadata=file.metadata)  # one each, for threads
            return reader.read([names[index]], use_threads=False).column(0)
        except (pa.ArrowException, OSError) as error:
            raise unreadable(error) from error

    shown = ["" if name.startswith("__index_level_") else tidy(name) for name in names]
    return Grid.counted(title, shown, cells, file.metadata.num_rows)


def open_file(path: Path, wanted: Sequence[str], sheet: str | None = None) -> tuple[Grid, Source]:
    suffix = path.suffix.lower()
    if suffix in UNSUPPORTED:
        raise TableError(f"{path}: {suffix} files are not read. Save the table as CSV, TSV, XLSX or Parquet.")
    data = read_bytes(path, TableError)
    with ThreadPoolExecutor(1) as thread:
        digest = thread.submit(hashlib.sha256, data)
        if suffix in (".xlsx", ".xlsm") or data.startswith(b"PK\3\4"):
            grid = read_workbook(data, str(path), wanted, sheet)
        elif suffix in (".parquet", ".pq"):
            grid = read_parquet(data, str(path))
        else:
            grid = read_delimited(data, str(path), wanted)
    return grid, Source(tidy(path.name), grid.sheet, digest.result().hexdigest(), is_builtin(path))


def open_frame(frame: "pd.DataFrame") -> tuple[Grid, Source]:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TableError(f"The table must be a path or a pandas DataFrame, not {type(frame).__name__}.")

    def cells(index: int) -> pa.ChunkedArray:
        series = frame.iloc[:, index]
        if isinstance(series.dtype, pd.CategoricalDtype) and isinstance(series.cat.categories, pd.IntervalIndex):
            series = series.cat.rename_categories(str)
        try:
            return pa.chunked_array(pa.table({"cells": pa.array(series, from_pandas=True)})["cells"])
        except (pa.ArrowException, OverflowError, TypeError):  # mixed types
            return column_of(series.astype(object).where(series.notna(), None).tolist())

    grid = Grid.counted("The DataFrame", [tidy(str(name)) for name in frame.columns], cells, len(frame))
    digest = hashlib.sha256("\0".join(grid.names).encode())
    for _, series in frame.items():
        hashable = series.astype(str) if series.dtype == object else series
        digest.update(np.asarray(pd.util.hash_pandas_object(hashable, index=False)).data)
    return grid, Source(None, None, digest.hexdigest(), builtin=False)
