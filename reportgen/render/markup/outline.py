"""Numbers for headings, figures and tables, the table of contents, and the references to them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from markupsafe import Markup

from reportgen.errors import nearest
from reportgen.render.french import NO_BREAK
from reportgen.render.markup.tree import Node, Tree, attribute, children, insert_before
from reportgen.render.markup.typography import words_of
from reportgen.render.mistakes import Mistake

CAPTIONS = {"figure": "figcaption", "table": "caption"}
AUTOMATIC_IDS = ("section-[0-9]*", "figure-[0-9]*", "table-[0-9]*")
LINKED_NUMBER = Markup('<a class="number" href="#{anchor}">{text}</a> ')
PRINTED_NUMBER = Markup('<span class="number">{text}</span> ')


@dataclass(frozen=True)
class Entry:
    anchor: str
    number: str
    title: str
    children: list["Entry"] = field(default_factory=list)


class Outline:
    """Numbers the tree that it is given. `names` holds what a reference to each id reads."""

    def __init__(self, tree: Tree, words: Mapping[str, str], linked: bool) -> None:
        self.contents: list[Entry] = []
        self.names: dict[str, str] = {}
        self._words, self._number = words, LINKED_NUMBER if linked else PRINTED_NUMBER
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
        anchor = anchor_of(heading, "section-" + number.replace(".", "-"))
        siblings.append(Entry(anchor, number, words_of(heading)))
        self.names[anchor] = f"{self._words['section']}{NO_BREAK}{number}"
        self._prefix(heading, anchor, number)

    def _number_caption(self, kind: str, caption: Node) -> None:
        assert caption.parent
        self._counts[kind] += 1
        anchor = anchor_of(caption.parent, f"{kind}-{self._counts[kind]}")
        self.names[anchor] = f"{self._words[kind]}{NO_BREAK}{self._counts[kind]}"
        self._prefix(caption, anchor, self.names[anchor].capitalize() + ".")

    def _prefix(self, element: Node, anchor: str, text: str) -> None:
        if not element.first_child:
            element.insert_child(" ")
        insert_before(children(element)[0], self._number.format(anchor=anchor, text=text))


def anchor_of(element: Node, default: str) -> str:
    anchor = element.attrs["id"] = element.id or default
    return anchor


def resolve_links(tree: Tree, names: Mapping[str, str], exists_elsewhere: Callable[[str], bool]) -> None:
    """Fill each empty link with the name of its target. A link to what this edition lacks keeps only its text."""
    anchors = {attribute(each, name) for name in ("id", "name") for each in tree.css(f"[{name}]")}
    for link in tree.css('a[href^="#"]:not([href="#"])'):
        anchor = unquote(attribute(link, "href")[1:])
        is_reference = not link.first_child or not (link.inner_html or "").strip()
        if anchor in names and is_reference:
            link.inner_html = ""
            link.insert_child(names[anchor])
        elif anchor in anchors and is_reference:
            problem = "is not a heading, nor a figure or a table with a caption. Write the link's text."
            raise Mistake(f"#{anchor}", f"the link #{anchor} is empty, and its target {problem}")
        elif anchor not in anchors:
            if not exists_elsewhere(anchor):
                advice = f" The nearest is {nearest(anchor, names)}." if names else ""
                raise Mistake(f"#{anchor}", f"the link #{anchor} leads nowhere: no edition has that id.{advice}")
            link.unwrap(delete_empty=True)
