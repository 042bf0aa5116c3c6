"""The pictures and fonts that markup loads.

They are copied into the page and the PDF, where any reader can take them out. So a file is embedded only if its
content, whatever its name, is a picture or a font. A stylesheet cannot slip the table into the report.
"""

import base64
import io
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import tinycss2

from reportgen.errors import RenderError
from reportgen.render.folders import SHIPPED, Folders
from reportgen.render.markup.tree import Tree, as_typed, attribute
from reportgen.render.mistakes import Mistake
from reportgen.text import read_bytes

ASSET_SCHEME = "asset:"
LOADING_ELEMENTS = "[src], [srcset], [poster], object, link, image, use, feImage"
LOADING_ATTRIBUTES = ("src", "poster", "data", "href", "xlink:href")
BROWSERS_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "ICO")
SVG = "{http://www.w3.org/2000/svg}"
FONT_TYPES = {b"wOF2": "font/woff2", b"wOFF": "font/woff", b"OTTO": "font/otf", b"\0\1\0\0": "font/ttf"}  # by signature

Relinker = Callable[[str], str]  # gives the address to write in place of another


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class Assets:
    """Reads the files that markup names. `looked_for` keeps each of the user's paths that was tried, found or not."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.looked_for: set[Path] = set()

    def embed(self, tree: Tree, with_fonts: bool = True) -> None:
        """Replace each address with the file's content.

        Fonts are large and slow to parse as text, so the PDF does without, and asks for each by an ASSET_SCHEME URL.
        """

        def new_address(address: str) -> str:
            content, media_type = self.read(address)
            if media_type.startswith("font/") and not with_fonts:
                return ASSET_SCHEME + quote(unquote(address))
            return data_url(content, media_type)

        relink(tree, new_address)

    def read(self, address: str) -> tuple[bytes, str]:
        """Return the content and the media type of a picture or a font. Any other file is a mistake."""
        path = self._find(address)
        content = read_bytes(path, RenderError)
        try:
            return content, detect_font(content, is_trusted=path.is_relative_to(SHIPPED)) or detect_picture(content)
        except ValueError as error:
            raise Mistake(address, f"{path} {error}") from error

    def _find(self, address: str) -> Path:
        for path in filter(self._folders.has_path, self._folders.list_asset_paths(address)):
            if not path.is_relative_to(SHIPPED):
                self.looked_for.add(path)
            if path.is_file():
                return path.resolve()
        raise Mistake(
            address,
            f"{address!r} is not a file in the templates folder or the project's folder. "
            "A report loads nothing from elsewhere: copy the file there.",
        )


def embed_logo(logo: Path) -> str:
    """Give the logo as a data URL."""
    content = read_bytes(logo, RenderError)
    try:
        return data_url(content, detect_picture(content))
    except ValueError as error:
        raise RenderError(f"The logo {logo} {error}") from error


def detect_font(content: bytes, is_trusted: bool) -> str | None:
    """Return a font's media type, or None for another file.

    For a trusted file, such as a shipped one, the first four bytes are enough. Any other must open as a font.
    """
    media_type = FONT_TYPES.get(content[:4])
    if media_type and not is_trusted:
        from fontTools.ttLib import TTFont

        try:
            TTFont(io.BytesIO(content)).getBestCmap()
        except Exception:  # fontTools raises another kind of error for each damaged table
            return None
    return media_type


@lru_cache(maxsize=8)
def detect_picture(content: bytes) -> str:
    """Give a picture's media type. For another file, raise a ValueError whose text follows the file's name."""
    if media_type := detect_bitmap(content):
        return media_type
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError):  # the last two are for an unknown encoding
        root = None
    if root is None or root.tag != f"{SVG}svg":
        raise ValueError(
            "is damaged, or is not a picture. Save it again as PNG, JPEG or SVG: only pictures and fonts are embedded."
        )
    refuse_linked_files(root)
    return "image/svg+xml"


def detect_bitmap(content: bytes) -> str | None:
    """Decode a picture in full, and give its media type. Return None if that fails."""
    from PIL import Image, ImageFile

    # Importing WeasyPrint makes Pillow accept a picture that is cut short, so that setting is undone for a moment.
    callers_setting, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        Image.init()
        picture = Image.open(io.BytesIO(content), formats=[name for name in BROWSERS_FORMATS if name in Image.OPEN])
        picture.load()
    except Exception:  # each decoder raises errors of other kinds
        return None
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = callers_setting
    # A camera's JPEG may hold a second picture, and Pillow then calls it MPO.
    return "image/jpeg" if picture.format == "MPO" else picture.get_format_mimetype()


def refuse_linked_files(svg: ElementTree.Element) -> None:
    """Raise a ValueError if an SVG loads other files.

    A browser would leave them out of the page, and nothing has checked that they are pictures.
    """

    def refuse(address: str) -> NoReturn:
        raise ValueError(f"loads another file, {address[:200]!r}. Save it again with its pictures and fonts inside.")

    for element in svg.iter():
        for name, value in element.items():
            if name.endswith("href") and element.tag != f"{SVG}a" and is_file_address(value):
                refuse(value)
            if "url(" in value.lower():
                relink_css(value, refuse)
        if element.tag == f"{SVG}style":
            relink_css(element.text or "", refuse)


def relink(tree: Tree, new_address: Relinker) -> None:
    """Replace each address that the markup loads, in its attributes and in its CSS."""
    for element in tree.css(LOADING_ELEMENTS):
        for name in LOADING_ATTRIBUTES:
            if is_file_address(address := attribute(element, name)):
                element.attrs[name] = new_address(as_typed(address).strip())
        if is_file_address(choices := attribute(element, "srcset")):
            pairs = (choice.strip().partition(" ") for choice in choices.split(","))
            element.attrs["srcset"] = ", ".join(f"{new_address(address)} {size}" for address, _, size in pairs)
    for element in tree.css('[style*="url(" i]'):
        element.attrs["style"] = relink_css(as_typed(attribute(element, "style")), new_address)
    for element in tree.css("style"):
        if css := element.first_child:
            css.replace_with(relink_css(css.text(), new_address))


def is_file_address(address: str) -> bool:
    """Tell whether an address names a file, unlike a data: URL or an #id in the document."""
    return bool(address) and not address.lstrip().startswith(("data:", "#"))


def relink_css(css: str, new_address: Relinker) -> str:
    """Return the CSS with each address that it loads replaced by what `new_address` gives for it."""
    tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
    relink_tokens(tokens, new_address)
    return str(tinycss2.serialize(tokens))


def relink_tokens(tokens: Iterable[Any], new_address: Relinker, expects_address: bool = False) -> None:
    """Replace the addresses among CSS tokens. A string is an address only inside url(), or after @import."""
    for token in tokens:
        if token.type == "url" and is_file_address(token.value):
            token.representation = f'url("{new_address(token.value)}")'
        elif token.type == "string" and expects_address and is_file_address(token.value):
            token.representation = f'"{new_address(token.value)}"'
        elif token.type == "function":
            relink_tokens(token.arguments, new_address, expects_address=token.lower_name == "url")
        elif token.type.endswith("block"):
            relink_tokens(token.content, new_address)
        if token.type != "whitespace":
            expects_address = token.type == "at-keyword" and token.lower_value == "import"
