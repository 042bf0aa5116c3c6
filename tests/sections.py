"""The words of one section of a report, from results that a test may alter first."""

import re
from dataclasses import replace

from support import Page, plain

from reportgen.build import analyse
from reportgen.config.settings import Settings, parse_options
from reportgen.render.document import make_document
from reportgen.render.page import Renderer


def built(table, **options):
    return analyse(Settings(**parse_options({"target": "y"} | options)), table)


def changed(value, path, new):
    """A copy of nested dataclasses and dicts, with another value at this path."""
    key, _, rest = path.partition(".")
    old = value[key] if isinstance(value, dict) else getattr(value, key)
    part = changed(old, rest, new) if rest else new
    return value | {key: part} if isinstance(value, dict) else replace(value, **{key: part})


def said(build, section, changes=None):
    """A section's words, with | after each cell or paragraph."""
    results = build.results
    for path, new in (changes or {}).items():
        results = changed(results, path, new)
    document = make_document(build.settings, build.dataset, results)
    html = Renderer(build.settings).fragment(document, f"sections/{section}.html", draw=lambda *_, **__: None)
    return re.sub(r" ?\| ?", "|", plain(Page(html).text))
