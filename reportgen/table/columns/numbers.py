"""Reading numbers that are written as text, with a decimal point or a decimal comma."""

from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.table.formats.grid import Grid

SAMPLE_ROWS = 1_000
SPACE = "[ \u00a0\u202f\u2009'’]"
OTHER_MARK = {".": ",", ",": "."}


def number_pattern(mark: str) -> str:
    """Make the pattern of a number with this decimal mark, whose thousands may be separated."""
    whole = rf"\d+|\d{{1,3}}({SPACE}\d{{3}})+|[1-9]\d{{0,2}}([{OTHER_MARK[mark]}]\d{{3}})+"
    return rf"^[-+−]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


ANY_NUMBER = f"{number_pattern('.')}|{number_pattern(',')}"


def matching(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """Flag the cells in which the pattern is found. A missing cell stays missing."""
    return pc.match_substring_regex(text, pattern)


def any_true(flags: pa.Array | pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def first_true(flags: pa.ChunkedArray) -> int | None:
    """Give the first flagged row, or None."""
    index: int = pc.index(flags, True).as_py()
    return index if index >= 0 else None


def ambiguous_pattern(mark: str) -> str:
    """Make the pattern of a number such as 1,234, in which the mark could separate decimals or thousands."""
    return rf"^[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def proves_mark(text: pa.ChunkedArray, mark: str) -> bool:
    """Whether some cell is a number only if this is the decimal mark."""
    only = pc.and_not(matching(text, number_pattern(mark)), matching(text, number_pattern(OTHER_MARK[mark])))
    return any_true(only)


class NumberReader:
    """Reads a column's numbers, and refuses to guess a decimal mark that the table does not settle."""

    def __init__(self, grid: Grid, decimal: str | None, main: "NumberReader | None" = None) -> None:
        """A test table may prove no mark. It then takes that of the `main` table, if they have the same separator."""
        self._grid, self.decimal = grid, decimal
        self._main = main if main and main._grid.separator == grid.separator else None

    @cached_property
    def table_marks(self) -> set[str]:
        """The decimal marks that the first rows of all the table's columns prove."""
        if self._grid.separator is None:  # a workbook or a DataFrame seldom holds its numbers as text
            return set()
        columns = map(self._grid.head().cells, range(len(self._grid.names)))
        sample = pc.utf8_trim_whitespace(pa.chunked_array([part for each in columns for part in each.chunks]))
        proven = {mark for mark in OTHER_MARK if proves_mark(sample, mark)}
        return self._main.table_marks if self._main and not proven else proven

    def plain(self, text: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """Convert the cells in one quick cast. Return None if that fails, or if the decimal mark is in doubt."""
        sample = text.slice(0, SAMPLE_ROWS)
        mark = self.decimal or ("," if proves_mark(sample, ",") else ".")

        def cast(cells: pa.ChunkedArray) -> pa.ChunkedArray:
            if mark == ",":
                cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
            return cells.cast(pa.float64())

        try:
            cast(sample)  # a cast that fails is slow, so fail on a few rows
            numbers = cast(text)
        except pa.ArrowInvalid:
            return None
        settled = self.decimal or proves_mark(sample, mark) or not any_true(pc.match_substring(text, mark))
        return numbers if settled else None

    def read(self, index: int, text: pa.ChunkedArray) -> pa.ChunkedArray:
        """Convert the column at `index`, each of whose cells is known to be a number under one mark or the other."""
        mark = self.decimal or self._choose_mark(index, text)
        row = first_true(pc.invert(matching(text, number_pattern(mark))))
        if row is not None:
            problem = (
                f"{text[row].as_py()!r} does not have the column's decimal mark {mark!r}. Use one mark throughout."
            )
            raise self._grid.fault(index, row, problem)
        digits = pc.replace_substring_regex(text, f"{SPACE}|[{OTHER_MARK[mark]}]", "")
        return pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".").cast(pa.float64())

    def _choose_mark(self, index: int, text: pa.ChunkedArray) -> str:
        """Give the mark that the column's cells prove, or else the other columns. Stop if it remains in doubt."""
        proven = [mark for mark in OTHER_MARK if proves_mark(text, mark)]
        if len(proven) == 2:
            return max(proven, key=lambda mark: pc.sum(matching(text, number_pattern(mark))).as_py())
        doubtful = {
            mark: row for mark in OTHER_MARK if (row := first_true(matching(text, ambiguous_pattern(mark)))) is not None
        }
        if proven:
            mark = proven[0]
            # Beside 7,25 a lone 1.234 may be a slip; beside 1.234,5 it is thousands.
            grouped = any_true(matching(text, rf"[{OTHER_MARK[mark]}]\d{{3}}[.,]"))
            settled = grouped or OTHER_MARK[mark] not in doubtful
        else:
            mark = "," if self.table_marks == {","} else "."
            # Unless commas separate the cells, the point is no default: 950 beside 1.200 suggests thousands.
            unsure = self.table_marks == {".", ","} or (
                self._grid.separator != "," and not self.table_marks and any_true(matching(text, r"^-?\d+$"))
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
