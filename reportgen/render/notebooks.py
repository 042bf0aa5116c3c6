"""The lab as a Jupyter or a Quarto notebook, cut from the same rendered page as the HTML and the PDF.

The scripts are written from the same cells, by listings/script.jinja.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.render.markup.to_markdown import escape_markdown, to_markdown
from reportgen.render.markup.tree import Node, Tree, as_typed, attribute, children
from reportgen.render.markup.typography import plain_text

FENCE_LANGUAGES = {"r": "r", "python": "python", "py": "python"}
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Cell:
    """A piece of a notebook. A "reply" is the place where a student writes an answer."""

    kind: Literal["title", "heading", "prose", "question", "code", "reply"]
    source: str  # code, or Markdown
    number: int = 0  # a question's
    plain: str = ""  # a question's text without markup, for a script's comment


def cut_into_cells(tree: Tree, language: str, words: Mapping[str, str]) -> list[Cell]:
    """Return a page as cells, with the code of one language ("r" or "python"). This alters the tree."""
    replace_figures(tree, words["figure_elsewhere"])
    cells = [cell for part in tree.css("body > header, main") for cell in read_cells(part, language)]
    return move_replies_after_code([cell for cell in cells if cell.source.strip()])


def replace_figures(tree: Tree, note: str) -> None:
    """Remove the drawn figures, which a notebook lacks.

    One that the text cites keeps its caption, followed by the `note` that says where to see it.
    """
    cited = {attribute(link, "href") for link in tree.css("a")}
    for figure in tree.css("figure:not(:has(img, table, pre))"):
        if f"#{figure.id}" in cited:
            figure.insert_child(note)
        else:
            figure.decompose()


def read_cells(element: Node, language: str) -> Iterator[Cell]:
    """Give a cell for each block of an element. Code that lies inside a box or a list follows that block."""
    for node in children(element):
        classes = attribute(node, "class").split() if node.is_element_node else []
        if node.tag in ("div", "section") and "question" not in classes and node.css_first("h2, h3, .question"):
            yield from read_cells(node, language)
        elif node.tag == "pre" and read_fence_language(node):
            yield from make_code_cells([node], language)
        else:
            fences = [each for each in node.css("pre") if read_fence_language(each)] if node.is_element_node else []
            code = make_code_cells(fences, language)
            for fence in fences:
                fence.decompose()
            yield make_text_cell(node, classes)
            yield from code


def read_fence_language(block: Node) -> str | None:
    """Give the language of a <pre> that holds R or Python, which a fence names as r, {r}, python or py."""
    code = block.css_first("code")
    named = re.search(r"language-\{?(\w+)", attribute(code, "class")) if code else None
    return FENCE_LANGUAGES.get(named[1].lower()) if named else None


def make_code_cells(fences: Sequence[Node], language: str) -> list[Cell]:
    return [Cell("code", as_typed(each.text()).strip("\n")) for each in fences if read_fence_language(each) == language]


def make_text_cell(node: Node, classes: Sequence[str]) -> Cell:
    """Make the cell of a block that holds no code."""
    if node.tag == "h1":
        return Cell("title", escape_markdown(" ".join(node.text().split())))
    source = to_markdown(node)
    if "question" in classes:
        if label := node.css_first("strong"):  # a script words the question's number in its own way
            label.decompose()
        return Cell("question", source, int(attribute(node, "data-number") or 0), plain_text(node.inner_html or ""))
    if "reply" in classes:
        return Cell("reply", source)
    return Cell("heading" if node.tag in ("h2", "h3") else "prose", source)


def move_replies_after_code(cells: Sequence[Cell]) -> list[Cell]:
    """Return the cells with each reply below the code of its question.

    In the page, the place for a reply comes straight after the question. But a student replies after running the code,
    so the reply moves below any code that comes before the next question or heading.
    """
    ordered: list[Cell] = []
    reply = None
    for cell in cells:
        ordered.append(cell)
        if cell.kind == "reply":
            reply = len(ordered) - 1
        elif cell.kind in ("question", "heading"):
            reply = None
        elif cell.kind == "code" and reply is not None:
            ordered.append(ordered.pop(reply))
            reply = len(ordered) - 1
    return ordered


def write_ipynb(cells: Sequence[Cell]) -> str:
    """Write a Jupyter notebook in nbformat 4.5. The paragraphs under a heading share its cell."""
    merged: list[Cell] = []
    for cell in sorted(cells, key=lambda cell: cell.kind != "title"):
        if cell.kind == "title":
            merged.append(Cell("heading", f"# {cell.source}"))
        elif cell.kind == "prose" and merged and merged[-1].kind in ("heading", "prose"):
            merged[-1] = Cell("prose", f"{merged[-1].source}\n\n{cell.source}")
        else:
            merged.append(cell)
    notebook = {
        "cells": [make_jupyter_cell(cell, index) for index, cell in enumerate(merged, 1)],
        "metadata": {"kernelspec": KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def make_jupyter_cell(cell: Cell, index: int) -> dict[str, Any]:
    common = {"id": f"cell-{index}", "metadata": {}, "source": cell.source.splitlines(keepends=True)}
    if cell.kind == "code":
        return {"cell_type": "code", "execution_count": None, "outputs": [], **common}
    return {"cell_type": "markdown", **common}


def write_qmd(cells: Sequence[Cell], has_blanks: bool) -> str:
    """Return a Quarto document. If its code has blanks for a student to fill, errors do not stop it from rendering."""
    title = next((cell.source for cell in cells if cell.kind == "title"), "")
    header = [
        "---",
        f"title: {json.dumps(title, ensure_ascii=False)}",
        "lang: fr",
        "format:\n  html:\n    embed-resources: true\n    html-math-method: mathml",
        f"knitr:\n  opts_chunk:\n    message: false\n    error: {json.dumps(has_blanks)}",
        "---",
    ]
    blocks = (
        write_r_chunk(cell.source) if cell.kind == "code" else cell.source for cell in cells if cell.kind != "title"
    )
    return "\n\n".join(["\n".join(header), *blocks]) + "\n"


def write_r_chunk(code: str) -> str:
    """Return code as a knitr chunk, whose fence is longer than any run of backticks in the code."""
    fence = "```"
    while fence in code:
        fence += "`"
    return f"{fence}{{r}}\n{code}\n{fence}"
