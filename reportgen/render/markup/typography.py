"""French typography, applied to the text of a parsed page."""

import re

from markupsafe import Markup, escape

from reportgen.render.french import CONTROL, typeset
from reportgen.render.markup.formulas import spell_out_formulas
from reportgen.render.markup.tree import Node, as_typed, attribute, children, find_body, parse

CODE = {"pre", "code", "kbd", "samp", "textarea"}
NOT_PROSE = {"script", "style", "svg", "math"}
PARAGRAPHS = {"p", "li", "div", "caption", "figcaption"}
SPACES = re.compile(r"[ \n]+")
INDENTATION = re.compile(r"\n[ \n]+")


def typeset_prose(element: Node, in_code: bool = False) -> None:
    """Typeset all the text under an element. Code only loses its control characters."""
    for node in children(element):
        if (written := node.text_content) is not None:
            text = CONTROL.sub("", written)
            if not in_code:
                text = typeset(INDENTATION.sub("\n", text))
            if element.tag in PARAGRAPHS and not node.next:
                text = text.rstrip(" \n")  # WeasyPrint may break a last line early if a space ends it
            if (text := as_typed(text)) != written:
                node.replace_with(text)
        elif node.is_element_node and node.tag not in NOT_PROSE:
            typeset_prose(node, in_code or node.tag in CODE)


def read_words(element: Node) -> str:
    """Give an element's text on one line, with each picture as its alternative text."""
    nodes = element.traverse(include_text=True)
    parts = (attribute(node, "alt") if node.tag == "img" else node.text_content or "" for node in nodes)
    return SPACES.sub(" ", "".join(parts)).strip(" ")


def plain_text(html: str) -> str:
    """Turn markup into typeset text, for a place that takes no markup, such as a comment in a script."""
    body = find_body(parse(str(html)))
    typeset_prose(body)
    spell_out_formulas(body)
    return read_words(body)


def as_attribute(html: str) -> Markup:
    """Turn markup into the value of an attribute, such as `alt`."""
    return escape(plain_text(html))
