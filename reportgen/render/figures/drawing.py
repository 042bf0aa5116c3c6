"""A finished panel as SVG, in the forms that the page and the PDF need. This module does not load matplotlib."""

import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

from reportgen.render.markup.assets import data_url

FONT_FAMILY = "Source Sans 3"
INK, MUTED, GRID, PAPER, BLUE = "#2c3e50", "#5d6b79", "#dfe4e9", "#ffffff", "#0072b2"
ORANGE, RED, GREEN, PINK = "#e69f00", "#d55e00", "#009e73", "#cc79a7"
# The first six follow Okabe and Ito, for colour-blind readers. The six dash patterns then repeat, so each later colour
# is chosen to be far from the earlier one that has the same dashes.
COLOURS = (INK, RED, BLUE, GREEN, PINK, ORANGE, "#94a11c", "#8f63d2", "#a8713a", "#d6336c", "#15aabf", "#87919b")
# The colours that change with the theme, each with its variable in screen.css.
THEMED = {INK: "ink", "#000000": "ink", MUTED: "muted", GRID: "rule", PAPER: "paper", BLUE: "blue"}
NEEDLESS_DECIMALS = re.compile(r"(?<=\.\d\d)\d+")  # A hundredth of a point is precise enough.
LINE_POINTS = 470  # the width of the PDF's text
SMALLEST_TEXT = 10  # pixels: the page never shrinks a panel's text below this
MOST_ZOOM = 1.6  # pixels to a point: the page never enlarges a panel beyond its size on a desktop


def parse_svg(svg: str) -> Element:
    """Parse an SVG and drop its namespaces, which HTML does not write."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
    return root


def read_style(element: Element) -> dict[str, str]:
    """Return the declarations of an element's `style` attribute, by property."""
    declarations = (declaration.partition(":") for declaration in element.get("style", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in declarations if value}


def strip_invisible(element: Element) -> list[Element]:
    """Remove what matplotlib writes and nobody sees. Return the element, or its children if it only wraps them."""
    element.tail = None
    if len(element):
        element.text = None
    element[:] = [kept for child in element for kept in strip_invisible(child)]
    if element.tag == "path":
        element.set("d", " ".join(NEEDLESS_DECIMALS.sub("", element.get("d", "")).split()))
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    if element.tag == "g" and element.get("id") != "frame":
        element.attrib.pop("id", None)
    is_wrapper = element.tag == "g" and not element.attrib
    if is_wrapper or element.tag == "style":  # matplotlib's rule for * would apply to the whole page
        return list(element)
    return [] if element.tag == "defs" and not len(element) else [element]


def to_theme_colour(colour: str) -> str:
    """Write a colour in CSS so that it follows the page's light or dark theme."""
    return f"var(--{THEMED[colour]}, {colour})" if colour in THEMED else colour


def prepare_for_embedding(panel: Element, number: int, recolour: Callable[[str], str] = str) -> None:
    """Edit a panel so that it can lie in one document with others.

    Its ids get its `number` as a prefix, so that they stay unique. It inherits the document's font, and each value of
    its styles goes through `recolour`.
    """
    prefix = f"p{number}-"
    for element in panel.iter():
        for name, value in element.items():
            if name == "id":
                element.set(name, prefix + value)
            elif name == "href" and value.startswith("#"):
                element.set(name, f"#{prefix}{value[1:]}")
            else:
                element.set(name, value.replace("url(#", f"url(#{prefix}"))
        if style := read_style(element):
            if style.get("font-family") == f"'{FONT_FAMILY}'":
                del style["font-family"]
            element.set("style", "; ".join(f"{name}: {recolour(value)}" for name, value in style.items()))


@dataclass(frozen=True)
class Drawing:
    """A panel, as the `plot` macro gets it."""

    svg: str
    width: float  # points

    @classmethod
    def from_svg(cls, svg: str) -> "Drawing":
        [root] = strip_invisible(parse_svg(svg))
        root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "stroke-linejoin": "round"}
        return cls(ElementTree.tostring(root, encoding="unicode"), float(root.attrib["viewBox"].split()[2]))

    @property
    def share(self) -> float:
        """The percentage of a line that the panel takes."""
        return round(100 * self.width / LINE_POINTS, 1)

    @property
    def url(self) -> str:
        return data_url(self.svg.encode(), "image/svg+xml")

    def inline(self, number: int, alt: Markup) -> Markup:
        """Return the <svg> for the page, with a minimum width that keeps its text legible.

        `number` must differ for each panel of the page, and `alt` is the alternative text.
        """
        root = parse_svg(self.svg)
        prepare_for_embedding(root, number, recolour=to_theme_colour)
        smallest = min(map(float, re.findall(r"font-size: ([\d.]+)px", self.svg)), default=SMALLEST_TEXT)
        min_width = math.ceil(self.width * SMALLEST_TEXT / smallest)
        root.attrib = {
            "role": "img",
            "aria-label": html.unescape(str(alt)),
            "viewBox": root.attrib["viewBox"],
            "class": "panel",
            "style": f"width: {self.share}%; min-width: {min_width}px; max-width: {self.width * MOST_ZOOM:.0f}px",
        }
        return Markup(ElementTree.tostring(root, encoding="unicode"))
