"""One panel of a figure: its style, its French axes, and its SVG."""

import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reportgen.render import french
from reportgen.render.figures.drawing import BLUE, GRID, INK, MUTED, PAPER
from reportgen.render.folders import SHIPPED

HALF, WIDE = 230, 320  # points: two halves fill a line
FONT_SIZE, CHARACTER, LINE = 8.5, 4.3, 13.7
FONT_FILE = SHIPPED / "fonts" / "SourceSans3-Regular.ttf"
ORANGE, RED = "#e69f00", "#d55e00"
COLOURS = (INK, RED, BLUE, "#009e73", "#cc79a7", ORANGE)  # after Okabe and Ito, for colour-blind readers
DASHES: tuple[Any, ...] = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
STYLE: dict[Any, Any] = {
    "axes.edgecolor": MUTED,
    "axes.facecolor": PAPER,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1,  # else matplotlib measures the axes to place the empty title
    "axes.xmargin": 0.03,
    "font.family": "Source Sans 3",
    "font.size": FONT_SIZE,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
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
    """Neither the caller's matplotlib settings nor ours leak into the other's figures."""
    defaults = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"}
    with matplotlib.rc_context(defaults | STYLE):
        yield


def shortened(text: str, most: int) -> str:
    text = french.Typed(text)
    return text if len(text) <= most else text[: most // 2] + "…" + text[len(text) - (most - 1) // 2 :]


def series_style(index: int) -> dict[str, Any]:
    """Series differ by dash as well as colour, so that they survive greyscale."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


class Canvas:
    """Margins are worked out from the labels' lengths: matplotlib's layout engines would draw everything twice."""

    def __init__(self, words: Mapping[str, str], width: int = HALF, height: int = 125) -> None:
        """`height` is that of the plotting area."""
        self._words, self.width, self._height = words, width, height
        self.figure = Figure(dpi=72, frameon=False)
        FigureCanvasSVG(self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.patch.set_gid("frame")
        self._keys: list[tuple[Artist, str]] = []
        self._title = ""

    def say(self, key: str, **values: object) -> str:
        return french.typeset(self._words[key]).format(**values)

    def key(self, artist: Artist, label: str) -> None:
        self._keys.append((artist, label))

    def title(self, text: str) -> None:
        self._title = text

    def unit_square(self) -> None:
        self.axes.set(xlim=(0, 1), ylim=(0, 1))

    def finish(
        self,
        x: str = "",
        y: str = "",
        x_names: Mapping[float, str] | None = None,
        y_names: Mapping[float, str] | None = None,
        whole: str = "",
    ) -> str:
        """Label the axes and return the SVG. `whole` names the axes that count things."""
        axes = self.axes
        x_ticks = self._ticks(axes.get_xlim(), "x" in whole) if x_names is None else x_names
        y_ticks = self._ticks(axes.get_ylim(), "y" in whole) if y_names is None else y_names
        if x_names is None and sum(map(len, x_ticks.values())) * CHARACTER > 0.6 * self.width:
            x_ticks = dict(list(x_ticks.items())[::2])
        # Ticks would show only their labels, and matplotlib's take half of a figure's time to make.
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        if y_names is None:
            across = axes.get_yaxis_transform()
            rules = [height for tick in y_ticks for height in (tick, tick, math.nan)]
            axes.plot([0, 1, math.nan] * len(y_ticks), rules, transform=across, color=GRID, linewidth=0.5, zorder=0.6)

        numbers = 6 + CHARACTER * max(map(len, y_ticks.values()), default=0)
        left, bottom = numbers + (16 if y else 4), 29 if x else 17
        inner = self.width - left - max(9, CHARACTER / 2 * max(map(len, x_ticks.values()), default=0))
        top = self._heading(left)
        height = bottom + self._height + top
        self.figure.set_size_inches(self.width / 72, height / 72)
        axes.set_position((left / self.width, bottom / height, inner / self.width, self._height / height))

        def write(text: str, across: float, up: float, colour: str = INK, **style: Any) -> None:
            self.figure.text(across / self.width, up / height, text, color=colour, **style)

        (x_low, x_high), (y_low, y_high) = axes.get_xlim(), axes.get_ylim()
        for tick, text in x_ticks.items():
            write(text, left + inner * (tick - x_low) / (x_high - x_low), bottom - 11, MUTED, ha="center")
        for tick, text in y_ticks.items():
            write(text, left - 4, bottom + self._height * (tick - y_low) / (y_high - y_low) - 2.7, MUTED, ha="right")
        write(shortened(x, int(inner / CHARACTER)), left + inner / 2, 5, ha="center")
        middle, y = bottom + self._height / 2, shortened(y, int((self._height + 20) / CHARACTER))
        write(y, 12, middle, ha="center", rotation=90, rotation_mode="anchor")
        write(self._title, left, height - 10, fontsize=FONT_SIZE + 1)
        return self._svg()

    def _heading(self, left: float) -> float:
        """Put the legend above the plot, and return the room that it and the title take."""
        rows = 0
        if self._keys:
            room = int((self.width - left) / CHARACTER)
            artists, labels = zip(*((artist, shortened(label, room - 6)) for artist, label in self._keys), strict=True)
            columns = next((n for n in (3, 2) if self._legend_width(labels, n) <= room), 1)
            rows = -(-len(labels) // columns)
            self.axes.legend(artists, labels, ncols=columns, loc="lower left", bbox_to_anchor=(0, 1 + 5 / self._height))
        return 7 + LINE * rows + (LINE + 2) * bool(self._title)

    @staticmethod
    def _legend_width(labels: Sequence[str], columns: int) -> int:
        return sum(sorted((len(label) + 6 for label in labels), reverse=True)[:columns])

    @staticmethod
    def _ticks(limits: tuple[float, float], whole: bool) -> dict[float, str]:
        low, high = sorted(limits)
        slack = 1e-9 * (high - low)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
        rounded = (float(f"{tick:.14g}") if abs(tick) > slack else 0.0 for tick in ticks)
        shown = [tick for tick in rounded if low - slack <= tick <= high + slack]
        return dict(zip(shown, french.aligned(shown), strict=True))

    def _svg(self) -> str:
        # Naming the file, where registering the font would change the caller's matplotlib.
        legend = self.axes.get_legend()
        for text in (*self.figure.texts, *self.axes.texts, *(legend.get_texts() if legend else ())):
            text.get_fontproperties().set_file(FONT_FILE)
        buffer = io.StringIO()
        self.figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        svg = buffer.getvalue()
        return re.sub(r">\s+<", "><", svg[svg.index("<svg") :])
