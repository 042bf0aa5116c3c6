"""A document's page, PDF and scripts, all from the same templates."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError
from reportgen.render.assets import file_data_url, relink
from reportgen.render.document import Document
from reportgen.render.figures.drawing import Drawing
from reportgen.render.folders import Folders, check_templates
from reportgen.render.french import typeset_html
from reportgen.render.jinja import environment, located_errors
from reportgen.render.outline import broken_links, outline
from reportgen.render.pdf import to_pdf
from reportgen.snapshot import BLOCK_ID, to_json, versions

MACROS = Folders(Path()).macros()
LOGO_TYPES = (".png", ".jpg", ".jpeg", ".svg")

Drawings = dict[bytes, Drawing]


class Renderer:
    """`drawings` remembers each panel by what it shows, so that none is drawn twice."""

    def __init__(self, settings: Settings, drawings: Drawings | None = None) -> None:
        self.drawings = {} if drawings is None else drawings
        if settings.templates:
            check_templates(settings.templates)
        self._folders = Folders.of(settings)
        self._words = self._folders.words()
        self._logo = settings.logo
        if self._logo and not (self._logo.is_file() and self._folders.holds(self._logo)):
            raise RenderError(f"The logo {self._logo} must be a file in the project's folder or the templates folder.")
        if self._logo and self._logo.suffix.lower() not in LOGO_TYPES:
            raise RenderError(f"The logo {self._logo} must be a PNG, JPEG or SVG picture.")

    def warm_up(self) -> None:
        """Do what needs no results, while another process computes them."""
        import reportgen.render.figures.panels  # noqa: F401

    def render(self, document: Document, formats: Sequence[str], beside: Sequence[str] = ()) -> list[bytes]:
        """`beside` names the files that are written together, which a page links to."""
        return [self.finish(document, name, self.text(document, name, beside)) for name in formats]

    def text(self, document: Document, format: str, beside: Sequence[str]) -> str:
        """The page, a script, or the markup that the PDF is laid out from."""
        with located_errors(self._folders):
            if format == "html":
                # With every < escaped, no name in the results can close the block.
                block = document.results and Markup(to_json(document.results).replace("<", "\\u003c"))
                return self._html(document, file_data_url, medium="screen", beside=beside, block=block)
            if format == "pdf":
                return self._html(document, Path.as_uri, medium="print", beside=(), block=None)
            return self._code(document, "listings/script.jinja", suffix=Path(FILE_NAMES[format]).suffix)

    def finish(self, document: Document, format: str, text: str) -> bytes:
        if format != "pdf":
            return text.encode()
        return to_pdf(
            text, self._folders, document.report.date, to_json(document.results) if document.results else None
        )

    def collect(self, document: Document) -> list[tuple[str, dict[str, Any]]]:
        """What the edition's templates give to `collect(kind, name=value, …)`, in reading order. Nothing is drawn."""
        collected: list[tuple[str, dict[str, Any]]] = []

        def note(kind: str, **values: object) -> str:
            collected.append((kind, values))
            return ""

        with located_errors(self._folders):
            context = self._markup_context(
                document, medium="print", beside=(), collect=note, draw=lambda *_, **__: None
            )
            environment(self._folders, code=False).get_template(context["edition_template"]).render(context)
        return collected

    def _context(self, document: Document) -> dict[str, Any]:
        given = {name: value for name, value in vars(document).items() if value is not None}
        return given | {"solution": document.results is not None, "words": self._words}

    def _code(self, document: Document, name: str, **values: object) -> str:
        template = environment(self._folders, code=True).get_template(name)
        return template.render(self._context(document), collected=partial(self.collect, document), **values)

    def _markup_context(self, document: Document, **page: object) -> dict[str, Any]:
        jinja = environment(self._folders, code=False)
        context = dict(jinja.globals) | self._context(document)
        context |= {
            "edition_template": f"editions/{'evaluation' if document.settings.edition == 'evaluation' else 'lab'}.html",
            "collect": lambda kind, **values: "",
            "versions": versions(),
            "block_id": BLOCK_ID,
            "logo": self._logo and file_data_url(self._logo),
            "added_sections": self._folders.added_sections(),
            "verbatim": lambda name: Markup(self._folders.source(name)),
            "code": partial(self._code, document),
            "draw": self._draw,
            "outline": partial(outline, words=self._words, linked=page["medium"] == "screen"),
            "next_question": itertools.count(1).__next__,
            "next_id": itertools.count(1).__next__,
        }
        context |= page
        for name in self._folders.macros():
            # Shared, so that a macro may call one from a later file.
            macros = vars(jinja.get_template(name).make_module(context, shared=True))
            context |= {key: macro for key, macro in macros.items() if not key.startswith("_")}
        return context

    def _html(self, document: Document, url_of: Callable[[Path], str], **page: object) -> str:
        context = self._markup_context(document, **page)
        html = environment(self._folders, code=False).get_template("base.html").render(context).lstrip()
        if html.count("<!--") > html.count("-->"):
            raise self._folders.mistake("<!--", "a comment is never closed with -->, and would hide what follows.")
        for anchor in broken_links(html):
            raise self._folders.mistake(f"#{anchor}", f"the link #{anchor} leads nowhere. Give an element that id.")
        return relink(typeset_html(html), lambda link: url_of(self._folders.asset(link)))

    def _draw(self, name: str, *args: object, **options: object) -> Drawing:
        key = hashlib.sha256(repr((name, self._words, args, options)).encode()).digest()
        if key not in self.drawings:
            from reportgen.render.figures.panels import draw  # a statement never loads matplotlib

            self.drawings[key] = draw(name, self._words, *args, **options)
        return self.drawings[key]
