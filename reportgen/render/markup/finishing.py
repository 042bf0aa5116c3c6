"""What is done to rendered markup, on its tree, before a browser or WeasyPrint gets it."""

import unicodedata

from reportgen.render.markup.tree import Node, Tree, add_class, body_of, comments, replace
from reportgen.render.mistakes import Mistake, note_boxes

CONTENTS = "contents"  # the comment that marks their place
MOST_ROWS = 9
MOST_TABLE_TEXT, MOST_ROW_TEXT, MOST_CALLOUT_TEXT, MOST_HEADING_TEXT = 700, 70, 1300, 24  # characters
MOST_LETTERS = 16  # WeasyPrint measures a cell that may break anywhere letter by letter, so few may


def refuse_open_comments(tree: Tree) -> None:
    """One that is never closed runs on to the end, or to the end of the next one."""
    for text in (comment.comment_content or "" for comment in comments(tree)):
        if "<!--" in text or "</html>" in text:
            raise Mistake(f"<!-- {text}", "a comment is never closed with -->, and would hide what follows.")


def place_contents(tree: Tree, contents: str) -> None:
    """At the first comment that asks for them. No comment is published, since one may hold an answer."""
    for comment in comments(tree):
        if contents and comment.comment_content == CONTENTS:
            replace(comment, contents)
            contents = ""
        else:
            comment.decompose()
    body_of(tree).merge_text_nodes()


def mark_long_blocks(tree: Tree) -> None:
    """For the style sheets, which let these break across pages or lines."""
    for table in tree.css(".scroll > table"):
        if len(table.css("tbody tr")) > MOST_ROWS or length(table.css("tbody")) > MOST_TABLE_TEXT:
            add_class(table, "long")
        if any(length(row.css("td")) > MOST_ROW_TEXT for row in table.css("tr")):
            add_class(table, "crowded")
    for selector, most, name in ((".callout", MOST_CALLOUT_TEXT, "long"), ("thead th", MOST_HEADING_TEXT, "wordy")):
        for element in tree.css(selector):
            if length([element]) > most:
                add_class(element, name)
    for cell in tree.css("tbody th, .text td"):
        if any(len(word) > MOST_LETTERS for word in cell.text().split(" ")):
            add_class(cell, "long-word")


def length(elements: list[Node]) -> int:
    return sum(len(" ".join(element.text().split())) for element in elements)


def note_private_characters(tree: Tree) -> None:
    """A browser has fonts for any script, but none for these. Word writes them for its Symbol and Wingdings fonts."""
    shown = {character for part in tree.css("header, main") for character in set(part.text())}
    if private := {character for character in shown if unicodedata.category(character) == "Co"}:
        note_boxes("the page", private, "no standard font has. Type the text again without symbol fonts")
