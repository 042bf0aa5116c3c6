"""The pictures, fonts and styles that markup loads."""

import base64
import io
import mimetypes
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import tinycss2

from reportgen.errors import RenderError
from reportgen.render.folders import Folders
from reportgen.render.markup.tree import Tree, as_typed, attribute
from reportgen.render.mistakes import Mistake
from reportgen.text import read_bytes

LOADING_TAGS = "img, link, script, source, video, audio, iframe, embed, object, image"
LOADING_ATTRIBUTES = ("src", "poster", "data", "href", "xlink:href")
PICTURE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
MEDIA_TYPES = PICTURE_TYPES | {".gif": "image/gif", ".webp": "image/webp", ".woff2": "font/woff2"}
BROWSERS_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "ICO")

Relinker = Callable[[str], str]


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def media_type(path: Path) -> str:
    return MEDIA_TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path.name)[0] or "application/octet-stream"


def file_data_url(path: Path) -> str:
    return data_url(read_bytes(path, RenderError), media_type(path))


def logo_url(logo: Path, folders: Folders) -> str:
    if not (logo.is_file() and folders.holds(logo)):
        raise RenderError(f"The logo {logo} must be a file in the project's folder or the templates folder.")
    if logo.suffix.lower() not in PICTURE_TYPES:
        raise RenderError(f"The logo {logo} must be a PNG, JPEG or SVG picture.")
    if not is_drawable(logo):
        raise RenderError(f"The logo {logo} is damaged, or is not a picture. Save it again as PNG, JPEG or SVG.")
    return file_data_url(logo)


class Files:
    """Finds what markup loads. `looked_for` keeps every path tried, so that a file's arrival can be awaited."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.looked_for: set[Path] = set()

    def file(self, address: str) -> Path:
        for path in filter(self._folders.holds, self._folders.places(address)):
            self.looked_for.add(path)
            if path.is_file():
                return path.resolve()
        raise Mistake(
            address,
            f"{address!r} is not a file in the templates folder or the project's folder. "
            "A report loads nothing from elsewhere: copy the file there.",
        )

    def picture(self, address: str) -> Path:
        if not is_drawable(path := self.file(address)):
            raise Mistake(address, f"{path} is damaged, or is not a picture. Save it again as PNG, JPEG or SVG.")
        return path


def is_drawable(path: Path) -> bool:
    return decodes(read_bytes(path, RenderError), is_svg=path.suffix.lower() == ".svg")


@lru_cache(maxsize=8)
def decodes(picture: bytes, is_svg: bool) -> bool:
    from PIL import Image, ImageFile

    # Importing WeasyPrint makes Pillow accept a picture that is cut short.
    callers, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        if is_svg:
            return ElementTree.fromstring(picture).tag == "{http://www.w3.org/2000/svg}svg"
        Image.open(io.BytesIO(picture), formats=BROWSERS_FORMATS).load()
    except Exception:  # each decoder has its own
        return False
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = callers
    return True


def relink(tree: Tree, picture_url: Relinker, file_url: Relinker) -> None:
    """Replace each address that the markup loads."""
    for element in tree.css(LOADING_TAGS):
        url_of = picture_url if element.tag in ("img", "image") else file_url
        for name in LOADING_ATTRIBUTES:
            if is_file(address := attribute(element, name)):
                element.attrs[name] = url_of(as_typed(address).strip())
        if (choices := attribute(element, "srcset")) and is_file(choices):
            pairs = (choice.strip().partition(" ") for choice in choices.split(","))
            element.attrs["srcset"] = ", ".join(f"{picture_url(address)} {size}" for address, _, size in pairs)
    for element in tree.css('[style*="url(" i]'):
        element.attrs["style"] = relink_css(as_typed(attribute(element, "style")), file_url)
    for element in tree.css("style"):
        if css := element.first_child:
            css.replace_with(relink_css(css.text(), file_url))


def is_file(address: str) -> bool:
    return bool(address) and not address.lstrip().startswith(("data:", "#"))


def relink_css(css: str, url_of: Relinker) -> str:
    tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
    relink_tokens(tokens, url_of)
    return str(tinycss2.serialize(tokens))


def relink_tokens(tokens: Iterable[Any], url_of: Relinker, is_address: bool = False) -> None:
    """A string is an address inside url(), or after @import."""
    for token in tokens:
        if token.type == "url" and is_file(token.value):
            token.representation = f'url("{url_of(token.value)}")'
        elif token.type == "string" and is_address and is_file(token.value):
            token.representation = f'"{url_of(token.value)}"'
        elif token.type == "function":
            relink_tokens(token.arguments, url_of, is_address=token.lower_name == "url")
        elif token.type.endswith("block"):
            relink_tokens(token.content, url_of)
        if token.type != "whitespace":
            is_address = token.type == "at-keyword" and token.lower_value == "import"
