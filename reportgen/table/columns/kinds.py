"""What a column can turn out to be: numbers, levels, or neither."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.analysis.common import Flags, Floats, Ints
from reportgen.table.formats.values import make_column
from reportgen.text import class_key

BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
FEW_VALUES = 10
EXAMINED_LEVELS = 10 * limits.LEVELS.most  # more are identifiers, too many to go through one by one


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Floats  # NaN where missing
    unit: str = ""  # if each cell is written with it

    @property
    def missing(self) -> Flags:
        return np.isnan(self.values)

    def take(self, rows: Flags) -> "Numbers":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Levels:
    name: str
    codes: Ints  # -1 where missing
    levels: list[str]  # by first appearance, unless `ordered`
    ordered: bool = False  # the file declares the order
    respelled: bool = False

    @property
    def missing(self) -> Flags:
        return self.codes < 0

    def take(self, rows: Flags) -> "Levels":
        return replace(self, codes=self.codes[rows])

    def recoded(self, levels: Sequence[str], rename: Callable[[str], str] = str) -> "Levels":
        """With these levels, in this order. A row whose renamed level is not among them is missing."""
        position = {level: index for index, level in enumerate(levels)}
        moved = [position.get(rename(level), -1) for level in self.levels]
        unmoved = moved == list(range(len(moved)))
        return replace(self, codes=self.codes if unmoved else np.array([*moved, -1])[self.codes], levels=list(levels))

    def renamed(self, rename: Callable[[str], str]) -> "Levels":
        """Levels that get the same name become one, and those that get none are missing."""
        names = {level: rename(level) for level in self.levels}
        return self.recoded(list(dict.fromkeys(filter(None, names.values()))), names.__getitem__)

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def tally(self, rows: Flags) -> dict[str, int]:
        """The levels that these rows hold, with their counts."""
        return {level: int(count) for level, count in zip(self.levels, self.take(rows).counts(), strict=True) if count}

    def in_order(self, levels: Sequence[str]) -> list[str]:
        """The declared order, else that of code points."""
        return sorted(levels, key=self.levels.index if self.ordered else None)

    def find(self, typed: str) -> str | None:
        """The level that a user means by this."""
        if typed in self.levels:
            return typed
        return next((level for level in self.levels if class_key(level) == class_key(typed)), None)

    def first_row(self, level: str) -> int:
        return int(np.argmax(self.codes == self.levels.index(level)))


@dataclass(frozen=True)
class Unusable:
    name: str
    reason: str


Usable = Numbers | Levels
Column = Usable | Unusable


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def text_of(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "TRUE", "FALSE")
    try:
        return pc.utf8_trim(cells if is_text(cells) else cells.cast(pa.string()), BLANKS)
    except pa.ArrowException:  # a type that Arrow does not write out
        return make_column([None if value is None else str(value) for value in cells.to_pylist()]).cast(pa.string())


def plain_spelling(level: str) -> str:
    """Without a final period, or a ligature or other variant of a letter."""
    return unicodedata.normalize("NFKC", level).removesuffix(".")


def level_key(level: str) -> str:
    """Male and MALE. are one level, as are 06 and 6.0, which a spreadsheet makes of it."""
    return re.sub(r"^0+(?=\d+$)", "", class_key(plain_spelling(level)))
