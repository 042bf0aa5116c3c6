"""French numbers and typography, for text and figures alike."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from markupsafe import Markup, escape

NO_BREAK, NARROW = "\u00a0", "\u202f"
KEPT_SPACE = "&#32;"
SYMBOLS = str.maketrans({",": NARROW, ".": ",", "-": "−"})
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SPACING = re.compile(r"[ \n]+(?=[;!?%:»])|(?<=«)[ \n]+")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # no font draws these, and XML forbids most


class Typed(str):
    """A user's own words, which the page shows as typed."""

    def __new__(cls, text: object) -> "Typed":
        return super().__new__(cls, CONTROL.sub("", str(text)))

    def __html__(self) -> Markup:
        return Markup(SPACING.sub(KEPT_SPACE, str(escape(str(self)))))


def typeset(text: str) -> str:
    """Curl apostrophes, and tie punctuation to its word with the right space."""
    spaced = SPACING.sub(lambda gap: NARROW if text[gap.end() : gap.end() + 1] in tuple(";!?%") else NO_BREAK, text)
    return spaced.replace("'", "’")


def number(value: float, decimals: int = 3) -> str:
    return f"{value:z,.{decimals}f}".translate(SYMBOLS)


def short(value: float) -> str:
    """A setting or a round number, with the decimals that it has and no more."""
    exact = Decimal(f"{value:.14g}").normalize()  # without the noise of a product such as 100 * 0.7
    if value and not 1e-6 <= abs(value) < 1e15:
        return significant(value, len(exact.as_tuple().digits))
    return f"{exact:z,f}".translate(SYMBOLS)


def aligned(values: Sequence[float]) -> list[str]:
    """Round numbers, such as an axis's, all with the same decimals."""
    texts = [short(value) for value in values]
    if any("×" in text for text in texts):
        return texts
    decimals = max((len(text.partition(",")[2]) for text in texts), default=0)
    return [number(value, decimals) for value in values]


def significant(value: float, digits: int = 3) -> str:
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if -4 <= int(power) < 9:
        return number(value, max(digits - 1 - int(power), 0) if value else 0)
    return f"{mantissa.translate(SYMBOLS)}{NO_BREAK}×{NO_BREAK}10{str(int(power)).translate(SUPERSCRIPTS)}"


def odds(value: float, like: float | None = None) -> str:
    """A ratio, with the digits that tell it from 1, or that tell `like` from 1."""
    gap = abs((like or value) - 1) or 1
    return number(value, min(max(1 - math.floor(math.log10(gap)), 3), 8)) if 0.1 <= value < 10 else significant(value)


def ratio(value: float, bounds: Sequence[float] | None = None) -> str:
    """With two decimals, or more if its interval is too narrow for them or would seem to end at 1."""
    if not 0.1 <= value < 10:
        return significant(value, 2 if value < 1 else 3)
    width = math.log(bounds[1] / bounds[0]) if bounds and 0 < bounds[0] < bounds[1] < math.inf else 1
    decimals = min(max(1 - math.floor(math.log10(width)), 2), 8)
    return number(value, decimals + any(0 < abs(bound - 1) < 10**-decimals / 2 for bound in bounds or ()))


def percent(value: float, decimals: int = 1) -> str:
    # A share that is not quite none, or not quite all, must not read as such.
    while 0 < abs(value) < 1 and round(100 * abs(value), decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{number(100 * value, decimals)}{NARROW}%"


def p_value(value: float, prefix: bool = True) -> str:
    if value < 0.001:
        return f"p{NO_BREAK}" * prefix + f"<{NO_BREAK}0,001"
    decimals = 2 if value >= 0.1 else 4 if round(value, 3) == 0.05 else 3
    return f"p{NO_BREAK}={NO_BREAK}" * prefix + number(value, decimals)


def interval(bounds: Sequence[str]) -> str:
    return f"[{bounds[0]}{NARROW};{NO_BREAK}{bounds[1]}]"


def signed(value: float, digits: int = 3) -> str:
    """A term of a sum, after its operator."""
    return f"{'−' if value < 0 else '+'}{NO_BREAK}{significant(abs(value), digits)}"


def quartiles(median: float, bounds: Sequence[float]) -> str:
    """A median [Q1 ; Q3], all with the decimals that give three digits and tell the quartiles apart."""
    values = [median, *bounds]
    largest = max(map(abs, values)) or 1
    if not 1e-4 <= largest < 1e9:
        texts = [significant(value) for value in values]
    else:
        spread = bounds[1] - bounds[0] or largest
        decimals = min(max(2 - math.floor(math.log10(largest)), 1 - math.floor(math.log10(spread)), 0), 8)
        texts = [number(value, decimals if any(value % 1 for value in values) else 0) for value in values]
    return f"{texts[0]} {interval(texts[1:])}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """French takes the singular below two."""
    return f"{number(count, 0)}{NO_BREAK}{singular if abs(count) < 2 else plural or singular + 's'}"


def quoted(name: object) -> Markup:
    return Markup(f"«{NO_BREAK}{{}}{NO_BREAK}»").format(name)


def series(items: Iterable[object], words: Mapping[str, str]) -> Markup:
    names = [escape(item) for item in items]
    if len(names) > 2:
        names = [Markup(", ").join(names[:-1]), names[-1]]
    return Markup(" {} ").format(words["and"]).join(names)


def long_date(day: datetime.date | str, words: Mapping[str, str]) -> str:
    if isinstance(day, str):
        return Typed(day)
    return f"{words['first_day'] if day.day == 1 else day.day} {words['months'].split()[day.month - 1]} {day.year}"
