"""A document's page, PDF and scripts, all from the same templates."""

import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from jinja2 import TemplateRuntimeError
from markupsafe import Markup

from reportgen.config.settings import FILE_NAMES, LAB_SECTIONS, Settings
from reportgen.errors import RenderError
from reportgen.render import finishing
from reportgen.render.assets import PICTURE_TYPES, Files, data_url, file_data_url, is_drawable, relink
from reportgen.render.document import Document
from reportgen.render.figures.drawing import Drawing
from reportgen.render.folders import Folders, check_templates, shipped_names
from reportgen.render.formulas import delimit_formulas, draw_formulas, picture_of
from reportgen.render.jinja import environment
from reportgen.render.listings import listing_files
from reportgen.render.mistakes import located_errors, suggestion
from reportgen.render.outline import Outline, resolve_links
from reportgen.render.pdf import to_pdf
from reportgen.render.questions import Question, Questions
from reportgen.render.sources import fixed_formulas, some_edition_has
from reportgen.render.tree import Tree, body_of, parse, serialised
from reportgen.render.typography import typeset_prose
from reportgen.snapshot import BLOCK_ID, to_json, versions

Drawings = dict[bytes, Drawing]
Collected = list[tuple[str, dict[str, Any]]]


def edition_template(edition: str) -> str:
    return "editions/evaluation.html" if edition == "evaluation" else "editions/lab.html"


def is_used_by(edition: str, name: str) -> bool:
    """Roughly: a template that this misses is only compiled later."""
    path = Path(name)
    if path.parent.name in ("sections", "listings"):
        is_the_labs = path.parent.name == "listings" or path.stem in LAB_SECTIONS
        return is_the_labs != (edition == "evaluation")
    return path.suffix in (".html", ".css") and name != "style/custom.css"


def logo_url(logo: Path, folders: Folders) -> str:
    if not (logo.is_file() and folders.holds(logo)):
        raise RenderError(f"The logo {logo} must be a file in the project's folder or the templates folder.")
    if logo.suffix.lower() not in PICTURE_TYPES:
        raise RenderError(f"The logo {logo} must be a PNG, JPEG or SVG picture.")
    if not is_drawable(logo):
        raise RenderError(f"The logo {logo} is damaged, or is not a picture. Save it again as PNG, JPEG or SVG.")
    return file_data_url(logo)


