"""The tagged PDF, through WeasyPrint."""

import contextlib
import datetime
import io
import logging
import os
import platform
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from reportgen.config.settings import FILE_NAMES
from reportgen.errors import RenderError
from reportgen.render.folders import Folders

INSTALL_PANGO = {
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango harfbuzz-subset",
    "suse": "sudo zypper install libpango-1_0-0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango   (in an MSYS2 shell)",
}
UNDATED = datetime.date(2000, 1, 1)  # an attachment must have a date, and the clock's would change the bytes


def install_command() -> str:
    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((INSTALL_PANGO[name] for name in systems if name in INSTALL_PANGO), "install the pango package")


@cache
def load_weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints a banner before it fails
            import weasyprint
    except OSError as error:
        raise RenderError(
            f"The PDF needs the Pango library, which is missing. Install it with:\n  {install_command()}\n"
            "Meanwhile, --format html,json works without it."
        ) from error
    return weasyprint


@contextlib.contextmanager
def logged_errors_raised() -> Iterator[None]:
    """WeasyPrint only logs a picture that it cannot draw, and carries on without it."""
    log = io.StringIO()
    logger, handler = logging.getLogger("weasyprint"), logging.StreamHandler(log)
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    if first := log.getvalue().partition("\n")[0]:
        problem = first if len(first) < 240 else f"{first[:80]}…{first[-160:]}"
        raise RenderError(
            f"The PDF would be incomplete: {problem}. Check the logo, and the templates' pictures and links."
        )


@contextlib.contextmanager
def fixed_font_dates() -> Iterator[None]:
    """Without HarfBuzz's subsetter, fontTools stamps each font with the time, unless this variable gives one."""
    callers = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = callers or "0"
    try:
        yield
    finally:
        if callers is None:
            del os.environ["SOURCE_DATE_EPOCH"]


def to_pdf(html: str, folders: Folders, date: datetime.date | str, results: str | None) -> bytes:
    weasyprint = load_weasyprint()
    from urllib.request import url2pathname

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc,name-defined]
        def fetch(self, url: str, headers: object = None) -> object:
            parts = urlsplit(url if url.startswith("file:") else "")
            if parts.scheme and (parts.netloc or not folders.holds(Path(url2pathname(parts.path)))):
                raise ValueError("it is outside the project's folder and the templates folder")
            return super().fetch(url, headers)

    moment = datetime.datetime.combine(UNDATED if isinstance(date, str) else date, datetime.time(), datetime.UTC)
    attachments = [
        weasyprint.Attachment(
            string=text, name=FILE_NAMES["json"], created=moment, modified=moment, relationship="Data"
        )
        for text in filter(None, [results])
    ]
    fetcher = Fetcher(allowed_protocols=("data", "file"), fail_on_errors=True)
    try:
        with logged_errors_raised(), fixed_font_dates():
            document = weasyprint.HTML(string=html, url_fetcher=fetcher)
            pdf: bytes = document.write_pdf(pdf_variant="pdf/ua-1", attachments=attachments)
    except weasyprint.urls.FatalURLFetchingError as error:
        raise RenderError(f"The PDF loads nothing from outside the project: {str(error)[:200]}.") from error
    return pdf
