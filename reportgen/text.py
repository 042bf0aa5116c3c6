"""Reading text files, and comparing names and values as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from reportgen import limits
from reportgen.errors import ReportgenError

# Characters that show nothing. Joiners mean something in Arabic and Indic scripts and in emoji, so they are kept there.
INVISIBLE = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe\uffff]|(?<![^\0-\u05ff])[\u200c\u200d]"
)
# A sign of UTF-8 read in another encoding, such as Ã© for é. ftfy is slow to import, so it is called only on this sign.
MAYBE_GARBLED = re.compile("Ã|[Â-ô][^\\0-\\x7fÀ-ÿ]")
# Text that a spreadsheet would run as a formula, unless it is a signed number. Signs alone, such as ++, are not one.
# It may start with apostrophes, so that =a and '=a each get one more, and stay two different levels.
FORMULA = r"""(?s)^['\s]*(=.|[+@-].*[\w"])"""
SIGNED_NUMBER = r"^['\s]*[+-][\d.,]+([eE][+-]?\d+)?$"
ACCENTS = re.compile("[\u0300-\u036f]")
AS_TYPED = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'") | dict.fromkeys("‐‑–—−", "-") | {"œ": "oe", "æ": "ae"})


def read_bytes(path: Path, error: type[ReportgenError]) -> bytes:
    """Read a user's file. If it cannot be read, raise `error` with a message for the user."""
    try:
        limits.FILE_BYTES.enforce(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as cause:
        raise error(f"Cannot read {str(path)!r}: {cause.strerror}. Check the path.") from cause


def decode(data: bytes, name: str, error: type[ReportgenError]) -> str:
    """Turn the bytes of the file called `name` into text, in whichever encoding ftfy finds."""
    from ftfy import guess_bytes

    try:
        return guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as cause:
        raise error(f"{name} starts as UTF-16 text but is damaged or cut short. Save it again as UTF-8.") from cause


def read_text(path: Path, error: type[ReportgenError]) -> str:
    """Read a user's text file, in any encoding and with any line endings."""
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
    """The form in which two texts are equal if they differ only by case, or by what `tidy` removes."""
    return unicodedata.normalize("NFC", tidy(text).casefold())


def name_key(name: str) -> str:
    """The form in which column names are matched: case, accents and the kind of apostrophe or dash do not count."""
    return without_accents(caseless(name).translate(AS_TYPED))


def without_accents(text: str) -> str:
    return ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def is_among(name: str, typed: Iterable[str]) -> bool:
    return name_key(name) in map(name_key, typed)


def without_zero_decimals(value: str) -> str:
    """Turn 1.0 or 1,00 into 1, and .00 as SPSS writes it into 0. Leave any other value as it is."""
    return re.sub(r"^(-?\d+)?[.,]0+$", lambda number: number[1] or "0", value.strip())


def class_key(value: str) -> str:
    """The form in which the target's values are matched, so that Oui and OUI are one class, as are 1 and 1.0."""
    return caseless(without_zero_decimals(value))
