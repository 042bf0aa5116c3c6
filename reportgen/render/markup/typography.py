"""French typography, on a tree."""

import re

from markupsafe import Markup, escape

from reportgen.render.french import CONTROL, typeset
from reportgen.render.markup.formulas import spell_out_formulas
from reportgen.render.markup.tree import Node, as_typed, attribute, body_of, children, parse

CODE = {"pre", "code", "kbd", "samp", "textarea"}
NOT_PROSE = {"script", "style", "svg", "math"}
PARAGRAPHS = {"p", "li", "figcaption"}
SPACES = re.compile(r"[ \n]+")
INDENTATION = re.compile(r"\n[ \n]+")


def typeset_prose(element: Node, in_code: bool = False) -> None:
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


def words_of(element: Node) -> str:
    """On one line, with pictures as their alternative text."""
    nodes = element.traverse(include_text=True)
    parts = (attribute(node, "alt") if node.tag == "img" else node.text_content or "" for node in nodes)
    return SPACES.sub(" ", "".join(parts)).strip(" ")


def plain_text(html: str) -> str:
    """Rendered prose as typeset text, for where markup cannot go."""
    body = body_of(parse(str(html)))
    typeset_prose(body)
    spell_out_formulas(body)
    return words_of(body)


def as_attribute(html: str) -> Markup:
    return escape(plain_text(html))
