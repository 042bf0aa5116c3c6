"""What an analysis was given: the table's identity, and the options as resolved against the table."""

from dataclasses import dataclass, fields
from typing import Any

from reportgen.analysis.dataset import Dataset
from reportgen.settings import DEFAULT_THRESHOLD, Settings


@dataclass(frozen=True)
class Source:
    name: str | None
    sheet: str | None
    sha256: str
    builtin: bool


@dataclass(frozen=True)
class Resolved:
    edition: str
    target: str
    positive: str
    features: tuple[str, ...]
    scores: tuple[str, ...]
    group: str | None
    seed: int
    split: float
    threshold: float | None
    folds: int
    sampling: str
    seeds: int
    sheet: str | None
    decimal: str | None
    missing: tuple[str, ...]
    not_missing: tuple[str, ...]
    categorical: tuple[str, ...]


def resolve(settings: Settings, dataset: Dataset) -> Resolved:
    columns = tuple(variable.name for variable in dataset.variables)
    found: dict[str, Any] = {
        "target": dataset.target,
        "positive": dataset.classes.positive,
        "group": dataset.group,
        "scores" if settings.scores else "features": columns,
    }
    # For scores, having no threshold matters: markers then get no confusion matrix.
    if settings.threshold is None and not settings.scores:
        found["threshold"] = DEFAULT_THRESHOLD
    return Resolved(**{each.name: found.get(each.name, getattr(settings, each.name)) for each in fields(Resolved)})
