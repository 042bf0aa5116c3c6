"""Text as people save and type it."""

import re
import unicodedata
from pathlib import Path

from reportgen import limits
from reportgen.errors import ReportgenError

# Joiners mean something in Arabic and Indic scripts and in emoji, so they stay there.
INVISIBLE = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|(?<![^\0-\u05ff])[\u200c\u200d]"
)
MAYBE_GARBLED = re.compile("Ã|[Â-ô][^\\0-\\x7fÀ-ÿ]")  # such as Ã© for é; ftfy is too slow to import for every accent
ACCENTS = re.compile("[\u0300-\u036f]")
AS_TYPED = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'") | dict.fromkeys("‐‑–—−", "-") | {"œ": "oe", "æ": "ae"})


def read_bytes(path: Path, error: type[ReportgenError]) -> bytes:
    try:
        limits.FILE_BYTES.enforce(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as cause:
        raise error(f"Cannot read {str(path)!r}: {cause.strerror}. Check the path.") from cause


def decode(data: bytes, name: str, error: type[ReportgenError]) -> str:
    from ftfy import guess_bytes

    try:
        return guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as cause:
        raise error(f"{name} starts as UTF-16 text but is damaged or cut short. Save it again as UTF-8.") from cause


def read_text(path: Path, error: type[ReportgenError]) -> str:
    return re.sub(r"\r\n?", "\n", decode(read_bytes(path, error), str(path), error))


def tidy(text: str) -> str:
    """Remove the differences that nobody meant: spacing, invisible characters, and how accents are encoded."""
    if text.isascii():
        return " ".join(text.split())
    if MAYBE_GARBLED.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def caseless(text: str) -> str:
    return unicodedata.normalize("NFC", tidy(text).casefold())


def name_key(name: str) -> str:
    """What a column's name is known by, when a user types it: case, accents and the kind of apostrophe aside."""
    return ACCENTS.sub("", unicodedata.normalize("NFKD", caseless(name).translate(AS_TYPED)))


def without_zero_decimals(value: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", value.strip())


def class_key(value: str) -> str:
    """Oui and OUI are one class, as are 1 and 1.0."""
    return caseless(without_zero_decimals(value))
