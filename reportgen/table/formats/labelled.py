"""SPSS, Stata and SAS files, through pyreadstat, which makes their declared missing values missing."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import TableError
from reportgen.table.formats.arrow import widen
from reportgen.table.formats.grid import HEAD_ROWS, Grid, LazyColumns, matching_columns
from reportgen.table.formats.values import cell_text, make_column
from reportgen.text import decode, read_bytes, tidy

Labels = Mapping[Any, str]  # by code


@dataclass(frozen=True)
class Package:
    """A statistics package. Each stores dates and times as plain numbers, which only a column's format tells apart."""

    name: str
    date_formats: str  # a pattern, for a format without its width
    time_formats: str  # likewise, for times of day, durations, and periods such as months
    first_day: str  # the day that is stored as 0
    units_per_day: int = 1


SPSS = Package("SPSS", "[AEJS]?DATE|MOYR|QYR|WKYR", "DATETIME|YMDHMS|[DM]?TIME", "1582-10-14", 86_400)
STATA = Package("Stata", "%-?t?d.*", "%-?t[cwmqhb].*", "1960-01-01")
SAS = Package(
    "SAS",
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|(WEEK|WORD)DAT[EX]|YEAR|MONTH|MONNAME"
    r"|QTRR?|(YY)?WEEK[UVW]|DAY|JULDAY|DOWNAME|WEEKDAY|PDJUL[GI]|HE?B?DATE|MINGUO|NENGO"
    r"|(B|E|IS)8601DA|NLDATE\w*|[A-Z]{3}DF(DD|DE|MY|WDX|WKX)",
    r"DATETIME|DATEAMPM|MDYAMPM|DT\w+|TIME(AMPM)?|TOD|HHMM|MMSS|HOUR"
    r"|(B|E|IS)8601[DTL][A-Z]|NL(DATM|TIM)\w*|[A-Z]{3}DFDT",
    "1960-01-01",
)
# By suffix, the package and the function of pyreadstat that reads the file.
READERS = {
    ".sav": (SPSS, "read_sav"),
    ".zsav": (SPSS, "read_sav"),
    ".por": (SPSS, "read_por"),
    ".dta": (STATA, "read_dta"),
    ".sas7bdat": (SAS, "read_sas7bdat"),
    ".xpt": (SAS, "read_xport"),
}
MOST_DAYS = 600_000  # from the first day. A date beyond that is impossible, and is read as missing.


def without_width(display_format: str | None) -> str:
    """Give the name of a format: DATE for DATE9. and for DATE11."""
    return re.sub(r"[\d.]+$", "", display_format or "").upper()


def distinct_labels(labels: Labels) -> dict[Any, str]:
    """Where two codes share a label, add each code to it, so that they stay two levels."""
    counts = Counter(map(tidy, labels.values()))
    return {
        code: tidy(label) if counts[tidy(label)] == 1 else f"{tidy(label)} ({cell_text(code)})"
        for code, label in labels.items()
        if tidy(label)
    }


def apply_labels(cells: pa.ChunkedArray, labels: Labels) -> pa.ChunkedArray:
    """Turn codes into levels, in the order of the codes. A quantity with a few labelled values stays a quantity."""
    seen = sorted(pc.unique(cells).drop_null().to_pylist())
    unlabelled = [value for value in seen if value not in labels]
    if len(unlabelled) == len(seen):
        return cells
    if len(unlabelled) <= len(seen) / 2 or isinstance(unlabelled[0], str):
        levels = pa.array([labels.get(value) or cell_text(value) for value in seen])
        codes = pc.index_in(cells, pa.array(seen, cells.type)).combine_chunks()
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels, ordered=True)])
    # The ends of a scale may be labelled, and stay numbers. A code that lies apart, such as 99 for "refused", is
    # replaced by its label, so that it cannot pass for a number.
    step = max(after - before for before, after in pairwise(unlabelled))
    lowest = max(unlabelled[0] - step, 0) if unlabelled[0] >= 0 else unlabelled[0] - step
    apart = {code: labels[code] for code in seen if not lowest <= code <= unlabelled[-1] + step}
    return make_column([apart.get(value, value) for value in cells.to_pylist()]) if apart else cells


