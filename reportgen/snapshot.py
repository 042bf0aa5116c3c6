"""results.json: writing it, and reading it back from itself, a page or a PDF."""

import io
import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import __version__
from reportgen.config.settings import FILE_NAMES
from reportgen.errors import CheckError
from reportgen.text import decode, read_bytes

if TYPE_CHECKING:
    from reportgen.analysis.results import Results

FORMAT_VERSION = 4
LIBRARIES = ("numpy", "pandas", "pyarrow", "scipy", "statsmodels")
REPORT_SUFFIXES = (".json", ".html", ".htm", ".pdf")
BLOCK_ID = "reportgen-results"  # The id of the <script> in which a page carries its results.

Snapshot = dict[str, Any]  # The content of a results.json, from any release.


@cache
def versions() -> dict[str, str]:
    """The version of reportgen, and of each library that affects the results."""
    from importlib.metadata import version

    return {"reportgen": __version__} | {name: version(name) for name in LIBRARIES}


def stored_fields(record: Any) -> dict[str, Any]:
    """A dataclass's fields by name, except those declared with `metadata={"stored": False}`."""
    return {each.name: getattr(record, each.name) for each in fields(record) if each.metadata.get("stored", True)}


on_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=stored_fields).encode


def indented(value: object, indent: str = "") -> str:
    """Write JSON that makes short diffs: a list of plain values takes one line, and so does each record of a list."""
    inner = indent + "  "
    if is_dataclass(value):
        value = stored_fields(value)
    if isinstance(value, dict) and value:
        lines = (f"{inner}{on_one_line(key)}: {indented(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and value and (isinstance(value[0], dict) or is_dataclass(value[0])):
        return "[\n" + ",\n".join(inner + on_one_line(item) for item in value) + f"\n{indent}]"
    return on_one_line(value)


def dumps(snapshot: Snapshot) -> str:
    return indented(snapshot) + "\n"


def to_json(results: "Results") -> str:
    """The text of results.json. The parts that this kind of report lacks are left out."""
    parts = {name: part for name, part in stored_fields(results).items() if part is not None}
    return dumps({"format_version": FORMAT_VERSION, "versions": versions(), **parts})


def attached_json(data: bytes, path: Path) -> bytes:
    """Take results.json out of the attachments of a PDF. It is empty if the PDF has none."""
    from pypdf import PdfReader

    try:
        attached = PdfReader(io.BytesIO(data)).attachments.get(FILE_NAMES["json"])
    except Exception as error:  # pypdf raises errors of every kind on a damaged file.
        raise CheckError(f"{path} is a damaged or truncated PDF ({error}). Get a whole copy.") from error
    return attached[0] if attached else b""


def embedded_json(page: str) -> str:
    """Take results.json out of the <script> block of a page. It is empty if the page has none."""
    from selectolax.lexbor import LexborHTMLParser

    block = LexborHTMLParser(page).css_first(f"script#{BLOCK_ID}")
    return block.text() if block else ""


def read_snapshot(path: Path) -> Snapshot:
    """Read the results from a results.json, a page or a PDF. The content tells which, whatever the file's name."""
    data = read_bytes(path, CheckError)
    text = decode(attached_json(data, path) if data.startswith(b"%PDF") else data, str(path), CheckError)
    if text.lstrip().startswith("<"):
        text = embedded_json(text)
    if not text:
        raise CheckError(
            f"{path} holds no reportgen results. Give a results.json, index.html or rapport.pdf that reportgen wrote "
            "(a statement has none)."
        )
    try:
        # An integer too large for a float would raise an error in the comparison, so read it as a float here.
        snapshot = json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 20 else float(digits))
    except (ValueError, RecursionError) as error:
        raise CheckError(f"{path} is truncated or is not valid JSON ({error}). Get a whole copy.") from error
    version = snapshot.get("format_version") if isinstance(snapshot, dict) else None
    if type(version) is not int or version < 1:
        raise CheckError(f"{path} has no valid format_version, so reportgen did not write it. Give a results.json.")
    if version > FORMAT_VERSION:
        raise CheckError(
            f"{path} has format_version {version}, newer than this release reads ({FORMAT_VERSION}). Upgrade reportgen."
        )
    return dict(snapshot)


def section(snapshot: Snapshot, name: str) -> dict[str, Any]:
    """A top-level part of the snapshot. It is empty if the file lacks it, as one that was edited by hand may."""
    found = snapshot.get(name)
    return found if isinstance(found, dict) else {}


def stored_format(snapshot: Snapshot) -> int:
    return int(snapshot.get("format_version", FORMAT_VERSION))


def stored_release(snapshot: Snapshot) -> object:
    """The version of reportgen that wrote the snapshot."""
    return section(snapshot, "versions").get("reportgen")
