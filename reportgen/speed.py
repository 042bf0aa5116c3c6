"""Overlapping the start of rendering with the analysis.

Loading matplotlib, compiling the templates and drawing the fixed formulas take about as long as reading and analysing
a small table. A worker does the first while the caller does the second. It then writes the page while the caller lays
out the PDF. This module imports nothing heavy, so that the worker can start first.
"""

import atexit
import sys
from contextlib import suppress
from functools import partial

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError
from reportgen.workers import Worker, core_count

render_worker = Worker()
atexit.register(render_worker.close)


def start_render_worker(settings: Settings) -> None:
    """Call this before the analysis. `Build.render` then gives the worker its work, and closes it."""
    # Only a program's first report gains from a worker. After it, the libraries are loaded in the program itself.
    is_first_report = "reportgen.render.page" not in sys.modules
    if is_first_report and settings.format != ("json",) and core_count() > 1:
        render_worker.start(partial(prepare_to_render, settings))


def prepare_to_render(settings: Settings) -> None:
    import reportgen.build  # noqa: F401  (the work that arrives is defined there)
    from reportgen.render.page import Renderer

    with suppress(ReportgenError):  # Rendering will meet the same mistake in a template, and report it.
        Renderer(settings).warm_up()