def apply_format(cells: pa.ChunkedArray, display_format: str, package: Package) -> pa.ChunkedArray:
    """Give numbers a type of date or of duration if their format says that they are one."""
    is_date = re.fullmatch(package.date_formats, display_format, re.IGNORECASE)
    is_time = re.fullmatch(package.time_formats, display_format, re.IGNORECASE)
    if pa.types.is_string(cells.type) or not (is_date or is_time):
        return cells
    numbers = cells.cast(pa.float64(), safe=False).to_numpy()
    if is_time:
        return pa.chunked_array([numbers.astype("timedelta64[s]")])
    days = np.floor(numbers / package.units_per_day)
    days[np.abs(days) > MOST_DAYS] = np.nan
    return pa.chunked_array([np.datetime64(package.first_day) + days.astype("timedelta64[D]")])


class StatFile:
    """The columns of one file. pyreadstat goes through the whole file each time that some are read."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._data, self._title = data, str(path)
        self._package, self._function = READERS[path.suffix.lower()]
        # A transport file records no encoding. Latin-1 gives back its bytes, to be decoded as a text table's are.
        self._options = {"encoding": "ISO-8859-1"} if self._function == "read_xport" else {}
        self._about = self._call(self._function, data, metadataonly=True, **self._options)[1]
        self.names: list[str] = self._about.column_names
        if not self.names or not all(self.names):
            raise self._unreadable("its variables have no names")
        limits.COLUMNS.enforce(len(self.names), self._title)
        limits.ROWS.enforce(self._about.number_rows or 0, self._title)
        self.labels = list(map(distinct_labels, self._find_labels(path)))

    def read(self, indices: Sequence[int], rows: int = limits.ROWS.most + 1) -> list[pa.ChunkedArray]:
        limits.CELLS.enforce(len(indices) * min(rows, self._about.number_rows or 0), self._title)
        names = [self.names[index] for index in indices]
        # pyreadstat knows only some formats of dates, and refuses a whole file for one impossible date.
        values, _ = self._call(
            self._function, self._data, usecols=names, row_limit=rows, disable_datetime_conversion=True, **self._options
        )
        return [self._convert(index, values.pop(self.names[index])) for index in indices]

    def _convert(self, index: int, values: list[Any]) -> pa.ChunkedArray:
        name = self.names[index]
        if self._options:
            accented = [text for text in set(values) if isinstance(text, str) and not text.isascii()]
            decoded = {text: decode(text.encode("latin-1"), self._title, TableError) for text in accented}
            values = [decoded.get(value, value) for value in values]
        cells = make_column(values)
        if self._about.readstat_variable_types[name] == "float":
            cells = widen(cells.cast(pa.float32(), safe=False))
        if self.labels[index]:
            return apply_labels(cells, self.labels[index])
        return apply_format(cells, without_width(self._about.original_variable_types[name]), self._package)

    def _find_labels(self, path: Path) -> list[Labels]:
        """Give each column's labels. SAS keeps them in a catalogue, a file of its own, under the name of a format."""
        set_names = [self._about.variable_to_label.get(name) for name in self.names]
        if self._package is not SAS:
            return [self._about.value_labels.get(name, {}) for name in set_names]
        catalogues = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
        catalogue = next(filter(Path.is_file, catalogues), None)
        sets = self._call("read_sas7bcat", read_bytes(catalogue, TableError))[1].value_labels if catalogue else {}
        by_format = {without_width(name): labels for name, labels in sets.items()}
        return [by_format.get(without_width(name), {}) for name in set_names]

    def _call(self, function: str, content: bytes, **options: object) -> Any:
        try:
            import pyreadstat
        except ImportError as error:
            raise TableError(
                f"{self._title}: {self._package.name} files are read by pyreadstat. Install it: pip install pyreadstat"
            ) from error
        try:
            return getattr(pyreadstat, function)(io.BytesIO(content), output_format="dict", **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise self._unreadable(error) from error

    def _unreadable(self, cause: object) -> TableError:
        return TableError(f"{self._title} is not a readable {self._package.name} file ({cause}). Export it again.")


def read_labelled(data: bytes, path: Path, wanted: Sequence[str]) -> Grid:
    """Read the `wanted` columns now, and the others only if they are asked for."""
    file = StatFile(data, path)
    columns = LazyColumns(file.read, file.read(range(len(file.names)), HEAD_ROWS))
    columns.load(matching_columns(file.names, wanted) or [0])
    rows = len(next(iter(columns.loaded.values())))
    grid = Grid.numbered_from_one(str(path), list(map(tidy, file.names)), columns, rows)
    codes = [{label: cell_text(code) or "" for code, label in labels.items()} for labels in file.labels]
    return replace(grid, codes=dict(enumerate(codes)))
