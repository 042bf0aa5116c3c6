"""`build --watch`: build again whenever the table, the project file or a template changes."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from reportgen.analysis.inputs import Resolved
from reportgen.build import Build, analyse
from reportgen.cli.terminal import print_saved, print_summary, progress_line
from reportgen.errors import ReportgenError
from reportgen.project import PROJECT_FILE
from reportgen.render.page import Drawings, Renderer
from reportgen.settings import Settings

POLL_SECONDS = 0.1
MOST_DRAWINGS = 200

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
        self._seen: Stamps = {}

    def _stamps(self) -> Stamps:
        return stamps([PROJECT_FILE, self._source, *(self._settings.inputs if self._settings else ())])

    def changed(self) -> bool:
        return self._stamps() != self._seen

    def build(self) -> None:
        self._seen = self._stamps()
        settings = self._settings = self._read_settings()
        self._seen = self._stamps() | {path: stamp for path, stamp in self._seen.items() if path in settings.inputs}
        shaping = (
            [getattr(settings, each.name) for each in fields(Resolved)],
            settings.labels,
            settings.classes,
        )
        key = shaping, stamps([settings.table])
        if not self._analysed or self._analysed[0] != key:
            with progress_line() as progress:
                self._analysed = key, analyse(settings, progress=progress)
            print_summary(self._analysed[1])
        if len(self._drawings) > MOST_DRAWINGS:
            self._drawings.clear()
        build, render = (
            replace(self._analysed[1], settings=settings),
            Renderer(settings, self._drawings).render,
        )
        if {"html", "pdf"} <= set(build.formats):  # the page does not wait for the slower PDF
            print_saved(build.save(render, self._force, skip=["pdf"]))
            if not self.changed():
                print_saved(build.save(render, self._force, skip=[name for name in build.formats if name != "pdf"]))
        else:
            print_saved(build.save(render, self._force))


def keep_building(read_settings: Callable[[], Settings], source: Path | None, force: bool) -> int:
    watcher = Watcher(read_settings, source, force)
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
