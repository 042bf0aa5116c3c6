"""A panel's margins and the text in them: ticks, axes' labels, legend and title. All lengths are in points.

matplotlib could lay these out, but with its ticks and its layout engine the lab's figures take four times as long. So
it draws only the plotting area (the *frame*) and the legend's samples, and the text is added here to its SVG.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea
from matplotlib.transforms import Bbox

from reportgen.render.figures.drawing import FONT_FAMILY, GRID, INK, MUTED, parse_svg
from reportgen.render.figures.style import FONT_SIZE, save_svg
from reportgen.render.figures.wrapping import measure, wrap_apart

LINE = 1.35 * FONT_SIZE  # from one entry of a legend to the next
TIGHT_LINE = 1.1 * FONT_SIZE  # from one line of a wrapped name to the next
TITLE_ZOOM = 1.1  # a title's size, relative to the other text
PADDING = 4  # the usual space between a text and what lies beside it
MOST_OVERHANG = 20  # how far the words of the first and last ticks may reach beyond the frame
NAMES_SHARE = 0.48  # the most that the rows' names may take of a panel's width
MOST_LINES, MOST_LEGEND_LINES = 3, 2  # a name that would take more lines is shortened

Names = Mapping[float, str]  # the words to write at each position of an axis
LegendEntries = Sequence[tuple[Artist, str]]  # each artist with its label


@dataclass(frozen=True)
class Label:
    """One line of text. `y` is the height of its baseline above the panel's bottom."""

    text: str
    x: float
    y: float
    anchor: str = "middle"
    colour: str = INK
    size: float = FONT_SIZE
    is_vertical: bool = False

    def to_element(self, panel_height: float) -> ElementTree.Element:
        x, y = f"{self.x:.2f}", f"{panel_height - self.y:.2f}"
        font = f"font-size: {self.size:g}px; font-family: '{FONT_FAMILY}'"
        element = ElementTree.Element(
            "text", x=x, y=y, style=f"{font}; text-anchor: {self.anchor}; fill: {self.colour}"
        )
        if self.is_vertical:
            element.set("transform", f"rotate(-90 {x} {y})")
        element.text = self.text
        return element


def stack_lines(lines: Sequence[str], last: Label) -> list[Label]:
    """Make a label for each line of a wrapped text. The last takes the place of `last`, and the others go above."""
    labels = []
    for number, text in enumerate(lines, 1):
        rise = (len(lines) - number) * TIGHT_LINE * last.size / FONT_SIZE
        x, y = (last.x - rise, last.y) if last.is_vertical else (last.x, last.y + rise)
        labels.append(replace(last, text=text, x=x, y=y))
    return labels


def extra_height(lines: Sequence[str]) -> float:
    """Return how much taller a wrapped text is than a single line."""
    return TIGHT_LINE * max(len(lines) - 1, 0)


def measure_widest(lines: Iterable[str]) -> float:
    return max(map(measure, lines), default=0)


def add_legend(axes: Axes, legend_entries: LegendEntries, frame: Bbox, room: float) -> list[Label]:
    """Draw the legend's samples above the frame, and return its labels.

    The legend starts at the frame's left edge, or further left if it would not fit there.
    """
    sample = 1.7 if len(legend_entries) <= 4 else 2.8  # in ems: the later dashes need more room to be told apart
    indent = (sample + 0.5) * FONT_SIZE
    entries = wrap_apart([text for _, text in legend_entries], room - indent, MOST_LEGEND_LINES)
    legend = axes.legend([artist for artist, _ in legend_entries], [""] * len(legend_entries), handlelength=sample)
    legend.set_visible(False)
    samples = legend.findobj(DrawingArea)

    # The entries fill a grid of equal cells, row by row.
    width, height = indent + max(map(measure_widest, entries)), LINE + max(map(extra_height, entries))
    columns = min(int((room - width) / (width + FONT_SIZE)) + 1, len(entries))
    left, labels = min(frame.x0, PADDING + room + FONT_SIZE - columns * (width + FONT_SIZE)), []
    for number, lines in enumerate(entries):
        rows_below = (len(entries) - 1) // columns - number // columns
        x, y = left + number % columns * (width + FONT_SIZE), frame.y1 + 2 * PADDING + 1 + rows_below * height
        samples[number].set_offset((x, y + extra_height(lines)))
        axes.figure.add_artist(samples[number])
        labels += stack_lines(lines, Label("", x + indent, y, "start"))
    return labels


