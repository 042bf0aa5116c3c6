"""What the report's panels plot, as matplotlib's Axes.

Each has one more attribute, `keys`: {the words of a legend's entry: the artist that it stands for}.
"""

import tomllib
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

from matplotlib.ticker import FixedFormatter, FixedLocator

from reportgen.render.figures import canvas, panels
from reportgen.render.folders import SHIPPED

WORDS = tomllib.loads((SHIPPED / "words.toml").read_text(encoding="utf-8"))


@contextmanager
def recorded_panels():
    """Gives {a panel's name: [the Axes of each one drawn meanwhile, in order]}."""
    drawn, draw = defaultdict(list), panels.draw

    def record(name, *args, **options):
        drawing = draw(name, *args, **options)
        axes, ticks, titles, keys = lay_out.call_args.args[:4]
        # The panel's words are written apart from matplotlib. Give them back to the Axes, where tests read them.
        axes.set(xlabel=titles[0], ylabel=titles[1], title=titles[2])
        for axis, names in zip((axes.xaxis, axes.yaxis), ticks, strict=True):
            axis.set_major_locator(FixedLocator(list(names)))
            axis.set_major_formatter(FixedFormatter(list(names.values())))
        axes.keys = {label: artist for artist, label in keys}
        drawn[name].append(axes)
        return drawing

    with patch.object(canvas, "lay_out", wraps=canvas.lay_out) as lay_out, patch.object(panels, "draw", record):
        yield drawn


def axes_of(name, *args, **options):
    """The Axes of what a template's `plot(name, …)` draws."""
    with recorded_panels() as drawn:
        panels.draw(name, WORDS, *args, **options)
    return drawn[name][0]
