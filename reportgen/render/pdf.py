"""Printing the report's markup to a tagged PDF, with WeasyPrint."""

import contextlib
import datetime
import io
import logging
import os
import platform
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePath
from typing import Any, TypeVar
from urllib.parse import unquote

from reportgen.config.settings import FILE_NAMES
from reportgen.errors import RenderError
from reportgen.render.folders import SHIPPED, Folders
from reportgen.render.markup.assets import detect_font
from reportgen.render.mistakes import warn_of_missing_characters

INSTALL_PANGO = {
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0",
    "darwin": "brew install pango   (for the same processor as Python: both arm64, or both x86_64)",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango   (in an MSYS2 shell)",
}
# Where ctypes looks on macOS. Its default lacks the first, which is Homebrew's on Apple Silicon.
MAC_LIBRARIES = "/opt/homebrew/lib:/usr/local/lib:/usr/lib"
UNDATED = datetime.date(2000, 1, 1)  # an attachment must have a date, and the clock's would change the bytes

AnyPath = TypeVar("AnyPath", bound=PurePath)


def suggest_install_command() -> str:
    """Return the command that installs Pango on this system."""
    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((INSTALL_PANGO[name] for name in systems if name in INSTALL_PANGO), "install the pango package")


@contextlib.contextmanager
def default_environment_variable(variable: str, value: str) -> Iterator[None]:
    """A context manager that sets an environment variable, unless it is set already."""
    is_ours = variable not in os.environ
    os.environ.setdefault(variable, value)
    try:
        yield
    finally:
        if is_ours:
            os.environ.pop(variable, None)


@cache
def load_weasyprint() -> Any:
    """Import WeasyPrint. It is slow to load and needs the system's Pango, so only a PDF calls for it."""
    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),  # it prints a banner before it fails
            default_environment_variable("DYLD_FALLBACK_LIBRARY_PATH", MAC_LIBRARIES),
        ):
            import weasyprint
    except OSError as error:
        raise RenderError(
            f"The PDF needs the Pango library, which did not load: {error}\n"
            f"Install it with:\n  {suggest_install_command()}\n"
            "Meanwhile, --format html,json works without it."
        ) from error
    return weasyprint


class LogCollector(logging.Handler):
    """Collects WeasyPrint's log. When it cannot draw a picture or a character, it only logs that, and goes on."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._errors: list[str] = []
        self._characters: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            self._errors.append(record.getMessage().partition("\n")[0])
        elif str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            self._characters.add(str(record.args[0]))

    def report(self) -> None:
        """Raise an error for a missing picture, and give a note for missing characters."""
        for error in self._errors:
            # The message may quote a whole data URL, so a long one keeps only its start and its end.
            problem = error if len(error) < 240 else f"{error[:80]}…{error[-160:]}"
            raise RenderError(
                f"The PDF would be incomplete: {problem}. Check the logo, and the templates' pictures and links."
            )
        if self._characters:
            reason = "no font on this computer has. Install one that does, such as a Noto font, and build again"
            warn_of_missing_characters("the PDF", self._characters, reason)


@contextlib.contextmanager
def reporting_logged_problems() -> Iterator[None]:
    """A context manager that reports, on leaving, the problems that WeasyPrint logged inside it."""
    logger, collector = logging.getLogger("weasyprint"), LogCollector()
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)
    collector.report()


@contextlib.contextmanager
def temporary_fonts() -> Iterator[Any]:
    """Give WeasyPrint's font configuration, then remove its temporary folder, which it may otherwise leave behind."""
    fonts = load_weasyprint().text.fonts.FontConfiguration()
    try:
        yield fonts
    finally:
        fonts.__del__()


def find_file(url: str, roots: Iterable[AnyPath]) -> AnyPath | None:
    """Give the path that a file: URL names, if it is under one of the roots.

    The URL is matched as text, because urllib refuses a network drive's file://server/…, and because merely opening
    such a path would contact that server.
    """
    for root in roots:
        if url.startswith(start := root.as_uri().rstrip("/") + "/"):
            path = root / unquote(url.removeprefix(start))
            return path if path.is_relative_to(root) else None
    return None


def make_fetcher(folders: Folders) -> Any:
    """Return the URL fetcher for WeasyPrint.

    Pictures are in the markup already, so the only files it reads are fonts.
    """
    weasyprint = load_weasyprint()

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc,name-defined]
        def fetch(self, url: str, headers: object = None) -> object:
            if (path := find_file(url, folders.roots)) and folders.has_path(path):
                content = path.read_bytes()
                if media_type := detect_font(content, is_trusted=path.resolve().is_relative_to(SHIPPED)):
                    return weasyprint.urls.URLFetcherResponse(url, content, {"Content-Type": media_type})
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols=("data",), fail_on_errors=True)


def to_pdf(html: str, folders: Folders, date: datetime.date | str, results: str | None) -> bytes:
    """Lay out the markup as a PDF/UA-1 file. `results` is the text of results.json, to be attached to it."""
    weasyprint = load_weasyprint()
    attachments = []
    if results:
        moment = datetime.datetime.combine(UNDATED if isinstance(date, str) else date, datetime.time(), datetime.UTC)
        about = {"name": FILE_NAMES["json"], "created": moment, "modified": moment, "relationship": "Data"}
        attachments.append(weasyprint.Attachment(string=results, **about))
    try:
        # Without HarfBuzz's subsetter, fontTools stamps each font with the time, unless this variable gives one.
        with (
            reporting_logged_problems(),
            default_environment_variable("SOURCE_DATE_EPOCH", "0"),
            temporary_fonts() as fonts,
        ):
            document = weasyprint.HTML(string=html, url_fetcher=make_fetcher(folders))
            pdf: bytes = document.write_pdf(font_config=fonts, pdf_variant="pdf/ua-1", attachments=attachments)
    except weasyprint.urls.FatalURLFetchingError as error:
        problem = f"The PDF loads only the project's pictures and fonts: {str(error)[:200]}."
        raise RenderError(problem) from error
    except OSError as error:
        raise RenderError(
            f"The PDF needs a few megabytes in the temporary folder: {error.strerror}. "
            "Free some space, or name another folder in TMPDIR."
        ) from error
    return pdf
