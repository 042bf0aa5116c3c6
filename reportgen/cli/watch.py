"""`build --watch`: build again whenever the table, the project file or a template changes."""

import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from reportgen.analysis.inputs import AnalysisSettings
from reportgen.build import Build, analyse
from reportgen.cli.summary import print_summary
from reportgen.cli.terminal import print_saved, progress_line
from reportgen.config.project import PROJECT_FILE
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import ReportgenError
from reportgen.render.folders import input_files, templates_in
from reportgen.render.page import Drawings, Renderer
from reportgen.render.pdf import load_weasyprint

POLL_SECONDS = 0.1

Stamps = dict[Path, tuple[int, int]]


def stamps(paths: Iterable[Path | None]) -> Stamps:
    found = {}
    for path in filter(None, paths):
        with suppress(OSError):  # editors save by removing and renaming
            status = path.stat()
            found[path] = status.st_mtime_ns, status.st_size
    return found


class Watcher:
    """Keeps the analysis and the figures for as long as only the text changes."""

    def __init__(self, read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
        self._read_settings, self._source, self._force = read_settings, source, force
        self._settings: Settings | None = None
        self._analysed: tuple[object, Build] | None = None
        self._drawings: Drawings = {}
        self._inputs: list[Path | None] = []
        self._seen: Stamps = {}
        self._printer = ThreadPoolExecutor(1)
        self._last_whole: Callable[[], object] | None = None  # puts the last whole build back

    def changed(self) -> bool:
        listed = templates_in(self._settings.templates) if self._settings else []
        return stamps([*self._inputs, *listed]) != self._seen

    def _note_inputs(self) -> None:
        self._inputs = [PROJECT_FILE, self._source]
        if self._settings:
            self._inputs += [self._settings.logo, *input_files(self._settings), *templates_in(self._settings.templates)]
        self._seen = stamps(self._inputs)

    def build(self) -> None:
        self._note_inputs()
        before = self._seen
        settings = self._settings = self._read_settings()
        self._note_inputs()
        self._seen |= {path: stamp for path, stamp in before.items() if path in self._seen}
        build, renderer = self._analysis(settings), Renderer(settings, self._drawings)
        pdf_follows = {"html", "pdf"} <= set(build.formats)  # the page does not wait for the slower PDF
        if pdf_follows:
            load_weasyprint()
        files = build.files(renderer.render, skip="pdf" if pdf_follows else "")
        print_saved(build.save(files, self._force))
        if pdf_follows:
            try:
                if not (pdf := self._pdf(build, renderer)):
                    return
                print_saved(build.save(pdf, self._force))
            except BaseException:
                if self._last_whole:
                    self._last_whole()
                raise
            files |= pdf
        self._last_whole = partial(build.save, files)

    def _pdf(self, build: Build, renderer: Renderer) -> dict[str, bytes]:
        """Laid out in a thread, and given up as soon as an input changes again."""
        job = self._printer.submit(renderer.finish, build.document, "pdf", renderer.text(build.document, "pdf", ()))
        while not self.changed():
            if wait([job], POLL_SECONDS).done:
                return {FILE_NAMES["pdf"]: job.result()}
        job.cancel()
        return {}

    def _analysis(self, settings: Settings) -> Build:
        shaping = [getattr(settings, each.name) for each in fields(AnalysisSettings)], settings.labels, settings.classes
        key = shaping, stamps([settings.table])
        if not self._analysed or self._analysed[0] != key:
            with progress_line() as progress:
                self._analysed = key, analyse(settings, progress=progress)
            print_summary(self._analysed[1])
            self._drawings.clear()
        return replace(self._analysed[1], settings=settings)


def keep_building(read_settings: Callable[[], Settings], source: Path | None, force: bool) -> int:
    watcher = Watcher(read_settings, source, force)
    sys.setswitchinterval(1e-4)  # else a PDF in progress delays each of the page's reads
    with suppress(KeyboardInterrupt):
        while True:
            try:
                watcher.build()
            except ReportgenError as error:
                print(f"reportgen: error: {error}", file=sys.stderr)
            print("Watching for changes. Ctrl-C stops.", flush=True)
            while not watcher.changed():
                time.sleep(POLL_SECONDS)
    return 0
