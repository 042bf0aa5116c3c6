"""The part of rendering that a worker can do. This module is quick to load, so that the work can be sent at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.settings import EXPORT_FORMATS, Settings
from reportgen.render.document import Document

if TYPE_CHECKING:
    from reportgen.render.page import Drawings, Renderer


@dataclass
class RenderLog:
    """What rendering has found out so far. Give the same log to each rendering, and no figure is drawn twice."""

    drawings: "Drawings" = field(default_factory=dict)
    pictures: set[Path] = field(default_factory=set)  # Each path at which a picture was looked for, even in vain.


@dataclass
class Drafter:
    """Does all the rendering but the PDF's layout."""

    settings: Settings
    document: Document
    beside: Sequence[str]
    log: RenderLog

    @cached_property
    def renderer(self) -> "Renderer":
        from reportgen.render.page import Renderer

        return Renderer(self.settings, self.log.drawings)

    def draft(self, format: str) -> tuple[str | dict[str, bytes], RenderLog]:
        """Return the text of a document, or the files of an export.

        The log is returned with it, since a worker fills in its own copy of the log and not the caller's.
        """
        try:
            if format in EXPORT_FORMATS:
                return self.renderer.export(self.document, format), self.log
            return self.renderer.text(self.document, format, self.beside), self.log
        finally:
            self.log.pictures |= self.renderer.looked_for
