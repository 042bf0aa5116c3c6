"""One column's raw cells, and the two ways to read them: as labels or as a quantity."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.common import Floats, Ints
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.table.columns.kinds import EXAMINED_LEVELS, Levels, Numbers, is_text, level_key, text_of
from reportgen.table.columns.numbers import ANY_NUMBER, SAMPLE_ROWS, NumberReader, first, matching
from reportgen.table.formats.grid import Grid
from reportgen.text import tidy, without_zero_decimals

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "?", ".", "NULL", "null")
LARGEST = 1e100  # its square must not overflow
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]|#{3,}|Err:\d{3}")
NINES = re.compile(r"-?9{2,}(\.9+)?")
FAR = 1.5  # times the range of the other values


class Cells:
    def __init__(self, grid: Grid, index: int, settings: Settings, numbers: NumberReader, is_categorical: bool) -> None:
        self.grid, self.index, self.numbers = grid, index, numbers
        self.name = grid.names[index]
        self.raw = grid.cells(index)
        self.codes = grid.codes.get(index, {})  # of labelled values, by label
        own = settings.column(self.name)
        self.kind = own.kind
        self.is_categorical = is_categorical
        # The column's own settings prevail over the table's.
        self._true_values = {*own.not_missing, *settings.not_missing} - set(own.missing)
        self._markers = {*MISSING, *settings.missing, *own.missing} - self._true_values
        self._markers |= {label for label, code in self.codes.items() if code in self._markers}

    @cached_property
    def text(self) -> pa.ChunkedArray:
        """Trimmed, and null where missing. A marker that is a true value in text is still none among numbers."""
        return filled_text(self.raw, self._markers | set(MISSING))

    @cached_property
    def sample(self) -> pa.Array:
        """The different values of a few thousand rows, spread over the column."""
        spread = self.raw.take(np.arange(0, len(self.raw), len(self.raw) // (5 * SAMPLE_ROWS) + 1))
        return pc.unique(filled_text(spread, self._markers | set(MISSING))).drop_null()

    @cached_property
    def distinct(self) -> pa.Array:
        return pc.unique(self.text).drop_null()

    def opens_with(self, pattern: str) -> bool:
        """Whether one of the first rows matches, which is quick to tell."""
        return is_text(self.raw) and bool(pc.any(matching(self.raw.slice(0, SAMPLE_ROWS), pattern)).as_py())

    def fault(self, row: int, problem: str) -> TableError:
        return self.grid.fault(self.index, row, f"{text_of(self.raw.slice(row, 1))[0].as_py()!r} {problem}")

    def setting(self, line: str) -> str:
        """How to tell a user to give this column a setting."""
        key = self.name if re.fullmatch(r"[A-Za-z0-9_-]+", self.name) else f'"{self.name}"'
        return f"write {line} under [columns.{key}] in a project file"

    def labels(self) -> Levels:
        """Any column as levels."""
        if pa.types.is_nested(self.raw.type):
            raise TableError(f"{self.grid.title}: the column {self.name!r} holds neither numbers nor text.")
        text = filled_text(self.raw, self._markers).cast(pa.large_string())
        encoded = text.combine_chunks().dictionary_encode()
        column = Levels(self.name, codes_of(encoded), encoded.dictionary.to_pylist())
        if pa.types.is_dictionary(self.raw.type):
            declared = text_of(pa.chunked_array([self.raw.combine_chunks().dictionary])).to_pylist()
            used = set(column.levels)
            column = replace(
                column.recoded([level for level in dict.fromkeys(declared) if level in used]), ordered=True
            )
        if len(column.levels) <= EXAMINED_LEVELS:
            column = column.renamed(self._label)
        for level in filter(SPREADSHEET_ERROR.fullmatch, column.levels[:EXAMINED_LEVELS]):
            problem = "is a spreadsheet error. Mend the cell, or empty it if the value is unknown."
            raise self.fault(column.first_row(level), problem)
        return column

    def _label(self, text: str) -> str:
        label = tidy(text)
        return "" if without_zero_decimals(label) in self._markers else label

    def plain_numbers(self) -> pa.ChunkedArray | None:
        """The cells, if they are stored as numbers or written as a program writes them."""
        kind = self.raw.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return self.raw.cast(pa.float64(), safe=False)
        return self.numbers.plain(self.raw) if is_text(self.raw) else None

    def written_numbers(self) -> pa.ChunkedArray | None:
        """The cells, if each is missing or a number as people write it."""
        if self.text.null_count == len(self.text):
            return self.text.cast(pa.float64())
        if (numbers := self.numbers.plain(self.text)) is not None:
            return numbers
        if pc.all(matching(self.distinct, ANY_NUMBER)).as_py():
            return self.numbers.read(self.index, self.text)
        return None

    def first_word(self) -> int:
        """The first row that is not a number."""
        return first(pc.invert(matching(self.text, ANY_NUMBER))) or 0

    def quantity(self, numbers: pa.ChunkedArray) -> Numbers:
        values = numbers.to_numpy()
        if markers := numbers_among(self._markers):
            values = np.where(np.isin(values, markers), np.nan, values)
        extremes = np.fmin.reduce(values), np.fmax.reduce(values)
        if np.abs(extremes).max() > LARGEST:
            row = int(np.argmax(np.abs(values) > LARGEST))
            raise self.fault(row, "is infinite or too large. Mend the cell, or empty it.")
        for extreme in extremes:
            code = f"{extreme:.15g}"
            if NINES.fullmatch(code) and extreme not in numbers_among(self._true_values) and is_apart(extreme, values):
                raise self.fault(
                    int(np.argmax(values == extreme)),
                    f"is on {np.sum(values == extreme)} rows, far from every other value, like a code for unknown. "
                    f"If it is one, give --missing {code} or, for this column alone, "
                    f"{self.setting(f'missing = [{code}]')}. If it is a true value, give --not-missing {code}.",
                )
        return Numbers(self.name, values)

    def spelled_like(self, model: Levels) -> Levels:
        """As levels, under the names that another file's column gives them."""
        column = self.labels()
        if set(model.levels) <= {"TRUE", "FALSE"}:
            column = as_booleans(column)
        known = {level_key(level): level for level in reversed(model.levels)}
        exact = set(model.levels)
        column = column.renamed(lambda level: level if level in exact else known.setdefault(level_key(level), level))
        return replace(column, name=model.name)