class Renderer:
    """`drawings` remembers each panel by what it shows, so that none is drawn twice."""

    def __init__(self, settings: Settings, drawings: Drawings | None = None) -> None:
        if settings.templates:
            check_templates(settings.templates)
        self.drawings = {} if drawings is None else drawings
        self._settings = settings
        self._folders = Folders.of(settings)
        self._files = Files(self._folders)
        self._words = self._folders.words()
        self._logo = settings.logo and logo_url(settings.logo, self._folders)
        self._variables: set[str] = set()  # for the nearest to a misspelt one

    @property
    def looked_for(self) -> set[Path]:
        """Where renderings looked for the files that templates name, whether or not they found them."""
        return self._files.looked_for

    def warm_up(self) -> None:
        """Do what needs no results, while another process computes them."""
        import_module("reportgen.render.figures.panels")
        with located_errors(self._folders):
            for name in filter(partial(is_used_by, self._settings.edition), shipped_names()):
                template = environment(self._folders, code=name.startswith("listings/")).get_template(name)
                if "call formula" in self._folders.source(name):
                    for latex in fixed_formulas(Path(str(template.filename))):
                        picture_of(latex, displayed=True)

    def render(self, document: Document, formats: Sequence[str], beside: Sequence[str] = ()) -> list[bytes]:
        """`beside` names the files that lie beside the page, which links to them."""
        return [self.finish(document, name, self.text(document, name, beside)) for name in formats]

    def text(self, document: Document, format: str, beside: Sequence[str]) -> str:
        """The page, a script, or the markup that the PDF is laid out from."""
        with located_errors(self._folders, self._variables):
            if format == "html":
                return self._page(document, file_data_url, medium="screen", beside=beside)
            if format == "pdf":
                return self._page(document, Path.as_uri, medium="print")
            return self._script(document, format)

    def finish(self, document: Document, format: str, text: str) -> bytes:
        if format != "pdf":
            return text.encode()
        results = document.results and to_json(document.results)
        return to_pdf(text, self._folders, document.report.date, results)

    def collect(self, document: Document) -> Collected:
        """What the edition's templates give to `collect(kind, name=value, …)`, in reading order."""
        collected: Collected = []
        self._read_through(document, collect=lambda kind, **values: collected.append((kind, values)) or "")
        return collected

    def questions(self, document: Document, medium: str = "quiz") -> list[Question]:
        """The edition's questions, with their answers."""
        questions = Questions(document.marking or document.results)
        self._read_through(document, ask=questions.ask, medium=medium, listing=lambda *_, **__: "")
        return questions.asked

    def fragment(self, document: Document, name: str, **values: object) -> str:
        """A template for another site's page: typeset, with its files embedded, and its formulas left to MathJax."""
        with located_errors(self._folders, self._variables):
            tree = parse("<body>" + self._markup(name, self._markup_context(document, medium="quiz", **values)))
            finishing.place_contents(tree, "")
            for link in tree.css('a[href^="#"]'):
                link.unwrap(delete_empty=True)
            typeset_prose(body_of(tree))
            delimit_formulas(body_of(tree))
            self._embed(tree, file_data_url)
        return serialised(body_of(tree))

    def _page(self, document: Document, url_of: Callable[[Path], str], medium: str, **values: object) -> str:
        context = self._markup_context(document, medium=medium, **values)
        tree = parse(self._markup("base.html", context))
        finishing.refuse_open_comments(tree)
        draw_formulas(body_of(tree))
        finishing.mark_long_blocks(tree)
        outline = Outline(tree, self._words, linked=medium == "screen")
        finishing.place_contents(tree, context["table_of_contents"](outline.contents))
        resolve_links(tree, outline.names, partial(some_edition_has, folders=self._folders))
        for part in tree.css("title, body"):
            typeset_prose(part)
        if medium == "screen":  # WeasyPrint checks the PDF's characters
            finishing.note_private_characters(tree)
        self._embed(tree, url_of)
        return serialised(tree)

    def _embed(self, tree: Tree, url_of: Callable[[Path], str]) -> None:
        files = self._files
        relink(tree, lambda address: url_of(files.picture(address)), lambda address: url_of(files.file(address)))

    def _read_through(self, document: Document, **values: object) -> None:
        """Run the edition's templates for what they declare. Nothing is drawn, and no markup is kept."""
        with located_errors(self._folders, self._variables):
            context = self._markup_context(document, draw=lambda *_, **__: None, **values)
            self._markup(context["edition_template"], context | values)

    def _markup(self, name: str, context: Mapping[str, Any]) -> str:
        return environment(self._folders, code=False).get_template(name).render(context)

    def _script(self, document: Document, format: str) -> str:
        in_language = replace(document.report, listings="r" if format == "r" else "python")
        suffix = Path(FILE_NAMES[format]).suffix
        return self._code(replace(document, report=in_language), "listings/script.jinja", suffix=suffix)

    def _code(self, document: Document, name: str, **values: object) -> str:
        template = environment(self._folders, code=True).get_template(name)
        return template.render(self._context(document), collected=partial(self.collect, document), **values)

    def _context(self, document: Document) -> dict[str, Any]:
        """The variables of every template."""
        context = {name: value for name, value in vars(document).items() if value is not None and name != "marking"}
        context |= {"solution": document.results is not None, "words": self._words}
        self._variables.update(context)
        return context

    def _markup_context(self, document: Document, **values: object) -> dict[str, Any]:
        """With what only markup uses, and the macros."""
        jinja = environment(self._folders, code=False)
        context = dict(jinja.globals) | self._context(document)
        context |= {
            "medium": "print",
            "beside": (),
            "edition_template": edition_template(document.settings.edition),
            "added_sections": self._folders.added_sections(),
            "versions": versions(),
            "logo": self._logo,
            "results_block": partial(results_block, document),
            "verbatim": lambda name: Markup(self._folders.source(name)),
            "code": partial(self._code, document),
            "listing_files": partial(listing_files, self._folders, document.report.listings),
            "script_url": lambda format: data_url(self._script(document, format).encode(), "application/octet-stream"),
            "draw": partial(self._draw, document),
            "ask": Questions(document.marking or document.results).ask,
            "collect": lambda kind, **values: "",
            "next_id": itertools.count(1).__next__,
        }
        context |= values
        for name in self._folders.macros():
            # Shared, so that a macro may call one from a later file.
            macros = vars(jinja.get_template(name).make_module(context, shared=True))
            context |= {key: macro for key, macro in macros.items() if not key.startswith("_")}
        self._variables.update(context)
        return context

    def _draw(self, document: Document, name: str, /, *args: object, **options: object) -> Drawing:
        if name in document.figures:
            return Drawing.of(document.figures[name])
        key = hashlib.sha256(repr((name, self._words, args, options)).encode()).digest()
        if key not in self.drawings:
            from reportgen.render.figures import panels  # a statement may never load matplotlib

            if name not in panels.PANELS:
                known = [*document.figures, *panels.PANELS]
                raise TemplateRuntimeError(f"there is no figure {name!r}.{suggestion(name, known)}")
            self.drawings[key] = panels.draw(name, self._words, *args, **options)
        return self.drawings[key]


def results_block(document: Document) -> Markup:
    """What `check` reads in a page. With every < escaped, no name in the results can close it."""
    if not document.results:
        return Markup()
    stored = Markup(to_json(document.results).replace("<", "\\u003c"))
    return Markup('<script type="application/json" id="{}">{}</script>').format(BLOCK_ID, stored)
