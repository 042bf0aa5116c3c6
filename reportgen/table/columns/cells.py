"""One column's raw cells, and the two ways to read them: as labels or as a quantity."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.common import Floats, Ints
from reportgen.analysis.dataset import BLANK
from reportgen.config.settings import ColumnSettings, Settings
from reportgen.errors import TableError
from reportgen.table.columns.kinds import EXAMINED_LEVELS, Levels, Numbers, Usable, is_text, level_key, to_text
from reportgen.table.columns.numbers import ANY_NUMBER, SAMPLE_ROWS, NumberReader, any_true, matching
from reportgen.table.columns.unknown import find_unknown_codes
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.values import cell_text
from reportgen.text import tidy, without_zero_decimals

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "?", ".", "NULL", "null")
LARGEST = 1e100  # its square must not overflow
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]|#{3,}|Err:\d{3}")
SHOWN_CHARACTERS = 40
MOST_MARKERS = 5  # that a remedy calls missing


class ColumnError(TableError):
    """A problem in one column. `remedy` holds the keys of [columns.NAME] that would settle it, if any would."""

    def __init__(self, message: str, remedy: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class Cells:
    """One column as it was stored, with the settings that say which of its cells are missing."""

    def __init__(
        self,
        grid: Grid,
        index: int,
        settings: Settings,
        own: ColumnSettings,
        numbers: NumberReader,
        is_categorical: bool,
    ) -> None:
        self.grid, self.index, self.numbers = grid, index, numbers
        self.name = grid.names[index]
        self.raw = grid.cells(index)
        self.codes = grid.codes.get(index, {})  # of labelled values, by label
        self.own, self.kind = own, own.kind
        self.is_categorical = is_categorical
        # The column's own settings prevail over the table's.
        self._true_values = {*own.not_missing, *settings.not_missing} - set(own.missing)
        self._declared_markers = {*settings.missing, *own.missing}
        self._markers = {*MISSING, *self._declared_markers} - self._true_values
        self._markers |= {label for label, code in self.codes.items() if code in self._markers}

    @cached_property
    def text(self) -> pa.ChunkedArray:
        """The cells as trimmed text, and null where they are missing.

        A user may declare that NA is a true level. It is still missing here, since this text is read as numbers.
        """
        return filled_text(self.raw, self._markers | set(MISSING))

    @cached_property
    def sample(self) -> pa.Array:
        """The different values of a few thousand rows, spread over the column."""
        spread = self.raw.take(np.arange(0, len(self.raw), len(self.raw) // (5 * SAMPLE_ROWS) + 1))
        return pc.unique(filled_text(spread, self._markers | set(MISSING))).drop_null()

    @cached_property
    def distinct(self) -> pa.Array:
        """The different values of the whole column."""
        return pc.unique(self.text).drop_null()

    def has_text_like(self, pattern: str) -> bool:
        """Whether the column is stored as text, and one of its sampled cells matches the pattern."""
        return is_text(self.raw) and any_true(matching(self.sample, pattern))

    def error(self, message: str, kind: str | None = None, missing: Sequence[str] = ()) -> ColumnError:
        """Make an error whose remedy is to give the column this `kind`, or these further `missing` values."""
        if missing:
            return ColumnError(message, {"missing": (*self.own.missing, *missing)})
        return ColumnError(message, {"kind": kind} if kind else None)

    def fault(self, row: int, problem: str, kind: str | None = None, missing: Sequence[str] = ()) -> ColumnError:
        """Make an error that gives a cell's place and its text, followed by the `problem`."""
        cell = to_text(self.raw.slice(row, 1))[0].as_py()
        shown = cell if len(cell) <= SHOWN_CHARACTERS else cell[:SHOWN_CHARACTERS] + "…"
        return self.error(f"{self.grid.locate(self.index, row)}: {shown!r} {problem}", kind, missing)

    def spreadsheet_error(self, row: int, cell: str) -> ColumnError:
        """Make the error for a cell that matches SPREADSHEET_ERROR."""
        if not cell.strip("#"):
            return self.fault(row, "is a spreadsheet's overflow. Widen the column, then export the table again.")
        return self.fault(
            row, "is a spreadsheet error. Mend the cell, or empty it if the value is unknown.", missing=[cell]
        )

    def has_na_read_as_missing(self) -> bool:
        """Whether some cells say NA, and were read as missing though the user did not say that they are."""
        is_default = "NA" in self._markers - self._declared_markers
        return is_default and any_true(pc.equal(to_text(self.raw), "NA"))

    def labels(self) -> Levels:
        """Read the cells as levels, whatever their type, and merge no spellings but those that look the same."""
        if pa.types.is_nested(self.raw.type):
            raise TableError(f"{self.grid.title}: the column {self.name!r} holds neither numbers nor text.")
        # Only the different cells are trimmed and compared with the markers, and then each row takes its cell's level.
        cells = (self.raw if is_text(self.raw) else to_text(self.raw)).dictionary_encode().combine_chunks()
        text = filled_text(pa.chunked_array([cells.dictionary]), self._markers).combine_chunks().dictionary_encode()
        codes = np.append(dictionary_codes(text), -1)[dictionary_codes(cells)]
        column = Levels(self.name, codes, text.dictionary.to_pylist())
        if pa.types.is_dictionary(self.raw.type):
            declared = to_text(pa.chunked_array([self.raw.combine_chunks().dictionary])).to_pylist()
            used = set(column.levels)
            in_declared_order = [level for level in dict.fromkeys(declared) if level in used]
            column = replace(column.recoded(in_declared_order), ordered=True)
        if len(column.levels) <= EXAMINED_LEVELS:
            column = column.renamed(self._label)
        for level in filter(SPREADSHEET_ERROR.fullmatch, column.levels[:EXAMINED_LEVELS]):
            raise self.spreadsheet_error(column.first_row(level), level)
        return column

    def _label(self, text: str) -> str:
        """Tidy a level. Give "" if it then turns out to be a marker of missing values."""
        label = tidy(text)
        return "" if without_zero_decimals(label) in self._markers else label

    def plain_numbers(self) -> pa.ChunkedArray | None:
        """Give the cells as floats if they are stored as numbers, or are written as a program writes them."""
        kind = self.raw.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return self.raw.cast(pa.float64(), safe=False)
        return self.numbers.plain(self.raw) if is_text(self.raw) else None

    def written_numbers(self) -> pa.ChunkedArray | None:
        """Give the cells as floats if each is missing, or is a number as people write it, such as 1 234,5."""
        if self.text.null_count == len(self.text):
            return self.text.cast(pa.float64())
        if (numbers := self.numbers.plain(self.text)) is not None:
            return numbers
        if pc.all(matching(self.distinct, ANY_NUMBER)).as_py():
            return self.numbers.read(self.index, self.text)
        return None

    def without_markers(self, numbers: pa.ChunkedArray) -> Floats:
        """Give these cells, once they are floats, with the declared markers as missing."""
        values, markers = numbers.to_numpy(), numbers_among(self._markers)
        return np.where(np.isin(values, markers), np.nan, values) if markers else np.asarray(values)

    def quantity(self, numbers: pa.ChunkedArray) -> Numbers:
        values = self.without_markers(numbers)
        if max(-np.fmin.reduce(values), np.fmax.reduce(values)) > LARGEST:
            too_large = np.abs(values) > LARGEST
            cells = pc.unique(to_text(self.raw.filter(too_large))).to_pylist()
            problem = "is infinite or too large. Mend the cell, or empty it."
            raise self.fault(int(np.argmax(too_large)), problem, missing=cells if len(cells) <= MOST_MARKERS else ())
        return Numbers(self.name, values)

    def refuse_unknown_codes(self, column: Usable) -> None:
        """Stop if a quantity holds what looks like a code for unknown, and the user has not said what it is.

        These cells are the last rows of `column`. A test table's are thus judged beside those of the main table.
        """
        if isinstance(column, Levels):
            return
        values, true_values = column.values[-len(self.raw) :], numbers_among(self._true_values)
        codes = [code for code in find_unknown_codes(column.values) if code not in true_values and code in values]
        if not codes:
            return
        texts = [str(cell_text(float(code))) for code in codes]
        rows, typed = np.flatnonzero(np.isin(values, codes)), ",".join(texts)
        raise self.fault(
            int(rows[0]),
            f"lies apart from the other values, like a code for unknown ({typed}: {len(rows)} rows). "
            f"Give --missing {typed} for a code, or --not-missing {typed} for a true value.",
            missing=texts,
        )

    def spelled_like(self, original: Levels) -> Levels:
        """Read the cells as levels, spelled as the `original` column of another table spells them."""
        column = self.labels()
        if set(original.levels) <= {"TRUE", "FALSE"}:
            column = as_booleans(column)
        known = {level_key(level): level for level in reversed(original.levels)}
        exact = set(original.levels)
        column = column.renamed(lambda level: level if level in exact else known.setdefault(level_key(level), level))
        column = replace(column, name=original.name)
        return column.with_blank_level() if BLANK in original.levels else column


