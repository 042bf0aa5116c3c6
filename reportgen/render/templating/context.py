"""Templates, run with the variables and macros that a document gives them."""

import hashlib
import itertools
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import TemplateRuntimeError
from markupsafe import Markup

from reportgen.config.settings import FILE_NAMES
from reportgen.render.document import Document
from reportgen.render.figures.drawing import Drawing
from reportgen.render.folders import Folders
from reportgen.render.markup.assets import data_url, logo_url
from reportgen.render.mistakes import located_errors, suggestion
from reportgen.render.templating.jinja import environment
from reportgen.render.templating.listings import listing_files
from reportgen.render.templating.questions import Question, Questions
from reportgen.snapshot import BLOCK_ID, to_json, versions

Drawings = dict[bytes, Drawing]
Collected = list[tuple[str, dict[str, Any]]]


class Templates:
    def __init__(self, folders: Folders, logo: Path | None, drawings: Drawings) -> None:
        self.words = folders.words()
        self._folders, self._drawings = folders, drawings
        self._logo = logo_url(logo, folders) if logo else None
        self._names: set[str] = set()  # of all variables, for the nearest to a misspelt one

    def located_errors(self) -> AbstractContextManager[None]:
        return located_errors(self._folders, self._names)

    def markup(self, name: str, context: Mapping[str, Any]) -> str:
        return environment(self._folders, code=False).get_template(name).render(context)

    def script(self, document: Document, format: str) -> str:
        in_language = replace(document.report, listings="r" if format == "r" else "python")
        suffix = Path(FILE_NAMES[format]).suffix
        return self._code(replace(document, report=in_language), "listings/script.jinja", suffix=suffix)

    def questions(self, document: Document, medium: str) -> list[Question]:
        questions = questions_of(document)
        self._read_through(document, ask=questions.ask, medium=medium, listing=lambda *_, **__: "")
        return questions.asked

    def context(self, document: Document, **values: object) -> dict[str, Any]:
        """What markup is given: the variables of every template, its own, and the macros."""
        jinja = environment(self._folders, code=False)
        edition = "evaluation" if document.settings.edition == "evaluation" else "lab"
        context = dict(jinja.globals) | self._variables(document)
        context |= {
            "medium": "print",
            "beside": (),
            "edition_template": f"editions/{edition}.html",
            "added_sections": self._folders.added_sections(),
            "versions": versions(),
            "logo": self._logo,
            "results_block": partial(results_block, document),
            "verbatim": lambda name: Markup(self._folders.source(name)),
            "code": partial(self._code, document),
            "listing_files": partial(listing_files, self._folders, document.report.listings),
            "script_url": lambda format: data_url(self.script(document, format).encode(), "application/octet-stream"),
            "draw": partial(self._draw, document),
            "ask": questions_of(document).ask,
            "collect": lambda kind, **values: "",
            "next_id": itertools.count(1).__next__,
        }
        context |= values
        for name in self._folders.macros():
            # Shared, so that a macro may call one from a later file.
            macros = vars(jinja.get_template(name).make_module(context, shared=True))
            context |= {key: macro for key, macro in macros.items() if not key.startswith("_")}
        self._names.update(context)
        return context

    def _variables(self, document: Document) -> dict[str, Any]:
        given = {name: value for name, value in vars(document).items() if value is not None and name != "marking"}
        variables = given | {"solution": document.results is not None, "words": self.words}
        self._names.update(variables)
        return variables

    def _code(self, document: Document, name: str, **values: object) -> str:
        template = environment(self._folders, code=True).get_template(name)
        return template.render(self._variables(document), collected=partial(self._collected, document), **values)

    def _collected(self, document: Document) -> Collected:
        """What the edition's templates give to `collect(kind, name=value, …)`, in reading order."""
        collected: Collected = []

        def collect(kind: str, **values: object) -> str:
            collected.append((kind, values))
            return ""

        self._read_through(document, collect=collect)
        return collected

    def _read_through(self, document: Document, **values: object) -> None:
        """Run the edition's templates for what they declare. Nothing is drawn, and no markup is kept."""
        context = self.context(document, draw=lambda *_, **__: None, **values)
        self.markup(context["edition_template"], context | values)

    def _draw(self, document: Document, name: str, /, *args: object, **options: object) -> Drawing:
        if name in document.figures:
            return Drawing.of(document.figures[name])
        key = hashlib.sha256(repr((name, self.words, args, options)).encode()).digest()
        if key not in self._drawings:
            from reportgen.render.figures import panels  # matplotlib is slow to load

            if name not in panels.PANELS:
                known = [*document.figures, *panels.PANELS]
                raise TemplateRuntimeError(f"there is no figure {name!r}.{suggestion(name, known)}")
            self._drawings[key] = panels.draw(name, self.words, *args, **options)
        return self._drawings[key]


def questions_of(document: Document) -> Questions:
    return Questions(document.marking or document.results)


def results_block(document: Document) -> Markup:
    """What `check` reads in a page. With every < escaped, no name in the results can close it."""
    if not document.results:
        return Markup()
    stored = Markup(to_json(document.results).replace("<", "\\u003c"))
    return Markup('<script type="application/json" id="{}">{}</script>').format(BLOCK_ID, stored)
