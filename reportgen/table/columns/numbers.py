"""Numbers written as text, with either decimal mark."""

from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.table.formats.grid import Grid

SAMPLE_ROWS = 1_000
SPACE = "[ \u00a0\u202f\u2009'’]"
OTHER_MARK = {".": ",", ",": "."}


def number_pattern(mark: str) -> str:
    whole = rf"\d+|\d{{1,3}}({SPACE}\d{{3}})+|[1-9]\d{{0,2}}([{OTHER_MARK[mark]}]\d{{3}})+"
    return rf"^[-+−]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


ANY_NUMBER = f"{number_pattern('.')}|{number_pattern(',')}"


def matching(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(text, pattern)


def first(flags: pa.ChunkedArray) -> int | None:
    index: int = pc.index(flags, True).as_py()
    return index if index >= 0 else None


def two_ways(mark: str) -> str:
    """Such as 1,234: the mark could separate decimals or thousands."""
    return rf"^[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def proves(text: pa.ChunkedArray, mark: str) -> bool:
    """Whether some cell is a number only if this is the decimal mark."""
    only = pc.and_not(matching(text, number_pattern(mark)), matching(text, number_pattern(OTHER_MARK[mark])))
    return bool(pc.any(only).as_py())


class NumberReader:
    """Reads a column's numbers, and refuses to guess a decimal mark that the table does not settle."""

    def __init__(self, grid: Grid, decimal: str | None, model: "NumberReader | None" = None) -> None:
        """A file that proves no mark has the habits of its `model`, if it has the same separator."""
        self._grid, self.decimal = grid, decimal
        self._model = model if model and model._grid.separator == grid.separator else None

    @cached_property
    def habits(self) -> set[str]:
        """The decimal marks that the table's first rows prove."""
        if self._grid.separator is None:  # typed files have no habits: their numbers are seldom text
            return set()
        columns = map(self._grid.head().cells, range(len(self._grid.names)))
        sample = pc.utf8_trim_whitespace(pa.chunked_array([part for each in columns for part in each.chunks]))
        proven = {mark for mark in OTHER_MARK if proves(sample, mark)}
        return self._model.habits if self._model and not proven else proven

    def plain(self, text: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """The fast way, for a column of numbers without separators, whose mark is beyond doubt."""
        sample = text.slice(0, SAMPLE_ROWS)
        mark = self.decimal or ("," if proves(sample, ",") else ".")

        def cast(cells: pa.ChunkedArray) -> pa.ChunkedArray:
            if mark == ",":
                cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
            return cells.cast(pa.float64())

        try:
            cast(sample)  # a cast that fails is slow, so fail on a few rows
            numbers = cast(text)
        except pa.ArrowInvalid:
            return None
        settled = self.decimal or proves(sample, mark) or not pc.any(pc.match_substring(text, mark)).as_py()
        return numbers if settled else None

    def read(self, index: int, text: pa.ChunkedArray) -> pa.ChunkedArray:
        """`text` is trimmed, and each of its cells is a number under one mark or the other."""
        mark = self.decimal or self._mark_of(index, text)
        row = first(pc.invert(matching(text, number_pattern(mark))))
        if row is not None:
            problem = (
                f"{text[row].as_py()!r} does not have the column's decimal mark {mark!r}. Use one mark throughout."
            )
            raise self._grid.fault(index, row, problem)
        digits = pc.replace_substring_regex(text, f"{SPACE}|[{OTHER_MARK[mark]}]", "")
        return pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".").cast(pa.float64())

    def _mark_of(self, index: int, text: pa.ChunkedArray) -> str:
        proven = [mark for mark in OTHER_MARK if proves(text, mark)]
        if len(proven) == 2:
            return max(proven, key=lambda mark: pc.sum(matching(text, number_pattern(mark))).as_py())
        doubtful = {mark: row for mark in OTHER_MARK if (row := first(matching(text, two_ways(mark)))) is not None}
        if proven:
            mark = proven[0]
            # Beside 7,25 a lone 1.234 may be a slip; beside 1.234,5 it is thousands.
            grouped = pc.any(matching(text, rf"[{OTHER_MARK[mark]}]\d{{3}}[.,]")).as_py()
            settled = grouped or OTHER_MARK[mark] not in doubtful
        else:
            mark = "," if self.habits == {","} else "."
            # Unless commas separate the cells, the point is no default: 950 beside 1.200 suggests thousands.
            unsure = self.habits == {".", ","} or (
                self._grid.separator != "," and not self.habits and pc.any(matching(text, r"^-?\d+$")).as_py()
            )
            settled = not doubtful or (set(doubtful) == {mark} and not unsure)
        if settled:
            return mark
        row = doubtful.get(OTHER_MARK[mark], min(doubtful.values()))
        raise self._grid.fault(
            index,
            row,
            f"{text[row].as_py()!r} can be read two ways, with decimals or with thousands. "
            "Give the decimal mark: --decimal , or --decimal .",
        )
