"""Text as people save and type it."""

import re
import unicodedata
from pathlib import Path

from reportgen import limits
from reportgen.errors import ReportgenError


def read_bytes(path: Path, error: type[ReportgenError]) -> bytes:
    try:
        limits.FILE_BYTES.enforce(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as cause:
        raise error(f"Cannot read {str(path)!r}: {cause.strerror}. Check the path.") from cause


def decode(data: bytes, name: str, error: type[ReportgenError]) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "cp1252", "utf_16"], threshold=1.0).best()
    if match is None:
        raise error(f"{name} is not text in UTF-8, Windows-1252 or UTF-16. Save it as UTF-8.")
    return str(match)


def read_text(path: Path, error: type[ReportgenError]) -> str:
    return re.sub(r"\r\n?", "\n", decode(read_bytes(path, error), str(path), error))


def tidy(text: str) -> str:
    """Remove the differences that nobody sees: spacing, and how accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def caseless(text: str) -> str:
    return tidy(text.casefold())


def name_key(name: str) -> str:
    """What a column's name is known by, when a user types it."""
    return caseless(name)


def without_zero_decimals(value: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", value.strip())


def class_key(value: str) -> str:
    """Oui and OUI are one class, as are 1 and 1.0."""
    return caseless(without_zero_decimals(value))
