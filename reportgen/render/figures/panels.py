"""Every panel, under the name that templates give to `plot`."""

from collections.abc import Callable

from reportgen.render.figures import lab, model, performance, shared
from reportgen.render.figures.drawing import Drawing
from reportgen.render.figures.style import house_style

PANELS: dict[str, Callable[..., str]] = {
    panel.__name__: panel for module in (shared, lab, performance, model) for panel in module.PANELS
}


def draw(name: str, words: shared.Words, *args: object, **options: object) -> Drawing:
    """Draw the panel of that name in the report's style, and return it. The other arguments go to its function."""
    with house_style():
        return Drawing.from_svg(PANELS[name](words, *args, **options))
