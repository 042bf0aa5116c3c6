"""Loading libraries while other work goes on. Nothing here changes a result.

Loading matplotlib, compiling the templates and drawing the fixed formulas take about as long as reading and analysing
a small table. A worker does the first while the caller does the second. It then writes the page while the caller lays
out the PDF. This module imports nothing heavy, so that the worker can start first.
"""

import atexit
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError
from reportgen.process import quick_thread_switches
from reportgen.threads import LOADING_LIBRARIES
from reportgen.workers import Worker, core_count

LARGE_FILE_BYTES = 20_000_000  # A smaller file is read too quickly for anything to be gained.
# Two threads can deadlock if they enter a package by different modules, so these are in the order in which reading may
# import them. Arrow imports pandas by itself.
FIT_LIBRARIES = ("pandas", "scipy.special", "scipy.linalg")

render_worker = Worker()
atexit.register(render_worker.close)


def start_render_worker(settings: Settings) -> None:
    """Call this before the analysis. `Build.render` then gives the worker its work, and closes it."""
    # Only a program's first report gains from a worker. After it, the libraries are loaded in the program itself.
    is_first_report = "reportgen.render.page" not in sys.modules
    if is_first_report and settings.format != ("json",) and core_count() > 1:
        render_worker.start(partial(prepare_to_render, settings))


def prepare_to_render(settings: Settings) -> None:
    """This runs in the worker, while it waits for the results."""
    from reportgen.render.page import Renderer

    with suppress(ReportgenError):  # Rendering will meet the same mistake in a template, and report it.
        Renderer(settings).warm_up()


@contextmanager
def importing_while_reading(table: Path | None) -> Iterator[None]:
    """Arrow reads a large table without the interpreter's lock, so let a thread load the fit's libraries meanwhile.

    The analysis waits for them only when it is about to fit, in `one_blas_thread`.
    """
    with ThreadPoolExecutor(1) as thread:
        with suppress(OSError):  # Reading will say what is wrong with the file.
            if table and table.stat().st_size > LARGE_FILE_BYTES:
                thread.submit(import_fit_libraries)
        yield


def import_fit_libraries() -> None:
    with LOADING_LIBRARIES, quick_thread_switches():
        for name in FIT_LIBRARIES:
            import_module(name)
