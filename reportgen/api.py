"""The Python API. It leaves its caller's process as it found it.

Heavy modules are imported inside the functions, so that `analyse` can start its worker before it loads them.
"""

from __future__ import annotations

import html
import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from reportgen import speed
from reportgen.config.project import settings_for
from reportgen.config.settings import FILE_NAMES, TEST_FRAME, parse_options
from reportgen.process import quietly, rare_garbage_collection
from reportgen.snapshot import read_snapshot, to_json

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.analysis.results import Results
    from reportgen.build import Build
    from reportgen.output import Saved
    from reportgen.table.formats.frames import Frame

__all__ = ["Report", "analyse", "assert_unchanged", "predict"]

AnyPath: TypeAlias = str | os.PathLike[str]


class Report:
    """An analysis that is ready to be read, shown or saved. `analyse` makes one.

    Example:
        >>> import reportgen
        >>> report = reportgen.analyse()
        >>> report
        <Report on 'Survived', 876 rows>
    """

    def __init__(self, build: Build, index: pd.Index | None = None) -> None:
        from reportgen.render.drafts import RenderLog

        self._build, self._index = build, index
        self._log = RenderLog()

    @property
    def results(self) -> Results:
        """Every number of the report, as frozen dataclasses with the same paths as results.json.

        Example:
            >>> round(report.results.holdout.roc.auc, 3)
            0.702
        """
        return self._build.results

    def coefficients(self) -> pd.DataFrame:
        """Return the model that the report shows, with one row for each term.

        Example:
            >>> list(report.coefficients().index)
            ['(Intercept)', 'Fare', 'Fam']
        """
        from reportgen import frames

        return frames.coefficients(self.results)

    def performance(self) -> pd.DataFrame:
        """Return the AUC, calibration and metrics, in one row for the fitted model or for each score column.

        Example:
            >>> int(report.performance().loc["model", "tp"])
            14
        """
        from reportgen import frames

        return frames.performance(self.results)

    def comparison(self) -> pd.DataFrame:
        """Return one row for each pair of score columns, with the difference between their AUCs and its tests.

        Example:
            >>> scores = reportgen.analyse("predictions.csv", target="y", scores=["forest", "boosting"])
            >>> list(scores.comparison().index)
            [('forest', 'boosting')]
        """
        from reportgen import frames

        return frames.comparison(self.results)

    def predict(self, table: Frame | AnyPath) -> pd.Series:
        """Return each new row's probability, as `reportgen.predict` does.

        Example:
            >>> import pandas as pd
            >>> report.predict(pd.DataFrame({"Fare": [10, 100], "Fam": [0, 0]})).gt(0.5).tolist()
            [False, True]
        """
        return predict(self, table)

    @quietly()
    def out_of_fold(self) -> pd.Series:
        """Return the probability that each row of an evaluation gets from the model that was fitted without its fold.

        A DataFrame's index is kept. A row that was dropped, or is a test row, gets NaN.

        Example:
            >>> len(reportgen.analyse("predictions.csv", target="y").out_of_fold())
            300
        """
        from reportgen import frames

        return frames.out_of_fold(self._build.dataset, self.results, self._index)

    def json(self) -> str:
        """Return the text of results.json.

        Example:
            >>> import json
            >>> json.loads(report.json())["data"]["rows_used"]
            876
        """
        return to_json(self.results)

    @quietly()
    @rare_garbage_collection()
    def html(self) -> str:
        """Return the page, which holds its own fonts and figures.

        Example:
            >>> "Titanic" in report.html()
            True
        """
        return self._build.with_settings(format=("html",)).render(self._log)[FILE_NAMES["html"]].decode()

    @quietly()
    @rare_garbage_collection()
    def save(self, out: AnyPath | None = None, format: Sequence[str] | None = None, force: bool = False) -> Saved:
        """Write the report to a folder, as `reportgen build` does.

        Args:
            out: The folder. By default, the `out` option of the analysis.
            format: Such as ["html", "pdf"]. By default, the `format` option of the analysis.
            force: Also replace files that reportgen did not write, or that were edited since.

        Returns:
            The paths that were `written`, `replaced`, `removed` and `kept`.

        Example:
            >>> [path.name for path in report.save("rapport", format=["html", "json"]).written]
            ['index.html', 'results.json']
        """
        return self._build.with_settings(**parse_options({"out": out, "format": format})).save(self._log, force)

    def _repr_html_(self) -> str:
        """Show the page in a notebook, inside a frame that keeps the report's styles to itself."""
        page = html.escape(self.html())
        return f'<iframe title="reportgen" srcdoc="{page}" style="width: 100%; height: 42rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<Report on {self.results.settings.target!r}, {self.results.data.rows_used} rows>"


@quietly()
@rare_garbage_collection()
def analyse(table: Frame | AnyPath | None = None, *, trust: bool = False, **options: object) -> Report:
    """Analyse a table. Nothing is written until the report is saved.

    Args:
        table: A pandas or polars DataFrame, an Arrow table, or the path of a table or of a project file. By default,
            the built-in lab.
        trust: Allow the file that the `code` option names to run.
        **options: Any key of a project file, such as `target`, `features`, `scores` or `seed`. They are listed by
            `reportgen build --help` and in docs/options.md. `test` may be a DataFrame too.

    Raises:
        ReportgenError: An option or the table is wrong. The message gives the cause and the remedy.

    Example:
        >>> import reportgen
        >>> reportgen.analyse("predictions.csv", target="y", features=["forest", "marker"])
        <Report on 'y', 300 rows>
    """
    path, frame = (Path(table), None) if isinstance(table, str | os.PathLike) else (None, table)
    test_frame = None
    if not isinstance(options.get("test"), str | os.PathLike | None):
        test_frame, options["test"] = options["test"], TEST_FRAME
    settings = settings_for(path, options, trust, has_frame=frame is not None)

    speed.start_render_worker(settings)
    from reportgen import build

    return Report(build.analyse(settings, frame, test_frame), getattr(frame, "index", None))


def predict(report: Report | AnyPath, table: Frame | AnyPath) -> pd.Series:
    """Return the probability of the positive class that a report's equation gives to each row of a table.

    A row that cannot be scored, such as one with an unknown level, gets NaN. Each kind of doubt raises a UserWarning.

    Args:
        report: A Report, or the path of a results.json, index.html or rapport.pdf.
        table: A DataFrame, whose index is kept, or the path of a table. It needs the predictors, and no target.

    Example:
        >>> import pandas as pd
        >>> reportgen.predict(reportgen.analyse(), pd.DataFrame({"Fare": [10], "Fam": [0]})).round(2).tolist()
        [0.35]
    """
    with quietly():
        import pandas as pd

        from reportgen import prediction

        snapshot = json.loads(report.json()) if isinstance(report, Report) else read_snapshot(Path(report))
        found = prediction.predict(snapshot, Path(table) if isinstance(table, str | os.PathLike) else table)
    for message in found.messages():
        warnings.warn(message, stacklevel=2)
    return pd.Series(found.probabilities, table.index if isinstance(table, pd.DataFrame) else None, name="probability")


def assert_unchanged(
    reference: AnyPath, source: Report | Frame | AnyPath | None = None, *, trust: bool = False
) -> None:
    """Check that a report's numbers have not moved, as `reportgen check` does.

    Args:
        reference: A results.json, index.html or rapport.pdf that an earlier build wrote.
        source: What gives today's numbers: a Report, a DataFrame, or the path of a table, a project file or a second
            report. By default, ./reportgen.toml, or else the built-in lab.
        trust: Allow the file that the `code` option names to run.

    Raises:
        AssertionError: Some values differ. The message lists them.

    Example:
        >>> import reportgen
        >>> saved = reportgen.analyse().save("reference", format=["json"])
        >>> reportgen.assert_unchanged("reference/results.json")
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    from reportgen.check.run import check

    against = source._build if isinstance(source, Report) else source
    with quietly():
        outcome = check(Path(reference), Path(against) if isinstance(against, str | os.PathLike) else against, trust)
    if not outcome.passed:
        raise AssertionError(outcome.describe())
