"""What templates are given. It holds no path and no row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from reportgen.analysis.dataset import AND_OTHER, BLANK, OTHER, Dataset, Subgroups, Variable
from reportgen.analysis.findings.evaluation import evaluation_findings
from reportgen.analysis.findings.lab import lab_findings
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lesson import Illustrations
from reportgen.analysis.results import Results
from reportgen.config.settings import CoverOptions, Settings
from reportgen.notices import Notice, Place, by_place
from reportgen.render.folders import Folders
from reportgen.render.french import Typed
from reportgen.render.names import shorten_apart
from reportgen.render.program import Program, program_of
from reportgen.render.students_table import TABLE_FILE, added_columns
from reportgen.text import caseless, class_key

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
    variables: tuple[Variable, ...]
    terms: list[str]
    values: tuple[str, str]
    classes: tuple[Typed, Typed]
    notices: dict[Place, list[Notice]]
    file: str
    side_column: str
    fold_column: str
    labels: dict[str, Typed]
    levels: dict[str, dict[str, Typed]]  # by column, the name to show for each level
    series: list[Typed]  # the name of the fitted model or of each score, beside its colour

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
    program: Program | None = None  # how the lab's listings name and read the table
    illustrations: Illustrations | None = None  # what the figures that give no answer away draw
    figures: dict[str, str] = field(default_factory=dict)  # a teacher's own, as SVG, by name
    marking: Results | None = None  # for the answers that questions declare; templates never see it

    def statement(self) -> "Document":
        """The same lab without its answers. The only notices that it keeps are those on the data."""
        table = replace(self.table, notices=by_place(self.table.notices["data"], warnings_first=False))
        settings = replace(self.settings, edition="statement")
        return replace(self, settings=settings, table=table, results=None, findings=None)


def level_names(settings: Settings, column: Variable | Subgroups, words: Mapping[str, str]) -> dict[str, Typed]:
    """The name to show for each level: the one that the settings give, else its own."""
    given = {OTHER: words["other"], BLANK: words["blank"]} | settings.column(column.name).levels
    loosely = {class_key(level): name for level, name in given.items()}

    def shown(level: str) -> str:
        if level.endswith(AND_OTHER):
            return words["or_other"].format(level=shown(level.removesuffix(AND_OTHER)))
        return given.get(level) or loosely.get(class_key(level)) or level

    return {level: Typed(shown(level)) for level in column.levels}


def make_labels(
    settings: Settings, dataset: Dataset, levels: dict[str, dict[str, Typed]], missing: str
) -> dict[str, Typed]:
    """A label for each column and each term. Predictors or scores that would share one show their own name too."""
    given = {caseless(name): label for name, label in settings.labels.items()} | settings.labels
    columns = [dataset.target, *filter(None, [dataset.group]), *levels]
    labels = {name: given.get(name) or given.get(caseless(name)) or name for name in columns}
    uses = Counter(labels[variable.name] for variable in dataset.variables)
    terms = {}
    for variable in dataset.variables:
        name = variable.name
        if uses[labels[name]] > 1 and labels[name] != name:
            labels[name] += f" ({name})"
        for term, level in zip(variable.terms, variable.levels[1:], strict=False):
            terms[term] = f"{labels[name]} = {levels[name][level]}"
        if variable.has_gap_term:
            terms[variable.gap_term] = f"{labels[name]} = {missing}"
        if variable.knots:
            terms |= {f"{name}'": f"{labels[name]}′", f"{name}''": f"{labels[name]}″"}
    return {name: Typed(text) for name, text in (terms | labels).items()}


def findings_of(settings: Settings, results: Results) -> object | None:
    if settings.edition == "evaluation":
        return evaluation_findings(results, threshold_given=settings.threshold is not None)
    return lab_findings(results) if settings.edition == "lab" else None


def document_of(settings: Settings, dataset: Dataset, results: Results, student: str = "") -> Document:
    given = {class_key(value): label for value, label in settings.classes.items()}
    negative, positive = values = dataset.classes.negative, dataset.classes.positive
    cover = {each.name: getattr(settings, each.name) for each in fields(CoverOptions)}
    words = Folders.of(settings).words()
    levels: dict[str, dict[str, Typed]] = {}
    columns: list[Variable | Subgroups] = [*dataset.variables, *dataset.subgroups]
    for column in columns:  # a predictor may give subgroups too, and pool other levels there
        levels.setdefault(column.name, {}).update(level_names(settings, column, words))
    labels = make_labels(settings, dataset, levels, words["missing"])
    series: list[str] = [labels[column] for column in results.settings.scores] or [words["model"]]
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
        by_place(results.notices, warnings_first=settings.edition == "evaluation"),
        TABLE_FILE,
        *added_columns(dataset, words),
        labels,
        levels,
        [Typed(name) for name in shorten_apart(series, LONGEST_SERIES_NAME)],
    )
    document = Document(
        Cover(**cover, student=student),
        results.settings,
        table,
        results,
        findings_of(settings, results),
        program=program_of(dataset, results, (table.side_column, table.fold_column)) if results.holdout else None,
        illustrations=Illustrations(results.lesson.variables, results.lesson.simulated) if results.lesson else None,
    )
    return document.statement() if settings.edition == "statement" else document
