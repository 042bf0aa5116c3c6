"""Sections written in Markdown.

Jinja runs first, so that a loop can write a list or a table, and Markdown is read afterwards. What Jinja prints must
not be taken for Markdown or for LaTeX, since a column may be called `a_b*c`. So each value is "sealed": it is written
in hexadecimal, which Markdown leaves alone, and is decoded once Markdown has been read.

Escaping would be simpler, but no escape holds everywhere: between backticks or dollars, both \\* and &#42; are shown
as they are. Nor would it protect the HTML that a macro returns, which Markdown cuts at its first empty line.
"""

import html
import re
import textwrap
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.ext import Extension
from jinja2.visitor import NodeTransformer
from markupsafe import Markup, escape

from reportgen.render.markup.mathml import VALUE_END, VALUE_START
from reportgen.render.mistakes import Mistake

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SUFFIX = ".md"
# Letters and digits pass through Markdown unchanged, in a link too. A comment stands for a block, as it makes no <p>.
SEALED = re.compile(r"<!--SEALED([0-9a-f]*)-->|SEALED([0-9a-f]*)X")
TABLE_CAPTION = re.compile(r"(?:Table|Tableau)?\s?: +")  # as in Pandoc, it starts a paragraph next to a table
# Pandoc's {#name} would open a Jinja comment. Its first two characters are hidden from Jinja as this noncharacter.
ID_MARK = "\ufdd4"
PANDOC_ID = re.compile(r"\{#(?=\w[^{}#\n]*\})")
FORMULA_ID = re.compile(rf"(\$\$) *({ID_MARK}[\w:.-]+\}})")
FINAL_ID = re.compile(rf" *{ID_MARK}([\w:.-]+)\}}\s*$")
PICTURE_ATTRIBUTES = re.compile(rf" *(?:{ID_MARK}([\w:.-]+)|\{{(?=\w+=))([^{{}}]*)\}}")
# A {% raw %} block, which is left alone, or else a line that holds only tags.
TAG_LINE = re.compile(r"(?sm)\{%\s*raw\b.*?endraw\s*%\}|^[ \t]*((?:\{%(?:(?!%\}).)*?%\} *)+)\n")
TABLE_ATTRIBUTES = {"table_open": {"class": "text"}, "th_open": {"scope": "col"}}
VERBATIM_BLOCKS = ("<pre", "<script", "<style", "<!--", "<svg")


def is_markdown(filename: str | None) -> bool:
    return str(filename).endswith(SUFFIX)


