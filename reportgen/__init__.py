"""French reports on a binary classifier, with the same numbers as R."""

from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.analysis.results import Results
    from reportgen.api import Report, analyse, assert_unchanged, predict

__version__ = "0.4.0"
__all__ = ["Report", "ReportgenError", "Results", "analyse", "assert_unchanged", "predict"]


def __getattr__(name: str) -> object:
    """Import a public name only when it is first used, so that the command does not wait for what it never needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    from reportgen.process import quietly

    with quietly():  # numpy adds warning filters as it loads.
        return getattr(import_module("reportgen.analysis.results" if name == "Results" else "reportgen.api"), name)
