"""What a column can turn out to be: numbers, levels, or neither."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.analysis.common import Flags, Floats, Ints, count_true
from reportgen.analysis.dataset import BLANK
from reportgen.table.formats.values import make_column
from reportgen.text import class_key

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
FEW_VALUES = 10  # up to this many different values, a column may be a set of categories
EXAMINED_LEVELS = 10 * limits.LEVELS.most  # more are identifiers, too many to go through one by one
# Why a column is left out: the code in results.json, and the words of a message.
REASONS = {
    "identifier": "looks like an identifier, a name or free text",
    "date": "holds dates, times or durations",
    "mostly_empty": "is more than half empty",
    "gaps": "has gaps that would drop too many rows",
    "many_levels": "has so many values that they could be people",
    "unnamed": "has no name",
    "unsupported": "holds neither numbers nor text",
}


@dataclass(frozen=True)
class Numbers:
    """A quantity."""

    name: str
    values: Floats  # NaN where missing
    unit: str = ""  # if each cell is written with it

    @property
    def missing(self) -> Flags:
        return np.isnan(self.values)

    @property
    def filled(self) -> int:
        return count_true(~self.missing)

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values[~self.missing]))

    @cached_property
    def are_whole(self) -> bool:
        # The first rows are enough to tell for most measurements.
        return not any((np.floor(part) < part).any() for part in (self.values[:100], self.values))

    def take(self, rows: Flags | Ints | slice) -> "Numbers":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Levels:
    """A column of categories. Each row's code is the position of its level in `levels`."""

    name: str
    codes: Ints  # -1 where missing
    levels: list[str]  # by first appearance, unless `ordered`
    ordered: bool = False  # the file declares the order
    respelled: bool = False  # several spellings were merged into one level
    na_may_be_a_level: bool = False  # cells of NA were read as missing, among codes such as EU

    @property
    def values(self) -> Floats:
        """The codes as floats, with NaN where missing."""
        return np.where(self.missing, np.nan, self.codes)

    @property
    def missing(self) -> Flags:
        return self.codes < 0

    @property
    def filled(self) -> int:
        return count_true(~self.missing)

    @property
    def distinct(self) -> int:
        return count_true(self.counts())

    @property
    def is_mostly_unique(self) -> bool:
        """Whether most rows have a value of their own, as names and free text do."""
        return self.distinct > max(self.filled / 2, FEW_VALUES) or self.distinct == self.filled > 2

    def take(self, rows: Flags | Ints | slice) -> "Levels":
        return replace(self, codes=self.codes[rows])

    def recoded(self, levels: Sequence[str], rename: Callable[[str], str] = str) -> "Levels":
        """Give the column with these levels, in this order. A row whose renamed level is not among them is missing."""
        position = {level: index for index, level in enumerate(levels)}
        moved = [position.get(rename(level), -1) for level in self.levels]
        unmoved = moved == list(range(len(moved)))
        return replace(self, codes=self.codes if unmoved else np.array([*moved, -1])[self.codes], levels=list(levels))

    def renamed(self, rename: Callable[[str], str]) -> "Levels":
        """Rename the levels. Those that get the same name become one, and those that get "" are missing."""
        names = {level: rename(level) for level in self.levels}
        return self.recoded(list(dict.fromkeys(filter(None, names.values()))), names.__getitem__)

    def with_blank_level(self) -> "Levels":
        """Make the missing cells a level of their own, which comes first."""
        column = self.recoded([BLANK, *(level for level in self.levels if level != BLANK)])
        return replace(column, codes=np.maximum(column.codes, 0), ordered=True)

    def counts(self) -> Ints:
        """Count the rows of each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def tally(self, rows: Flags) -> dict[str, int]:
        """Count these rows by level, leaving out the levels that they do not hold."""
        return {level: int(count) for level, count in zip(self.levels, self.take(rows).counts(), strict=True) if count}

    def in_order(self, levels: Sequence[str]) -> list[str]:
        """Sort some of the levels in the order that the file declares, or else by code point."""
        return sorted(levels, key=self.levels.index if self.ordered else None)

    def find(self, typed: str) -> str | None:
        """Give the level that a user means by this text, whatever its letter case."""
        if typed in self.levels:
            return typed
        return next((level for level in self.levels if class_key(level) == class_key(typed)), None)

    def first_row(self, level: str) -> int:
        return int(np.argmax(self.codes == self.levels.index(level)))


@dataclass(frozen=True)
class Unusable:
    """A column that is left out."""

    name: str
    reason: str  # a key of REASONS


Usable = Numbers | Levels
Column = Usable | Unusable


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def to_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Write cells of any type as text, without the spaces round them."""
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "TRUE", "FALSE")
    try:
        return pc.utf8_trim(cells if is_text(cells) else cells.cast(pa.string()), SPACES)
    except pa.ArrowException:  # a type that Arrow does not write out
        return make_column([None if value is None else str(value) for value in cells.to_pylist()]).cast(pa.string())


def plain_spelling(level: str) -> str:
    """Remove a final period, and replace ligatures and other variants of a letter."""
    return unicodedata.normalize("NFKC", level).removesuffix(".")


def level_key(level: str) -> str:
    """Give what two spellings of a level share: Male and MALE. do, as do 06 and the 6.0 of a spreadsheet."""
    return re.sub(r"^0+(?=\d+$)", "", class_key(plain_spelling(level)))
