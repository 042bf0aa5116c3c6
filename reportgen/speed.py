"""Every trick that exists only to save time. None changes a result, and each can be taken out alone."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from subprocess import PIPE
from typing import TYPE_CHECKING, Any, NoReturn

from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError, ReportgenError
from reportgen.process import STOP_SIGNALS, quietly

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from reportgen.build import Build

PDFS_MADE = count()


def relax_collector() -> None:
    """Imports and layout make many objects and little garbage. Only for a process that is reportgen's own."""
    gc.set_threshold(500_000, 5, 5)


def exit_at_once(status: int) -> NoReturn:
    """As `sys.exit`, once every file is closed, without the time that unloading the libraries takes."""
    os._exit(status)


@contextmanager
def pdf_maker(wanted: bool) -> Iterator[Callable[..., bytes]]:
    """`to_pdf`, for the API. A program's first PDF is made by another Python, which starts while the page is drawn.

    SecondProcess will not do there: a fork is unsafe among the caller's threads, and a spawn runs its script again.
    """
    from reportgen.render.pdf import to_pdf

    helper = start_pdf_process() if wanted and not next(PDFS_MADE) else None
    if not helper:
        yield to_pdf
        return

    def to_pdf_there(*arguments: Any) -> bytes:
        pdf, complaint = helper.communicate(pickle.dumps(arguments))
        return to_pdf(*arguments) if helper.returncode or complaint else pdf  # here, it is said as it should be

    with helper:
        try:
            yield to_pdf_there
        finally:
            helper.kill()


def start_pdf_process() -> "subprocess.Popen[bytes] | None":
    """None where processes are forbidden, or in a program that embeds Python."""
    command = [sys.executable, "-P", "-c", "from reportgen.speed import serve_pdf; serve_pdf()"]
    same_packages = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    if Path(sys.executable or "").name.lower().startswith("python"):
        with suppress(OSError):
            return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=same_packages)
    return None


@quietly()
def serve_pdf() -> None:
    relax_collector()
    from reportgen.render.pdf import load_weasyprint, to_pdf

    load_weasyprint()
    sys.stdout.buffer.write(to_pdf(*pickle.load(sys.stdin.buffer)))
    sys.stdout.buffer.flush()
    exit_at_once(0)


class SecondProcess:
    """Gets ready to draw while this process reads and fits, then writes the page while this one lays out the PDF.

    `files(build)` gives what `build.all_files(Renderer(settings))` gives.
    """

    def __init__(self, settings: Settings) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.Process(target=serve, args=(settings, far_end, self._pipe), daemon=True)
        if settings.format != ("json",):
            self._process.start()
        far_end.close()

    def files(self, build: "Build") -> dict[str, bytes]:
        if not build.rendered_formats:
            return build.data_files()
        # The page fills the pipe, and what follows it would wait for the PDF's layout.
        pdf_first = sorted(build.rendered_formats, key=["pdf", "r", "py", "html"].index)
        with suppress(ConnectionError):  # receiving then says that the process stopped
            self._pipe.send((build.document, pdf_first, build.beside()))

        from reportgen.render.page import Renderer
        from reportgen.render.pdf import load_weasyprint

        if "pdf" in pdf_first:
            load_weasyprint()
        renderer = Renderer(build.settings)
        contents = {name: renderer.finish(build.document, name, self._receive()) for name in pdf_first}
        return {FILE_NAMES[name]: contents[name] for name in build.rendered_formats} | build.data_files()

    def close(self) -> None:
        if self._process.is_alive():
            self._process.kill()

    def _receive(self) -> str:
        try:
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise RenderError("The process that draws the report stopped. It may have run out of memory.") from None
        if isinstance(answer, ReportgenError):
            raise answer
        return str(answer)


@quietly()
def serve(settings: Settings, pipe: "Connection", parents_end: "Connection") -> None:
    """The work of the second process."""
    parents_end.close()  # so that this process ends with its parent
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)  # the parent answers them
    from reportgen.render.page import Renderer

    with suppress(ReportgenError):  # rendering meets the same mistake, and says where it is
        Renderer(settings).warm_up()
    with suppress(EOFError, ConnectionError):
        document, formats, beside = pipe.recv()
        try:
            renderer = Renderer(settings)
            for name in formats:
                pipe.send(renderer.text(document, name, beside))
        except ReportgenError as error:
            pipe.send(error)
