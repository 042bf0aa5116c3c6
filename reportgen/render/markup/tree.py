"""Markup as a tree, parsed as a browser parses it."""

from collections.abc import Iterator
from typing import TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

Tree: TypeAlias = LexborHTMLParser
Node: TypeAlias = LexborNode

# Escaping writes users' apostrophes and spaces as references, which tells typography to leave them as typed.
# The parser would decode them, so noncharacters stand in for them in the tree.
STAND_INS = {"&#39;": "\ufdd0", "&#32;": "\ufdd1"}
AS_TYPED = str.maketrans("\ufdd0\ufdd1", "' ")


def parse(html: str) -> Tree:
    for reference, stand_in in STAND_INS.items():
        html = html.replace(reference, stand_in)
    return LexborHTMLParser(html)


def serialised(part: Tree | Node) -> str:
    """A whole document, or what an element holds."""
    html = (part.html if isinstance(part, Tree) else part.inner_html) or ""
    for reference, stand_in in STAND_INS.items():
        html = html.replace(stand_in, reference)
    return html


def as_typed(text: str) -> str:
    return text.translate(AS_TYPED)


def body_of(tree: Tree) -> Node:
    assert tree.body  # the parser always makes one
    return tree.body


def attribute(element: Node, name: str) -> str:
    return element.attributes.get(name) or ""


def add_class(element: Node, name: str) -> None:
    element.attrs["class"] = f"{attribute(element, 'class')} {name}".strip()


def insert_before(node: Node, html: str) -> None:
    holder = node.parser.create_node("div")
    holder.inner_html = str(html)
    node.insert_before(holder, move=True)
    holder.unwrap(delete_empty=True)


def replace(node: Node, html: str) -> None:
    insert_before(node, html)
    node.decompose()


def children(element: Node) -> list[Node]:
    """With the text and the comments, in a list that stays whole while the tree is edited."""
    return list(element.iter(include_text=True))


def comments(tree: Tree) -> Iterator[Node]:
    return (node for node in list(body_of(tree).traverse()) if node.is_comment_node)
