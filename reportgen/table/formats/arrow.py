"""Arrow has many types for the same kind of cell. This module brings them down to the few that a `Grid` holds."""

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.table.formats.values import cell_text, whole_if_possible


def simplify_type(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give the same cells as plain text, bytes, 64-bit floats or levels of text. Other types are left as they are."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        return simplify_type(pa.chunked_array([chunk.storage for chunk in cells.chunks], kind.storage_type))
    if pa.types.is_run_end_encoded(kind):
        return simplify_type(pc.run_end_decode(cells))
    if pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return cells.cast(pa.large_string())
    if pa.types.is_binary_view(kind) or pa.types.is_fixed_size_binary(kind):
        return cells.cast(pa.large_binary())
    if pa.types.is_float16(kind):  # Arrow would write every digit of these, and numpy writes the fewest
        return widen(pa.chunked_array([cells.to_numpy().astype(str)]))
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        return widen(cells)
    if pa.types.is_dictionary(kind) and len(cells):
        whole = pa.chunked_array(map(with_text_levels, cells.chunks)).combine_chunks()
        return pa.chunked_array([whole])
    return cells


def widen(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn numbers into 64-bit floats through their shortest decimal text, as saving them in a CSV file would.

    A direct cast turns the single-precision 0.3 into 0.30000001, which is above a threshold of 0.3.
    """
    return whole_if_possible(numbers.cast(pa.string()).cast(pa.float64()))


def with_text_levels(chunk: pa.DictionaryArray) -> pa.DictionaryArray:
    """Write the levels of a categorical column as text, since they may be numbers, dates or string views."""
    levels = simplify_type(pa.chunked_array([chunk.dictionary])).to_pylist()
    texts = pa.array([cell_text(level) or "" for level in levels], pa.string())
    return pa.DictionaryArray.from_arrays(chunk.indices.cast(pa.int32()), texts, ordered=chunk.type.ordered)


def read_arrow_column(table: pa.Table, index: int) -> pa.ChunkedArray:
    """Give one column of an Arrow table, in a simple type.

    A polars Categorical lists its levels in the order in which the program met them. Nobody chose that order, so the
    column is read as text. A polars Enum keeps the order that it declares.
    """
    cells = simplify_type(table.column(index))
    if any(key.startswith(b"_PL_CATEGORICAL") for key in table.field(index).metadata or ()):
        return cells.cast(pa.string())
    return cells
