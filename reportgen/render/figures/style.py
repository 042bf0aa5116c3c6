"""The report's style, as matplotlib's settings."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager

from reportgen.render.figures.drawing import FONT_FAMILY, GRID, INK, MUTED, PAPER
from reportgen.render.folders import SHIPPED

FONT_FILE, FONT_SIZE = SHIPPED / "fonts" / "SourceSans3-Regular.ttf", 9
STYLE: dict[Any, Any] = {
    "axes.edgecolor": MUTED,
    "axes.facecolor": PAPER,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1,  # else matplotlib measures the axes to place the title
    "axes.xmargin": 0.03,
    "font.family": [FONT_FAMILY],
    "font.size": FONT_SIZE,
    "grid.color": GRID,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.1,
    "legend.frameon": False,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.35,
    "lines.linewidth": 1.5,
    "lines.markeredgewidth": 0,
    "lines.markersize": 5,
    "path.simplify": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "text.color": INK,
    "text.parse_math": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    """A context manager that gives matplotlib the report's settings and font, and restores the caller's on leaving."""
    # Reading every setting through rcParams would make matplotlib choose a backend, which dict.items avoids.
    wanted = dict(dict.items(matplotlib.rcParamsDefault)) | STYLE
    changes = {key: wanted[key] for key, now in dict.items(matplotlib.rcParams) if now != wanted.get(key, now)}
    changes.pop("backend", None)
    callers_fonts = fontManager.ttflist
    fontManager.ttflist = [FontEntry(fname=str(FONT_FILE), name=FONT_FAMILY, size="scalable"), *callers_fonts]
    try:
        with matplotlib.rc_context(changes):
            yield
    finally:
        fontManager.ttflist = callers_fonts


def save_svg(figure: Figure) -> str:
    """Return a figure as SVG, without the date and other metadata, so that each build gives the same bytes."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return buffer.getvalue()
