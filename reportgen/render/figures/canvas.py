"""What a panel draws on: matplotlib's axes, with French ticks and a legend above."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator

from reportgen.render import french
from reportgen.render.figures.drawing import COLOURS
from reportgen.render.figures.drawing import ORANGE as ORANGE
from reportgen.render.figures.drawing import RED as RED
from reportgen.render.figures.margins import NAMES_SHARE, laid_out, width_of
from reportgen.render.figures.margins import shortened as shortened
from reportgen.render.figures.ticks import MOST_STEPS, linear_ticks, logarithmic_ticks, tick_labels

HALF = 230  # points: two halves fill a line
WIDE = 290  # the widest panel whose text is still 10 pixels high on a phone
DASHES: tuple[Any, ...] = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (8, 2)),
    (0, (4, 1.2, 1, 1.2, 1, 1.2)),
)

Names = Mapping[float, str]


def series_style(index: int) -> dict[str, Any]:
    """Series differ by dash as well as colour, so that they survive greyscale."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def numbered(axis: Axis, whole: bool, percent: bool, room: float = math.inf) -> Names:
    """Round ticks, fewer if their labels would not stand side by side in that room."""
    low, high = sorted(axis.get_view_interval())
    logarithmic = axis.get_scale() == "log"
    for most in range(MOST_STEPS, 1, -1):
        ticks = logarithmic_ticks(low, high, most) if logarithmic else linear_ticks(low, high, most, whole)
        labels = tick_labels(ticks, logarithmic, percent)
        if len(labels) * (max(map(width_of, labels), default=0) + 5) <= room:
            break
    return dict(zip(ticks, labels, strict=True))


class Canvas:
    """A panel plots on `axes`, whose limits, scales and aspect it sets as usual, and returns `finish(…)`."""

    def __init__(self, words: Mapping[str, str], width: int = HALF, height: int = 125) -> None:
        """`height` is that of the plotting area."""
        self._words, self._width, self._height = words, width, height
        figure = Figure(dpi=72, frameon=False)
        FigureCanvasSVG(figure)
        self.axes = figure.add_axes((0, 0, 1, 1))
        self.axes.patch.set_gid("frame")
        self._keys: list[tuple[Artist, str]] = []

    def say(self, key: str, **values: object) -> str:
        return french.typeset(self._words[key]).format(**values)

    def key(self, artist: Artist, label: str) -> None:
        self._keys.append((artist, label))

    def title(self, text: str) -> None:
        self.axes.title.set_text(text)

    def unit_square(self) -> None:
        self.axes.set(xlim=(0, 1), ylim=(0, 1))

    def finish(
        self,
        x: str = "",
        y: str = "",
        x_names: Names | None = None,
        y_names: Names | None = None,
        whole: str = "",
        percent: str = "",
    ) -> str:
        """Label the axes and return the SVG. `whole` names the axes that count things, `percent` those of shares."""
        axes = self.axes
        y_ticks = numbered(axes.yaxis, "y" in whole, "y" in percent) if y_names is None else y_names
        names_width = min(max(map(width_of, y_ticks.values()), default=0), NAMES_SHARE * self._width)
        room = self._width - names_width - 20
        x_ticks = numbered(axes.xaxis, "x" in whole, "x" in percent, room) if x_names is None else x_names
        for axis, label, ticks in ((axes.xaxis, x, x_ticks), (axes.yaxis, y, y_ticks)):
            axis.set_label_text(label)
            axis.set_major_locator(FixedLocator(list(ticks)))
            axis.set_major_formatter(FixedFormatter(list(ticks.values())))
        return laid_out(axes, self._keys, self._width, self._height, ruled=y_names is None)
