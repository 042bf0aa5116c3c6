"""LaTeX between <math> tags, which neither WeasyPrint nor a page without scripts can lay out as it is.

A short formula in a sentence becomes text, in the font that draws the others. Any other becomes a picture.
"""

from copy import deepcopy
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

FONT_SIZE = 40 / 3  # pixels. It is that of the PDF's text, so that a length such as 1cm comes out true.
INK = "#1c2733"
AS_TEXT = Markup('<span class="{classes}" role="math" aria-label="{alt_text}">{text}</span>')
AS_PICTURE = Markup('<img style="width: {0.width}em; vertical-align: {0.bottom}em" alt="{1}" src="{0.url}">')
BETWEEN_PIECES = '</span><wbr><span class="math">'
OPENING, CLOSING = "([", ")],."  # a line may break beside a picture, so these go with it
LONGEST_UNBROKEN_TEXT = 30  # characters
WIDEST_PICTURE = 30  # ems: a wider formula would be too small to read on a phone, so it is cut in pieces
BREAK_BEFORE = {*mathml.RELATIONS, *mathml.OPERATIONS}
PIECE_LENGTH = 25  # characters of plain text, after which a piece ends at the next operator


@dataclass(frozen=True)
class Picture:
    url: str
    width: float  # in em
    bottom: float  # in em above the baseline
    reading: str  # the formula as plain text, for a screen reader


def find_formulas(part: Node) -> list[tuple[Node, str]]:
    """List each <math> element with its LaTeX. One that holds elements is MathML already, and is left alone."""
    return [(element, as_typed(element.text())) for element in part.css("math:not(:has(*))")]


def is_displayed(element: Node) -> bool:
    return attribute(element, "display") == "block"


def draw_formulas(part: Node) -> None:
    """Replace each formula with HTML text or with pictures. A screen reader says its `alt`, or else its plain text."""
    for element, latex in find_formulas(part):
        displayed, alt_text = is_displayed(element), as_typed(typeset(attribute(element, "alt")))
        if not displayed and (text := mathml.as_html(mathml.parse_latex(latex))):
            classes = "math long" if len(text.striptags()) > LONGEST_UNBROKEN_TEXT else "math"
            replace(element, AS_TEXT.format(text=text, alt_text=alt_text or mathml.spell_out(latex), classes=classes))
            continue
        pictures = draw_pictures(latex, displayed)
        pieces = [
            AS_PICTURE.format(each, alt_text if alt_text and not pictures[1:] else each.reading) for each in pictures
        ]
        if displayed:
            replace(element, "".join(pieces))
        else:
            opening, closing = take_punctuation(element)
            replace(element, f'<span class="math">{opening}{BETWEEN_PIECES.join(pieces)}{closing}</span>')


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
def draw_pictures(latex: str, displayed: bool, /) -> list[Picture]:
    """Draw a formula as one picture or, if it is very wide, as several between which a line may break.

    The arguments are positional only, since the cache would take a call by keyword for a different one.
    """
    from ziamath.tex import tex2mml

    source = mathml.parse_latex(latex, lambda tex: ElementTree.fromstring(tex2mml(tex, inline=not displayed)))
    source.set("mathcolor", INK)
    unnest(source)
    whole = draw_picture(source, latex)
    return [draw_picture(each, latex) for each in cut_at_operators(source)] if whole.width > WIDEST_PICTURE else [whole]


def cut_at_operators(source: Element) -> list[Element]:
    """Cut MathML before some of the operators that lie outside every group."""
    pieces = [Element("math", source.attrib)]
    for child in source:
        if child.text in BREAK_BEFORE and len(mathml.as_plain_text(pieces[-1])) > PIECE_LENGTH:
            pieces.append(Element("math", source.attrib))
            child.set("form", "infix")  # It keeps its spaces, though it now comes first.
        pieces[-1].append(child)
    return pieces


def unnest(element: Element) -> None:
    """Take out the MathML rows that change nothing, to save time: ziamath lays out a row's content twice."""
    if element.tag == "math" and len(element) == 1 and element.find("mrow/mspace[@linebreak]") is None:
        element[:] = element.findall("mrow/*") or element[:]
    for index, child in enumerate(element):
        is_alone = child.tag == "mrow" and len(child) == 1 and not child.attrib
        if is_alone and child[0].tag != "mo" and element.tag not in ("msub", "msup", "msubsup"):
            child = element[index] = child[0]
        unnest(child)


def draw_picture(source: Element, latex: str) -> Picture:
    """Draw MathML with ziamath. `latex` is for the message if that fails."""
    import ziamath

    from reportgen.render.markup.glyphs import merge_glyphs  # a build of numbers alone needs no fontTools

    try:
        formula = ziamath.Math(deepcopy(source), size=FONT_SIZE)
        drawing = formula.svgxml()
    except Exception as error:  # ziamath's errors are of many kinds, and often have no message
        raise Mistake(latex, f"invalid LaTeX: {latex.strip()}") from error
    for character in "".join(source.itertext()):
        if character.isprintable() and not formula.font.glyphindex(character):
            raise Mistake(character, f"the font of formulas has no {character!r}. Write it outside the formula.")
    merge_glyphs(drawing)
    _, top, width, height = (float(each) / FONT_SIZE for each in drawing.attrib["viewBox"].split())
    url = "data:image/svg+xml," + quote(ElementTree.tostring(drawing, encoding="unicode"), safe=" =/:,.-")
    return Picture(url, round(width, 3), round(-top - height, 3), mathml.as_plain_text(source))
