"""Sections written in Markdown.

Jinja runs first, so that a loop can write a list or a table. But all that it prints is sealed until Markdown has been
read, so that no value is taken for Markdown or for LaTeX.
"""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.visitor import NodeTransformer
from markupsafe import Markup, escape

from reportgen.render.markup.mathml import as_value

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SUFFIX = ".md"
# Letters and digits pass through Markdown unchanged, in a link too. A comment stands for a block, as it makes no <p>.
SEALED = re.compile(r"<!--SEALED([0-9a-f]*)-->|SEALED([0-9a-f]*)X")
HEADING_ID = re.compile(r"^( *#+ .*?) *\{#([\w:.-]+)\} *$", re.MULTILINE)
ID_MARK = "\ufdd4"  # a noncharacter, in place of the {# that would open a Jinja comment
VERBATIM_BLOCKS = ("<pre", "<script", "<style", "<!--", "<svg")


def is_markdown(filename: str | None) -> bool:
    return str(filename).endswith(SUFFIX)


class MarkdownSyntax(Extension):
    """Keeps Jinja's syntax and Markdown's out of each other's way."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return HEADING_ID.sub(rf"\1{ID_MARK}\2", source) if is_markdown(filename) else source

    def filter_stream(self, stream: TokenStream) -> Iterable[Token]:
        return without_lines_of_tags(list(stream)) if is_markdown(stream.filename) else stream


def without_lines_of_tags(tokens: list[Token]) -> Iterator[Token]:
    """A line that holds only {% … %} must not leave an empty one, which would end a paragraph, a list or a table."""
    starts_line, alone = True, False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.type == "data":
            text = token.value
            if alone and text.lstrip(" \t").startswith("\n"):
                text = text.partition("\n")[2]
                starts_line = True
            last_line = text.rpartition("\n")[2]
            starts_line = (starts_line or "\n" in text) and not last_line.strip()
            if starts_line and following and following.type == "block_begin":
                text = text.removesuffix(last_line)
            token, alone = token._replace(value=text), False
        elif token.type == "block_end":
            alone = starts_line
        elif token.type == "variable_end":
            starts_line = alone = False
        yield token


class Sealing(NodeTransformer):
    """Rewrites a template so that each value goes through `seal`, and each body of text through `markdown`."""

    def visit_Template(self, node: nodes.Template) -> nodes.Node:
        self.generic_visit(node)
        node.body = [filtered(node.body, "markdown", 1)]
        return node

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        node.nodes = [
            each if isinstance(each, nodes.TemplateData) else filter_call(each, "seal", each.lineno)
            for each in node.nodes
        ]
        return node

    def visit_Include(self, node: nodes.Include) -> nodes.Node:
        return filtered([node], "seal", node.lineno)

    def visit_CallBlock(self, node: nodes.CallBlock) -> nodes.Node:
        self.generic_visit(node)
        is_latex = getattr(node.call.node, "name", "") == "formula"
        node.body = [filtered(node.body, "unseal_latex" if is_latex else "inner_markdown", node.lineno)]
        return filtered([node], "seal", node.lineno)

    def visit_Macro(self, node: nodes.Macro | nodes.AssignBlock) -> nodes.Node:
        self.generic_visit(node)
        node.body = [filtered(node.body, "inner_markdown", node.lineno)]
        return node

    visit_AssignBlock = visit_Macro

    def visit_FilterBlock(self, node: nodes.FilterBlock) -> nodes.Node:
        self.generic_visit(node)
        node.body = [filtered(node.body, "inner_markdown", node.lineno)]
        return filtered([node], "seal", node.lineno)


def filter_call(value: nodes.Expr | None, name: str, line: int) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None, lineno=line)


def filtered(body: list[nodes.Node], name: str, line: int) -> nodes.FilterBlock:
    return nodes.FilterBlock(body, filter_call(None, name, line), lineno=line)


def seal(value: object) -> Markup:
    from markdown_it.common.html_blocks import block_names

    markup = str(escape(value))
    code = markup.strip("\n").encode().hex()
    is_block = markup.lstrip().startswith(tuple(f"<{name}{end}" for name in (*block_names, "pre") for end in " >"))
    return Markup(f"\n<!--SEALED{code}-->\n" if is_block else f"SEALED{code}X" if code else "")


def unsealed(text: str) -> Markup:
    return Markup(SEALED.sub(lambda sealed: bytes.fromhex(sealed[1] or sealed[2] or "").decode(), text))


def with_values_marked(latex: str) -> str:
    return SEALED.sub(lambda sealed: as_value(sealed[0]), latex)


def unseal_latex(latex: str) -> Markup:
    return unsealed(with_values_marked(str(latex)))


def markdown(text: str) -> Markup:
    return unsealed(parser().render(textwrap.dedent(str(text))))


def inner_markdown(text: str) -> Markup:
    """The body of a macro or a call. A lone paragraph stays bare, as it may be part of a sentence."""
    blocks = markdown(text).strip()
    is_lone = blocks.startswith("<p>") and blocks.find("</p>") == len(blocks) - len("</p>")
    return blocks[len("<p>") : -len("</p>")] if is_lone else blocks


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    # Indentation follows Jinja's blocks, so it makes no code. As in Pandoc, "5 $ ou 6 $" holds no formula.
    reader = MarkdownIt("commonmark").enable("table").disable("code")
    reader.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
    reader.core.ruler.before("inline", "headings", lambda state: settle_headings(state.tokens))

    def formula(token: Any, attributes: str = "") -> str:
        return f"<math{attributes}>{with_values_marked(html.escape(token.content, quote=False))}</math>"

    def html_block(token: Any) -> str:
        is_verbatim = token.content.lstrip().startswith(VERBATIM_BLOCKS)
        return str(token.content if is_verbatim else reader.renderInline(token.content))

    block = ' display="block"'
    rules = {
        "math_inline": formula,
        "math_inline_double": lambda token: f'<span class="formula">{formula(token, block)}</span>',
        "math_block": lambda token: f'<p class="formula">{formula(token, block)}</p>\n',
        "html_block": html_block,
        "table_open": lambda _: '<div class="scroll" tabindex="0"><table class="text">\n',
        "table_close": lambda _: "</table></div>\n",
        "th_open": lambda token: f'<th scope="col" style="{token.attrGet("style") or ""}">',
    }
    for name, rule in rules.items():
        reader.add_render_rule(name, lambda _, tokens, index, *__, rule=rule: rule(tokens[index]))
    return reader


def settle_headings(tokens: Sequence[Any]) -> None:
    """A section's title is an <h2>, whether it is written # or ##. `{#name}` gives a heading its id."""
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    if any(token.tag == "h1" for token in headings):
        for token in headings:
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open" and ID_MARK in title.content:
            title.content, _, opening.attrs["id"] = title.content.partition(ID_MARK)


FILTERS = {each.__name__: each for each in (seal, unseal_latex, markdown, inner_markdown)}
