"""French reports on a binary classifier, with the same numbers as R."""

from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.api import Report, Results, analyse, assert_unchanged

__version__ = "0.2.0"
__all__ = ["Report", "ReportgenError", "Results", "analyse", "assert_unchanged"]


def __getattr__(name: str) -> object:
    """Load the API on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from reportgen.process import quietly

    with quietly():  # numpy adds filters as it loads
        from reportgen import api
    return getattr(api, name)
