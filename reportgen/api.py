"""The Python API. It leaves its caller's process as it found it."""

import datetime
import html
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, Unpack

import pandas as pd

from reportgen import build, frames, speed
from reportgen.analysis.results import Results
from reportgen.config.project import settings_for
from reportgen.config.settings import Settings, parse_options
from reportgen.output import Saved
from reportgen.process import quietly
from reportgen.snapshot import to_json

if TYPE_CHECKING:
    from reportgen.render.page import Drawings, Renderer

__all__ = ["Report", "Results", "analyse", "assert_unchanged"]

AnyPath: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keys of a project file."""

    sheet: str
    decimal: Literal[".", ","]
    missing: Sequence[str]
    not_missing: Sequence[str]
    categorical: Sequence[str]
    target: str
    features: Sequence[str]
    exclude: Sequence[str]
    scores: Sequence[str]
    columns: Mapping[str, Mapping[str, object]]
    positive: str | int | bool
    complete_rows: bool
    straight: bool
    group: str
    no_group: bool
    test: pd.DataFrame | AnyPath
    test_where: str
    by: Sequence[str]
    sample: float
    also: Sequence[str]
    code: AnyPath
    sections: Sequence[str]
    seed: int
    split: float
    threshold: float
    folds: int
    sampling: Literal["simple", "stratified"]
    seeds: int
    edition: Literal["lab", "solution", "statement", "evaluation"]
    format: Sequence[str]
    out: AnyPath
    listings: Literal["r", "python"]
    templates: AnyPath
    logo: AnyPath
    accent: str
    title: str
    subtitle: str
    author: str
    date: datetime.date | str
    description: str
    provenance: str
    labels: Mapping[str, str]
    classes: Mapping[str, str]
    check: Mapping[str, object]


class Report:
    """An analysis that is ready to be shown or saved. `analyse` makes one."""

    def __init__(self, analysed: build.Build) -> None:
        self._build = analysed
        self._drawings: Drawings = {}

    @property
    def results(self) -> Results:
        return self._build.results

    def coefficients(self) -> pd.DataFrame:
        """The model that the report shows: one row for each term."""
        return frames.coefficients(self.results)

    def performance(self) -> pd.DataFrame:
        """One row for the fitted model, or for each score column."""
        return frames.performance(self.results)

    def comparison(self) -> pd.DataFrame:
        """One row for each pair of score columns."""
        return frames.comparison(self.results)

    def json(self) -> str:
        """The text of results.json."""
        return to_json(self.results)

    def html(self) -> str:
        """The self-contained page."""
        with quietly(), self._renderer(["html"]) as renderer:
            return renderer.render(self._build.document, ["html"])[0].decode()

    def save(self, out: AnyPath | None = None, format: Sequence[str] | None = None, force: bool = False) -> Saved:
        """Write the report. Files that reportgen did not write are replaced only with `force`."""
        settings = replace(self._build.settings, **parse_options({"out": out, "format": format}))
        with quietly(), self._renderer(settings.format) as renderer:
            chosen = replace(self._build, settings=settings)
            return chosen.save(chosen.all_files(renderer), force)

    @contextmanager
    def _renderer(self, formats: Sequence[str]) -> Iterator["Renderer"]:
        with speed.pdf_maker(wanted="pdf" in formats) as to_pdf:
            from reportgen.render.page import Renderer

            yield Renderer(self._build.settings, self._drawings, to_pdf)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles out of the notebook.
        page = html.escape(self.html())
        return f'<iframe title="reportgen" srcdoc="{page}" style="width: 100%; height: 42rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<Report on {self.results.settings.target!r}, {self.results.data.rows_used} rows>"


def analyse(table: pd.DataFrame | AnyPath | None = None, *, trust: bool = False, **options: Unpack[Options]) -> Report:
    """Analyse a DataFrame, a table's file, a project file or, by default, the built-in lab.

    The Python file that `code` names runs only with `trust`.
    """
    test_frame = options.pop("test") if isinstance(options.get("test"), pd.DataFrame) else None
    if test_frame is not None:
        options["test"] = "DataFrame"  # what the report calls it
    with quietly():
        if table is None or isinstance(table, str | os.PathLike):
            settings, table = settings_for(None if table is None else Path(table), options), None
        else:
            settings = Settings(**parse_options(options))
        return Report(build.analyse(replace(settings, trust=trust), table, test_frame))


def assert_unchanged(
    reference: AnyPath, source: Report | pd.DataFrame | AnyPath | None = None, *, trust: bool = False
) -> None:
    """Raise an AssertionError that lists what differs, as `reportgen check` does."""
    __tracebackhide__ = True  # pytest then points at the caller
    from reportgen.check.run import check

    against = source._build if isinstance(source, Report) else source
    with quietly():
        verdict = check(Path(reference), Path(against) if isinstance(against, str | os.PathLike) else against, trust)
    if not verdict.passed:
        raise AssertionError(verdict.describe())