class MarkdownSyntax(Extension):
    """Keeps Jinja's syntax and Markdown's out of each other's way."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if not is_markdown(filename):
            return source
        # A formula's id goes inside its dollars, since Markdown wants nothing after them.
        source = FORMULA_ID.sub(r"\2\1", PANDOC_ID.sub(ID_MARK, source))
        for line, kind, text in self.environment.lexer.tokeniter(source, name, filename):
            if kind == "comment" and "{#" in text:
                problem = 'this {# opens a comment that runs into the next one. To print it, write {{ "{#" }}.'
                raise TemplateSyntaxError(problem, line, name, filename)
        # A tag that is alone on its line would leave an empty line, which ends a paragraph, a list or a table. So its
        # line break goes into a comment, where it prints nothing and still counts for the line numbers of errors.
        return TAG_LINE.sub(lambda line: line[1].rstrip() + "{#\n#}" if line[1] else line[0], source)


class Sealing(NodeTransformer):
    """Rewrites a template so that each value goes through `seal`, and each body of text through `markdown`."""

    def visit_Template(self, node: nodes.Template) -> nodes.Node:
        self.generic_visit(node)
        node.body = [wrap_in_filter(node.body, "markdown", 1)]
        return node

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        node.nodes = [
            each if isinstance(each, nodes.TemplateData) else make_filter_call(each, "seal", each.lineno)
            for each in node.nodes
        ]
        return node

    def visit_Include(self, node: nodes.Include) -> nodes.Node:
        return wrap_in_filter([node], "seal", node.lineno)

    def visit_CallBlock(self, node: nodes.CallBlock | nodes.FilterBlock) -> nodes.Node:
        self.generic_visit(node)
        is_latex = isinstance(node, nodes.CallBlock) and getattr(node.call.node, "name", "") == "formula"
        node.body = [wrap_in_filter(node.body, "unseal_latex" if is_latex else "inner_markdown", node.lineno)]
        return wrap_in_filter([node], "seal", node.lineno)

    def visit_Macro(self, node: nodes.Macro | nodes.AssignBlock) -> nodes.Node:
        self.generic_visit(node)
        node.body = [wrap_in_filter(node.body, "inner_markdown", node.lineno)]
        return node

    visit_FilterBlock = visit_CallBlock
    visit_AssignBlock = visit_Macro


def make_filter_call(value: nodes.Expr | None, name: str, line: int) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None, lineno=line)


def wrap_in_filter(body: list[nodes.Node], name: str, line: int) -> nodes.FilterBlock:
    """Wrap a part of a template in {% filter name %}."""
    return nodes.FilterBlock(body, make_filter_call(None, name, line), lineno=line)


def seal(value: object) -> Markup:
    """Write a value in hexadecimal. HTML that is a block goes in a comment, so that it is not put in a paragraph."""
    from markdown_it.common.html_blocks import block_names

    markup = str(escape(value))
    digits = markup.strip("\n").encode().hex()
    is_block = markup.lstrip().startswith(tuple(f"<{name}{end}" for name in (*block_names, "pre") for end in " >"))
    return Markup(f"\n<!--SEALED{digits}-->\n" if is_block else f"SEALED{digits}X" if digits else "")


def unseal(text: str) -> Markup:
    """Return the text with each sealed value decoded."""
    return Markup(SEALED.sub(lambda sealed: bytes.fromhex(sealed[1] or sealed[2] or "").decode(), text))


def mark_values(latex: str) -> str:
    """Mark the sealed values in a formula, so that they will be shown as text."""
    return SEALED.sub(rf"{VALUE_START}\g<0>{VALUE_END}", latex)


def unseal_latex(latex: str) -> Markup:
    """Return the body of a `formula` call with its values decoded, and marked to be shown as text."""
    return unseal(mark_values(str(latex)))


def markdown(text: str) -> Markup:
    """Turn Markdown that holds sealed values into HTML."""
    return unseal(make_parser().render(textwrap.dedent(str(text))).replace(ID_MARK, "{#"))


def inner_markdown(text: str) -> Markup:
    """Read the body of a macro or of a call. A lone paragraph loses its <p>, as it may be part of a sentence."""
    blocks = markdown(text).strip()
    is_lone = blocks.startswith("<p>") and blocks.find("</p>") == len(blocks) - len("</p>")
    return blocks[len("<p>") : -len("</p>")] if is_lone else blocks


@cache
def make_parser() -> "MarkdownIt":
    """Make the reader of CommonMark with tables, captions and formulas, which writes the report's markup."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    # Indentation follows Jinja's blocks, so it makes no code. As in Pandoc, "5 $ ou 6 $" holds no formula.
    reader = MarkdownIt("commonmark").enable("table").disable("code")
    reader.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
    for step in (lower_headings, move_ids, caption_tables, style_tables):
        reader.core.ruler.before("inline", step.__name__, lambda state, step=step: step(state.tokens))  # type: ignore[misc]
    reader.core.ruler.after("inline", "caption_pictures", lambda state: caption_pictures(state.tokens))

    def formula(token: Any, attributes: str = "") -> str:
        latex = FINAL_ID.sub("", token.content)
        return f"<math{attributes}>{mark_values(html.escape(latex, quote=False))}</math>"

    def displayed(token: Any, tag: str) -> str:
        anchor = f' id="{found[1]}"' if (found := FINAL_ID.search(token.content)) else ""
        return f'<{tag} class="formula"{anchor}>' + formula(token, ' display="block"') + f"</{tag}>"

    def html_block(token: Any) -> str:
        is_verbatim = token.content.lstrip().startswith(VERBATIM_BLOCKS)
        return str(token.content if is_verbatim else reader.renderInline(token.content))

    rules = {
        "math_inline": formula,
        "math_inline_double": lambda token: displayed(token, "span"),
        "math_block": lambda token: displayed(token, "p") + "\n",
        "html_block": html_block,
    }
    for name, rule in rules.items():
        reader.add_render_rule(name, lambda _, tokens, index, *__, rule=rule: rule(tokens[index]))
    return reader


