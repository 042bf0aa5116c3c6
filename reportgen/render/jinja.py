"""Jinja, with the filters that templates use and errors that name a file and a line."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.analysis.dataset import INTERCEPT
from reportgen.errors import RenderError, ReportgenError
from reportgen.render import colours, french, listings
from reportgen.render.folders import SHIPPED, Folders
from reportgen.render.formulas import typeset_formula
from reportgen.render.slider import slider_steps

FORMATS: dict[str, Callable[..., str]] = {
    "number": french.number,
    "short": french.short,
    "significant": french.significant,
    "odds": french.odds,
    "percent": french.percent,
    "p_value": french.p_value,
}


def or_undefined(write: Callable[..., str]) -> Callable[..., str]:
    @jinja2.pass_context
    def format_value(context: Context, value: object, *args: object, **options: object) -> str:
        if isinstance(value, jinja2.Undefined):
            str(value)  # raises the error that names it
        return str(context["words"]["undefined"]) if value is None else write(value, *args, **options)

    return format_value


def interval(bounds: Sequence[float], style: str = "number", *options: object) -> str:
    return french.interval([FORMATS[style](bound, *options) for bound in bounds])


@jinja2.pass_context
def label(context: Context, name: str) -> str:
    """The French name of a column or a term."""
    if name == INTERCEPT:
        return str(context["words"]["intercept"])
    return french.Typed(context["table"].labels.get(name, name))


@lru_cache(maxsize=8)
def environment(folders: Folders, *, code: bool) -> jinja2.Environment:
    """For markup, where values are escaped, or for `code`, where a line that holds only a tag leaves no trace."""

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        if (path := folders.template(name)) is None:
            return None
        content = path.read_bytes()
        return (
            folders.source(name),
            str(path),
            lambda: folders.template(name) == path and path.read_bytes() == content,
        )

    jinja = ImmutableSandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        autoescape=not code,
        trim_blocks=code,
        lstrip_blocks=code,
        keep_trailing_newline=True,
        optimized=False,  # each template runs once or twice, so folding its constants costs more than it saves
    )
    filters: dict[str, Any] = {name: or_undefined(write) for name, write in (FORMATS | {"interval": interval}).items()}
    jinja.filters |= filters | {
        "counted": french.counted,
        "quoted": french.quoted,
        "series": french.series,
        "typed": french.Typed,
        "date": french.long_date,
        "label": label,
        "as_attribute": french.as_attribute,
        "readable_on": colours.readable_on,
        "latex": lambda source: typeset_formula(str(source)),  # its cache tells Markup from str
        "literal": listings.literal,
        "arguments": listings.arguments,
        "answer": listings.answer,
        "highlight": listings.highlight,
    }
    jinja.globals["zip"] = lambda *lists: list(zip(*lists, strict=True))
    jinja.globals["slider_steps"] = slider_steps
    return jinja


@contextmanager
def located_errors(folders: Folders) -> Iterator[None]:
    """Any exception can come out of a template, since templates compute."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        roots = [root for root in (folders.templates, SHIPPED) if root]
        frames = reversed(traceback.extract_tb(error.__traceback__))
        places = [(Path(frame.filename), frame.lineno) for frame in frames if not frame.filename.endswith(".py")]
        for path, line in (place for root in roots for place in places if place[0].is_relative_to(root)):
            problem = error.message if isinstance(error, jinja2.TemplateError) else f"{type(error).__name__}: {error}"
            if isinstance(error, jinja2.TemplateNotFound):
                problem = f"there is no template {error.name!r} in the templates folder"
            raise RenderError(f"{path}, line {line}: {problem}") from error
        raise
