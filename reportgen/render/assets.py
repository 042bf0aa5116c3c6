"""The pictures, fonts and styles that markup loads."""

import base64
import mimetypes
import re
from collections.abc import Callable
from html import unescape
from pathlib import Path

from reportgen.errors import RenderError
from reportgen.text import read_bytes

VALUE = r"""(?:"([^"]*)"|'([^']*)'|([^)>\s]*))"""
STYLE_OR_TAG = re.compile(r"<style\b.*?</style>|<([a-z]+)\b[^>]*>", re.DOTALL | re.IGNORECASE)
ATTRIBUTE = re.compile(rf"(\s[\w:-]+\s*=\s*){VALUE}")
CSS_LINK = re.compile(rf"""(url\(\s*|@import\s*(?=["'])){VALUE}|/\*.*?\*/""", re.DOTALL | re.IGNORECASE)
LOADING_TAGS = {"img", "link", "script", "source", "video", "audio", "iframe", "embed", "object", "image"}
LOADING_ATTRIBUTES = {"src", "srcset", "poster", "data", "href"}


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def file_data_url(path: Path) -> str:
    kind = "font/woff2" if path.suffix == ".woff2" else mimetypes.guess_type(path.name)[0]
    return data_url(read_bytes(path, RenderError), kind or "application/octet-stream")


def relink(html: str, url_of: Callable[[str], str]) -> str:
    """Replace each address that the markup loads."""

    def link(found: re.Match[str], quote: str = "'") -> str:
        target = found[2] or found[3] or found[4]
        if not target or target.startswith(("data:", "#")):
            return found[0]
        return f"{found[1]}{quote}{url_of(unescape(target))}{quote}"

    def element(found: re.Match[str]) -> str:
        def attribute(pair: re.Match[str]) -> str:
            name = pair[1].strip(" \t\n=").lower()
            if name == "style":
                return CSS_LINK.sub(lambda address: link(address, quote=""), pair[0])
            return link(pair) if name in LOADING_ATTRIBUTES and found[1].lower() in LOADING_TAGS else pair[0]

        if not found[1]:
            return CSS_LINK.sub(link, found[0])
        loads = found[1].lower() in LOADING_TAGS or "url(" in found[0]
        return ATTRIBUTE.sub(attribute, found[0]) if loads else found[0]

    return STYLE_OR_TAG.sub(element, html)
