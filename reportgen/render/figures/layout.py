"""A panel's margins and the words in them, worked out from the font's widths.

This is a speed trick: with matplotlib's own ticks and layout engine, the lab's figures take three times as long.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform

from reportgen.render import french
from reportgen.render.figures.drawing import FONT_FAMILY, GRID, INK, MUTED, parse
from reportgen.render.figures.style import FONT_FILE, FONT_SIZE, svg_of

LINE = 1.35 * FONT_SIZE  # every length is in points
TITLE_SIZE = FONT_SIZE + 1
GAP = 4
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
        font = f"font-size: {self.size}px; font-family: '{FONT_FAMILY}'"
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


def add_legend(axes: Axes, keys: Keys, left: float, bottom: float, room: float) -> float:
    """In as few rows as fit. Returns its height."""
    if not keys:
        return 0
    handle = 1.7 if len(keys) <= 4 else 2.8  # in ems: the later dashes need more room to be told apart
    before, between = (handle + 0.5) * FONT_SIZE, 1.1 * FONT_SIZE
    labels = [fitted(label, room - before) for _, label in keys]

    def width_in(columns: int) -> float:
        rows, longer = divmod(len(labels), columns)
        remaining = iter(labels)
        parts = (itertools.islice(remaining, rows + (column < longer)) for column in range(columns))
        return sum(before + max(map(width_of, part)) + between for part in parts) - between

    fitting = [columns for columns in range(1, len(labels) + 1) if columns == 1 or width_in(columns) <= room]
    columns = min(fitting, key=lambda columns: math.ceil(len(labels) / columns))
    artists = [artist for artist, _ in keys]
    legend = axes.legend(artists, labels, ncols=columns, handlelength=handle, loc="lower left", borderaxespad=0)
    legend.set_bbox_to_anchor((left, bottom), IdentityTransform())
    return LINE * math.ceil(len(labels) / columns)


def add_rules(axes: Axes) -> None:
    ticks = axes.yaxis.get_majorticklocs()
    heights = [height for tick in ticks for height in (tick, tick, math.nan)]
    rules = Line2D([0, 1, math.nan] * len(ticks), heights, color=GRID, linewidth=0.5, zorder=0.6)
    rules.set_transform(axes.get_yaxis_transform())
    axes.add_artist(rules)


def laid_out(axes: Axes, keys: Keys, width: float, height: float, ruled: bool) -> str:
    """The SVG of a panel of this width, whose plotting area has this height, or less if its aspect is fixed."""
    x_ticks = ticks_of(axes.xaxis)
    y_ticks = {tick: fitted(text, NAMES_SHARE * width) for tick, text in ticks_of(axes.yaxis).items()}
    x_label, y_label, title = axes.get_xlabel(), axes.get_ylabel(), axes.get_title()

    numbers = GAP + max(map(width_of, y_ticks.values()), default=0)
    overhang = max(map(width_of, x_ticks.values()), default=0) / 2
    left = max(numbers + GAP + (LINE if y_label else 0), min(overhang, 20))
    bottom = GAP + LINE * (2.1 if x_label else 1)
    inner = width - left - min(max(9, overhang), 20)
    if (aspect := axes.get_aspect()) != "auto":
        shape = aspect * axes.get_data_ratio()
        height = min(height, inner * shape)
        left, inner = left + (inner - height / shape) / 2, height / shape

    heading = left if left < width / 4 else GAP  # over the rows' names too, where they are long
    top = bottom + height + GAP + 2
    top += add_legend(axes, keys, heading, top, width - heading)
    total = top + (LINE + GAP if title else 1)
    figure = axes.get_figure(root=True)
    assert figure
    figure.set_size_inches(width / 72, total / 72)
    axes.set_position((left / width, bottom / total, inner / width, height / total))

    across = axes.get_xaxis_transform().transform
    up = axes.get_yaxis_transform().transform
    labels = [
        *(Label(text, across((tick, 0))[0], bottom - LINE, colour=MUTED) for tick, text in x_ticks.items()),
        *(Label(text, left - GAP, up((0, tick))[1] - 0.32 * FONT_SIZE, "end", MUTED) for tick, text in y_ticks.items()),
        Label(fitted(x_label, 2 * (width - left) - inner), left + inner / 2, GAP),
        Label(
            fitted(y_label, height + 2 * min(bottom, total - bottom - height)),
            left - numbers - GAP - 2,
            bottom + height / 2,
            upright=True,
        ),
        Label(fitted(title, (width - heading) * FONT_SIZE / TITLE_SIZE), heading, top + GAP, "start", size=TITLE_SIZE),
    ]
    if ruled:
        add_rules(axes)
    for part in (axes.xaxis, axes.yaxis, axes.title):
        part.set_visible(False)
    svg = parse(svg_of(figure))
    svg.extend(label.element(total) for label in labels if label.text)
    return ElementTree.tostring(svg, encoding="unicode")
