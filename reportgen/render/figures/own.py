"""Giving the report's style to the matplotlib figures that a teacher's Python file draws."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib import pyplot, ticker
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from reportgen.render import french
from reportgen.render.figures.canvas import WIDE
from reportgen.render.figures.drawing import BLUE, COLOURS, INK, LINE_POINTS, MUTED, PAPER, RED
from reportgen.render.figures.style import FONT_SIZE, house_style, save_svg
from reportgen.render.figures.ticks import logarithmic_ticks, remove_rounding_noise, tick_labels

# These give a teacher's figure the look that Canvas gives to ours, and restore the defaults that one expects of pyplot.
TEACHER_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": INK,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=(BLUE, RED, *COLOURS[3:])),  # no ink, which would hide words
    "axes.titlelocation": "left",
    "axes.titlesize": FONT_SIZE + 1,
    "figure.autolayout": True,
    "figure.facecolor": PAPER,
    "figure.figsize": (WIDE / 72, 0.75 * WIDE / 72),
    "grid.linewidth": 0.5,
    "lines.markeredgewidth": 1,
    "mathtext.default": "regular",
    "path.simplify": True,
    "savefig.dpi": 200,
    "text.parse_math": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}
MOST_HEIGHT = 600  # points, which leaves room on the sheet for a caption
YEARS = range(1700, 2200)  # years take no space after the thousands
MOST_DOTS = 5000  # a larger cloud becomes a bitmap, which keeps the page and the PDF light


class FrenchFormatter(ticker.Formatter):
    """Takes the place of matplotlib's default format for ticks."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return french.short(x)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        ticks = remove_rounding_noise(values)
        if all(tick in YEARS for tick in ticks):
            return [f"{tick:.0f}" for tick in ticks]
        return tick_labels(ticks)


def translate_tick(label: str) -> str:
    """Give French signs to a label whose format the teacher chose."""
    return french.typeset(label.replace(" %", "%").replace("%", " %").translate(french.SYMBOLS))


def put_in_french(axis: Axis) -> None:
    """Write the numbers of an axis in French. Names and dates stay as they are."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.ScalarFormatter):
        axis.set_major_formatter(FrenchFormatter())
    elif isinstance(formatter, ticker.PercentFormatter | ticker.FormatStrFormatter | ticker.StrMethodFormatter):
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: translate_tick(formatter(value))))
    elif isinstance(formatter, ticker.LogFormatter):
        if axis.get_scale() == "log" and axis.isDefault_majloc:
            low, high = sorted(axis.get_view_interval())
            axis.set_major_locator(ticker.FixedLocator(logarithmic_ticks(low, high)))
        axis.set_major_formatter(lambda value, _: french.short(value))
        axis.set_minor_formatter(ticker.NullFormatter())


@contextmanager
def teacher_figure_style() -> Iterator[None]:
    """A context manager in which to run a teacher's code. It yields nothing.

    Inside it, new figures take the report's style and open no window. On leaving, they are closed, and pyplot gets back
    the backend and the current figure that it had.
    """
    backend, open_before = pyplot.get_backend(), pyplot.get_fignums()
    current = pyplot.gcf() if open_before else None
    pyplot.switch_backend("agg")
    try:
        with house_style(), matplotlib.rc_context(TEACHER_STYLE):
            if current:
                pyplot.figure()  # for a bare pyplot.plot to draw on
            yield
    finally:
        for number in set(pyplot.get_fignums()) - set(open_before):
            pyplot.close(number)
        pyplot.switch_backend(backend)
        if current and pyplot.fignum_exists(current.number):
            pyplot.figure(current)


def own_svg(figure: Figure) -> str:
    """Return a teacher's figure as SVG. One that is larger than the sheet is shrunk, while its text keeps its size."""
    with house_style(), matplotlib.rc_context(TEACHER_STYLE):
        size = figure.get_size_inches()
        figure.set_size_inches(*size * min(1, LINE_POINTS / 72 / size[0], MOST_HEIGHT / 72 / size[1]))
        for axis in figure.findobj(Axis):
            put_in_french(axis)
        for axes in figure.axes:
            if axes.images:
                axes.grid(False)
        for text in figure.findobj(Text):
            text.set_text(french.Typed(text.get_text()))
        for dots in figure.findobj(PathCollection):
            dots.set_rasterized(len(np.asarray(dots.get_offsets())) > MOST_DOTS)
        return save_svg(figure)
