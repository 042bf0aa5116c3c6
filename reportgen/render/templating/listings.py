"""R and Python code: finding it, quoting users' names in it, hiding answers, and highlighting it."""

import json
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from jinja2 import TemplateNotFound, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.lexers.r import SLexer
from pygments.token import Token

from reportgen.render.folders import BUILTIN, Folders, shipped_names
from reportgen.render.students_table import as_cell

SUFFIXES = {"r": ".R.jinja", "python": ".py.jinja"}
LINE_WIDTH = 78
MOST_UNBROKEN_LINES = 28
# The start of a lone statement, which a gap keeps so that the code around it still makes sense.
OPENING = re.compile(r"( *+)(return |[\w, ]+ (?:<-|=) (?:function\(.*?\) )?)(?=.*\n(?:\1[ )}].*\n)*\Z)")
LEXERS = {"r": SLexer, "python": PythonLexer}
# Few classes keep the page small and the PDF's layout quick.
CLASSES = {Token.Comment: "c", Token.Literal.String: "s", Token.Literal.Number: "n", Token.Keyword: "k"}


@dataclass(frozen=True)
class ListingFile:
    language: str
    template: str
    overridden: bool


def is_overridden(folders: Folders, template: str) -> bool:
    """Whether the owner has changed a shipped listing, which changes none of the report's numbers."""
    shipped = BUILTIN + template
    return folders.template(shipped) is not None and folders.source(template).split() != folders.source(shipped).split()


def changed_listings(folders: Folders) -> list[str]:
    listings = (name for name in shipped_names() if name.endswith(tuple(SUFFIXES.values())))
    return [name for name in listings if is_overridden(folders, name)]


def listing_files(folders: Folders, first: str, name: str) -> list[ListingFile]:
    """A listing in each language that it is written in, starting with `first`."""
    templates = {language: f"listings/{name}{SUFFIXES[language]}" for language in (first, *SUFFIXES)}
    found = [
        ListingFile(language, template, is_overridden(folders, template))
        for language, template in templates.items()
        if folders.template(template)
    ]
    if not found:
        raise TemplateNotFound(templates[first])
    return found


def literal(value: object) -> str:
    """JSON's strings and numbers are valid in R and in Python."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)  # R refuses some


def cell_literal(text: str) -> str:
    """The literal for a name or a level as the students' table holds it."""
    return literal(as_cell(text))


def arguments(items: Iterable[str], indent: int = 2, room: int = 40) -> str:
    """Items between brackets: on the line if they fit its `room`, else on indented lines of their own."""
    items = list(items)
    if len(", ".join(items)) <= room:
        return ", ".join(items)
    lines = [""]
    for item in items:
        if lines[-1] and indent + len(lines[-1] + item) >= LINE_WIDTH:
            lines.append("")
        lines[-1] += f"{item}, "
    return "".join(f"\n{' ' * indent}{line.rstrip()}" for line in lines).removesuffix(",")


def sum_of(terms: Iterable[str], indent: int = 2) -> str:
    """The right side of a formula. A line ends with a plus sign, after which R reads on."""
    lines = textwrap.wrap(" ".join(f"{term}+" for term in terms), 50, break_long_words=False)
    return f"\n{' ' * indent}".join(lines).removesuffix("+").replace("+", " +")


def comment(text: str, indent: str = "") -> str:
    """R and Python write comments alike. No-break spaces have served once it is wrapped, and editors flag them."""
    start = f"{indent}# "
    wrapped = textwrap.fill(text, LINE_WIDTH, initial_indent=start, subsequent_indent=start, break_on_hyphens=False)
    return re.sub("[\u00a0\u202f]", " ", wrapped)


@pass_context
def answer(context: Context, code: str, hint: str) -> str:
    """The code in the solution; in the statement, a gap with a hint."""
    if context["solution"] or context.get("supplied"):
        return code
    indent = code[: len(code) - len(code.lstrip(" "))]
    gap = f"{opening[0] if (opening := OPENING.match(code)) else indent}..."
    if len(line := f"{gap}  # {hint}") <= LINE_WIDTH:
        return f"{line}\n"
    return f"{comment(hint, indent)}\n{gap}\n"


def is_long(code: str) -> bool:
    """Whether it may break across pages."""
    return code.count("\n") > MOST_UNBROKEN_LINES


@lru_cache(maxsize=256)
def highlight(code: str, language: str) -> Markup:
    def class_of(token: tuple[object, str]) -> str | None:
        return next((name for kind, name in CLASSES.items() if token[0] in kind), None)

    runs = groupby(LEXERS[language](ensurenl=False).get_tokens(str(code).strip("\n")), key=class_of)
    parts = ((name, escape("".join(text for _, text in tokens))) for name, tokens in runs)
    return Markup("".join(f'<span class="{name}">{text}</span>' if name else text for name, text in parts))


FILTERS = {
    each.__name__: each
    for each in (literal, as_cell, cell_literal, arguments, sum_of, comment, answer, is_long, highlight)
}
