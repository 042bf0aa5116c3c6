"""`build --watch`: build again whenever an input changes."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from reportgen.build import Build, analyse, input_files
from reportgen.cli.summary import print_summary
from reportgen.cli.template_notes import print_template_notes
from reportgen.cli.terminal import print_error, print_saved, progress_line
from reportgen.config.project import PROJECT_FILE
from reportgen.config.settings import CoverOptions, Settings
from reportgen.errors import ReportgenError
from reportgen.process import interrupt_main_thread
from reportgen.render.drafts import RenderLog
from reportgen.render.pdf import load_weasyprint

POLL_SECONDS = 0.1

Stamps = dict[Path, tuple[int, int]]


def stamp(paths: Iterable[Path | None]) -> Stamps:
    """The time and size of each of these files that exists."""
    stamps = {}
    for path in filter(None, paths):
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


@contextmanager
def abandoned_if(is_outdated: Callable[[], bool]) -> Iterator[None]:
    """Stop the block as Ctrl-C would, and carry on after it, as soon as its work is no longer wanted."""
    finished, abandoned = threading.Event(), threading.Event()

    def look_out() -> None:
        while not finished.wait(POLL_SECONDS):
            if is_outdated():
                abandoned.set()
                interrupt_main_thread()
                return

    lookout = threading.Thread(target=look_out, daemon=True)
    try:
        try:
            lookout.start()
            yield
        finally:
            finished.set()
            lookout.join()
    except KeyboardInterrupt:
        if not abandoned.is_set():
            raise


class Watcher:
    """Builds again and again. It keeps the analysis and its figures for as long as only the wording changes."""

    def __init__(self, read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
        self._read_settings, self._source, self._force = read_settings, source, force
        self._analysed: tuple[object, Build] | None = None
        self._log = RenderLog()
        self._seen_inputs: Stamps = {}
        self._seen_pictures: dict[Path, Stamps] = {}

    def has_changes(self) -> bool:
        """Whether a file has changed since the last build began."""
        for picture in list(self._log.pictures):  # A picture is known only once a rendering has looked for it.
            now = stamp([picture])
            if self._seen_pictures.setdefault(picture, now) != now:
                return True
        return self._stamp_inputs() != self._seen_inputs

    def build(self) -> None:
        """The PDF is slow to make. So the page is written first without it, and a new edit does not wait for it."""
        self._seen_inputs = self._stamp_inputs()
        self._seen_pictures = {picture: stamp([picture]) for picture in self._log.pictures}
        settings = self._read_settings()
        print_template_notes(settings)
        build = self._analyse(settings)
        if {"html", "pdf"} <= set(build.formats):
            page_first = build.with_settings(format=tuple(name for name in build.formats if name != "pdf"))
            print_saved(page_first.save(self._log, self._force))
            load_weasyprint()  # An import must not be abandoned halfway.
            with abandoned_if(self.has_changes):
                print_saved(build.save(self._log, self._force))
        else:
            print_saved(build.save(self._log, self._force))

    def _stamp_inputs(self) -> Stamps:
        """The settings are read each time, since they may come to name other files, such as a new templates folder."""
        paths = [PROJECT_FILE, self._source]
        with suppress(ReportgenError, OSError):  # The build reports what is wrong.
            paths += input_files(self._read_settings())
        return stamp(paths)

    def _analyse(self, settings: Settings) -> Build:
        """Reuse the last analysis, unless an input file, or an option other than the cover's, has changed."""
        without_cover = replace(settings, **vars(CoverOptions()))
        causes = without_cover, stamp([settings.table, settings.test, settings.code])
        if not self._analysed or self._analysed[0] != causes:
            with progress_line() as progress:
                self._analysed = causes, analyse(settings, progress=progress)
            print_summary(self._analysed[1])
            self._log.drawings.clear()
        return replace(self._analysed[1], settings=settings)


def keep_building(read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
    """Build, wait for a change, and start again, until Ctrl-C. A mistake is printed, and the loop goes on."""
    watcher = Watcher(read_settings, source, force)
    with suppress(KeyboardInterrupt):
        while True:
            try:
                watcher.build()
            except ReportgenError as error:
                print_error(error)
            if not watcher.has_changes():
                print("Watching for changes. Ctrl-C stops.", flush=True)
            while not watcher.has_changes():
                time.sleep(POLL_SECONDS)
