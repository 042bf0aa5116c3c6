"""A second process that gets ready to draw while the first one reads the table and fits."""

import multiprocessing
import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from reportgen.config.settings import Settings
from reportgen.errors import RenderError, ReportgenError
from reportgen.process import quietly

if TYPE_CHECKING:
    from reportgen.build import Render
    from reportgen.render.document import Document

FIXED_FORMULA = re.compile(r'call formula\("[^"]*"\) %}(.*?){% endcall', re.DOTALL)


def warm_up(settings: Settings) -> None:
    """Do what needs no results: load matplotlib, compile the templates and typeset their formulas."""
    from reportgen.render.folders import Folders
    from reportgen.render.formulas import typeset_formula
    from reportgen.render.jinja import environment
    from reportgen.render.page import MACROS

    if settings.edition != "statement":
        import reportgen.render.figures.panels  # noqa: F401
    folders = Folders.of(settings)
    edition = "editions/evaluation.html" if settings.edition == "evaluation" else "editions/lab.html"
    sections = (f"sections/{name}.html" for name in re.findall(r'["/]([\w-]+)(?:\.html)?"', folders.source(edition)))
    for name in filter(folders.template, ("base.html", *MACROS, edition, *sections)):
        environment(folders, code=False).get_template(name)
        for latex in FIXED_FORMULA.findall(folders.source(name)):
            typeset_formula(latex)


@quietly()
def serve(settings: Settings, pipe: Connection, far_end: Connection) -> None:
    far_end.close()  # so that this process ends with its parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    from reportgen.render.page import Renderer

    with suppress(Exception):  # rendering meets the same mistake, and says where it is
        warm_up(settings)
    with suppress(EOFError, ConnectionError):
        document, formats, beside = pipe.recv()
        try:
            renderer = Renderer(settings)
            for name in formats:
                pipe.send(renderer.text(document, name, beside))
        except ReportgenError as error:
            pipe.send(error)


@contextmanager
def studio(settings: Settings) -> Iterator["Render"]:
    near, far = multiprocessing.Pipe()
    helper = multiprocessing.Process(target=serve, args=(settings, far, near), daemon=True)

    def render(document: "Document", formats: Sequence[str], beside: Sequence[str]) -> list[bytes]:
        from reportgen.render.page import Renderer
        from reportgen.render.pdf import load_weasyprint

        # The PDF first: it is laid out here while the helper goes on to the page.
        order = sorted(formats, key=lambda name: name != "pdf")
        near.send((document, order, beside))
        if "pdf" in formats:
            load_weasyprint()
        renderer = Renderer(settings)
        files = {name: renderer.finish(document, name, receive()) for name in order}
        return [files[name] for name in formats]

    def receive() -> str:
        try:
            answer = near.recv()
        except (EOFError, ConnectionError):
            raise RenderError("The process that draws the report stopped. It may have run out of memory.") from None
        if isinstance(answer, ReportgenError):
            raise answer
        return str(answer)

    if settings.format != ("json",):
        helper.start()
    far.close()
    try:
        yield render
    finally:
        if helper.is_alive():
            helper.kill()
