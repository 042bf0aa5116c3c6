"""Scoring new rows with a report's equation. Nothing is guessed, and no row's result depends on the others."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.analysis.common import Flags, Floats, count_true
from reportgen.analysis.dataset import AND_OTHER, BLANK, OTHER, Variable
from reportgen.config.settings import Settings, parse_options
from reportgen.equation import Equation, read_equation
from reportgen.errors import CheckError, TableError
from reportgen.snapshot import Snapshot
from reportgen.table.columns.cells import Cells
from reportgen.table.columns.kinds import Levels, is_text, to_text
from reportgen.table.columns.numbers import ANY_NUMBER, any_true, matching
from reportgen.table.formats.frames import Frame, read_frame
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.source import open_file
from reportgen.table.tables import Table
from reportgen.table.target import KNOWN_PAIRS
from reportgen.text import FORMULA, SIGNED_NUMBER, class_key
from reportgen.threads import in_threads

ADDED_COLUMNS = ("probability", "warning")
BOOLEANS = {word: name for pair in (*KNOWN_PAIRS, "ft") for word, name in zip(pair, ("FALSE", "TRUE"), strict=True)}
READING_OPTIONS = ("target", "decimal", "missing", "not_missing", "columns")


@dataclass(frozen=True)
class Doubt:
    """Something that is amiss in some rows. If it is fatal, they get no probability."""

    message: str
    rows: Flags
    is_fatal: bool = True


@dataclass(frozen=True)
class Predictions:
    grid: Grid  # the table's own rows, the empty ones included
    probabilities: Floats  # NaN where there is none
    doubts: list[Doubt]

    def counts(self) -> tuple[int, int, int]:
        """The number of rows, of those that have a probability, and of those that have a warning."""
        warned = np.logical_or.reduce([each.rows for each in self.doubts], initial=False)
        return len(self.probabilities), count_true(np.isfinite(self.probabilities)), count_true(warned)

    def messages(self) -> list[str]:
        return [f"{each.message}, in {each.rows.sum():,} row(s)" for each in self.doubts]

    def warnings(self) -> pa.Array:
        """Each row's messages, as one text."""
        texts = pa.repeat("", len(self.probabilities))
        for doubt in self.doubts:
            texts = pc.if_else(doubt.rows, pc.binary_join_element_wise(texts, doubt.message, "; "), texts)
        return pc.utf8_ltrim(texts, "; ")

    def to_csv(self) -> bytes:
        """The table as it was written, with the two further columns. Text that would be a formula is made plain."""
        grid = self.grid
        if taken := [name for name in ADDED_COLUMNS if name in grid.names]:
            raise TableError(f"{grid.title} already has a column {taken[0]!r}. Rename it.")
        separator = ";" if grid.separator == ";" else ","
        probabilities = pa.array(self.probabilities, from_pandas=True).cast(pa.string())
        if separator == ";":  # Spreadsheets that expect this separator also expect a decimal comma.
            probabilities = pc.replace_substring(probabilities, ".", ",")
        cells = in_threads(lambda index: as_plain_text(grid.cells(index)), range(len(grid.names)), len(probabilities))
        names = as_plain_text(pa.chunked_array([[*grid.names, *ADDED_COLUMNS]])).to_pylist()
        table, file = pa.table([*cells, probabilities, self.warnings()], names), io.BytesIO()
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(delimiter=separator))
        return file.getvalue()


def as_plain_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = cells if is_text(cells) else to_text(cells)
    is_formula = pc.and_not(matching(text, FORMULA), matching(text, SIGNED_NUMBER)).fill_null(False)
    return pc.if_else(is_formula, pc.utf8_replace_slice(text, 0, 0, "'"), text) if any_true(is_formula) else text


