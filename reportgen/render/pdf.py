"""Printing the report's markup to a tagged PDF, with WeasyPrint."""

import contextlib
import datetime
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.config.settings import FILE_NAMES
from reportgen.errors import RenderError, listed
from reportgen.render.markup.assets import ASSET_SCHEME, Assets
from reportgen.render.mistakes import NOTES
from reportgen.render.names import cut_middle

INSTALL_PANGO = """\
  Debian, Ubuntu: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Other Linux:    the pango package
  macOS:          brew install pango   (for the same processor as Python: both arm64, or both x86_64)
  Windows:        pacman -S mingw-w64-ucrt-x86_64-pango   (in an MSYS2 shell)"""
# Where ctypes looks on macOS. Its default lacks the first, which is Homebrew's on Apple Silicon.
MAC_LIBRARIES = "/opt/homebrew/lib:/usr/local/lib:/usr/lib"
LONGEST_MESSAGE = 320  # characters
UNDATED = datetime.date(2000, 1, 1)  # an attachment must have a date, and the clock's would change the bytes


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
            f"Install it with:\n{INSTALL_PANGO}\n"
            "Meanwhile, --format html,json works without it."
        ) from error
    return weasyprint


def make_fetcher(assets: Assets) -> Any:
    """Return the URL fetcher for WeasyPrint, which loads the project's pictures and fonts and nothing else."""
    weasyprint = load_weasyprint()

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc,name-defined]
        def fetch(self, url: str, headers: object = None) -> object:
            if not url.startswith(ASSET_SCHEME):
                return super().fetch(url, headers)
            content, media_type = assets.read(url.removeprefix(ASSET_SCHEME))
            return weasyprint.urls.URLFetcherResponse(url, content, {"Content-Type": media_type})

    return Fetcher(allowed_protocols=("data",), fail_on_errors=True)


def report_logged_problems(records: Sequence[logging.LogRecord]) -> None:
    """Raise an error for a picture that WeasyPrint could not draw, and give a note for such characters."""
    characters = set()
    for record in records:
        if record.levelno >= logging.ERROR:
            # The message may quote a whole data URL, so a long one keeps only its two ends.
            problem = cut_middle(record.getMessage().partition("\n")[0], LONGEST_MESSAGE)
            raise RenderError(
                f"The PDF would be incomplete: {problem}. Check the logo, and the templates' pictures and links."
            )
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            characters.add(str(record.args[0]))
    if characters:  # The report is still written, since its numbers are right.
        NOTES.warning(
            "Note: the PDF shows a box for %s, which no font on this computer has. Install one that does, such as a "
            "Noto font, or type the text again without symbol fonts.",
            listed(f"{each} U+{ord(each):04X}" for each in sorted(characters)),
        )


def to_pdf(html: str, assets: Assets, date: datetime.date | str, results: str | None) -> bytes:
    """Lay out the markup as a PDF/UA-1 file. `results` is the text of results.json, to be attached to it."""
    weasyprint = load_weasyprint()
    attachments = []
    if results:
        moment = datetime.datetime.combine(UNDATED if isinstance(date, str) else date, datetime.time(), datetime.UTC)
        about = {"name": FILE_NAMES["json"], "created": moment, "modified": moment, "relationship": "Data"}
        attachments.append(weasyprint.Attachment(string=results, **about))
    fonts = weasyprint.text.fonts.FontConfiguration()
    log = BufferingHandler(capacity=sys.maxsize)  # when WeasyPrint cannot draw something, it only logs that
    weasyprint.LOGGER.addHandler(log)
    try:
        # Without HarfBuzz's subsetter, fontTools stamps each font with the time, unless this variable gives one.
        with default_environment_variable("SOURCE_DATE_EPOCH", "0"):
            document = weasyprint.HTML(string=html, url_fetcher=make_fetcher(assets))
            # The hints are attributes such as a picture's `width` and a list's `start`, which a browser obeys too.
            pdf: bytes = document.write_pdf(
                font_config=fonts, presentational_hints=True, pdf_variant="pdf/ua-1", attachments=attachments
            )
    except weasyprint.urls.FatalURLFetchingError as error:
        raise RenderError(f"The PDF loads only the project's pictures and fonts: {str(error)[:200]}.") from error
    except OSError as error:
        raise RenderError(
            f"The PDF needs a few megabytes in the temporary folder: {error.strerror}. "
            "Free some space, or name another folder in TMPDIR."
        ) from error
    finally:
        weasyprint.LOGGER.removeHandler(log)
        fonts.__del__()  # this removes its temporary folder, which may otherwise be left behind
    report_logged_problems(log.buffer)
    return pdf
