"""A finished panel, as the page and the PDF each need it."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.render.assets import data_url

INK, MUTED, GRID, PAPER, BLUE = "#2c3e50", "#5d6b79", "#dfe4e9", "#ffffff", "#0072b2"
THEMED = {INK: "ink", MUTED: "muted", GRID: "rule", PAPER: "paper", BLUE: "blue"}
LINE_POINTS = 470  # the width of the PDF's text
TAG = re.compile(r"<[^>]+>")  # users' text is escaped, so it is never inside one


@dataclass(frozen=True)
class Drawing:
    svg: str

    @classmethod
    def of(cls, svg: str) -> "Drawing":
        """Drop what matplotlib writes and nobody sees."""

        def lighten(found: re.Match[str]) -> str:
            tag = re.sub(r' id="\w+_\d+"| transform="rotate\(-0 [^"]*"', "", found[0])
            return re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", tag) if tag.startswith(("<path", "<use")) else tag)

        svg = TAG.sub(lighten, re.sub(r"<defs><style.*?</defs>", "", svg))
        while (flatter := re.sub(r"<g/>|<g>(<text[^>]*>[^<]*</text>|<path[^>]*/>)?</g>", r"\1", svg)) != svg:
            svg = flatter
        return cls(svg.replace("<svg ", '<svg stroke-linejoin="round" ', 1))

    @property
    def share(self) -> float:
        """Of a line's width, in percent."""
        return round(100 * float(self.svg.partition('viewBox="')[2].split()[2]) / LINE_POINTS, 1)

    @property
    def url(self) -> str:
        return data_url(self.svg.encode(), "image/svg+xml")

    def inline(self, number: int, alt: Markup) -> Markup:
        """With ids of its own, and colours that follow the page's theme."""

        def adapt(found: re.Match[str]) -> str:
            tag = re.sub(r'( id="|href="#|url\(#)', rf"\1p{number}-", found[0])
            for colour, name in THEMED.items():
                tag = tag.replace(f": {colour}", f": var(--{name}, {colour})")
            return tag.replace("; font-family: 'Source Sans 3'", "")

        opening, _, rest = self.svg.partition(">")
        box = opening.partition('viewBox="')[2].partition('"')[0]
        start = f'<svg role="img" aria-label="{alt}" viewBox="{box}" class="panel" style="width: {self.share}%">'
        return Markup(start + TAG.sub(adapt, rest))
