"""Numbers and anchors for the headings, figures and tables of a rendered body."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from markupsafe import Markup

from reportgen.render.french import NO_BREAK

HEADING = re.compile(r"<h([23])\b([^>]*)>(.*?)</h\1>", re.DOTALL)
CAPTIONED = re.compile(r"<(figure|table)\b([^>]*)>((?:(?!</\1>).)*?<(?:fig)?caption>)", re.DOTALL)
EMPTY_LINK = re.compile(r'<a href="#([^"]+)"></a>')


@dataclass(frozen=True)
class Entry:
    anchor: str
    number: str
    title: Markup
    children: list["Entry"] = field(default_factory=list)


def outline(body: str, words: Mapping[str, str], linked: bool) -> tuple[Markup, list[Entry]]:
    """The numbered body and its table of contents. An empty link gets the name of what it points at."""
    contents: list[Entry] = []
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}

    def anchored(attributes: str, default: str) -> tuple[str, str]:
        given = re.search(r"""\bid=["']([^"']+)""", attributes)
        return (given[1], attributes) if given else (default, f'{attributes} id="{default}"')

    def mark(anchor: str, text: str) -> str:
        return f'<a class="number" href="#{anchor}">{text}</a>' if linked else f'<span class="number">{text}</span>'

    def heading(found: re.Match[str]) -> str:
        level, attributes, title = found.groups()
        nested = level == "3" and contents
        siblings = contents[-1].children if nested else contents
        number = (f"{contents[-1].number}." if nested else "") + str(len(siblings) + 1)
        anchor, attributes = anchored(attributes, "section-" + number.replace(".", "-"))
        siblings.append(Entry(anchor, number, Markup(re.sub(r"<[^>]*>", "", title))))
        names[anchor] = f"{words['section']}{NO_BREAK}{number}"
        return f"<h{level}{attributes}>{mark(anchor, number)} {title}</h{level}>"

    def captioned(found: re.Match[str]) -> str:
        kind, attributes, opening = found.groups()
        counts[kind] += 1
        anchor, attributes = anchored(attributes, f"{kind}-{counts[kind]}")
        names[anchor] = f"{words[kind]}{NO_BREAK}{counts[kind]}"
        return f"<{kind}{attributes}>{opening}{mark(anchor, names[anchor].capitalize() + '.')} "

    body = CAPTIONED.sub(captioned, HEADING.sub(heading, body))
    body = EMPTY_LINK.sub(lambda link: f'<a href="#{link[1]}">{names[link[1]]}</a>' if link[1] in names else "", body)
    return Markup(body), contents


def broken_links(html: str) -> list[str]:
    anchors = set(re.findall(r"""\s(?:id|name)=["']?([^"'\s>]+)""", html))
    return [anchor for anchor in re.findall(r"""<a\b[^>]*\shref=["']#([^"']+)""", html) if anchor not in anchors]
