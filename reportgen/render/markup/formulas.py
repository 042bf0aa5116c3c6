"""LaTeX between <math> tags, which neither WeasyPrint nor a page without scripts can lay out as it is.

A short formula in a sentence becomes text, in the font that draws the others. Any other becomes a picture.
"""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

from reportgen.render.french import typeset
from reportgen.render.markup import mathml
from reportgen.render.markup.tree import Node, as_typed, attribute, replace
from reportgen.render.mistakes import Mistake

FONT_SIZE = 100  # large enough for one decimal to place a glyph
INK = "#1c2733"
AS_TEXT = Markup('<span class="math" role="math" aria-label="{reading}">{text}</span>')
IN_LINE = Markup(
    '<span class="math">{before}<img alt="{reading}" src="{picture.url}" '
    'style="width: {picture.width}em; vertical-align: {picture.bottom}em">{after}</span>'
)
DISPLAYED = Markup('<img style="width: {picture.width}em" alt="{reading}" src="{picture.url}">')
OPENING, CLOSING = "([", ")],."  # a line may break beside a picture, so these go with it


@dataclass(frozen=True)
class Picture:
    url: str
    width: float  # in em
    bottom: float  # in em above the baseline


def formulas_in(part: Node) -> list[tuple[Node, str]]:
    """Each <math> element with its LaTeX. One that holds elements is MathML, and is left alone."""
    return [(element, as_typed(element.text())) for element in part.css("math:not(:has(*))")]


def is_displayed(element: Node) -> bool:
    return attribute(element, "display") == "block"


def reading_of(element: Node, latex: str) -> str:
    return as_typed(typeset(attribute(element, "alt"))) or mathml.as_plain_text(mathml.of(latex))


def draw_formulas(part: Node) -> None:
    for element, latex in formulas_in(part):
        reading = reading_of(element, latex)
        if is_displayed(element):
            replace(element, DISPLAYED.format(picture=picture_of(latex, displayed=True), reading=reading))
        elif text := mathml.as_html(mathml.of(latex)):
            replace(element, AS_TEXT.format(text=text, reading=reading))
        else:
            before, after = take_punctuation(element)
            picture = picture_of(latex, displayed=False)
            replace(element, IN_LINE.format(picture=picture, reading=reading, before=before, after=after))


def spell_out_formulas(part: Node) -> None:
    for element, latex in formulas_in(part):
        element.replace_with(mathml.as_plain_text(mathml.of(latex)))


def delimit_formulas(part: Node) -> None:
    """For a site that has MathJax, as Moodle does."""
    for element, latex in formulas_in(part):
        source = mathml.standalone_latex(latex)
        element.replace_with(rf"\[{source}\]" if is_displayed(element) else rf"\({source}\)")


def take_punctuation(element: Node) -> tuple[str, str]:
    before = after = ""
    if (node := element.prev) and (text := node.text_content):
        before = text[len(text.rstrip(OPENING)) :]
        node.replace_with(text.removesuffix(before))
    if (node := element.next) and (text := node.text_content):
        after = text.removesuffix(text.lstrip(CLOSING))
        node.replace_with(text.removeprefix(after))
    return before, after


@lru_cache(maxsize=256)
def picture_of(latex: str, displayed: bool) -> Picture:
    from reportgen.render.markup.glyphs import merge_glyphs  # a build of numbers alone needs no fontTools

    drawing = svg_of(latex, displayed)
    merge_glyphs(drawing)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    _, top, width, height = (float(each) / FONT_SIZE for each in drawing.attrib["viewBox"].split())
    url = "data:image/svg+xml," + quote(svg, safe=" =/:,.-")
    return Picture(url, round(width, 3), round(-top - height, 3))


def unnest(element: Element) -> None:
    """Take out needless rows: ziamath lays out twice all that a row holds."""
    if element.tag == "math" and len(element) == 1 and element.find("mrow/mspace[@linebreak]") is None:
        element[:] = element.findall("mrow/*") or element[:]
    for index, child in enumerate(element):
        is_alone = child.tag == "mrow" and len(child) == 1 and not child.attrib
        if is_alone and child[0].tag != "mo" and element.tag not in ("msub", "msup", "msubsup"):
            child = element[index] = child[0]
        unnest(child)


def svg_of(latex: str, displayed: bool) -> Element:
    import ziamath

    source = mathml.of(latex, lambda tex: ElementTree.fromstring(ziamath.tex.tex2mml(tex, inline=not displayed)))
    source.set("mathcolor", INK)
    unnest(source)
    config = ziamath.config
    callers = config.svg2, config.precision
    config.svg2, config.precision = True, 3
    try:
        formula = ziamath.Math(source, size=FONT_SIZE)
        drawing: Element = formula.svgxml()
    except Exception as error:  # of many kinds, and often with no message
        raise Mistake(latex, f"invalid LaTeX: {latex.strip()}") from error
    finally:
        config.svg2, config.precision = callers
    for character in "".join(source.itertext()):
        if character.isprintable() and not formula.font.glyphindex(character):
            raise Mistake(character, f"the font of formulas has no {character!r}. Write it outside the formula.")
    return drawing
