"""Every option, declared once, with its default, the values that it accepts and its meaning.

The command's flags, the project file's keys and the API's keywords all come from these declarations. The class in which
an option is declared says who else is given it: the analysis, the templates, or neither.
"""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.config import values
from reportgen.config.rules import Rules, parse_rules
from reportgen.errors import SettingsError, flag, nearest
from reportgen.text import is_among, name_key

LARGEST_SEED = 2**31 - 1  # R's set.seed takes a 32-bit integer.
FILE_NAMES = {
    "html": "index.html",
    "pdf": "rapport.pdf",
    "json": "results.json",
    "r": "tp.R",
    "py": "tp.py",
    "ipynb": "tp.ipynb",
    "qmd": "tp.qmd",
}
# The report's figures and tables as files of their own, whose names are known only once they are rendered.
EXPORT_FORMATS = ("figures", "tables")
# The lab's scripts and notebooks, each with its language.
CODE_FORMATS = {"r": "r", "py": "python", "ipynb": "python", "qmd": "r"}
TEST_FRAME = "DataFrame"  # The value of `test`, and its name in the report, when the API is given a table in memory.
LAB_SECTIONS = ("introduction", "preparation", "regression", "holdout", "metrics", "roc", "cross-validation", "fisher")


@dataclass(frozen=True)
class Option:
    """How one option is read and shown. It is kept in the metadata of the option's dataclass field."""

    parser: values.Parser
    meaning: str
    takes: str | None  # The value's name in --help. It is "" for a switch, and None for a key that has no flag.
    topic: str  # The heading that --help lists it under.


def option(parser: values.Parser, default: Any, meaning: str, takes: str | None = None, topic: str = "") -> Any:
    """Declare a dataclass field as an option."""
    metadata = {"option": Option(parser, meaning, takes, topic)}
    if isinstance(default, dict | Rules):
        return field(default_factory=type(default), metadata=metadata)
    return field(default=default, metadata=metadata)


table_option = partial(option, topic="table")
analysis_option = partial(option, topic="analysis")
report_option = partial(option, topic="report")


def declared_options(settings: type) -> dict[str, Option]:
    """The options that a class of this module declares or inherits, by key."""
    return {each.name: each.metadata["option"] for each in fields(settings) if each.metadata}


def options_of(part: type, settings: object) -> dict[str, Any]:
    """The values of those fields of the settings that they inherit from this class."""
    return {each.name: getattr(settings, each.name) for each in fields(part)}


@dataclass(frozen=True)
class ColumnChoices:
    """The keys of a [columns.NAME] table that affect the results."""

    kind: str | None = option(
        values.one_of("quantity", "levels", "ignored", "probability", "percent", "marker"),
        None,
        "quantity, levels or ignored; for a score, probability, percent or marker",
    )
    missing: tuple[str, ...] = option(values.cells, (), "cells that mean unknown in this column")
    not_missing: tuple[str, ...] = option(values.cells, (), "cells that are true values in this column")
    reference: str | None = option(values.cell, None, "the level that the others are compared with")
    unit: float | None = option(values.above_zero, None, "the increase that an odds ratio is given for, such as 10")
    shape: str | None = option(values.one_of("straight", "curve"), None, "a quantity's effect: straight or curve")
    direction: str | None = option(values.one_of("high", "low"), None, "which values of a marker are bad: high or low")
    threshold: float | None = option(values.number, None, "this score's own threshold")


@dataclass(frozen=True)
class ColumnSettings(ColumnChoices):
    """A whole [columns.NAME] table."""

    levels: dict[str, str] = option(values.wording, {}, "French names for the levels")


def parse_columns(tables: Any) -> dict[str, ColumnSettings]:
    are_tables = isinstance(tables, Mapping) and all(isinstance(table, Mapping) for table in tables.values())
    values.expect(are_tables, "one [columns.NAME] table for each column")
    known = declared_options(ColumnSettings)
    return {
        str(name): ColumnSettings(**parse_keys(table, known, f"[columns.{name}]: ")) for name, table in tables.items()
    }


any_whole = values.whole(-LARGEST_SEED, LARGEST_SEED)


