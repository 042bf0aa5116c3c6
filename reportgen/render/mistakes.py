"""Telling the author of a template what is wrong with it, and at which line."""

import logging
import re
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2

from reportgen.errors import RenderError, ReportgenError, nearest
from reportgen.render.folders import SHIPPED, Folders, templates_in
from reportgen.text import read_text

SHORTEST_CLUE, LONGEST_CLUE = 4, 80  # characters: a shorter clue would match almost anywhere
SOLUTION_ONLY = ("results", "findings")  # the variables that the students' statement lacks

NOTES = logging.getLogger("reportgen")
NOTES.propagate = False  # so that it reaches standard error while other libraries' logs are silenced


class Mistake(Exception):
    """A mistake found in rendered markup, which has no line numbers. `clue` is text to look for in the templates."""

    def __init__(self, clue: str, problem: str) -> None:
        super().__init__(problem)
        self.clue = clue


def suggest_name(name: str, known: Collection[Any]) -> str:
    """Return a sentence that gives the known name nearest to a misspelt one, or nothing if no name is known."""
    public = [each for each in known if isinstance(each, str) and not each.startswith("_")]
    return f" The nearest name is {nearest(name, public)}." if public else ""


@contextmanager
def located_errors(folders: Folders, variables: Collection[str]) -> Iterator[None]:
    """A context manager that turns a template's exception into a RenderError with its file and line.

    Templates compute, so the exception may be of any kind. One that did not pass through a template is a bug in
    reportgen, and is left as it is.
    """
    try:
        yield
    except ReportgenError:
        raise
    except Mistake as mistake:
        place = find_in_traceback(mistake, folders.templates) or find_in_templates(mistake.clue, folders)
        raise RenderError(f"{place}: {mistake}" if place else str(mistake)) from mistake
    except Exception as error:
        if place := find_in_traceback(error, folders.templates) or find_in_traceback(error, SHIPPED):
            raise RenderError(f"{place}: {describe_error(error, variables)}") from error
        raise


def describe_error(error: Exception, variables: Collection[str]) -> str:
    """Return the message for an error that a template raised. `variables` are the names to suggest for a typo."""
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name!r} in the templates folder"
    if not isinstance(error, jinja2.TemplateError):
        return f"{type(error).__name__}: {error}"
    problem = str(error.message)
    name = problem.removesuffix(" is undefined").strip("'")
    if name in SOLUTION_ONLY:
        return f"{problem} in a statement. Put what uses it under {{% if solution %}}."
    return f"{problem}.{suggest_name(name, variables)}" if name.isidentifier() else problem


def find_in_traceback(error: Exception, root: Path | None) -> str | None:
    """Give the last file and line that the error passed through, among the templates of that folder.

    When it arose inside a shipped macro, the call is more likely at fault than the macro, so the call's line is given.
    """
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if root and Path(frame.filename).is_relative_to(root) and not frame.filename.endswith(".py")
    ]
    calls = [frame for frame in frames if Path(frame.filename).parent != SHIPPED / "macros"] or frames
    return f"{calls[-1].filename}, line {calls[-1].lineno}" if calls else None


def read_templates(folder: Path | None, folders: Folders) -> dict[Path, str]:
    return {path: read_text(path, RenderError) for path in templates_in(folder) if folders.has_path(path)}


def find_in_templates(clue: str, folders: Folders) -> str | None:
    """Give the first file and line of the user's templates that hold the clue.

    The end of a clue may be a value that the template computed, so ever shorter starts of it are tried too.
    """
    sources = read_templates(folders.templates, folders)
    clue = clue.strip()[:LONGEST_CLUE]
    whole = re.escape(clue) + r"(?![\w-])"
    starts = (re.escape(clue[:length]) for length in range(len(clue), SHORTEST_CLUE - 1, -1))
    for pattern in (whole, *starts):
        for path, source in sources.items():
            if found := re.search(pattern, source):
                return f"{path}, line {len(source[: found.start() + 1].splitlines())}"
    return None


def is_written_as_id(anchor: str, folders: Folders) -> bool:
    """Tell whether any template holds this id, in quotes or as Markdown's {#id}."""
    written = re.compile(rf"""(["']|id=|\{{#){re.escape(anchor)}["'}}\s>]""")
    sources = read_templates(SHIPPED, folders) | read_templates(folders.templates, folders)
    return any(map(written.search, sources.values()))
