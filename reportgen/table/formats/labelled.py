"""SPSS, Stata and SAS files, through pyreadstat, which makes their declared missing values missing."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import TableError
from reportgen.table.formats.grid import HEAD_ROWS, Grid, LazyColumns, positions
from reportgen.table.formats.values import as_text, column_of
from reportgen.text import read_bytes, tidy

# By suffix, the package and pyreadstat's function.
PACKAGES = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}

Labels = Mapping[Any, str]


def distinct_labels(labels: Labels) -> dict[Any, str]:
    """Two codes with one label stay two levels."""
    counts = Counter(map(tidy, labels.values()))
    return {
        code: tidy(label) if counts[tidy(label)] == 1 else f"{tidy(label)} ({as_text(code)})"
        for code, label in labels.items()
        if tidy(label)
    }


def labelled(values: list[Any], labels: Labels) -> pa.ChunkedArray:
    """Levels in the order of their codes. A quantity with a few labelled values stays a quantity."""
    cells = column_of(values)
    seen = sorted(pc.unique(cells).drop_null().to_pylist()) if labels else []
    bare = [value for value in seen if value not in labels]
    if len(bare) == len(seen):
        return cells
    if len(bare) <= len(seen) / 2 or isinstance(bare[0], str):
        levels = pa.array([labels.get(value) or as_text(value) for value in seen])
        codes = pc.index_in(cells, pa.array(seen, cells.type)).combine_chunks()
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels, ordered=True)])
    # The ends of a scale may be labelled. A code apart, such as 99 for "refused", must not pass for a number.
    step = max(after - before for before, after in pairwise(bare))
    lowest = max(bare[0] - step, 0) if bare[0] >= 0 else bare[0] - step
    apart = {code: labels[code] for code in seen if not lowest <= code <= bare[-1] + step}
    return column_of([apart.get(value, value) for value in values]) if apart else cells


def read_labelled(data: bytes, path: Path, wanted: Sequence[str]) -> Grid:
    title, (package, function) = str(path), PACKAGES[path.suffix.lower()]
    try:
        import pyreadstat
    except ImportError as error:
        raise TableError(
            f"{title}: {package} files are read by pyreadstat. Install it: pip install pyreadstat"
        ) from error

    def unreadable(cause: object) -> TableError:
        return TableError(f"{title} is not a readable {package} file ({cause}). Export it again.")

    def call(function: str, content: bytes, **options: object) -> Any:
        try:
            return getattr(pyreadstat, function)(io.BytesIO(content), output_format="dict", **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise unreadable(error) from error

    _, about = call(function, data, metadataonly=True)
    names = about.column_names
    if not names or not all(names):
        raise unreadable("its variables have no names")
    limits.COLUMNS.enforce(len(names), title)
    limits.ROWS.enforce(about.number_rows or 0, title)
    label_sets = about.value_labels
    if package == "SAS":  # it keeps labels in a file of their own
        catalogues = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
        for catalogue in list(filter(Path.is_file, catalogues))[:1]:
            label_sets = call("read_sas7bcat", read_bytes(catalogue, TableError))[1].value_labels
    labels = [distinct_labels(label_sets.get(about.variable_to_label.get(name), {})) for name in names]

    def read(indices: Sequence[int], rows: int = limits.ROWS.most + 1) -> list[pa.ChunkedArray]:
        limits.CELLS.enforce(len(indices) * min(rows, about.number_rows or 0), title)
        values, _ = call(function, data, usecols=[names[index] for index in indices], row_limit=rows)
        return [labelled(values.pop(names[index]), labels[index]) for index in indices]

    columns = LazyColumns(read, read(range(len(names)), HEAD_ROWS))
    columns.load(positions(names, wanted) or [0])
    grid = Grid.counted(title, list(map(tidy, names)), columns, len(next(iter(columns.loaded.values()))))
    codes = {at: {label: as_text(code) or "" for code, label in each.items()} for at, each in enumerate(labels) if each}
    return replace(grid, codes=codes)
