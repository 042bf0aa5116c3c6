"""What templates are given. It holds no path and no row."""

import json
from dataclasses import dataclass, field, replace

from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.findings.lab import lab_findings
from reportgen.analysis.findings.overview import evaluation_findings
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lesson import Illustrations
from reportgen.analysis.results import Results
from reportgen.config.settings import CoverOptions, Settings, options_of
from reportgen.equation import Equation, read_equation
from reportgen.notices import Notice, Place, by_place
from reportgen.render.folders import Folders
from reportgen.render.french import Typed
from reportgen.render.labels import LevelLabels, class_labels, column_labels, level_labels
from reportgen.render.names import shorten_apart
from reportgen.render.program import ListingPlan, plan_listings
from reportgen.render.students_table import TABLE_FILE, added_columns
from reportgen.snapshot import to_json

LONGEST_SERIES_NAME = 60  # characters


@dataclass(frozen=True)
class Cover(CoverOptions):
    """The options that give the report its words and look, and the name on a handout."""

    student: str = ""


@dataclass(frozen=True)
class TableFacts:
    """The data's description, free of any answer."""

    source: Source
    rows: int
    counts_groups: bool  # whether the rule of disclosure takes each group for one person
    variables: tuple[Variable, ...]
    terms: list[str]
    classes: tuple[Typed, Typed]  # the labels of the negative class, then of the positive one
    notices: dict[Place, list[Notice]]
    file: str  # the table that students are given, to which the next two columns are added
    side_column: str
    fold_column: str
    labels: dict[str, Typed]  # by column or term
    levels: LevelLabels
    series: list[Typed]  # the name of the fitted model or of each score, beside its colour

    @property
    def negative(self) -> Typed:
        return self.classes[0]

    @property
    def positive(self) -> Typed:
        return self.classes[1]


@dataclass(frozen=True)
class Document:
    """Each field is a variable of the templates, but for `figures` and `marking`."""

    report: Cover
    settings: AnalysisSettings
    table: TableFacts
    marking: Results  # for the answers that questions declare; templates never see it
    results: Results | None  # a statement has none
    findings: object | None  # likewise
    program: ListingPlan | None = None  # how the lab's listings name and read the table
    illustrations: Illustrations | None = None  # what the figures that give no answer away draw
    equation: Equation | None = None  # for the calculator and the worked example of an evaluation
    figures: dict[str, str] = field(default_factory=dict)  # a teacher's own, as SVG, by name

    def statement(self) -> "Document":
        """The same lab without its answers. The only notices that it keeps are those on the data."""
        table = replace(self.table, notices=by_place(self.table.notices["data"], warnings_first=False))
        settings = replace(self.settings, edition="statement")
        return replace(self, settings=settings, table=table, results=None, findings=None)


def describe_table(settings: Settings, dataset: Dataset, results: Results) -> TableFacts:
    words = Folders.of(settings).words()
    levels = level_labels(settings, dataset, words)
    labels = column_labels(settings, dataset, levels, words)
    series: list[str] = [labels[column] for column in results.settings.scores] or [words["model"]]
    side_column, fold_column = added_columns(dataset, words)
    return TableFacts(
        source=results.source,
        rows=len(dataset.truth),
        counts_groups=dataset.people.ids is not None,
        variables=dataset.variables,
        terms=dataset.terms,
        classes=class_labels(settings, dataset),
        notices=by_place(results.notices, warnings_first=settings.is_evaluation),
        file=TABLE_FILE,
        side_column=side_column,
        fold_column=fold_column,
        labels=labels,
        levels=levels,
        series=[Typed(name) for name in shorten_apart(series, LONGEST_SERIES_NAME)],
    )


def make_document(settings: Settings, dataset: Dataset, results: Results, student: str = "") -> Document:
    """Gather all that the templates of this edition may see."""
    table = describe_table(settings, dataset, results)
    document = Document(
        Cover(**options_of(CoverOptions, settings), student=student),
        results.settings,
        table,
        marking=results,
        results=results,
        findings=lab_findings(results) if results.holdout else evaluation_findings(results, dataset.variables),
        program=plan_listings(dataset, results, (table.side_column, table.fold_column)) if results.holdout else None,
        equation=read_equation(json.loads(to_json(results))) if results.model and results.model.equation else None,
        illustrations=Illustrations(results.lesson.variables, results.lesson.simulated) if results.lesson else None,
    )
    return document.statement() if settings.edition == "statement" else document