def predict(snapshot: Snapshot, source: "Path | Frame", **options: object) -> Predictions:
    """Score each row of a table. It is read with the report's own settings, but for the `options` that are given."""
    try:
        equation, stored = read_equation(snapshot), {key: snapshot["settings"][key] for key in READING_OPTIONS}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise CheckError(f"The report's results are damaged ({error!r}). Get a whole copy.") from error
    settings = Settings(**parse_options(stored) | parse_options(options))
    names = [each.variable.name for each in equation.predictors]
    grid = open_file(source, names, settings.sheet)[0] if isinstance(source, Path) else read_frame(source)
    table = Table(grid.with_empty_rows(), settings)
    columns = list(in_threads(lambda each: read_values(table, each.variable), equation.predictors, table.rows))
    values = [column for column, _ in columns]
    doubts = [doubt for _, found in columns for doubt in found]
    doubts = [each for each in (*doubts, *find_doubts(equation, values, doubts)) if each.rows.any()]
    probabilities = equation.probabilities(values)
    for doubt in doubts:
        probabilities[doubt.rows & doubt.is_fatal] = np.nan
    return Predictions(table.grid, probabilities, doubts)


def read_values(table: Table, variable: Variable) -> tuple[Floats, list[Doubt]]:
    """Give a column as its variable's values. A cell that cannot be read is NaN, and is named in a doubt."""
    cells = table.named(variable.name)
    if not variable.levels:
        values, is_unread = read_numbers(cells, variable.written_unit)
        return values, [Doubt(f"{variable.name!r} is not a number", is_unread)]
    known = [level.removesuffix(AND_OTHER) for level in variable.levels]
    column = cells.spelled_like(Levels(variable.name, np.empty(0, dtype=np.int64), known))
    if set(known) <= set(BOOLEANS.values()):
        column = column.renamed(lambda level: BOOLEANS.get(class_key(level), level))
    is_pooled = variable.levels[variable.default_level].endswith(OTHER)
    message = f"{variable.name!r} has a level that the report does not name" + (", and is pooled" if is_pooled else "")
    is_unknown = column.recoded(known).missing & ~column.missing
    return variable.recode(column.values, column.levels), [Doubt(message, is_unknown, is_fatal=not is_pooled)]


def read_numbers(cells: Cells, unit: str) -> tuple[Floats, Flags]:
    """Give the numbers, and flag the cells that hold something else. A cell may have the model's own unit."""
    numbers, is_unread = cells.plain_numbers(), np.zeros(len(cells.raw), dtype=bool)
    if numbers is None:
        text = cells.text
        for written in filter(None, (unit, unit.removesuffix("s"))):
            text = pc.utf8_trim_whitespace(pc.replace_substring(text, written, ""))
        is_number = matching(text, ANY_NUMBER)
        numbers = cells.numbers.read(cells.index, pc.if_else(is_number, text, None))
        is_unread = pc.invert(is_number).fill_null(False).to_numpy()
    values = cells.without_markers(numbers)
    return np.where(np.isinf(values), np.nan, values), is_unread | np.isinf(values)


def find_doubts(equation: Equation, values: list[Floats], unread: list[Doubt]) -> Iterator[Doubt]:
    """The doubts on values that were read. `unread` has one doubt for each predictor, on the cells that were not."""
    gaps = {}
    for predictor, column, doubt in zip(equation.predictors, values, unread, strict=True):
        variable = predictor.variable
        if predictor.usual_range:
            low, high = predictor.usual_range
            where = "beyond the model's bounds" if variable.bounds else "far from the usual values"
            yield Doubt(f"{variable.name!r} is {where} ({low:g} to {high:g})", (column < low) | (column > high), False)
        # The blank of a tick box is an answer, unless nothing else is filled in either.
        is_blank = column == variable.levels.index(BLANK) if predictor.is_tick_box else False
        gaps[variable.name] = (np.isnan(column) & ~doubt.rows) | is_blank
        if not equation.fills_gaps and not predictor.is_tick_box:
            yield Doubt(f"{variable.name!r} is missing, and the model needs it", gaps[variable.name])
    if not all(each.is_tick_box for each in equation.predictors):
        yield Doubt("every predictor is empty", np.logical_and.reduce(list(gaps.values())))