def add_gridlines(axes: Axes, ticks: Names) -> None:
    """Draw a light horizontal line at each tick, all as one path."""
    heights = [height for tick in ticks for height in (tick, tick, math.nan)]
    gridlines = Line2D([0, 1, math.nan] * len(ticks), heights, color=GRID, linewidth=0.5, zorder=0.6)
    gridlines.set_transform(axes.get_yaxis_transform())
    axes.add_artist(gridlines)


def place_frame(axes: Axes, x_ticks: Names, left: float, bottom: float, width: float, height: float) -> Bbox:
    """Return the box of the plotting area, inside these margins. A fixed aspect may make it smaller than asked."""
    overhang = min(measure_widest(x_ticks.values()) / 2, MOST_OVERHANG)
    frame = Bbox.from_extents(max(left, overhang), bottom, width - max(2 * PADDING, overhang), bottom + height)
    if (aspect := axes.get_aspect()) == "auto":
        return frame
    return frame.shrunk_to_aspect(aspect * axes.get_data_ratio()).anchored("S", frame)


def make_tick_labels(axes: Axes, frame: Bbox, x_ticks: Names, row_names: Mapping[float, list[str]]) -> Iterator[Label]:
    for tick, text in x_ticks.items():
        x, _ = axes.get_xaxis_transform().transform((tick, 0))
        yield Label(text, x, frame.y0 - LINE, colour=MUTED)
    for tick, lines in row_names.items():
        _, middle = axes.get_yaxis_transform().transform((0, tick))
        baseline = middle - FONT_SIZE / 3 - extra_height(lines) / 2
        yield from stack_lines(lines, Label("", frame.x0 - PADDING, baseline, "end", MUTED))


def wrap_row_names(names: Sequence[str], panel_width: float) -> list[list[str]]:
    """Return the lines of each name on the vertical axis, wrapped to fit the left margin."""
    return wrap_apart(names, NAMES_SHARE * panel_width, MOST_LINES)


def lay_out(
    axes: Axes,
    ticks: Sequence[Names],
    titles: Sequence[str],
    legend_entries: LegendEntries,
    width: float,
    height: float,
    has_grid: bool,
) -> str:
    """Return the SVG of a panel of this `width`, whose plotting area has this `height`.

    `titles` are those of the two axes, then that of the panel.
    """
    x_ticks, y_ticks = ticks
    *axis_labels, panel_title = titles
    row_names = dict(zip(y_ticks, wrap_row_names(list(y_ticks.values()), width), strict=True))
    names_width = max(map(measure_widest, row_names.values()), default=0)
    # The two axes' labels are shortened together, so that they stay distinct.
    y_label = wrap_apart(axis_labels, height + 3 * PADDING, MOST_LINES)[1]
    left = names_width + 2 * PADDING + (LINE + extra_height(y_label) if y_label else 0)
    x_label = wrap_apart(axis_labels, width - left, MOST_LINES)[0]
    bottom = PADDING + LINE + (1.1 * LINE + extra_height(x_label) if x_label else 0)
    frame = place_frame(axes, x_ticks, left, bottom, width, height)

    room = width - 2 * PADDING
    labels = add_legend(axes, legend_entries, frame, room) if legend_entries else []
    top = max((label.y + FONT_SIZE for label in labels), default=frame.y1 + PADDING + 2)
    if title := wrap_apart([panel_title], room / TITLE_ZOOM, MOST_LINES)[0]:
        start = min(frame.x0, PADDING + room - measure_widest(title) * TITLE_ZOOM)
        labels += stack_lines(title, Label("", start, top + PADDING, "start", size=FONT_SIZE * TITLE_ZOOM))
        top += LINE + PADDING + extra_height(title) * TITLE_ZOOM

    figure = axes.get_figure(root=True)
    assert figure
    figure.set_size_inches(width / 72, top / 72)
    axes.set_position(frame.transformed(figure.transFigure.inverted()))
    x_middle = min(frame.x0 + frame.width / 2, width - measure_widest(x_label) / 2)
    y_middle = frame.y0 + frame.height / 2
    labels += make_tick_labels(axes, frame, x_ticks, row_names)
    labels += stack_lines(x_label, Label("", x_middle, PADDING))
    labels += stack_lines(y_label, Label("", frame.x0 - names_width - 2.5 * PADDING, y_middle, is_vertical=True))
    if has_grid:
        add_gridlines(axes, y_ticks)
    for part in (axes.xaxis, axes.yaxis):
        part.set_visible(False)
    svg = parse_svg(save_svg(figure))
    svg.extend(label.to_element(top) for label in labels if label.text)
    return ElementTree.tostring(svg, encoding="unicode")
