"""What a panel draws on: matplotlib's axes, with French ticks and a legend above."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from reportgen.render import french
from reportgen.render.figures.drawing import COLOURS, MUTED
from reportgen.render.figures.margins import NAMES_SHARE, Names, lay_out, measure_widest
from reportgen.render.figures.ticks import MOST_STEPS, linear_ticks, logarithmic_ticks, tick_labels

THIRD, HALF = 153, 230  # points: three or two such panels fill a line
WIDE = 290  # the widest panel whose text is still 10 pixels high on a phone
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (3, 3))}  # a reference line's style
TICK_SPACING = 5  # the fewest points between the labels of two ticks
SIDE_MARGINS = 20  # about how many points the vertical axis's label and the padding take from a panel's width
DASHES: tuple[Any, ...] = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.5, 1, 1.5)),
    (0, (8, 2)),
    (0, (4, 1.2, 1, 1.2, 1, 1.2)),
)


def series_style(index: int) -> dict[str, Any]:
    """Return the colour and the dashes of a series. The dashes tell series apart when printed in grey."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def choose_ticks(axis: Axis, whole: bool, percent: bool, room: float = math.inf) -> Names:
    """Return round ticks with their labels, as many as fit side by side in `room` points.

    With `whole` the ticks are integers, and with `percent` they are written as percentages.
    """
    low, high = sorted(axis.get_view_interval())
    logarithmic = axis.get_scale() == "log"
    for most in range(MOST_STEPS, 1, -1):
        ticks = logarithmic_ticks(low, high, most) if logarithmic else linear_ticks(low, high, most, whole)
        labels = tick_labels(ticks, logarithmic, percent)
        if len(labels) * (measure_widest(labels) + TICK_SPACING) <= room:
            break
    return dict(zip(ticks, labels, strict=True))


class Canvas:
    """The drawing surface of one panel.

    A panel's function plots on `axes`, sets its limits, scales and aspect as usual, and returns `finish(…)`.
    """

    def __init__(self, words: Mapping[str, str], width: int = HALF, height: float = 125) -> None:
        """Sizes are in points. `width` is that of the whole panel, and `height` that of its plotting area."""
        self._words, self._width, self._height = words, width, height
        figure = Figure(dpi=72, frameon=False)
        FigureCanvasSVG(figure)
        self.axes = figure.add_axes((0, 0, 1, 1))
        self.axes.patch.set_gid("frame")
        self.title, self.has_legend = "", True
        self._legend_entries: list[tuple[Artist, str]] = []

    def name_threshold(self, value: float) -> str:
        return self._words["threshold_at"].format(value=french.short(value))

    def key(self, artist: Artist, label: str) -> None:
        """Add an entry to the legend."""
        if self.has_legend:
            self._legend_entries.append((artist, label))

    def mark_threshold(self, value: float) -> None:
        self.key(self.axes.axvline(value, **GUIDE), self.name_threshold(value))

    def plot(self, label: str, *points: Any, **style: Any) -> None:
        """Draw a line or dots, and name them in the legend."""
        self.key(self.axes.plot(*points, **style)[0], label)

    def finish(
        self,
        x: str = "",
        y: str = "",
        x_names: Names | None = None,
        y_names: Names | None = None,
        whole: str = "",
        percent: str = "",
    ) -> str:
        """Label the axes with `x` and `y`, and return the SVG.

        An axis gets round numbers unless `x_names` or `y_names` gives its ticks. `whole` names the axes ("x", "y")
        that count things, and `percent` those that show shares.
        """
        axes = self.axes
        y_ticks = choose_ticks(axes.yaxis, "y" in whole, "y" in percent) if y_names is None else y_names
        names_width = min(measure_widest(y_ticks.values()), NAMES_SHARE * self._width)
        room = self._width - names_width - SIDE_MARGINS
        x_ticks = choose_ticks(axes.xaxis, "x" in whole, "x" in percent, room) if x_names is None else x_names
        ticks, names = (x_ticks, y_ticks), (x, y, self.title)
        return lay_out(axes, ticks, names, self._legend_entries, self._width, self._height, has_grid=y_names is None)
