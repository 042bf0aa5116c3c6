"""What an analysis is given: the table's identity, and the options as resolved against the table."""

from dataclasses import dataclass

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Source:
    name: str | None
    sheet: str | None
    sha256: str
    builtin: bool
    test_sha256: str | None = None


@dataclass(frozen=True)
class ColumnChoices:
    """The keys of a [columns.NAME] table that shape numbers."""

    kind: str | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    reference: str | None = None
    unit: float | None = None
    shape: str | None = None
    direction: str | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class AnalysisSettings:
    """The options that shape numbers, under their own names."""

    edition: str
    target: str
    positive: str
    features: tuple[str, ...]
    scores: tuple[str, ...]
    complete_rows: bool
    straight: bool
    group: str | None
    no_group: bool
    test: str | None  # a file's name, without its folder
    test_where: str | None
    by: tuple[str, ...]
    seed: int
    split: float
    threshold: float | None
    folds: int
    sampling: str
    seeds: int
    sample: float
    also: tuple[str, ...]
    code: str | None  # likewise
    sheet: str | None
    decimal: str | None
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    categorical: tuple[str, ...]
    columns: dict[str, ColumnChoices]

    def column(self, name: str) -> ColumnChoices:
        return self.columns.get(name, ColumnChoices())

    @property
    def working_threshold(self) -> float:
        """That of a fitted model."""
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold
