"""LaTeX between <math> tags, which neither WeasyPrint nor a page without scripts can lay out as it is.

A short formula in a sentence becomes text, in the font that draws the others. Any other becomes a picture.
"""

import math
import re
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
AS_TEXT = Markup('<span class="{classes}" role="math" aria-label="{alt_text}">{text}</span>')
AS_PICTURE = Markup(
    '<img style="width: {picture.width}em; vertical-align: {picture.bottom}em" alt="{alt_text}" src="{picture.url}">'
)
OPENING, CLOSING = "([", ")],."  # a line may break beside a picture, so these go with it
LONGEST_UNBROKEN_TEXT = 30  # characters
WIDEST_PICTURE = 30  # ems: a wider formula would be too small to read on a phone, so it is cut in pieces
PIECE_WIDTH = 16  # ems: about the width of those pieces
LATEX_TOKEN = re.compile(rf"{mathml.VALUE.pattern}|\\[A-Za-z]+|\\?.", re.DOTALL)
NESTING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
BREAK_BEFORE = {"+", "-", "=", r"\times", r"\cdot", r"\approx", r"\le", r"\leq", r"\ge", r"\geq", r"\quad", r"\qquad"}
POINTS = {"pt": 1, "bp": 72.27 / 72, "pc": 12, "mm": 72.27 / 25.4, "cm": 72.27 / 2.54, "in": 72.27}  # TeX's units
ABSOLUTE_LENGTH = re.compile(rf"(\d*\.?\d+) ?({'|'.join(POINTS)})\b")
TEXT_POINTS = 10  # the size of the PDF's text


@dataclass(frozen=True)
class Picture:
    url: str
    width: float  # in em
    bottom: float  # in em above the baseline


def find_formulas(part: Node) -> list[tuple[Node, str]]:
    """List each <math> element with its LaTeX. One that holds elements is MathML already, and is left alone."""
    return [(element, as_typed(element.text())) for element in part.css("math:not(:has(*))")]


def is_displayed(element: Node) -> bool:
    return attribute(element, "display") == "block"


def write_alt_text(element: Node, latex: str) -> str:
    """Return what a screen reader says for a formula: its `alt`, or else the formula as plain text."""
    return as_typed(typeset(attribute(element, "alt"))) or mathml.spell_out(latex)


def draw_formulas(part: Node) -> None:
    """Replace each formula with HTML text or with pictures."""
    for element, latex in find_formulas(part):
        if is_displayed(element):
            html = "".join(draw_in_pieces(element, latex))
        elif text := mathml.as_html(mathml.parse_latex(latex)):
            classes = "math long" if len(text.striptags()) > LONGEST_UNBROKEN_TEXT else "math"
            html = AS_TEXT.format(text=text, alt_text=write_alt_text(element, latex), classes=classes)
        else:
            html = draw_in_line(element, latex)
        replace(element, html)


def draw_in_line(element: Node, latex: str) -> str:
    """Write a formula of a sentence as pictures. The punctuation on either side is tied to the nearest one."""
    opening, closing = take_punctuation(element)
    pieces = draw_in_pieces(element, latex)
    pieces[0] = opening + pieces[0]
    pieces[-1] += closing
    return "<wbr>".join(f'<span class="math">{piece}</span>' for piece in pieces)


def draw_in_pieces(element: Node, latex: str) -> list[Markup]:
    """Draw a formula as one <img> or, if it is very wide, as several between which a line may break."""
    displayed = is_displayed(element)
    whole = draw_picture(latex, displayed)
    pieces = cut_at_operators(latex, math.ceil(whole.width / PIECE_WIDTH)) if whole.width > WIDEST_PICTURE else []
    if len(pieces) < 2:
        return [AS_PICTURE.format(picture=whole, alt_text=write_alt_text(element, latex))]
    return [
        AS_PICTURE.format(picture=draw_picture(each, displayed), alt_text=mathml.spell_out(each)) for each in pieces
    ]