@dataclass(frozen=True)
class AnalysisOptions:
    """The options that affect the results. The analysis is given them, and results.json stores them."""

    edition: str = report_option(
        values.edition, "evaluation", "evaluation, statement, or solution (also called lab)", "NAME"
    )
    target: str = table_option(values.text, "", "the column to predict, which has two values", "COL")
    positive: str | None = table_option(values.cell, None, "the positive class, unless the values tell", "VALUE")
    features: tuple[str, ...] = table_option(values.columns, (), "the predictors, else every usable column", "A,B")
    scores: tuple[str, ...] = table_option(values.columns, (), "evaluate these columns, and fit no model", "A,B")
    added: tuple[str, ...] = table_option(values.names, (), "say what these predictors add to the others", "A,B")
    sheet: str | None = table_option(values.cell, None, "a workbook's sheet, else the first with the target", "NAME")
    decimal: str | None = table_option(values.one_of(".", ","), None, "the decimal mark, where it is in doubt", "MARK")
    missing: tuple[str, ...] = table_option(values.cells, (), "more cells that mean unknown, such as -999", "A,B")
    not_missing: tuple[str, ...] = table_option(values.cells, (), "cells that are true values, such as NA", "A,B")
    categorical: tuple[str, ...] = table_option(values.names, (), "columns whose values are levels", "A,B")

    seed: int = analysis_option(any_whole, 1234, "as in R's set.seed", "N")
    split: float = analysis_option(values.share, 0.8, "the share of the rows that train the holdout's model", "F")
    threshold: float | None = analysis_option(values.number, None, "a probability above it is positive, else 0.5", "F")
    folds: int = analysis_option(any_whole, 10, "the folds of the cross-validation, from 2 to the number of rows", "N")
    repeats: int | None = analysis_option(
        values.whole(1, 100), None, "draw an evaluation's folds N times, else 5,000 / rows times and at most 10", "N"
    )
    sampling: str | None = analysis_option(
        values.one_of("simple", "stratified"), None, "simple (as in a lab) or stratified (as in an evaluation)", "HOW"
    )
    no_penalty: bool = analysis_option(values.switch, False, "fit an evaluation's model as R's glm does", "")
    complete_rows: bool = analysis_option(values.switch, False, "drop the rows with gaps, instead of filling them", "")
    straight: bool = analysis_option(values.switch, False, "fit every quantity as a straight line", "")
    group: str | None = analysis_option(values.text, None, "keep together the rows that share this column", "COL")
    no_group: bool = analysis_option(values.switch, False, "take rows as independent, even if people repeat", "")
    min_people: int = analysis_option(
        values.whole(1, 1000), 5, "the fewest people that a published figure may describe; 1 turns that rule off", "N"
    )
    test_where: str | None = analysis_option(values.condition, None, "validate on these rows", "COL=VALUE")
    by: tuple[str, ...] = analysis_option(values.names, (), "also evaluate each level of these columns", "A,B")
    seeds: int | None = analysis_option(
        values.whole(0, 200), None, "repeat the split and the folds with N seeds, else 20 in a small lab", "N"
    )
    sample: float = analysis_option(values.portion, 1.0, "use this share of the rows, drawn from the seed", "F")
    also: tuple[str, ...] = analysis_option(values.names, (), "more columns to hand out in donnees.csv", "A,B")

    @property
    def is_evaluation(self) -> bool:
        return self.edition == "evaluation"


@dataclass(frozen=True)
class CoverOptions:
    """The options that only change a report's words and look. Templates are given them, as `report`."""

    title: str = report_option(values.text, "", "the report's title", "TEXT")
    subtitle: str = option(values.text, "", "shown under the title")
    author: str = option(values.text, "", "shown under the title")
    date: datetime.date | str = option(values.day, "", "a TOML date, written out in French, or any text")
    description: str = option(values.text, "", "opens the section on the data; an empty line starts a paragraph")
    provenance: str = option(values.text, "", "says where the data come from")
    accent: str = report_option(values.colour, "#1f5f8b", "the colour of headings and links", "COLOUR")
    listings: str = report_option(values.one_of("r", "python"), "r", "the PDF's code: r or python", "LANG")
    sections: tuple[str, ...] = report_option(values.some_of(*LAB_SECTIONS), (), "the lab's parts, else all", "A,B")
    questions: dict[str, float] = option(
        values.question_points, {}, "for each named question of a lab, its points, or false to drop it"
    )
    # Handouts that an earlier release began keep its second question and its order of sections. It is no option.
    is_earlier_lesson: bool = False


