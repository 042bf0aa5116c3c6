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
    sampling: str
    repeats: int
    threshold_given: bool  # The results alone would not tell the default threshold from a chosen 0.5.
    test: str | None  # The name of the test table's file, without its folder.
    code: str | None  # The name of the project's own code file, without its folder.
    columns: dict[str, ColumnChoices]

    def column(self, name: str) -> ColumnChoices:
        return self.columns.get(name, ColumnChoices())

    def is_chosen(self, threshold: float | None, column: str | None) -> bool:
        """Whether the user gave this working threshold, of a score column or else of the fitted model."""
        has_its_own = column is not None and self.column(column).threshold is not None
        return has_its_own or (self.threshold_given and threshold == self.threshold)

    @property
    def working_threshold(self) -> float:
        """The probability above which a fitted model predicts the positive class."""
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold
