"""A teacher's own numbers and figures, from the Python or R file that `code` names."""

import io
import math
import numbers
import runpy
import shutil
import subprocess
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, SettingsError

EXAMPLE = 'such as {"aic": 812.4, "roc": figure}'
R_RUNNER = Path(__file__).with_name("run_compute.R")


class CodeError(ReportgenError):
    """The file fails, or returns something other than numbers and figures."""


@dataclass(frozen=True)
class Computed:
    """What the file's `compute` returned, by name. An int is a count, and None is undefined."""

    numbers: dict[str, float | None] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)  # as SVG


def is_r_file(path: Path) -> bool:
    return path.suffix.lower() == ".r"


def refuse_unrunnable(settings: Settings) -> None:
    """Stop if the project names a file of code that is not trusted, does not exist, or needs R where there is none."""
    if not settings.code:
        return
    if not settings.trust:
        raise SettingsError(
            f"This project runs the {'R' if is_r_file(settings.code) else 'Python'} code in {settings.code}, which "
            "can do all that you can on this computer. "
            "Read it, then add --trust to the command (in Python, trust=True)."
        )
    if not settings.code.is_file():
        raise SettingsError(f"There is no file {settings.code}, which `code` names. Check the path.")
    if is_r_file(settings.code) and not shutil.which("Rscript"):
        raise SettingsError(f"{settings.code} needs Rscript, which was not found. Install R, and put it on the PATH.")


def run_own_code(settings: Settings, table: bytes, draw: bool = True) -> Computed:
    """Call the file's `compute` on `table`, the students' CSV. Without `draw`, its figures are left out."""
    refuse_unrunnable(settings)
    assert settings.code
    return run_r(settings.code, table) if is_r_file(settings.code) else run_python(settings.code, table, draw)


def run_r(path: Path, table: bytes) -> Computed:
    """Run an R file through run_compute.R, whose first lines describe the outcome that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        table_path, outcome = Path(folder, "table.csv"), Path(folder, "outcome.tsv")
        table_path.write_bytes(table)
        command = [str(each) for each in (shutil.which("Rscript"), R_RUNNER, path.resolve(), table_path, outcome)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not outcome.exists():
            last_words = done.stderr.decode(errors="replace").strip()[-500:]
            raise CodeError(f"{path}: R stopped before compute(data) returned. {last_words}".strip())
        lines = outcome.read_text(encoding="utf-8", errors="replace").removesuffix("\n").split("\n")
    computed = Computed()
    for kind, value, text in (line.split("\t") for line in lines):
        if kind == "error":
            raise CodeError(f"{path}: {text}" if value == "NA" else f"{path}, line {value}: {text}")
        if value in ("NA", "NaN", "Inf", "-Inf"):
            computed.numbers[text] = None
        else:
            computed.numbers[text] = float(value) if kind == "double" else int(value)
    return computed


def run_python(path: Path, table: bytes, draw: bool) -> Computed:
    """Run a Python file in this process, where its figures take the report's style."""
    import pandas as pd
    from matplotlib.figure import Figure

    from reportgen.render.figures.own import own_svg, teacher_figure_style

    data = pd.read_csv(io.BytesIO(table), keep_default_na=False, na_values=[""], float_precision="round_trip")
    computed = Computed()
    with teacher_figure_style(), located_errors(path):
        compute = runpy.run_path(str(path)).get("compute")
        if not callable(compute):
            raise CodeError(f"{path} must define a function compute(data).")
        where = f"{path}, line {compute.__code__.co_firstlineno}" if hasattr(compute, "__code__") else path
        returned = compute(data)
        if not isinstance(returned, Mapping) or not all(isinstance(name, str) for name in returned):
            raise CodeError(f"{where}: compute must return a dict of named numbers and figures, {EXAMPLE}.")
        for name, value in returned.items():
            if isinstance(value, numbers.Integral | np.bool_):
                computed.numbers[name] = int(value)
            elif value is None or isinstance(value, numbers.Real):
                computed.numbers[name] = float(value) if value is not None and math.isfinite(value) else None
            elif not isinstance(value, Figure):
                kind = type(value).__name__
                raise CodeError(f"{where}: {name!r} must be a number or a matplotlib Figure, not of type {kind}.")
            elif draw:
                computed.figures[name] = own_svg(value)
    return computed


@contextmanager
def located_errors(path: Path) -> Iterator[None]:
    """Turn whatever a Python file raises into a CodeError that gives the file's last line in the traceback."""
    try:
        yield
    except ReportgenError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        problem = str(error)
        if isinstance(error, SyntaxError) and error.filename == str(path):
            lines, problem = [error.lineno], error.msg
        where = f"{path}, line {lines[-1]}" if lines else path
        raise CodeError(f"{where}: {type(error).__name__}: {problem}") from error
