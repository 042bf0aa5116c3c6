"""A document's page, PDF and scripts, all from the same templates."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from reportgen.config.settings import LAB_SECTIONS, Settings
from reportgen.render.document import Document
from reportgen.render.folders import Folders, check_templates, shipped_names
from reportgen.render.markup import finishing
from reportgen.render.markup.assets import Files, file_data_url, relink
from reportgen.render.markup.formulas import delimit_formulas, draw_formulas, picture_of
from reportgen.render.markup.outline import Outline, resolve_links
from reportgen.render.markup.tree import Tree, body_of, parse, serialised
from reportgen.render.markup.typography import typeset_prose
from reportgen.render.pdf import to_pdf
from reportgen.render.templating.context import Drawings, Templates
from reportgen.render.templating.jinja import environment
from reportgen.render.templating.questions import Question
from reportgen.render.templating.sources import KnownIds, fixed_formulas
from reportgen.snapshot import to_json

__all__ = ["Drawings", "Renderer"]


def is_used_by(edition: str, name: str) -> bool:
    """Roughly: a template that this misses is only compiled later."""
    path = Path(name)
    if path.parent.name in ("sections", "listings"):
        is_the_labs = path.parent.name == "listings" or path.stem in LAB_SECTIONS
        return is_the_labs != (edition == "evaluation")
    return path.suffix in (".html", ".css") and name != "style/custom.css"


class Renderer:
    """`drawings` remembers each panel by what it shows, so that none is drawn twice."""

    def __init__(
        self, settings: Settings, drawings: Drawings | None = None, to_pdf: Callable[..., bytes] = to_pdf
    ) -> None:
        if settings.templates:
            check_templates(settings.templates)
        self.drawings = {} if drawings is None else drawings
        self._settings = settings
        self._to_pdf = to_pdf
        self._folders = Folders.of(settings)
        self._known_ids = KnownIds(self._folders)
        self._files = Files(self._folders)
        self._templates = Templates(self._folders, settings.logo, self.drawings)

    @property
    def looked_for(self) -> set[Path]:
        """Where renderings looked for the files that templates name, whether or not they found them."""
        return self._files.looked_for

    def warm_up(self) -> None:
        """Do what needs no results, while another process computes them."""
        import_module("reportgen.render.figures.panels")
        with self._templates.located_errors():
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
        with self._templates.located_errors():
            if format == "html":
                return self._page(document, file_data_url, medium="screen", beside=beside)
            if format == "pdf":
                return self._page(document, Path.as_uri, medium="print")
            return self._templates.script(document, format)

    def finish(self, document: Document, format: str, text: str) -> bytes:
        if format != "pdf":
            return text.encode()
        results = to_json(document.results) if document.results else None
        return self._to_pdf(text, self._folders, document.report.date, results)

    def questions(self, document: Document, medium: str = "quiz") -> list[Question]:
        """The edition's questions, with their answers. No figure is drawn."""
        with self._templates.located_errors():
            return self._templates.questions(document, medium)

    def fragment(self, document: Document, name: str, **values: object) -> str:
        """A template for another site's page: typeset, with its files embedded, and its formulas left to MathJax."""
        with self._templates.located_errors():
            context = self._templates.context(document, medium="quiz", **values)
            tree = parse("<body>" + self._templates.markup(name, context))
            finishing.place_contents(tree, "")
            for link in tree.css('a[href^="#"]'):
                link.unwrap(delete_empty=True)
            typeset_prose(body_of(tree))
            delimit_formulas(body_of(tree))
            self._embed(tree, file_data_url)
        return serialised(body_of(tree))

    def _page(self, document: Document, url_of: Callable[[Path], str], medium: str, **values: object) -> str:
        context = self._templates.context(document, medium=medium, **values)
        tree = parse(self._templates.markup("base.html", context))
        finishing.refuse_open_comments(tree)
        draw_formulas(body_of(tree))
        finishing.mark_long_blocks(tree)
        outline = Outline(tree, self._templates.words, linked=medium == "screen")
        finishing.place_contents(tree, context["table_of_contents"](outline.contents))
        resolve_links(tree, outline.names, self._exists_elsewhere)
        for part in tree.css("title, body"):
            typeset_prose(part)
        if medium == "screen":  # WeasyPrint checks the PDF's characters
            finishing.note_private_characters(tree)
        self._embed(tree, url_of)
        return serialised(tree)

    def _exists_elsewhere(self, anchor: str) -> bool:
        return not self._folders.templates or anchor in self._known_ids  # the tests check the shipped links

    def _embed(self, tree: Tree, url_of: Callable[[Path], str]) -> None:
        files = self._files
        relink(tree, lambda address: url_of(files.picture(address)), lambda address: url_of(files.file(address)))
