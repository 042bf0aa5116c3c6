"""Markup as a tree, parsed as a browser parses it."""

from collections.abc import Iterator
from typing import TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

Tree: TypeAlias = LexborHTMLParser
Node: TypeAlias = LexborNode

# French typography must leave a user's names as they were typed. Their apostrophes and spaces are told from the
# template's own because escaping writes them as &#39; and &#32;. The parser would decode these, so in the tree each is
# replaced by a noncharacter, a code point that no text holds.
PLACEHOLDERS = {"&#39;": "\ufdd0", "&#32;": "\ufdd1"}
AS_TYPED = str.maketrans("\ufdd0\ufdd1", "' ")


def parse(html: str) -> Tree:
    """Return the tree of a document, with placeholders for the apostrophes and spaces that a user typed."""
    for reference, placeholder in PLACEHOLDERS.items():
        html = html.replace(reference, placeholder)
    return LexborHTMLParser(html)


def serialised(part: Tree | Node) -> str:
    """Return the HTML of a whole document, or of what an element holds."""
    html = (part.html if isinstance(part, Tree) else part.inner_html) or ""
    for reference, placeholder in PLACEHOLDERS.items():
        html = html.replace(placeholder, reference)
    return html


def as_typed(text: str) -> str:
    """Put a user's apostrophes and spaces back, in text that was read from the tree."""
    return text.translate(AS_TYPED)


def find_body(tree: Tree) -> Node:
    assert tree.body  # the parser always makes one
    return tree.body


def attribute(element: Node, name: str) -> str:
    return element.attributes.get(name) or ""


def add_class(element: Node, name: str) -> None:
    element.attrs["class"] = f"{attribute(element, 'class')} {name}".strip()


def insert_before(node: Node, html: str) -> None:
    """Insert markup. selectolax would escape a string, so it is parsed inside a <div>, which is then taken away."""
    holder = node.parser.create_node("div")
    holder.inner_html = str(html)
    node.insert_before(holder, move=True)
    holder.unwrap(delete_empty=True)


def replace(node: Node, html: str) -> None:
    insert_before(node, html)
    node.decompose()


def children(element: Node) -> list[Node]:
    """List the children, text and comments included. Unlike an iterator, a list survives edits to the tree."""
    return list(element.iter(include_text=True))


def find_comments(tree: Tree) -> Iterator[Node]:
    return (node for node in list(find_body(tree).traverse()) if node.is_comment_node)
