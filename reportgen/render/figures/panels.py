"""Every panel, under the name that templates give to `plot`."""

from collections.abc import Callable

from reportgen.render.figures import lab, model, performance, shared
from reportgen.render.figures.drawing import Drawing
from reportgen.render.figures.style import house_style
from reportgen.render.french import typeset

PANELS: dict[str, Callable[..., str]] = {
    "histogram": shared.histogram,
    "confusion": shared.confusion,
    "roc": shared.roc,
    "boundary": lab.boundary,
    "two_axes": lab.two_axes,
    "folds": lab.folds,
    "seeds": lab.seeds,
    "precision_recall": performance.precision_recall,
    "tradeoff": performance.tradeoff,
    "decision": performance.decision,
    "calibration": performance.calibration,
    "distribution": performance.distribution,
    "odds_ratios": model.odds_ratios,
    "odds_curve": model.odds_curve,
}


def draw(name: str, words: shared.Words, *args: object, **options: object) -> Drawing:
    """Draw the panel of that name in the report's style, and return it. The other arguments go to its function."""
    # A text with {fields} is formatted by its panel. Any other has its doubled braces undone here.
    typeset_words = {
        key: typeset(text if "{" in text.replace("{{", "") else text.format()) for key, text in words.items()
    }
    with house_style():
        return Drawing.from_svg(PANELS[name](typeset_words, *args, **options))