def cut_at_operators(latex: str, count: int) -> list[str]:
    """Cut LaTeX in about `count` pieces of equal length, before operators that lie outside every group."""
    pieces, depth, previous = [""], 0, ""
    for token in (found[0] for found in LATEX_TOKEN.finditer(latex)):
        if depth == 0 and token in (r"\\", r"\over", r"\color"):  # these act on all that stands round them
            return [latex]
        is_break_point = depth == 0 and token in BREAK_BEFORE and previous not in ("^", "_", "(", *BREAK_BEFORE)
        # A piece may end a fifth short of its share, since the next operator could be far away.
        if is_break_point and len(pieces[-1]) >= 0.8 * len(latex) / count:
            pieces.append("")
        pieces[-1] += token
        depth += NESTING.get(token, 0)
        previous = token.strip() or previous
    return [pieces[0], *(rf"\:{piece}" for piece in pieces[1:])]


def spell_out_formulas(part: Node) -> None:
    """Replace each formula with plain text, such as (a + b)/2."""
    for element, latex in find_formulas(part):
        element.replace_with(mathml.spell_out(latex))


def delimit_formulas(part: Node) -> None:
    """Replace each formula with its LaTeX between MathJax's delimiters, for a site such as Moodle."""
    for element, latex in find_formulas(part):
        source = mathml.standalone_latex(latex)
        element.replace_with(rf"\[{source}\]" if is_displayed(element) else rf"\({source}\)")


def take_punctuation(element: Node) -> tuple[str, str]:
    """Take out of the tree the brackets and the punctuation that touch an element, and return them."""
    before = after = ""
    if (node := element.prev) and (text := node.text_content):
        before = text[len(text.rstrip(OPENING)) :]
        node.replace_with(text.removesuffix(before))
    if (node := element.next) and (text := node.text_content):
        after = text.removesuffix(text.lstrip(CLOSING))
        node.replace_with(text.removeprefix(after))
    return before, after


@lru_cache(maxsize=256)
def draw_picture(latex: str, displayed: bool, /) -> Picture:
    """Return a formula as an SVG picture, with its size.

    The arguments are positional only, since the cache would take a call by keyword for a different one.
    """
    from reportgen.render.markup.glyphs import merge_glyphs  # a build of numbers alone needs no fontTools

    drawing = draw_svg(latex, displayed)
    merge_glyphs(drawing)
    svg = ElementTree.tostring(drawing, encoding="unicode")
    _, top, width, height = (float(each) / FONT_SIZE for each in drawing.attrib["viewBox"].split())
    url = "data:image/svg+xml," + quote(svg, safe=" =/:,.-")
    return Picture(url, round(width, 3), round(-top - height, 3))


def unnest(element: Element) -> None:
    """Take out the MathML rows that change nothing, to save time: ziamath lays out a row's content twice."""
    if element.tag == "math" and len(element) == 1 and element.find("mrow/mspace[@linebreak]") is None:
        element[:] = element.findall("mrow/*") or element[:]
    for index, child in enumerate(element):
        is_alone = child.tag == "mrow" and len(child) == 1 and not child.attrib
        if is_alone and child[0].tag != "mo" and element.tag not in ("msub", "msup", "msubsup"):
            child = element[index] = child[0]
        unnest(child)


def scale_lengths(root: Element) -> None:
    """Enlarge the absolute lengths in MathML, such as 1cm, as much as the formula is when drawn at FONT_SIZE."""

    def in_pixels(length: re.Match[str]) -> str:
        return f"{float(length[1]) * POINTS[length[2]] * FONT_SIZE / TEXT_POINTS:.2f}px"

    for element in root.iter():
        element.attrib = {name: ABSOLUTE_LENGTH.sub(in_pixels, value) for name, value in element.items()}


def draw_svg(latex: str, displayed: bool) -> Element:
    """Draw a formula with ziamath, whose settings are global and are put back afterwards."""
    import ziamath

    source = mathml.parse_latex(
        latex, lambda tex: ElementTree.fromstring(ziamath.tex.tex2mml(tex, inline=not displayed))
    )
    source.set("mathcolor", INK)
    unnest(source)
    scale_lengths(source)
    config = ziamath.config
    callers_settings = config.svg2, config.precision
    config.svg2, config.precision = True, 3
    try:
        formula = ziamath.Math(source, size=FONT_SIZE)
        drawing: Element = formula.svgxml()
    except Exception as error:  # ziamath's errors are of many kinds, and often have no message
        raise Mistake(latex, f"invalid LaTeX: {latex.strip()}") from error
    finally:
        config.svg2, config.precision = callers_settings
    for character in "".join(source.itertext()):
        if character.isprintable() and not formula.font.glyphindex(character):
            raise Mistake(character, f"the font of formulas has no {character!r}. Write it outside the formula.")
    return drawing