def lower_headings(tokens: Sequence[Any]) -> None:
    """A section's title must be an <h2>. If it is written with a single #, move every heading down one level."""
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    if any(token.tag == "h1" for token in headings):
        for token in headings:
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"


def move_ids(tokens: Sequence[Any]) -> None:
    """Make a final {#name} the id of its heading or paragraph."""
    for opening, text in pairwise(tokens):
        if text.type == "inline" and (found := FINAL_ID.search(text.content)):
            opening.attrs["id"], text.content = found[1], text.content[: found.start()]


def size_pictures(text: Any) -> None:
    """Give each picture of a paragraph the id and the width that follow it, as in {#plan width=80%}."""
    for picture, after in pairwise(text.children):
        if picture.type == "image" and (found := PICTURE_ATTRIBUTES.match(after.content)):
            if not (width := re.fullmatch(r' *(?:width="?([\d.]+)(%|px|cm|mm|in)?"?)? *', found[2])):
                raise Mistake(found[2], f"a picture takes an #id and a width, but not {found[2].strip()!r}.")
            style = width[1] and f"width: {width[1]}{width[2] or 'px'}"
            picture.attrs |= {name: value for name, value in (("id", found[1]), ("style", style)) if value}
            after.content = after.content[found.end() :]
    text.children = [each for each in text.children if each.type != "text" or each.content]


def caption_tables(tokens: list[Any]) -> None:
    """Make a paragraph such as "Table: …" the <caption> of the table that it comes just before, or else just after."""
    for table in [token for token in tokens if token.type == "table_open"]:
        start = next(index for index, token in enumerate(tokens) if token is table)
        end = next(index for index in range(start, len(tokens)) if tokens[index].type == "table_close")
        for first in (start - 3, end + 1):  # a paragraph is three tokens
            paragraph = tokens[max(first, 0) : first + 3]
            is_paragraph = len(paragraph) == 3 and paragraph[0].type == "paragraph_open"
            if is_paragraph and (prefix := TABLE_CAPTION.match(paragraph[1].content)):
                opening, text, closing = paragraph
                text.content = text.content[prefix.end() :]
                table.attrs, opening.attrs = opening.attrs, {}
                opening.tag = closing.tag = "caption"
                opening.hidden = closing.hidden = False
                del tokens[first : first + 3]
                inside = min(first, start) + 1
                tokens[inside:inside] = paragraph
                break


def style_tables(tokens: Sequence[Any]) -> None:
    """A table in Markdown may hold sentences, and its headings are those of its columns."""
    for token in tokens:
        token.attrs |= TABLE_ATTRIBUTES.get(token.type, {})


def caption_pictures(tokens: Sequence[Any]) -> None:
    """As in Pandoc, a picture that is alone in its paragraph is a figure, whose caption is the text in brackets.

    If it also has a title, as in ![description](a.png "title"), the title is the caption.
    """
    from markdown_it.token import Token as MarkdownToken

    for opening, text, closing in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if text.type == "inline":
            size_pictures(text)
        if opening.type != "paragraph_open" or opening.hidden or [each.type for each in text.children] != ["image"]:
            continue
        picture = text.children[0]
        title = picture.attrs.pop("title", "")
        if caption := make_parser().renderInline(title or picture.content):
            opening.tag = closing.tag = "figure"
            if "id" in picture.attrs:
                opening.attrs["id"] = picture.attrs.pop("id")
            text.children.append(MarkdownToken("html_inline", "", 0, content=f"<figcaption>{caption}</figcaption>"))


FILTERS = {each.__name__: each for each in (seal, unseal_latex, markdown, inner_markdown)}
