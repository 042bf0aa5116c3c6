"""Checks on rendered markup, and the handling of its comments."""

import re

from reportgen.render.markup.tree import Tree, as_typed, attribute, find_body, find_comments, replace
from reportgen.render.mistakes import Mistake

CONTENTS = "contents"  # the text of the comment that marks where the table of contents goes
# Comments, scripts and styles are matched too, so that a <table> written inside one is passed over.
TABLE_TAG = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>|(?P<tag></?table)(?=[\s>])", re.DOTALL | re.IGNORECASE)


def refuse_open_tables(markup: str) -> None:
    """Refuse a <table> that is never closed. The parser would move what follows it, and leave no trace of the cause."""
    open_tables: list[int] = []
    for found in TABLE_TAG.finditer(markup):
        if (found["tag"] or "").lower() == "<table":
            open_tables.append(found.start())
        elif found["tag"] and open_tables:
            open_tables.pop()
    if open_tables:
        problem = "a <table> is never closed with </table>, and would swallow what follows."
        raise Mistake(markup[open_tables[0] :], problem)


def refuse_open_comments(tree: Tree) -> None:
    """Refuse a comment that is never closed. It runs on to the end of the page, or to the end of the next comment."""
    for text in (comment.comment_content or "" for comment in find_comments(tree)):
        if "<!--" in text or "</html>" in text:
            raise Mistake(f"<!-- {text}", "a comment is never closed with -->, and would hide what follows.")


def refuse_undescribed_pictures(tree: Tree) -> None:
    """Refuse a picture that a tagged PDF cannot hold. WeasyPrint would name it only by its encoded content."""
    if picture := tree.css_first('img:not([alt]), img[alt=""]'):
        address = as_typed(attribute(picture, "src"))
        raise Mistake(address, f"the PDF needs a description of {address[:200]!r}: write it in `alt`, or in ![…].")


def insert_contents(tree: Tree, contents: str) -> None:
    """Put the table of contents at the first comment that asks for it. Remove the others: one may hold an answer."""
    for comment in find_comments(tree):
        if contents and comment.comment_content == CONTENTS:
            replace(comment, contents)
            contents = ""
        else:
            comment.decompose()
    find_body(tree).merge_text_nodes()