def as_booleans(column: Levels) -> Levels:
    """If the levels are spellings of true and false, rename them TRUE and FALSE, as R does."""
    if {level.lower() for level in column.levels[:9]} <= {"true", "false"} or set(column.levels) == {"T", "F"}:
        return column.renamed(lambda level: "TRUE" if level[0] in "tT" else "FALSE")
    return column


def numbers_among(cells: set[str]) -> list[float]:
    """Give, as floats, those of these texts that are numbers."""
    return [
        float(cell.replace(",", "."))
        for cell in cells
        if re.fullmatch(r"(?i)-?(\d+([.,]\d+)?(e[-+]?\d+)?|inf(inity)?)", cell)
    ]


def dictionary_codes(encoded: pa.DictionaryArray) -> Ints:
    """Give each row's position in the dictionary, and -1 where it is missing."""
    return np.asarray(encoded.indices.fill_null(-1), dtype=np.int64)


def filled_text(cells: pa.ChunkedArray, markers: set[str]) -> pa.ChunkedArray:
    """Give the cells as trimmed text, and null where one is empty or holds one of the markers."""
    text = to_text(cells)
    return pc.if_else(pc.is_in(text, pa.array(["", *markers], text.type)), None, text)


def value_codes(values: pa.Array | Floats | Ints) -> Ints:
    """Number the different values from 0, as they appear. Missing counts as a value."""
    return dictionary_codes(pa.array(values).dictionary_encode(null_encoding="encode"))


def row_codes(columns: Sequence[Ints]) -> Ints:
    """Number the rows from 0, so that rows with the same codes in every column get the same number."""
    codes = columns[0]
    for column in columns[1:]:
        codes = value_codes(codes * (column.max() + 1) + column)
    return codes
