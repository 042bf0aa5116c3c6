"""What an analysis is given: the table's identity, and the options as resolved against the table."""

from dataclasses import dataclass

from reportgen.config.settings import AnalysisOptions, ColumnChoices

__all__ = ["DEFAULT_THRESHOLD", "AnalysisSettings", "ColumnChoices", "Source"]

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Source:
    """Which table was analysed. `builtin` says that it is the one that ships with reportgen."""

    name: str | None
    sheet: str | None
    sha256: str
    builtin: bool
    test_sha256: str | None = None


@dataclass(frozen=True, kw_only=True)
class AnalysisSettings(AnalysisOptions):
    """The options that affect the results, once the table has settled those that were left open."""

    positive: str
    seeds: int
    test: str | None  # The name of the test table's file, without its folder.
    code: str | None  # The name of the project's own code file, without its folder.
    columns: dict[str, ColumnChoices]

    def column(self, name: str) -> ColumnChoices:
        return self.columns.get(name, ColumnChoices())

    @property
    def working_threshold(self) -> float:
        """The probability above which a fitted model predicts the positive class."""
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold
