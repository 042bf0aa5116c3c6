"""Raw cells as typed columns: numbers or levels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.config.settings import Settings
from reportgen.table.formats.values import column_of
from reportgen.table.grid import Grid
from reportgen.table.numbers import ANY_NUMBER, SAMPLE_ROWS, NumberReader, first, matching
from reportgen.text import caseless, tidy

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan")
LARGEST = 1e100  # its square must not overflow
FEW_VALUES = 10
EXAMINED_LEVELS = 10 * limits.LEVELS.most  # more are identifiers, too many to go through one by one
DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d{4}-(0\d|1[0-2])|\d\d?/\d{4}"
    r"|(\pL+,? )?(\d\d?(er)?[- ]\pL{3,9}\.?[- ]\d{2,4}|\pL{3,9}\.? \d\d?, \d{4})|\d\d\pL{3}\d{4})"
    r"([T ]\d\d?:\d\d.*)?$|^\d\d?:\d\d(:[\d.]+)?$"
)
WITH_UNIT = r"^[-+−]?[€$£][\pZ]?[\d.,\pZ]+$|^[-+−]?\d[\d.,\pZ]*([%€$£°]\pL?|\pZ[\pL/²³]{1,6}|[kcm]?[gml]|ans)$"
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]|#{3,}|Err:\d{3}")


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Floats  # NaN where missing

    @property
    def missing(self) -> Flags:
        return np.isnan(self.values)


@dataclass(frozen=True)
class Levels:
    name: str
    codes: Ints  # -1 where missing
    levels: list[str]  # by first appearance
    respelled: bool = False

    @property
    def missing(self) -> Flags:
        return self.codes < 0

    def renamed(self, rename: Callable[[str], str]) -> "Levels":
        """Levels that get the same name become one."""
        position: dict[str, int] = {}
        moved = [position.setdefault(rename(level), len(position)) for level in self.levels]
        unchanged = len(position) == len(self.levels)
        return Levels(self.name, self.codes if unchanged else np.append(moved, -1)[self.codes], list(position))

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def first_row(self, level: str) -> int:
        return int(np.argmax(self.codes == self.levels.index(level)))


@dataclass(frozen=True)
class Unusable:
    name: str
    reason: str


Column = Numbers | Levels | Unusable


def share(flags: pa.ChunkedArray) -> float:
    return pc.mean(flags).as_py() or 0.0


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


class ColumnReader:
    def __init__(self, grid: Grid, settings: Settings) -> None:
        self._grid = grid
        self._missing = (*MISSING, *settings.missing)
        self._missing_text = tuple(marker for marker in self._missing if marker not in settings.not_missing)
        self._numbers = NumberReader(grid, settings.decimal)
        self._categorical = {grid.find(name) for name in settings.categorical}

    def predictor(self, index: int) -> Column:
        name, cells = self._grid.names[index], self._grid.cells(index)
        kind = cells.type
        if pa.types.is_nested(kind) or pa.types.is_binary(kind):
            return Unusable(name, "unsupported")
        if index in self._categorical:
            return self.labels(index)
        if pa.types.is_temporal(kind):
            return Unusable(name, "date")
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return self._finite(index, cells.cast(pa.float64(), safe=False))
        if is_text(cells) and (numbers := self._numbers.plain(cells)) is not None:
            return self._finite(index, numbers)

        filled = filled_text(cells, self._missing)
        distinct = pc.unique(filled.slice(0, 20 * SAMPLE_ROWS)).drop_null()
        if share(matching(distinct, DATE)) > 0.5:
            return Unusable(name, "date")
        if len(distinct) > FEW_VALUES and share(matching(distinct, WITH_UNIT)) > 0.9:
            row = first(matching(filled, WITH_UNIT)) or 0
            raise self._fault(index, filled, row, "has a unit. Keep the number alone in each cell")
        numbers = None if pa.types.is_dictionary(kind) else self._as_numbers(index, filled)
        return self._spelled_once(index, self.labels(index)) if numbers is None else self._finite(index, numbers)

    def labels(self, index: int) -> Levels:
        """Any column as levels."""
        text = filled_text(self._grid.cells(index), self._missing_text)
        encoded = text.cast(pa.large_string()).combine_chunks().dictionary_encode()
        codes = encoded.indices.fill_null(-1).to_numpy().astype(np.int64)
        column = Levels(self._grid.names[index], codes, encoded.dictionary.to_pylist())
        if len(column.levels) > EXAMINED_LEVELS:
            return column
        for level in filter(SPREADSHEET_ERROR.fullmatch, column.levels):
            problem = f"{level!r} is a spreadsheet error. Mend the cell, or empty it if the value is unknown."
            raise self._grid.fault(index, column.first_row(level), problem)
        return column.renamed(tidy)

    def glance(self, index: int) -> list[str]:
        """The different values of a few thousand rows, spread over the column."""
        cells = self._grid.cells(index)
        sample = cells.take(np.arange(0, len(cells), len(cells) // (5 * SAMPLE_ROWS) + 1))
        return list(pc.unique(filled_text(sample, self._missing)).drop_null().to_pylist())

    def empty_share(self, index: int) -> float:
        return share(pc.is_null(filled_text(self._grid.cells(index), self._missing)))

    def _as_numbers(self, index: int, filled: pa.ChunkedArray) -> pa.ChunkedArray | None:
        if filled.null_count == len(filled):
            return filled.cast(pa.float64())
        if (numbers := self._numbers.plain(filled)) is not None:
            return numbers
        if not share(matching(pc.unique(filled), ANY_NUMBER)):
            return None
        numeric = matching(filled, ANY_NUMBER)
        if share(numeric) == 1:
            return self._numbers.read(index, filled)
        wordy = pc.invert(matching(filled, rf"{ANY_NUMBER}|^\(.*\d\)$|\d-$"))  # (53) and 53- are meant as numbers
        words, numbers = (pc.count_distinct(filled.filter(flags)).as_py() for flags in (wordy, numeric))
        # Many different words make codes, such as ticket numbers; a few numbers among words are levels.
        if share(numeric) < (0.9 if words > FEW_VALUES else 0.5 if numbers <= FEW_VALUES else 0):
            return None
        raise self._fault(index, filled, first(pc.invert(numeric)) or 0, "is not a number. Mend it")

    def _fault(self, index: int, text: pa.ChunkedArray, row: int, problem: str) -> Exception:
        others = (
            "name it in --missing if it means unknown, or leave the column out of --features or put it in --categorical"
        )
        return self._grid.fault(index, row, f"{text[row].as_py()!r} {problem}, {others}.")

    def _finite(self, index: int, numbers: pa.ChunkedArray) -> Numbers:
        values = numbers.to_numpy()
        if codes := [float(m.replace(",", ".")) for m in self._missing if re.fullmatch(r"-?\d+([.,]\d+)?", m)]:
            values = np.where(np.isin(values, codes), np.nan, values)
        for row in np.flatnonzero(np.abs(values) > LARGEST)[:1]:
            value = str(self._grid.cells(index)[row].as_py())
            raise self._grid.fault(index, row, f"{value!r} is infinite or too large. Mend the cell, or empty it.")
        return Numbers(self._grid.names[index], values)

    def _spelled_once(self, index: int, column: Levels) -> Levels:
        """Merge Male, male and MALE. under the commonest spelling. Short codes such as Aa and aa may differ."""
        if len(column.levels) > EXAMINED_LEVELS:
            return column
        if set(map(caseless, column.levels)) <= {"true", "false"} or set(column.levels) == {"T", "F"}:
            return column.renamed(lambda level: "TRUE" if level[0] in "tT" else "FALSE")  # as R reads them
        spellings = defaultdict(list)
        for position in np.argsort(-column.counts(), kind="stable"):
            spellings[caseless(bare(column.levels[position]))].append(column.levels[position])
        if len(spellings) == len(column.levels):
            return column
        for word, forms in spellings.items() if len(spellings) <= limits.LEVELS.most else ():
            slips = {word, word.upper(), word.title(), word.capitalize()} if len(word) > 2 else set()
            for form in (form for form in forms if bare(form) not in {bare(forms[0]), *slips}):
                raise self._grid.fault(
                    index,
                    column.first_row(form),
                    f"{form!r} and {forms[0]!r} differ only by letter case. Spell them alike, or name the "
                    "column in --categorical if they are different levels.",
                )
        return replace(column.renamed(lambda level: spellings[caseless(bare(level))][0]), respelled=True)


def bare(level: str) -> str:
    return unicodedata.normalize("NFKC", level).removesuffix(".")


def text_of(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "TRUE", "FALSE")
    try:
        return pc.utf8_trim_whitespace(cells if is_text(cells) else cells.cast(pa.string()))
    except pa.ArrowException:  # a type that Arrow does not write out
        return column_of([None if value is None else str(value) for value in cells.to_pylist()]).cast(pa.string())


def filled_text(cells: pa.ChunkedArray, markers: tuple[str, ...]) -> pa.ChunkedArray:
    """Null where a cell is empty or holds one of the markers."""
    text = text_of(cells)
    return pc.if_else(pc.is_in(text, pa.array(["", *markers], text.type)), None, text)
