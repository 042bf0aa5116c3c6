"""R and Python code: quoting users' names in it, hiding answers, and highlighting it."""

import json
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.lexers.r import SLexer
from pygments.token import Token

LINE_WIDTH = 78
LEXERS = {"r": SLexer, "python": PythonLexer}
# Few classes keep the page small and the PDF's layout quick.
CLASSES = {Token.Comment: "c", Token.Literal.String: "s", Token.Literal.Number: "n", Token.Keyword: "k"}


def literal(value: object) -> str:
    """JSON's strings and numbers are valid in R and in Python."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)  # R refuses some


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


@pass_context
def answer(context: Context, code: str, hint: str) -> str:
    """The code in the solution; in the statement, a gap with a hint."""
    if context["solution"]:
        return code
    indent = code[: len(code) - len(code.lstrip(" "))]
    return f"{indent}...  # {hint}\n"


@lru_cache(maxsize=256)
def highlight(code: str, language: str) -> Markup:
    def class_of(token: tuple[object, str]) -> str | None:
        return next((name for kind, name in CLASSES.items() if token[0] in kind), None)

    runs = groupby(LEXERS[language](ensurenl=False).get_tokens(str(code).strip("\n")), key=class_of)
    parts = ((name, escape("".join(text for _, text in tokens))) for name, tokens in runs)
    return Markup("".join(f'<span class="{name}">{text}</span>' if name else text for name, text in parts))
