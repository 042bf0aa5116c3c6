"""A panel's margins and the words in them, worked out from the font's widths.

This is a speed trick: with matplotlib's own ticks and layout engine, the lab's figures take four times as long.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from reportgen.render import french
from reportgen.render.figures.drawing import FONT_FAMILY, GRID, INK, MUTED, parse_svg
from reportgen.render.figures.style import FONT_FILE, FONT_SIZE, svg_of

LINE = 1.35 * FONT_SIZE  # every length is in points
TITLE_ZOOM = 1.1
GAP = 4
MOST_OVERHANG = 20  # of the first and last ticks' words, beyond the frame
NAMES_SHARE = 0.48  # of a panel's width, the most that rows' names may take

Keys = Sequence[tuple[Artist, str]]


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float  # of the baseline, from the bottom
    anchor: str = "middle"
    colour: str = INK
    size: float = FONT_SIZE
    upright: bool = False

    def element(self, height: float) -> ElementTree.Element:
        x, y = f"{self.x:.2f}", f"{height - self.y:.2f}"
        font = f"font-size: {self.size:g}px; font-family: '{FONT_FAMILY}'"
        element = ElementTree.Element(
            "text", x=x, y=y, style=f"{font}; text-anchor: {self.anchor}; fill: {self.colour}"
        )
        if self.upright:
            element.set("transform", f"rotate(-90 {x} {y})")
        element.text = self.text
        return element


@lru_cache(maxsize=1024)
def width_of(text: str) -> float:
    font = FontProperties(fname=FONT_FILE, size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] if text else 0


def shortened(text: str, most: int) -> str:
    """On one line, and cut in the middle, since names often differ by their ends."""
    text = french.Typed(text).replace("\n", " ")
    return text if len(text) <= most else text[: most // 2] + "…" + text[len(text) - (most - 1) // 2 :]


def fitted(text: str, room: float) -> str:
    longest = min(len(text), int(room / 2))  # hardly a letter is narrower than 2 points
    versions = (shortened(text, most) for most in range(longest, 0, -1))
    return next((version for version in versions if width_of(version) <= room), "")


def ticks_of(axis: Axis) -> dict[float, str]:
    ticks = list(axis.get_majorticklocs())
    return dict(zip(ticks, axis.get_major_formatter().format_ticks(ticks), strict=True))


def span_of(columns: Sequence[Sequence[float]]) -> float:
    return sum(max(column) + FONT_SIZE for column in columns) - FONT_SIZE


def legend_columns(widths: Sequence[float], room: float) -> list[Sequence[float]]:
    """The entries' widths, column by column, in as few rows as fit."""
    for rows in range(1, len(widths) + 1):
        columns = [widths[first : first + rows] for first in range(0, len(widths), rows)]
        if span_of(columns) <= room:
            return columns
    return [widths]


def add_legend(axes: Axes, keys: Keys, frame: Bbox, room: float) -> list[Label]:
    """Above the frame, or further left if it needs. matplotlib draws the samples; their words are returned."""
    sample = 1.7 if len(keys) <= 4 else 2.8  # in ems: the later dashes need more room to be told apart
    indent = (sample + 0.5) * FONT_SIZE
    texts = [fitted(text, room - indent) for _, text in keys]
    legend = axes.legend([artist for artist, _ in keys], texts, handlelength=sample)
    legend.set_visible(False)

    columns = legend_columns([indent + width_of(text) for text in texts], room)
    left = min(frame.x0, GAP + room - span_of(columns))
    bottom = frame.y1 + 2 * GAP + 1
    places = []
    for column in columns:
        places += [(left, bottom + LINE * (len(columns[0]) - 1 - row)) for row in range(len(column))]
        left += max(column) + FONT_SIZE
    for box, place in zip(legend.findobj(DrawingArea), places, strict=True):
        box.set_offset(place)
        axes.figure.add_artist(box)
    return [Label(text, x + indent, y, "start") for text, (x, y) in zip(texts, places, strict=True)]


def add_rules(axes: Axes) -> None:
    ticks = axes.yaxis.get_majorticklocs()
    heights = [height for tick in ticks for height in (tick, tick, math.nan)]
    rules = Line2D([0, 1, math.nan] * len(ticks), heights, color=GRID, linewidth=0.5, zorder=0.6)
    rules.set_transform(axes.get_yaxis_transform())
    axes.add_artist(rules)


def frame_of(axes: Axes, names_width: float, width: float, height: float) -> Bbox:
    """The plotting area, with room left for the axes' words."""
    overhang = min(max(map(width_of, ticks_of(axes.xaxis).values()), default=0) / 2, MOST_OVERHANG)
    left = max(names_width + 2 * GAP + (LINE if axes.get_ylabel() else 0), overhang)
    bottom = GAP + LINE * (2.1 if axes.get_xlabel() else 1)
    frame = Bbox.from_extents(left, bottom, width - max(2 * GAP, overhang), bottom + height)
    if (aspect := axes.get_aspect()) == "auto":
        return frame
    return frame.shrunk_to_aspect(aspect * axes.get_data_ratio()).anchored("S", frame)


def tick_words(axes: Axes, frame: Bbox, y_ticks: Mapping[float, str]) -> Iterator[Label]:
    for tick, text in ticks_of(axes.xaxis).items():
        x, _ = axes.get_xaxis_transform().transform((tick, 0))
        yield Label(text, x, frame.y0 - LINE, colour=MUTED)
    for tick, text in y_ticks.items():
        _, y = axes.get_yaxis_transform().transform((0, tick))
        yield Label(text, frame.x0 - GAP, y - FONT_SIZE / 3, "end", MUTED)


def laid_out(axes: Axes, keys: Keys, width: float, height: float, ruled: bool) -> str:
    """The SVG of a panel of this width, whose plotting area has this height, or less if its aspect is fixed."""
    y_ticks = {tick: fitted(text, NAMES_SHARE * width) for tick, text in ticks_of(axes.yaxis).items()}
    names_width = max(map(width_of, y_ticks.values()), default=0)
    frame = frame_of(axes, names_width, width, height)

    room = width - 2 * GAP
    labels = add_legend(axes, keys, frame, room) if keys else []
    top = max((label.y + FONT_SIZE for label in labels), default=frame.y1 + GAP + 2)
    if title := fitted(axes.get_title(), room / TITLE_ZOOM):
        left = min(frame.x0, GAP + room - width_of(title) * TITLE_ZOOM)
        labels.append(Label(title, left, top + GAP, "start", size=FONT_SIZE * TITLE_ZOOM))
        top += LINE + GAP

    figure = axes.get_figure(root=True)
    assert figure
    figure.set_size_inches(width / 72, top / 72)
    axes.set_position(frame.transformed(figure.transFigure.inverted()))
    x, y = frame.x0 + frame.width / 2, frame.y0 + frame.height / 2
    labels += [
        *tick_words(axes, frame, y_ticks),
        Label(fitted(axes.get_xlabel(), 2 * min(x, width - x)), x, GAP),
        Label(fitted(axes.get_ylabel(), 2 * min(y, top - y)), frame.x0 - names_width - 2.5 * GAP, y, upright=True),
    ]
    if ruled:
        add_rules(axes)
    for part in (axes.xaxis, axes.yaxis, axes.title):
        part.set_visible(False)
    svg = parse_svg(svg_of(figure))
    svg.extend(label.element(top) for label in labels if label.text)
    return ElementTree.tostring(svg, encoding="unicode")
