"""The sizes past which reportgen refuses its input."""

from dataclasses import dataclass

from reportgen.errors import TableError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str

    def enforce(self, amount: int, subject: str) -> None:
        """Stop if `amount` is past the limit. `subject` names what is too large, and opens the message."""
        if amount > self.most:
            raise TableError(f"{subject} is past the limit of {self.most:,} {self.unit} ({amount:,}). {self.remedy}")


FILE_BYTES = Limit(2**30, "bytes", "Keep only the columns that you need, or save it as Parquet.")
LINE_BYTES = Limit(2**24, "bytes in one of its first lines", "Check that it is a table, with one row on each line.")
UNPACKED_BYTES = Limit(2**29, "bytes once unpacked", "Save the sheet as CSV.")
SHEET_CELLS = Limit(30_000_000, "cells in a sheet", "Delete stray cells far from the table, or save it as CSV.")
COLUMNS = Limit(20_000, "columns", "Keep only the columns that you need.")
ROWS = Limit(5_000_000, "rows", "Use a sample of the rows.")
TERMS = Limit(500, "terms", "Choose fewer predictors with --features or --exclude.")
CELLS = Limit(100_000_000, "cells (rows × terms)", "Use fewer rows, or fewer predictors with --features or --exclude.")
LEVELS = Limit(200, "levels", "Merge its rare levels, or leave it out with --exclude.")
SCORES = Limit(12, "score columns", "Compare fewer at a time.")
SUBGROUPS = Limit(30, "subgroups", "Gather its values into a few classes, in a new column.")
FOLDS = Limit(5_000, "folds", "Lower --folds.")
REFIT_CELLS = Limit(5_000_000_000, "refitted cells (rows × terms × fits)", "Lower --folds or --seeds.")
STUDENTS = Limit(2_000, "students", "Split the list by group.")
VARIANTS = Limit(5_000, "variants", "Lower --variants: students may share a variant.")
QUIZ_BYTES = Limit(2**29, "bytes", "Each variant holds its own rows: lower --variants or --sample.")
