"""Keeping the owner's accent colour legible."""

import colorsys

LEGIBLE = 4.8  # a contrast ratio a little above WCAG's 4.5, for tinted boxes


def channels(colour: str) -> list[int]:
    """Read #rgb or #rrggbb as three numbers from 0 to 255."""
    digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
    return list(bytes.fromhex(digits))


def luminance(rgb: list[int]) -> float:
    """The relative luminance that WCAG 2 defines, from 0 for black to 1 for white."""
    shares = [channel / 255 for channel in rgb]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def readable_on(colour: str, background: str) -> str:
    """The colour, darkened or lightened just enough for text on that background."""
    behind = luminance(channels(background)) + 0.05
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in channels(colour)))
    goal = 0 if behind > 0.5 else 1  # black on a light background, white on a dark one
    for step in range(41):
        shade = colorsys.hls_to_rgb(hue, lightness + (goal - lightness) * step / 40, saturation)
        rgb = [round(255 * channel) for channel in shade]
        front = luminance(rgb) + 0.05
        if max(front / behind, behind / front) >= LEGIBLE:
            break
    return "#" + bytes(rgb).hex()
