"""What templates are given. It holds no path and no row."""

import datetime
from dataclasses import dataclass, field, fields, replace

from reportgen.analysis.common import Notice
from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.results import Results
from reportgen.config.settings import Settings
from reportgen.render.french import Typed
from reportgen.render.students_table import TABLE_FILE, added_columns
from reportgen.text import caseless, class_key


@dataclass(frozen=True)
class Cover:
    """The report's own words and look."""

    title: str
    subtitle: str
    author: str
    date: datetime.date | str
    description: str
    provenance: str
    accent: str
    listings: str
    sections: tuple[str, ...]
    student: str = ""


@dataclass(frozen=True)
class TableFacts:
    """The data's description, free of any answer."""

    source: Source
    rows: int
    variables: tuple[Variable, ...]
    terms: list[str]
    values: tuple[str, str]
    classes: tuple[Typed, Typed]
    notices: tuple[Notice, ...]
    file: str
    side_column: str
    fold_column: str
    labels: dict[str, Typed]

    @property
    def negative(self) -> Typed:
        return self.classes[0]

    @property
    def positive(self) -> Typed:
        return self.classes[1]


@dataclass(frozen=True)
class Document:
    report: Cover
    settings: AnalysisSettings
    table: TableFacts
    results: Results | None  # a statement has none
    findings: object | None  # likewise
    figures: dict[str, str] = field(default_factory=dict)  # a teacher's own, as SVG, by name

    def statement(self) -> "Document":
        return replace(self, settings=replace(self.settings, edition="statement"), results=None, findings=None)


def labels_of(settings: Settings, dataset: Dataset) -> dict[str, Typed]:
    """A label for each column and each term."""
    given = {caseless(name): label for name, label in settings.labels.items()} | settings.labels

    def label(name: str) -> str:
        return given.get(name) or given.get(caseless(name)) or name

    names = [
        dataset.target,
        *filter(None, [dataset.group]),
        *(variable.name for variable in dataset.variables),
    ]
    terms = {
        term: f"{label(variable.name)} = {level}"
        for variable in dataset.variables
        for term, level in zip(variable.terms, variable.levels[1:], strict=False)
    }
    return {name: Typed(text) for name, text in ({name: label(name) for name in names} | terms).items()}


def findings_of(results: Results) -> object | None:
    if results.settings.edition == "lab":
        return None
    return None


def document_of(settings: Settings, dataset: Dataset, results: Results, student: str = "") -> Document:
    given = {class_key(value): label for value, label in settings.classes.items()}
    negative, positive = values = dataset.classes.negative, dataset.classes.positive
    cover = {each.name: getattr(settings, each.name) for each in fields(Cover) if each.name != "student"}
    table = TableFacts(
        results.source,
        len(dataset.truth),
        dataset.variables,
        dataset.terms,
        values,
        (
            Typed(given.get(class_key(negative)) or negative),
            Typed(given.get(class_key(positive)) or positive),
        ),
        dataset.notices,
        TABLE_FILE,
        *added_columns(dataset),
        labels_of(settings, dataset),
    )
    document = Document(Cover(**cover, student=student), results.settings, table, results, findings_of(results))
    return document.statement() if settings.edition == "statement" else document
