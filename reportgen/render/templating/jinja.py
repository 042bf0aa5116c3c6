"""Jinja's environment: where templates are loaded from, and the filters that they may use."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from reportgen.render import colours, french
from reportgen.render.figures.drawing import COLOURS, to_theme_colour
from reportgen.render.folders import Folders
from reportgen.render.markup import typography
from reportgen.render.slider import slider_steps
from reportgen.render.templating import listings, markdown
from reportgen.render.templating.sandbox import Sandbox, Undefined
from reportgen.snapshot import on_one_line

NUMBER_STYLES: dict[str, Callable[..., str]] = {
    "number": french.number,
    "short": french.short,
    "precise": french.precise,
    "significant": french.significant,
    "odds": french.odds,
    "ratio": french.ratio,
    "percent": french.percent,
    "p_value": french.p_value,
    "signed": french.signed,
    "quartiles": french.quartiles,
}


def make_number_filter(write: Callable[..., str]) -> Callable[..., str]:
    """Make a filter that formats a number with `write`. For None it says "undefined", in the gender that is asked."""

    @jinja2.pass_context
    def format_value(context: Context, value: object, *args: object, feminine: bool = False, **options: object) -> str:
        if isinstance(value, jinja2.Undefined):
            str(value)  # raises the error that names it
        if value is not None:
            return write(value, *args, **options)
        # In French, every rate is feminine, and so is a p-value.
        is_feminine = feminine or write in (french.percent, french.p_value)
        return str(context["words"]["undefined_feminine" if is_feminine else "undefined"])

    return format_value


def make_words_filter(write: Callable[..., str]) -> Callable[..., str]:
    """Make a filter that calls `write` with the value and the content of words.toml."""
    return jinja2.pass_context(lambda context, value: write(value, context["words"]))


def styled(value: float, style: str, *options: object) -> str:
    """Format a number in a style that is given by name, such as "percent"."""
    return NUMBER_STYLES[style](value, *options)


def interval(bounds: Sequence[float], style: str = "number", *options: object) -> str:
    return french.interval([styled(bound, style, *options) for bound in bounds])


@jinja2.pass_context
def label(context: Context, name: str) -> str:
    """Return the name that the report shows for a column or a term."""
    return french.Typed(context["table"].labels.get(name, name))


@jinja2.pass_context
def column_names(context: Context, columns: Iterable[str], most: int, others: str) -> list[Markup]:
    """Quote the labels of the first `most` columns, and count the rest. A single one left over is quoted too."""
    names = [french.quoted(label(context, column)) for column in columns]
    if len(names) > most + 1:
        names[most:] = [Markup("{} {}").format(len(names) - most, others)]
    return names


NUMBER_FILTERS: dict[str, Callable[..., str]] = NUMBER_STYLES | {"styled": styled, "interval": interval}
FILTERS: dict[str, Any] = {
    **{name: make_number_filter(write) for name, write in NUMBER_FILTERS.items()},
    **listings.FILTERS,
    **markdown.FILTERS,
    "counted": french.counted,
    "quoted": french.quoted,
    "series": make_words_filter(french.series),
    "typed": french.Typed,
    "date": make_words_filter(french.long_date),
    "label": label,
    "column_names": column_names,
    "as_attribute": typography.as_attribute,
    "readable_on": colours.readable_on,
}
GLOBALS: dict[str, Any] = {
    "zip": lambda *lists: list(zip(*lists, strict=True)),
    "series_colour": lambda index: to_theme_colour(COLOURS[index % len(COLOURS)]),
    "slider_steps": slider_steps,
    "as_plain_data": lambda record: json.loads(on_one_line(record)),
}


class Environment(Sandbox):
    def compile(self, source: Any, name: Any = None, filename: Any = None, *args: Any, **options: Any) -> Any:
        """Compile a template. One in Markdown is first rewritten so that it gives HTML."""
        if markdown.is_markdown(filename):
            source = markdown.Sealing().visit(self.parse(source, name, filename))
            source.set_environment(self)
        return super().compile(source, name, filename, *args, **options)


@lru_cache(maxsize=8)
def environment(folders: Folders, *, is_code: bool) -> jinja2.Environment:
    """Make the environment for HTML or, with `is_code`, for listings and scripts.

    In HTML, values are escaped. In code they are not, and a line that holds only a {% tag %} leaves no empty line.
    Environments are cached because each keeps the templates that it has compiled.
    """

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        if (path := folders.template(name)) is None:
            return None
        content = path.read_bytes()

        def is_unchanged() -> bool:
            return not folders.templates or (folders.template(name) == path and path.read_bytes() == content)

        return folders.source(name), str(path), is_unchanged

    jinja = Environment(
        loader=jinja2.FunctionLoader(load),
        extensions=[markdown.MarkdownSyntax],
        undefined=Undefined,
        autoescape=not is_code,
        trim_blocks=is_code,
        lstrip_blocks=is_code,
        keep_trailing_newline=True,
        optimized=False,  # each template runs once or twice, so folding its constants costs more than it saves
    )
    jinja.filters |= FILTERS
    jinja.globals |= GLOBALS
    return jinja
