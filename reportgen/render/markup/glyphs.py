"""Rewriting a formula's glyphs as outlines of few points, which makes the lab's PDF a fifth lighter."""

from collections import defaultdict
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement

from fontTools.pens.qu2cuPen import Qu2CuPen
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path

LARGEST_ERROR = 0.003 * 12  # an outline may move by 0.3 % of an em, and ziamath defines glyphs at 12 points
HUNDREDTHS = "scale(0.01)"  # coordinates are written as whole hundredths, which are shorter than decimals


@lru_cache(maxsize=1024)
def convert_to_cubics(outline: str) -> RecordingPen:
    """Return a glyph's outline as cubic curves. The font's are quadratic, and twice as many."""
    curves = RecordingPen()
    parse_path(outline, Qu2CuPen(curves, LARGEST_ERROR, all_cubic=True))
    return curves


def merge_glyphs(drawing: Element) -> None:
    """Put one path for each colour in the place of ziamath's <symbol> and <use> elements."""
    symbols = {f"#{symbol.get('id')}": symbol for symbol in drawing.findall("symbol")}
    pens: dict[str, SVGPathPen] = defaultdict(lambda: SVGPathPen(None, ntos=lambda value: str(round(100 * value))))
    for use in drawing.findall("use"):
        symbol = symbols[use.attrib["href"]]
        left, top, _, height = map(float, symbol.attrib["viewBox"].split())
        scale = float(use.attrib["height"]) / height
        x, y = float(use.attrib["x"]) - scale * left, float(use.attrib["y"]) - scale * top
        for path in symbol.iter("path"):
            convert_to_cubics(path.attrib["d"]).replay(
                TransformPen(pens[use.attrib["fill"]], (scale, 0, 0, scale, x, y))
            )
    drawing[:] = [each for each in drawing if each.tag not in ("symbol", "use")]
    for colour, pen in pens.items():
        SubElement(drawing, "path", d=pen.getCommands(), fill=colour, transform=HUNDREDTHS)
