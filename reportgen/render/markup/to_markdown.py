"""Rendered HTML, written again as Markdown that Jupyter and Quarto both read."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from reportgen.render.markup.mathml import standalone_latex
from reportgen.render.markup.tree import Node, as_typed, attribute, children

HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
CONTAINERS = {"p", "div", "section", "article", "aside", "header", "figure", "figcaption", "details", "summary"}
BLOCKS = {*HEADINGS, *CONTAINERS, "ul", "ol", "dl", "dt", "dd", "table", "pre", "blockquote"}
EMPHASIS = {"strong": "**", "b": "**", "em": "*", "i": "*"}
NOT_TEXT = {"script", "style", "svg"}
# Brackets matter only where they could make a link, and an underscore only at the edge of a word.
SYNTAX = re.compile(r"[\\`*<>{}#|~^@&]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")
LIST_MARKER = re.compile(r"^(\w{0,3})([-+.):])(?= |[-:])")
PLAIN_CODE = re.compile(r'(?!r[ #])[\w.,=()"\' -]+')  # knitr would run `r code` in a sentence


def escape_markdown(text: str) -> str:
    """Return text with Markdown's syntax escaped, so that a name such as a_b*c is shown as it is.

    Jupyter and Quarto disagree on backslashes, so signs become character references. MathJax looks for its dollars
    after those are decoded, but never across two elements, so each dollar is put in a <span>.
    """
    return SYNTAX.sub(lambda sign: f"&#{ord(sign[0])};", as_typed(text)).replace("$", "<span>&#36;</span>")


def to_markdown(node: Node) -> str:
    """Write a block, such as a paragraph, a list or a box, as Markdown."""
    if node.tag in HEADINGS:
        return f"{HEADINGS[node.tag]} {write_line(children(node))}"
    if node.tag in ("ul", "ol"):
        return as_list(node)
    if node.tag == "table":
        return as_table(node)
    if node.tag == "pre":
        return "<pre>" + escape_markdown(node.text().strip("\n")).replace("\n", "<br>") + "</pre>"
    if node.tag not in BLOCKS:
        return write_line([node])
    classes = attribute(node, "class").split()
    content = "\n\n".join(write_inner_blocks(node))
    if "callout-title" in classes:
        return f"**{content}**"
    is_boxed = node.tag == "blockquote" or "question" in classes or "callout" in classes
    return re.sub(r"(?m)^", "> ", content) if is_boxed else content


def write_inner_blocks(element: Node) -> Iterator[str]:
    """Give the Markdown of each block in an element. The loose text between two blocks is a paragraph."""
    for is_block, run in groupby(children(element), key=lambda node: node.tag in BLOCKS):
        nodes = list(run)
        yield from filter(None, map(to_markdown, nodes) if is_block else [write_line(nodes)])


def write_line(nodes: list[Node]) -> str:
    """Write a run of text on one line, whose start cannot be taken for an item of a list."""
    text = re.sub(r"[ \t\r\n]+", " ", "".join(map(write_inline, nodes))).strip(" ")
    return LIST_MARKER.sub(r"\1\\\2", text)


def write_inline(node: Node) -> str:
    """Write a piece of a sentence: text, emphasis, code, a formula, a link or a picture."""
    if node.text_content is not None:
        return escape_markdown(node.text_content)
    if not node.is_element_node or node.tag in NOT_TEXT:
        return ""
    if node.tag == "math":
        dollars = "$$" if attribute(node, "display") == "block" else "$"
        # An empty group after a backtick keeps knitr from running what follows as R.
        return dollars + standalone_latex(as_typed(node.text())).replace("`", "`{}") + dollars
    if node.tag == "code":
        code = as_typed(node.text())
        return f"`{code}`" if PLAIN_CODE.fullmatch(code) else f"<code>{escape_markdown(code)}</code>"
    if node.tag == "img":
        return f"![{escape_markdown(attribute(node, 'alt'))}]({write_address(node, 'src')})"
    if node.tag == "br":
        return "<br>"
    content = "".join(map(write_inline, children(node)))
    if node.tag in EMPHASIS and content.strip():
        return content.replace(content.strip(), EMPHASIS[node.tag] + content.strip() + EMPHASIS[node.tag])
    if node.tag in ("sub", "sup"):
        return f"<{node.tag}>{content}</{node.tag}>"
    if node.tag == "a" and attribute(node, "href")[:1] not in ("", "#"):
        return f"[{content}]({write_address(node, 'href')})"
    return f" {content} " if node.tag in BLOCKS or node.tag == "li" else content


def write_address(element: Node, name: str) -> str:
    """Give the address in an attribute, without the spaces and brackets that would end it in Markdown."""
    return quote(as_typed(attribute(element, name)), safe="%/:?#&=+,;@")


def as_list(element: Node) -> str:
    # Markdown numbers a list from its first item's number.
    marker = "- " if element.tag == "ul" else f"{attribute(element, 'start') or 1}. "
    items = ("\n\n".join(write_inner_blocks(item)) for item in element.iter() if item.tag == "li")
    return "\n".join(marker + item.replace("\n", "\n" + " " * len(marker)) for item in items)


def as_table(table: Node) -> str:
    """Write the caption as a paragraph, then the table, whose first row is its header."""
    rows = [[write_line(children(cell)) for cell in row.iter()] for row in table.css("tr")]
    rows[1:1] = [["---"] * len(header) for header in rows[:1]]
    captions = [write_line(children(caption)) for caption in table.css("caption")]
    return "\n\n".join([*captions, "\n".join(f"| {' | '.join(row)} |" for row in rows)])
