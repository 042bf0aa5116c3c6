"""R and Python code: finding it, quoting users' names in it, hiding answers, and highlighting it."""

import json
import keyword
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
LINE_WIDTH = 78  # characters: generated code and comments are wrapped to this
MOST_UNBROKEN_LINES = 22  # a longer listing may break across pages, rather than leave much of one empty
# In the students' code, a blank (`...`) replaces each answer. When the answer is one assignment or one `return`, its
# opening is kept before the blank, so that the code around it still makes sense.
OPENING = re.compile(
    r"( *+)"  # the indentation
    r"(return |[\w, ]+ (?:<-|=) (?:function\(.*?\) )?)"  # "return ", "x <- " or "f <- function(x) "
    r"(?=.*\n(?:\1[ )}].*\n)*\Z)"  # provided that every later line continues this one
)
LEXERS = {"r": SLexer, "python": PythonLexer}
# Few classes keep the page small and the PDF's layout quick.
CLASSES = {Token.Comment: "c", Token.Literal.String: "s", Token.Literal.Number: "n", Token.Keyword: "k"}


@dataclass(frozen=True)
class ListingFile:
    """A listing's template in one language. `overridden` says that a teacher has changed the shipped one."""

    language: str
    template: str
    overridden: bool


def is_overridden(folders: Folders, template: str) -> bool:
    """Tell whether a teacher's templates change this shipped listing by more than its spaces."""
    shipped = BUILTIN + template
    return folders.template(shipped) is not None and folders.source(template).split() != folders.source(shipped).split()


def changed_listings(folders: Folders) -> list[str]:
    """Name the shipped listings that a teacher has changed. The report's numbers do not follow such a change."""
    listings = (name for name in shipped_names() if name.endswith(tuple(SUFFIXES.values())))
    return [name for name in listings if is_overridden(folders, name)]


def listing_files(folders: Folders, first: str, name: str) -> list[ListingFile]:
    """Find a listing in each language that it is written in, starting with the language `first`."""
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
    """Write a string or a number as R and Python both read it: as in JSON, with unprintable characters escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)


def cell_literal(text: str) -> str:
    """Write the literal for a name or a level, spelt as the students' table holds it."""
    return literal(as_cell(text))


def arguments(items: Iterable[str], indent: int = 2, room: int = 40) -> str:
    """Join items for a pair of brackets: on the same line if they fit in `room`, else on indented lines below."""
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
    """Join terms into the right side of a formula. Each full line ends with a plus sign, so that R reads on."""
    lines = textwrap.wrap(" ".join(f"{term}+" for term in terms), 50, break_long_words=False)
    return f"\n{' ' * indent}".join(lines).removesuffix("+").replace("+", " +")


def comment(text: str, indent: str = "") -> str:
    """Wrap text as a comment for R or Python. Editors flag no-break spaces, so these then become ordinary ones."""
    start = f"{indent}# "
    wrapped = textwrap.fill(text, LINE_WIDTH, initial_indent=start, subsequent_indent=start, break_on_hyphens=False)
    return re.sub("[\u00a0\u202f]", " ", wrapped)


@pass_context
def answer(context: Context, code: str, hint: str) -> str:
    """Return the code of an answer, or for the students a blank, `...`, with the hint as a comment.

    Students do get the code when it is `supplied`: its question is left out, but a later one needs it.
    """
    if context["solution"] or context.get("supplied"):
        return code
    indent = code[: len(code) - len(code.lstrip(" "))]
    opening = OPENING.match(code)
    blank = f"{opening[0] if opening else indent}..."
    on_one_line = f"{blank}  # {hint}"
    return f"{on_one_line}\n" if len(on_one_line) <= LINE_WIDTH else f"{comment(hint, indent)}\n{blank}\n"


@pass_context
def check(context: Context, condition: str, hint: str) -> str:
    """Return a line that stops the students' script with the hint, unless the condition holds."""
    if not context.get("checked"):
        return ""
    indent = condition[: len(condition) - len(condition.lstrip(" "))]
    condition = textwrap.dedent(condition).strip()
    if str(context.name).endswith(SUFFIXES["r"]):
        code = f"stopifnot({literal(hint)} =\n{textwrap.indent(condition, '  ')})\n"
    else:
        code = f"assert {textwrap.indent(condition, ' ' * len('assert ')).lstrip()}, (\n    {literal(hint)})\n"
    return textwrap.indent(code, indent)


def in_formula(name: str) -> str:
    """Write a name as a formula of statsmodels needs it. R takes some, such as wt.loss, that Python does not."""
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"Q('{name}')"


def is_long(code: str) -> bool:
    """Tell whether a listing is long enough to be allowed to break across pages."""
    return code.count("\n") > MOST_UNBROKEN_LINES


@lru_cache(maxsize=256)
def highlight(code: str, language: str) -> Markup:
    """Mark up code, with a <span> round each comment, string, number and keyword."""

    def css_class(token: tuple[object, str]) -> str | None:
        return next((name for kind, name in CLASSES.items() if token[0] in kind), None)

    runs = groupby(LEXERS[language](ensurenl=False).get_tokens(str(code).strip("\n")), key=css_class)
    parts = ((name, escape("".join(text for _, text in tokens))) for name, tokens in runs)
    return Markup("".join(f'<span class="{name}">{text}</span>' if name else text for name, text in parts))


FILTERS = {
    each.__name__: each
    for each in (
        literal,
        as_cell,
        cell_literal,
        arguments,
        sum_of,
        comment,
        answer,
        check,
        in_formula,
        is_long,
        highlight,
    )
}
