"""Mistakes in templates, each with its file and line."""

import logging
import re
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.utils import missing

from reportgen.errors import RenderError, ReportgenError, listed, nearest
from reportgen.render.folders import SHIPPED, Folders, templates_in
from reportgen.text import read_text

SHORTEST_CLUE = 4  # characters
SOLUTION_ONLY = ("results", "findings")

NOTES = logging.getLogger("reportgen")
NOTES.propagate = False  # so that it reaches standard error while other libraries' logs are silenced


class Mistake(Exception):
    """Found in rendered markup, which has no line numbers. `clue` is the text to look for in the templates."""

    def __init__(self, clue: str, problem: str) -> None:
        super().__init__(problem)
        self.clue = clue


def note_boxes(output: str, characters: Collection[str], reason: str) -> None:
    """The report is still written: the table may be right, and its numbers are."""
    named = listed(f"{each} U+{ord(each):04X}" for each in sorted(characters))
    NOTES.warning("Note: %s shows a box for %s, which %s.", output, named, reason)


class Undefined(jinja2.StrictUndefined):
    """Names itself wherever it is used, in a filter or a figure too."""

    def _fail(self, *_: object) -> NoReturn:
        self._fail_with_undefined_error()

    __abs__ = __format__ = __index__ = __repr__ = __round__ = _fail

    @property
    def _undefined_message(self) -> str:
        name, owner = self._undefined_name, self._undefined_obj
        if self._undefined_hint or owner is missing or not isinstance(name, str):
            return super()._undefined_message
        if owner is None:
            return f"there is no {name!r} in a value that is none for this report. Test it with {{% if %}} first."
        known = owner if isinstance(owner, Mapping) else dir(owner)
        return f"there is no {name!r} here.{suggestion(name, known)}"


def suggestion(name: str, known: Collection[Any]) -> str:
    public = [each for each in known if isinstance(each, str) and not each.startswith("_")]
    return f" The nearest name is {nearest(name, public)}." if public else ""


@contextmanager
def located_errors(folders: Folders, variables: Collection[str]) -> Iterator[None]:
    """Any exception can come out of a template, since templates compute."""
    try:
        yield
    except ReportgenError:
        raise
    except Mistake as mistake:
        place = line_in_traceback(mistake, folders.templates) or line_holding(mistake.clue, folders)
        raise RenderError(f"{place}: {mistake}" if place else str(mistake)) from mistake
    except Exception as error:
        if place := line_in_traceback(error, folders.templates) or line_in_traceback(error, SHIPPED):
            raise RenderError(f"{place}: {described(error, variables)}") from error
        raise


def described(error: Exception, variables: Collection[str]) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name!r} in the templates folder"
    if not isinstance(error, jinja2.TemplateError):
        return f"{type(error).__name__}: {error}"
    problem = str(error.message)
    name = problem.removesuffix(" is undefined").strip("'")
    if name in SOLUTION_ONLY:
        return f"{problem} in a statement. Put what uses it under {{% if solution %}}."
    return f"{problem}.{suggestion(name, variables)}" if name.isidentifier() else problem


def line_in_traceback(error: Exception, root: Path | None) -> str | None:
    """The innermost line of that folder's templates. A call to a shipped macro counts, not the macro's own line."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if root and Path(frame.filename).is_relative_to(root) and not frame.filename.endswith(".py")
    ]
    calls = [frame for frame in frames if Path(frame.filename).parent != SHIPPED / "macros"] or frames
    return f"{calls[-1].filename}, line {calls[-1].lineno}" if calls else None


def line_holding(clue: str, folders: Folders) -> str | None:
    """The first line of the owner's templates that holds the clue, else its longest start: a value may end it."""
    paths = filter(folders.holds, templates_in(folders.templates))
    sources = {path: read_text(path, RenderError) for path in paths}
    clue = clue.strip().partition("\n")[0][:80]
    whole = re.escape(clue) + r"(?![\w-])"
    starts = (re.escape(clue[:length]) for length in range(len(clue), SHORTEST_CLUE - 1, -1))
    for pattern in (whole, *starts):
        for path, source in sources.items():
            if found := re.search(pattern, source):
                return f"{path}, line {len(source[: found.start() + 1].splitlines())}"
    return None
