"""LaTeX formulas as SVG pictures, which a browser and WeasyPrint draw alike."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote
from xml.etree import ElementTree

FONT_SIZE = 100  # large enough for one decimal to place a glyph


@dataclass(frozen=True)
class Formula:
    url: str
    width: float  # in em


@lru_cache(maxsize=256)
def typeset_formula(latex: str) -> Formula:
    import ziamath

    config = ziamath.config
    callers = config.svg2, config.precision
    config.svg2, config.precision = False, 1
    try:
        try:
            formula = ziamath.Latex(" ".join(latex.split()), size=FONT_SIZE, color="#1c2733")
        except Exception as error:  # of many kinds, and often with no message
            raise ValueError(f"invalid LaTeX, such as an unclosed brace: {latex.strip()}") from error
        # ziamath would draw an unknown macro as plain letters.
        if unknown := re.search(r"\\[A-Za-z]+", "".join(formula.mathml.itertext())):
            raise ValueError(f"unknown LaTeX macro {unknown[0]}")
        drawing = formula.svgxml()
    finally:
        config.svg2, config.precision = callers
    # One path for all the glyphs is quicker to put in a PDF than one each.
    paths = drawing.findall("path")
    for path in (path for path in paths[1:] if {**path.attrib, "d": ""} == {**paths[0].attrib, "d": ""}):
        paths[0].attrib["d"] += path.attrib["d"]
        drawing.remove(path)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    compact = re.sub(r" ?([MLQCZ]) (?=[-\dM])", r"\1", svg).replace('"', "'")
    url = "data:image/svg+xml," + quote(compact, safe=" '=/:,.-")
    return Formula(url, round(float(drawing.attrib["width"]) / FONT_SIZE, 2))
