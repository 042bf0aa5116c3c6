"""Measuring a figure's words, and breaking them into lines. All lengths are in points."""

import re
from collections.abc import Sequence
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from reportgen.render.figures.style import FONT_FILE, FONT_SIZE
from reportgen.render.names import shorten_apart

UNBROKEN = re.compile(r"[^ _]*[ _]+|[^ _]+")  # a line may break after a space or an underscore
NARROWEST_LETTER = 2  # points, which bounds how many characters a line can hold


@lru_cache(maxsize=4096)
def measure(text: str) -> float:
    """Return the width of one line of text in the figures' font."""
    font = FontProperties(fname=FONT_FILE, size=FONT_SIZE)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] if text else 0


def wrap(text: str, room: float) -> list[str]:
    """Break text into lines no wider than `room`. A word that is too wide by itself is cut between two letters."""
    if measure(text) <= room:
        return [text] if text else []
    lines = [""]
    for word in UNBROKEN.findall(text):
        for piece in [word] if measure(word.rstrip(" ")) <= room else list(word):
            if lines[-1] and measure((lines[-1] + piece).rstrip(" ")) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip(" ") for line in lines]


def wrap_apart(texts: Sequence[str], room: float, most_lines: int) -> list[list[str]]:
    """Return the lines of each text, wrapped to the width `room`.

    If one would take more than `most_lines`, the texts are shortened by a tenth at a time, in a way that keeps them
    distinct, until all fit.
    """
    length = min(max(map(len, texts), default=0), int(most_lines * room / NARROWEST_LETTER))
    while True:
        wrapped = [wrap(text, room) for text in shorten_apart(texts, length)]
        if length <= 1 or all(len(lines) <= most_lines for lines in wrapped):
            return wrapped
        length = int(0.9 * length)