@dataclass(frozen=True)
class Settings(CoverOptions, AnalysisOptions):
    """All the options of one build. Those declared here name files, or are used up in reading the table."""

    table: Path | None = option(values.path, None, "the table; on the command line, the first argument")
    exclude: tuple[str, ...] = table_option(values.names, (), "columns that are not to be predictors", "A,B")
    columns: dict[str, ColumnSettings] = option(parse_columns, {}, "settings for one column each")
    test: Path | None = analysis_option(values.path, None, "validate on this other table", "FILE")
    code: Path | None = analysis_option(
        values.path, None, "a Python or R file of your own numbers; needs --trust", "FILE"
    )
    format: tuple[str, ...] = report_option(
        values.some_of(*FILE_NAMES, *EXPORT_FORMATS),
        ("html", "pdf", "json"),
        "among html, pdf, json, figures, tables and, for a lab, r, py, ipynb and qmd",
        "A,B",
    )
    out: Path = report_option(values.path, Path("output"), "the folder to write to", "DIR")
    templates: Path | None = report_option(values.path, None, "a folder of your own templates", "DIR")
    logo: Path | None = report_option(values.path, None, "a PNG, JPEG or SVG picture, shown above the title", "FILE")
    labels: dict[str, str] = option(values.wording, {}, "French names for the columns")
    classes: dict[str, str] = option(values.wording, {}, "French names for the target's two values")
    check: Rules = option(parse_rules, Rules(), "tolerances and bounds for reportgen check")

    # These are not options, so no project file can set them.
    project: Path | None = None
    trust: bool = False
    asks: bool = True  # Whether a column in doubt stops the build. It does not once its role is on record.
    outside: frozenset[Path] = frozenset()  # The paths that a project names beyond its own folder and the current one.

    @property
    def drops_incomplete_rows(self) -> bool:
        """The lab teaches complete rows, and a score cannot be filled in. Only an evaluation's model fills gaps."""
        return self.complete_rows or not self.is_evaluation or bool(self.scores)

    def column(self, name: str) -> ColumnSettings:
        """The settings of one column. The project file may spell its name with another case or other accents."""
        loosely = (own for key, own in self.columns.items() if name_key(key) == name_key(name))
        own = self.columns.get(name) or next(loosely, ColumnSettings())
        # A column whose values are subgroups enters the model as levels, even if they are numbers.
        is_levels = is_among(name, self.by) and not (own.kind or self.features or self.scores)
        return replace(own, kind="levels") if is_levels else own

    def is_excluded(self, name: str) -> bool:
        return self.column(name).kind == "ignored" or is_among(name, self.exclude)

    def __post_init__(self) -> None:
        """Refuse options that contradict each other."""
        if not self.target.strip():
            where = f", or with target in {self.project}" if self.project else ""
            raise SettingsError(f"Name the column to predict with --target{where}.")
        for first, second in (("group", "no_group"), ("test", "test_where")):
            if getattr(self, first) and getattr(self, second):
                raise SettingsError(f"{flag(first)} and {flag(second)} contradict each other. Give one of them.")
        for key in ("features", "added", "test", "test_where"):
            if self.scores and getattr(self, key):
                raise SettingsError(f"--scores fits and splits nothing, so it cannot go with {flag(key)}.")
        for key in ("scores", "added", "test", "test_where", "by"):
            if not self.is_evaluation and getattr(self, key):
                raise SettingsError(f"{flag(key)} is not for the {self.edition} edition. Use --edition evaluation.")
        if not self.scores and not 0 <= (self.threshold or 0) <= 1:
            raise SettingsError(f"--threshold is a probability, from 0 to 1, not {self.threshold}.")
        if self.seeds == 1:
            raise SettingsError("--seeds compares splits: give 2 or more, or 0 to leave the comparison out.")
        if self.is_evaluation and (code := [name for name in self.format if name in CODE_FORMATS]):
            raise SettingsError(f"Only a lab has code. Leave {','.join(code)} out of --format, or use --edition lab.")
        if self.edition == "statement" and self.format == ("json",):
            raise SettingsError("A statement has no results.json. Use --format html,pdf.")


OPTIONS = declared_options(Settings)


def parse_keys(given: Mapping[str, object], known: Mapping[str, Option], where: str) -> dict[str, Any]:
    """Check and convert each given value. A value of None counts as not given."""
    parsed = {}
    for key, value in given.items():
        if key not in known:
            raise SettingsError(f"{where}Unknown key {key!r}. The nearest valid key is {nearest(key, known)}.")
        try:
            if value is not None:
                parsed[key] = known[key].parser(value)
        except ValueError as wanted:
            raise SettingsError(f"{where}{key if where else flag(key)} must be {wanted}, not {value!r}.") from None
    return parsed


def parse_options(given: Mapping[str, object], where: str = "") -> dict[str, Any]:
    """Check and convert options. `where` names the file that they come from."""
    return parse_keys(given, OPTIONS, where)
