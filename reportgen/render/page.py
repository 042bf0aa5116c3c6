"""The way in to rendering: a document becomes a page, a PDF, scripts, notebooks, or files of its figures and tables."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from reportgen.config.settings import CODE_FORMATS, LAB_SECTIONS, Settings
from reportgen.errors import nearest
from reportgen.render import notebooks
from reportgen.render.document import Document
from reportgen.render.folders import Folders, refuse_misplaced_templates, shipped_names
from reportgen.render.markup import finishing, fitting
from reportgen.render.markup.assets import Assets, data_url
from reportgen.render.markup.formulas import delimit_formulas, draw_formulas, draw_pictures, spell_out_formulas
from reportgen.render.markup.outline import AUTOMATIC_ID, DeadLink, Outline, resolve_links
from reportgen.render.markup.tree import Node, Tree, find_body, parse, serialised
from reportgen.render.markup.typography import typeset_prose
from reportgen.render.mistakes import NOTES, Mistake, find_in_templates, is_written_as_id
from reportgen.render.pdf import to_pdf
from reportgen.render.templating.context import Drawings, Templates, do_nothing
from reportgen.render.templating.jinja import environment
from reportgen.render.templating.questions import Planned, Question
from reportgen.snapshot import to_json

__all__ = ["Drawings", "Renderer"]

DISPLAYED_FORMULA = re.compile(r"{% call formula\(.*?%}(.*?){% endcall", re.DOTALL)


class Renderer:
    """Renders documents with one project's templates.

    `drawings` keeps each panel under a hash of what it shows. Share it between renderers, and none is drawn twice.
    """

    def __init__(self, settings: Settings, drawings: Drawings | None = None) -> None:
        if settings.templates:
            refuse_misplaced_templates(settings.templates)
        self._settings = settings
        self._folders = Folders.of(settings)
        self._assets = Assets(self._folders)
        self.looked_for = self._assets.looked_for  # the paths of the user's pictures and fonts, found or not
        self._templates = Templates(self._folders, settings.logo, {} if drawings is None else drawings)
        self._reported_links: set[DeadLink] = set()
        self._last_cells: dict[str, tuple[Document, list[notebooks.Cell]]] = {}  # by language
        self._last_plan: tuple[object, list[Planned]] = None, []

    def warm_up(self) -> None:
        """Do the slow work that needs no results: load matplotlib, compile templates and draw the fixed formulas."""
        import_module("reportgen.render.figures.panels")
        with self._templates.located_errors():
            for name in shipped_names():
                if is_likely_used(name, self._settings.edition):
                    environment(self._folders, is_code=name.startswith("listings/")).get_template(name)
                    for latex in DISPLAYED_FORMULA.findall(self._folders.source(name)):
                        if "{{" not in latex and "{%" not in latex:
                            draw_pictures(latex, True)

    def text(self, document: Document, format: str, beside: Sequence[str]) -> str:
        """Give the page, a script, a notebook, or the markup of the PDF. `finish` then makes a file of it.

        `beside` names the files that lie beside the page, which links to them.
        """
        with self._templates.located_errors():
            if format in CODE_FORMATS:
                return self._write_code(document, format)
            is_page = format == "html"
            values = {"beside": beside, "script_url": partial(self._embed_script, document)} if is_page else {}
            tree = self._build_tree(document, draw_formulas, medium="screen" if is_page else "print", **values)
            fitting.add_layout_classes(tree)
            if not is_page:
                finishing.refuse_undescribed_pictures(tree)
                fitting.fit_tables_to_sheet(tree)
            self._assets.embed(tree, with_fonts=is_page)
            return serialised(tree)

    def finish(self, document: Document, format: str, text: str) -> bytes:
        """Turn what `text` gave into a file's content: lay out the PDF, or encode any other text."""
        if format != "pdf":
            return text.encode()
        results = to_json(document.results) if document.results else None
        return to_pdf(text, self._assets, document.report.date, results)

    def export(self, document: Document, format: str) -> dict[str, bytes]:
        """Give the files of the format "figures" or "tables", by name. They are taken from the PDF's markup."""
        from reportgen.render import export

        with self._templates.located_errors():
            if format == "tables":
                return export.write_tables(self._build_tree(document, spell_out_formulas, draw=do_nothing))
            tree = self._build_tree(document, spell_out_formulas)
            self._assets.embed(tree, with_fonts=False)
            return export.write_figures(tree)

    def questions(self, document: Document, medium: str = "quiz") -> list[Question]:
        """List the edition's questions, with their answers. No figure is drawn."""
        with self._templates.located_errors():
            return self._templates.list_questions(document, medium)

    def fragment(self, document: Document, name: str, **values: object) -> str:
        """Return one template's HTML, as a part of another site's page, where MathJax draws the formulas."""
        with self._templates.located_errors():
            context = self._templates.make_context(document, medium="quiz", **values)
            tree = parse("<body>" + self._templates.render_html(name, context))
            finishing.insert_contents(tree, "")
            for link in tree.css('a[href^="#"]'):
                link.unwrap(delete_empty=True)
            typeset_prose(find_body(tree))
            delimit_formulas(find_body(tree))
            self._assets.embed(tree)
        return serialised(find_body(tree))

    def _write_code(self, document: Document, format: str) -> str:
        """Write a script or a notebook, from the page as it reads with the code of that format's language."""
        language = CODE_FORMATS[format]
        in_language = replace(document, report=replace(document.report, listings=language))
        # A script, its copy in the page and a notebook are all made from the same cells.
        last_document, cells = self._last_cells.get(language, (None, []))
        if last_document is not document:
            tree = self._build_tree(in_language, lambda body: None, medium="notebook", draw=do_nothing)
            self._assets.embed(tree)
            cells = notebooks.cut_into_cells(tree, language, self._templates.words)
            self._last_cells[language] = document, cells
        if format == "ipynb":
            return notebooks.write_ipynb(cells)
        if format == "qmd":
            return notebooks.write_qmd(cells, has_blanks=document.results is None)
        return self._templates.render_code(in_language, "listings/script.jinja", cells=cells)

    def _embed_script(self, document: Document, format: str) -> str:
        return data_url(self._write_code(document, format).encode(), "application/octet-stream")

    def _build_tree(self, document: Document, replace_formulas: Callable[[Node], None], **values: object) -> Tree:
        """Run the templates, then number, link and typeset what they wrote. `values` are given to the templates."""
        # A lab's introduction speaks of the questions that come after it, so a first run lists them.
        if self._last_plan[0] is not document.marking and not document.settings.is_evaluation:
            self._last_plan = document.marking, [each.plan for each in self.questions(document, "print")]
        context = self._templates.make_context(document, planned=self._last_plan[1], **values)
        markup = self._templates.render_html("base.html", context)
        tree = parse(markup)
        finishing.refuse_open_comments(tree)
        finishing.refuse_open_tables(markup)
        replace_formulas(find_body(tree))
        outline = Outline(tree, self._templates.words, has_links=context["medium"] == "screen")
        has_contents = context["medium"] != "notebook"
        finishing.insert_contents(tree, context["table_of_contents"](outline.contents) if has_contents else "")
        for link in resolve_links(tree, outline.names):
            self._report_dead_link(link, outline.names)
        for part in tree.css("title, body"):
            typeset_prose(part)
        return tree

    def _report_dead_link(self, link: DeadLink, targets: Mapping[str, str]) -> None:
        """Report a link whose target this report lacks.

        If no template has that id, the link is misspelt, which is an error. Otherwise it may be meant for another
        edition or another table, and gets a note only if it is left with no text.
        """
        if link in self._reported_links:
            return
        address = f"#{link.anchor}"
        if not (AUTOMATIC_ID.match(link.anchor) or is_written_as_id(link.anchor, self._folders)):
            advice = f" The nearest is {nearest(link.anchor, targets)}." if targets else ""
            raise Mistake(address, f"the link {address} leads nowhere: no edition has that id.{advice}")
        self._reported_links.add(link)
        if link.is_empty:
            place = find_in_templates(address, self._folders) or "a shipped template"
            problem = f"the reference {address} prints nothing, since this report lacks its target"
            NOTES.warning("Note: %s: %s. Put its sentence under the same {%% if %%} as the target.", place, problem)


def is_likely_used(name: str, edition: str) -> bool:
    """Guess whether an edition runs a shipped template. A wrong guess only costs a little time."""
    path = Path(name)
    if path.parent.name in ("sections", "listings"):
        is_for_lab = path.parent.name == "listings" or path.stem in LAB_SECTIONS
        return is_for_lab != (edition == "evaluation")
    return path.suffix in (".html", ".css") and name != "style/custom.css"
