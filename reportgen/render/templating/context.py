"""Running templates, with the variables, functions and macros that a document gives them."""

import hashlib
import itertools
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import TemplateRuntimeError
from markupsafe import Markup

from reportgen.render.document import Document
from reportgen.render.figures.drawing import Drawing
from reportgen.render.folders import Folders
from reportgen.render.markup.assets import embed_logo
from reportgen.render.mistakes import located_errors, suggest_name
from reportgen.render.templating.jinja import environment
from reportgen.render.templating.listings import listing_files
from reportgen.render.templating.questions import Question, Questions
from reportgen.render.templating.sandbox import as_plain_function
from reportgen.snapshot import BLOCK_ID, to_json, versions

Drawings = dict[bytes, Drawing]  # by a hash of what each one shows

# These fields of a document hold answers even in the students' statement, so templates never get them.
# `ask` and `draw` read them on a template's behalf.
WITHHELD = ("marking", "figures")


class Templates:
    """The templates of one project. `drawings` keeps the panels that they have drawn, so that none is drawn twice."""

    def __init__(self, folders: Folders, logo: Path | None, drawings: Drawings) -> None:
        self.words = folders.words()
        self._folders, self._drawings = folders, drawings
        self._logo = embed_logo(logo) if logo else None
        self._variable_names: set[str] = set()  # to suggest the nearest to a misspelt one

    def located_errors(self) -> AbstractContextManager[None]:
        """Return a context manager that turns a template's mistake into an error with its file and line."""
        return located_errors(self._folders, self._variable_names)

    def render_html(self, name: str, context: Mapping[str, Any]) -> str:
        """Run a template that gives HTML."""
        return environment(self._folders, is_code=False).get_template(name).render(context)

    def render_code(self, document: Document, name: str, /, **values: object) -> str:
        """Run a template that gives code: a listing or a script."""
        return environment(self._folders, is_code=True).get_template(name).render(self._variables(document), **values)

    def list_questions(self, document: Document, medium: str) -> list[Question]:
        """List the questions that the edition asks, with their answers."""
        questions = Questions(document)
        context = self.make_context(document, medium=medium, ask=questions.ask, draw=do_nothing, listing=do_nothing)
        self.render_html(context["edition_template"], context)
        questions.refuse_unknown_names()
        return questions.asked

    def make_context(self, document: Document, **values: object) -> dict[str, Any]:
        """Gather all that an HTML template can name. `values` adds to it, or replaces variables and macros."""
        jinja = environment(self._folders, is_code=False)
        edition = "evaluation" if document.settings.is_evaluation else "lab"
        defaults = {
            "medium": "print",
            "beside": (),
            "planned": (),
            "script_url": do_nothing,
            "edition_template": f"editions/{edition}.html",
            "added_sections": self._folders.list_added_sections(),
            "versions": versions(),
            "logo": self._logo,
            "results_block": partial(results_block, document),
            "verbatim": lambda name: Markup(self._folders.source(name)),
            "code": partial(self.render_code, document),
            "listing_files": partial(listing_files, self._folders, document.report.listings),
            "draw": partial(self._draw, document),
            "ask": Questions(document).ask,
            "next_id": itertools.count(1).__next__,
        }
        context = dict(jinja.globals) | self._variables(document)
        context |= {
            key: as_plain_function(each) if callable(each) else each for key, each in (defaults | values).items()
        }
        for name in self._folders.list_macro_files():
            # The files share one context, so that a macro may call one from a later file.
            macros = vars(jinja.get_template(name).make_module(context, shared=True))
            context |= {key: macro for key, macro in macros.items() if not key.startswith("_") and key not in values}
        self._variable_names.update(context)
        return context

    def _variables(self, document: Document) -> dict[str, Any]:
        """Return the variables that templates of HTML and of code share.

        A field that is None, such as `results` in the students' statement, is left out, so that using it is an error.
        """
        fields = {name: value for name, value in vars(document).items() if value is not None and name not in WITHHELD}
        variables = fields | {"solution": document.results is not None, "words": self.words}
        self._variable_names.update(variables)
        return variables

    def _draw(self, document: Document, name: str, /, *args: object, **options: object) -> Drawing:
        """Give the teacher's figure of that name, or else draw one of the report's panels."""
        if name in document.figures:
            return Drawing.from_svg(document.figures[name])
        key = hashlib.sha256(repr((name, self.words, args, options)).encode()).digest()
        if key not in self._drawings:
            from reportgen.render.figures import panels  # matplotlib is slow to load

            if name not in panels.PANELS:
                known = [*document.figures, *panels.PANELS]
                raise TemplateRuntimeError(f"there is no figure {name!r}.{suggest_name(name, known)}")
            self._drawings[key] = panels.draw(name, self.words, *args, **options)
        return self._drawings[key]


def do_nothing(*args: object, **options: object) -> str:
    """Stands in for `draw` or for a macro, in a rendering that has no use for what it gives."""
    return ""


def results_block(document: Document) -> Markup:
    """Put results.json in a <script>, where `check` reads it. Each < is escaped, so that no name can close it."""
    if not document.results:
        return Markup()
    stored = Markup(to_json(document.results).replace("<", "\\u003c"))
    return Markup('<script type="application/json" id="{}">{}</script>').format(BLOCK_ID, stored)
