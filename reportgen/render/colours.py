"""Keeping the user's accent colour legible."""

from collections.abc import Sequence

from tinycss2.color3 import parse_color

MIN_CONTRAST = 4.8  # WCAG asks for 4.5. The excess keeps text legible in boxes, whose background is tinted.


def luminance(rgb: Sequence[float]) -> float:
    """Return the relative luminance that WCAG 2 defines, from 0 for black to 1 for white."""
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def readable_on(colour: str, background: str) -> str:
    """Return the colour as #rrggbb, darkened or lightened just enough to be read as text on that background."""
    # WCAG's contrast is the ratio of two luminances, each plus 0.05.
    background_level = luminance(parse_color(background)[:3]) + 0.05
    goal = 0 if background_level > 0.5 else 1  # black on a light background, white on a dark one
    for step in range(41):  # from the colour itself to the goal, in steps of 2.5 %
        rgb = [round(255 * (channel + (goal - channel) * step / 40)) for channel in parse_color(colour)[:3]]
        text_level = luminance([channel / 255 for channel in rgb]) + 0.05
        if max(text_level / background_level, background_level / text_level) >= MIN_CONTRAST:
            break
    return "#" + bytes(rgb).hex()