def is_apart(code: float, values: Floats) -> bool:
    """Whether this value repeats, and lies far from the rest. Beside 999, the likes of 998 and 888 are codes too."""
    others = values[(np.abs(values - code) > 3) & ~np.isin(values, [code * 7 / 9, code * 8 / 9])]
    if np.sum(values == code) < 2 or not len(others) or not np.ptp(others):
        return False
    return bool(code < 0 <= others.min() or np.abs(others - code).min() > FAR * np.ptp(others))


def as_booleans(column: Levels) -> Levels:
    """Any spelling of true and false, as R reads it."""
    if {level.lower() for level in column.levels[:9]} <= {"true", "false"} or set(column.levels) == {"T", "F"}:
        return column.renamed(lambda level: "TRUE" if level[0] in "tT" else "FALSE")
    return column


def numbers_among(cells: set[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if re.fullmatch(r"-?\d+([.,]\d+)?", cell)]


def codes_of(encoded: pa.DictionaryArray) -> Ints:
    return np.asarray(encoded.indices.cast(pa.int64()).fill_null(-1))


def filled_text(cells: pa.ChunkedArray, markers: set[str]) -> pa.ChunkedArray:
    """Null where a cell is empty or holds one of the markers."""
    text = text_of(cells)
    return pc.if_else(pc.is_in(text, pa.array(["", *markers], text.type)), None, text)


def value_codes(values: pa.Array) -> Ints:
    """From 0, by first appearance. Missing is a value."""
    return codes_of(values.dictionary_encode(null_encoding="encode"))


def row_codes(columns: Sequence[Ints]) -> Ints:
    """Equal for rows that are equal in every column."""
    codes = columns[0]
    for column in columns[1:]:
        codes = value_codes(pa.array(codes * (column.max() + 1) + column))
    return codes
