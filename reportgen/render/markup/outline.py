"""Numbers for headings, figures and tables, the table of contents, and the references to them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from markupsafe import Markup

from reportgen.render.french import NO_BREAK
from reportgen.render.markup.tree import Node, Tree, attribute, children, insert_before
from reportgen.render.markup.typography import read_words
from reportgen.render.mistakes import Mistake

CAPTIONS = {"figure": "figcaption", "table": "caption"}
AUTOMATIC_ID = re.compile(r"(section|figure|table)-\d.*")  # given to what has no id in the template
LINKED_NUMBER = Markup('<a class="number" href="#{anchor}">{text}</a> ')
PRINTED_NUMBER = Markup('<span class="number">{text}</span> ')


@dataclass(frozen=True)
class Entry:
    """A line of the table of contents."""

    anchor: str
    number: str
    title: str
    children: list["Entry"] = field(default_factory=list)


@dataclass(frozen=True)
class DeadLink:
    """A link to an id that this report lacks. An empty one was meant to be filled with its target's number."""

    anchor: str
    is_empty: bool


class Outline:
    """Numbers the headings, figures and tables of the tree that it is given.

    `contents` then holds the table of contents, and `names` the text of a reference to each id, such as "figure 3".
    With `has_links`, each number is a link to the element that it numbers.
    """

    def __init__(self, tree: Tree, words: Mapping[str, str], has_links: bool) -> None:
        self.contents: list[Entry] = []
        self.names: dict[str, str] = {}
        self._words, self._number = words, LINKED_NUMBER if has_links else PRINTED_NUMBER
        self._counts: Counter[str] = Counter()
        for heading in tree.css("main h2, main h3"):
            self._number_heading(heading)
        for kind, caption in CAPTIONS.items():
            for element in tree.css(f"main {kind} > {caption}"):
                self._number_caption(kind, element)

    def _number_heading(self, heading: Node) -> None:
        parent = self.contents[-1] if heading.tag == "h3" and self.contents else None
        siblings = parent.children if parent else self.contents
        number = (f"{parent.number}." if parent else "") + str(len(siblings) + 1)
        anchor = ensure_id(heading, "section-" + number.replace(".", "-"))
        siblings.append(Entry(anchor, number, read_words(heading)))
        self.names[anchor] = f"{self._words['section']}{NO_BREAK}{number}"
        self._prefix(heading, anchor, number)

    def _number_caption(self, kind: str, caption: Node) -> None:
        assert caption.parent
        self._counts[kind] += 1
        anchor = ensure_id(caption.parent, f"{kind}-{self._counts[kind]}")
        self.names[anchor] = f"{self._words[kind]}{NO_BREAK}{self._counts[kind]}"
        self._prefix(caption, anchor, self.names[anchor].capitalize() + ".")

    def _prefix(self, element: Node, anchor: str, text: str) -> None:
        if not element.first_child:
            element.insert_child(" ")
        insert_before(children(element)[0], self._number.format(anchor=anchor, text=text))


def ensure_id(element: Node, default: str) -> str:
    """Return the element's id, after giving it `default` if it has none."""
    anchor = element.attrs["id"] = element.id or default
    return anchor


def resolve_links(tree: Tree, names: Mapping[str, str]) -> list[DeadLink]:
    """Fill each empty link with the name of its target, such as "figure 3".

    A link to an id that this report lacks keeps only its text. Those links are returned.
    """
    anchors = {attribute(each, name) for name in ("id", "name") for each in tree.css(f"[{name}]")}
    dead_links = []
    for link in tree.css('a[href^="#"]:not([href="#"])'):
        anchor = unquote(attribute(link, "href")[1:])
        is_empty = not link.first_child or not (link.inner_html or "").strip()
        if anchor not in anchors:
            dead_links.append(DeadLink(anchor, is_empty))
            link.unwrap(delete_empty=True)
        elif is_empty and anchor in names:
            link.inner_html = ""
            link.insert_child(names[anchor])
        elif is_empty:
            problem = "is not a heading, nor a figure or a table with a caption. Write the link's text."
            raise Mistake(f"#{anchor}", f"the link #{anchor} is empty, and its target {problem}")
    return dead_links
