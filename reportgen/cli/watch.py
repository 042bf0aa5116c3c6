"""`build --watch`: build again whenever an input changes."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import watchfiles

from reportgen.build import Build, analyse
from reportgen.cli.summary import print_summary
from reportgen.cli.terminal import print_error, print_note, print_saved, progress_line
from reportgen.config.project import PROJECT_FILE
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import ReportgenError
from reportgen.render.page import Drawings, Renderer
from reportgen.render.pdf import load_weasyprint
from reportgen.render.templating.folders import templates_in
from reportgen.render.templating.sources import input_files

# A change to these options alone calls for no new analysis.
LOOKS = ("title", "subtitle", "author", "date", "description", "provenance", "accent", "logo", "listings", "templates")

Stamp = tuple[int, int] | None  # None for a file that is not there


def stamps(paths: Iterable[Path | None]) -> dict[Path, Stamp]:
    found: dict[Path, Stamp] = {}
    for path in filter(None, paths):
        found[path] = None
        with suppress(OSError):
            status = path.stat()
            found[path] = status.st_mtime_ns, status.st_size
    return found


class Inputs:
    """The files that builds have read or looked for, as they were just before the last one read them."""

    def __init__(self, *paths: Path | None) -> None:
        self.templates: Path | None = None
        self._seen = stamps(paths)

    def follow(self, paths: Iterable[Path | None]) -> None:
        self._seen = stamps(paths) | self._seen

    def mark_as_seen(self) -> None:
        self._seen = self._now()

    def changed(self) -> bool:
        return self._now() != self._seen

    def wait(self, until: threading.Event | None = None) -> None:
        """Return as soon as one changes."""
        if self.changed():
            return
        # Their folders are watched, since editors save by renaming and a file may be yet to come.
        folders = {path.absolute().parent for path in self._seen}
        events = watchfiles.watch(
            *filter(Path.is_dir, folders),
            watch_filter=None,
            recursive=False,
            ignore_permission_denied=True,
            stop_event=until,
            step=20,
            debounce=200,
            # A new folder or a network drive sends no event, so look anyway now and then.
            rust_timeout=500,
            yield_on_timeout=True,
        )
        for _ in events:
            if self.changed():
                return

    def _now(self) -> dict[Path, Stamp]:
        return stamps([*self._seen, *templates_in(self.templates)])


@dataclass(frozen=True)
class AwaitedPdf:
    build: Build
    other_files: dict[str, bytes]
    pdf: Future[bytes]


class Watcher:
    """Keeps the analysis and the figures for as long as only the text changes.

    The page does not wait for the slower PDF. It is written without its link to it, and again once the PDF is there.
    """

    def __init__(self, read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
        self.inputs = Inputs(PROJECT_FILE, source)
        self.awaited: AwaitedPdf | None = None
        self._pdf_path: Path | None = None  # while the page is ahead of it
        self._read_settings, self._force = read_settings, force
        self._analysed: tuple[object, Build] | None = None
        self._drawings: Drawings = {}
        self._printer = ThreadPoolExecutor(1)
        self._last_whole: tuple[Build, dict[str, bytes]] | None = None

    def build(self) -> None:
        self.inputs.mark_as_seen()
        settings = self._read_settings()
        self.inputs.templates = settings.templates
        self.inputs.follow([settings.logo, *input_files(settings), *templates_in(settings.templates)])
        build, renderer = self._analysis(settings), Renderer(settings, self._drawings)
        try:
            if {"html", "pdf"} <= set(build.formats):
                self._save_page_and_start_pdf(build, renderer)
            else:
                self._save_whole(build, build.all_files(renderer))
        finally:
            self.inputs.follow(renderer.looked_for)

    def wait_for_pdf(self) -> None:
        """Save it, unless an input changes first."""
        if self.awaited:
            done = threading.Event()
            self.awaited.pdf.add_done_callback(lambda _: done.set())
            self.inputs.wait(until=done)
            if done.is_set():
                self._save_pdf(self.awaited)

    def finish(self) -> None:
        """Do not leave the page without its PDF, or not in silence."""
        if self.awaited or self._lacks_pdf():
            print("Finishing the PDF. Ctrl-C again stops at once.", flush=True)
            with surviving_mistakes():
                if not self.awaited:
                    self.build()
                if self.awaited:
                    self._save_pdf(self.awaited)
        if self._lacks_pdf():
            print_note("the page is left without its PDF. Build again to have it.")

    def _lacks_pdf(self) -> bool:
        return self._pdf_path is not None and not self._pdf_path.exists()

    def _save_pdf(self, awaited: AwaitedPdf) -> None:
        try:
            self._save_whole(awaited.build, awaited.other_files | {FILE_NAMES["pdf"]: awaited.pdf.result()})
        except ReportgenError:
            self.awaited = None
            if self._last_whole:
                self._save_whole(*self._last_whole)
                print_note("the PDF failed, so the last whole report is back in place.")
            raise

    def _save_page_and_start_pdf(self, build: Build, renderer: Renderer) -> None:
        load_weasyprint()
        formats = tuple(name for name in build.formats if name != "pdf")
        without_pdf = replace(build, settings=replace(build.settings, format=formats))
        if self._last_whole:  # else there would be nothing to put back, should the PDF fail
            self._pdf_path = build.settings.out / FILE_NAMES["pdf"]
            self._save(without_pdf, without_pdf.all_files(renderer))
        other_files = without_pdf.all_files(renderer, build.beside())
        markup = renderer.text(build.document, "pdf", ())
        pdf = self._printer.submit(renderer.finish, build.document, "pdf", markup)
        self.awaited = AwaitedPdf(build, other_files, pdf)

    def _save_whole(self, build: Build, files: dict[str, bytes]) -> None:
        self._save(build, files)
        self._last_whole, self._pdf_path = (build, files), None

    def _save(self, build: Build, files: dict[str, bytes]) -> None:
        if self.awaited:  # it belongs to these files, or to older ones
            self.awaited.pdf.cancel()
            self.awaited = None
        print_saved(build.save(files, self._force))

    def _analysis(self, settings: Settings) -> Build:
        options = {name: value for name, value in vars(settings).items() if name not in LOOKS}
        key = options, stamps([settings.table, settings.test, settings.code])
        if not self._analysed or self._analysed[0] != key:
            with progress_line() as progress:
                self._analysed = key, analyse(settings, progress=progress)
            print_summary(self._analysed[1])
            self._drawings.clear()
        return replace(self._analysed[1], settings=settings)


@contextmanager
def surviving_mistakes() -> Iterator[None]:
    try:
        yield
    except ReportgenError as error:
        print_error(error)


def keep_building(read_settings: Callable[[], Settings], source: Path | None, force: bool) -> None:
    watcher = Watcher(read_settings, source, force)
    with suppress(KeyboardInterrupt):
        while True:
            with surviving_mistakes():
                watcher.build()
            with surviving_mistakes():
                watcher.wait_for_pdf()
            if not watcher.awaited:
                print("Watching for changes. Ctrl-C stops.", flush=True)
                watcher.inputs.wait()
    watcher.finish()
