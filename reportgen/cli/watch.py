"""`build --watch`: build again whenever an input changes."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reportgen.build import Build, RenderLog, analyse, input_files
from reportgen.cli.summary import print_summary
from reportgen.cli.terminal import print_error, print_note, print_saved, progress_line
from reportgen.config.project import PROJECT_FILE
from reportgen.config.settings import CoverOptions, Settings
from reportgen.errors import ReportgenError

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


class Watcher:
    """Builds again and again. It keeps the analysis and its figures for as long as only the wording changes."""

    def __init__(self, read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
        self._read_settings, self._source, self._force = read_settings, source, force
        self._analysed: tuple[object, Build] | None = None
        self._log = RenderLog()
        self.lacks_pdf = False

    def stamp_inputs(self) -> Stamps:
        """The settings are read each time, since they may come to name other files, such as a new templates folder."""
        paths = [PROJECT_FILE, self._source]
        with suppress(ReportgenError, OSError):  # The build reports what is wrong.
            paths += input_files(self._read_settings())
        return stamp(paths)

    def stamp_pictures(self) -> Stamps:
        return stamp(self._log.pictures)

    def build(self, settings: Settings) -> None:
        """The PDF is slow to make. So the page is written first without it, and again with its link to it."""
        build = self._analyse(settings)
        if {"html", "pdf"} <= set(build.formats):
            self._save(build.with_settings(format=tuple(name for name in build.formats if name != "pdf")))
        self._save(build)

    def _save(self, build: Build) -> None:
        saved = build.save(self._log, self._force)
        has_pdf = any(path.suffix == ".pdf" for path in saved.written + saved.kept)
        lost_pdf = any(path.suffix == ".pdf" for path in saved.removed)
        self.lacks_pdf = (self.lacks_pdf or lost_pdf) and not has_pdf
        print_saved(saved)

    def _analyse(self, settings: Settings) -> Build:
        without_cover = replace(settings, **vars(CoverOptions()))
        causes = without_cover, stamp([settings.table, settings.test, settings.code])
        if not self._analysed or self._analysed[0] != causes:
            with progress_line() as progress:
                self._analysed = causes, analyse(settings, progress=progress)
            print_summary(self._analysed[1])
            self._log.drawings.clear()
        return replace(self._analysed[1], settings=settings)


def keep_building(
    read_settings: Callable[[], Settings], print_notes: Callable[[Settings], None], source: Path | None, force: bool
) -> None:
    """Build, wait for a change, and start again, until Ctrl-C. A mistake is printed, and the loop goes on."""
    watcher = Watcher(read_settings, source, force)
    with suppress(KeyboardInterrupt):
        while True:
            # Stamps are taken before the build, so that an edit made during it calls for another.
            inputs, pictures = watcher.stamp_inputs(), watcher.stamp_pictures()
            try:
                settings = read_settings()
                print_notes(settings)
                watcher.build(settings)
            except ReportgenError as error:
                print_error(error)
            pictures = watcher.stamp_pictures() | pictures
            print("Watching for changes. Ctrl-C stops.", flush=True)
            while (watcher.stamp_inputs(), watcher.stamp_pictures()) == (inputs, pictures):
                time.sleep(POLL_SECONDS)
    if watcher.lacks_pdf:
        print_note("the page is left without its PDF. Build again to have it.")
