"""A teacher's own numbers and figures, from the Python file that `code` names."""

import io
import math
import numbers
import runpy
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, SettingsError

EXAMPLE = 'such as {"aic": 812.4, "roc": figure}'


class CodeError(ReportgenError):
    """The file fails, or returns something other than numbers and figures."""


@dataclass(frozen=True)
class Computed:
    numbers: dict[str, float | None] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)  # as SVG


def refuse_unrunnable(settings: Settings) -> None:
    if settings.code and not settings.trust:
        raise SettingsError(
            f"This project runs the Python code in {settings.code}, which can do all that you can on this computer. "
            "Read it, then add --trust to the command (in Python, trust=True)."
        )
    if settings.code and not settings.code.is_file():
        raise SettingsError(f"There is no file {settings.code}, which `code` names. Check the path.")


def run_own_code(settings: Settings, table: bytes, draw: bool = True) -> Computed:
    """Call the file's `compute` on the CSV `table`, read as a student would read it."""
    import pandas as pd
    from matplotlib.figure import Figure

    from reportgen.render.figures.own import own_figures, own_svg

    refuse_unrunnable(settings)
    path = settings.code
    assert path
    data = pd.read_csv(io.BytesIO(table), keep_default_na=False, na_values=[""], float_precision="round_trip")
    computed = Computed()
    with own_figures(), located_errors(path):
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
