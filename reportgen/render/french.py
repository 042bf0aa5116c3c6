"""French numbers and typography, for text and figures alike."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from markupsafe import Markup, escape

NO_BREAK, NARROW = "\u00a0", "\u202f"
KEPT_SPACE = "&#32;"  # an ordinary space, written so that French typography leaves it alone
SYMBOLS = str.maketrans({",": NARROW, ".": ",", "-": "−"})
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SPACING = re.compile(r"[ \n]+(?=[;!?%:»])|(?<=«)[ \n]+")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # no font draws these, and XML forbids most
LARGEST_RATIO = 1e6
MOST_DECIMALS = 8  # a ratio or a quartile never takes more, however close it is to its neighbour


class Typed(str):
    """A user's words, such as a column's name. French typography leaves their spaces and apostrophes as typed."""

    def __new__(cls, text: object) -> "Typed":
        return super().__new__(cls, CONTROL.sub("", str(text)))

    def __html__(self) -> Markup:
        return Markup(SPACING.sub(KEPT_SPACE, str(escape(str(self)))))


def typeset(text: str) -> str:
    """Curl apostrophes, and tie punctuation to its word with the right space."""
    spaced = SPACING.sub(
        lambda space: NARROW if text[space.end() : space.end() + 1] in tuple(";!?%") else NO_BREAK, text
    )
    return spaced.replace("'", "’")


def number(value: float, decimals: int = 3) -> str:
    """Write a number with so many decimals, as in −1 234,50."""
    return f"{value:z,.{decimals}f}".translate(SYMBOLS)


def short(value: float) -> str:
    """Write a setting or a round number with the decimals that it has, and no more.

    Under 1e-6 and from 1e15, where the zeros could not be counted, it takes a power of ten.
    """
    exact = Decimal(f"{value:.14g}").normalize()  # without the noise of a product such as 100 * 0.7
    if value and not 1e-6 <= abs(value) < 1e15:
        return significant(value, len(exact.as_tuple().digits))
    return f"{exact:z,f}".translate(SYMBOLS)


def precise(value: float, spread: float) -> str:
    """Write a variable's value with as many decimals as give its `spread` seven significant digits.

    With fewer in its knots, the printed equation would not give a probability to five digits.
    """
    return short(round(value, decimals_for(spread or 1, 7)))


def aligned(values: Sequence[float]) -> list[str]:
    """Write round numbers, such as an axis's ticks, all with the same decimals."""
    texts = [short(value) for value in values]
    if any("×" in text for text in texts):
        return texts
    decimals = max((len(text.partition(",")[2]) for text in texts), default=0)
    return [number(value, decimals) for value in values]


def significant(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, with a power of ten if it is very large or very small."""
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if -4 <= int(power) < 9:
        return number(value, max(digits - 1 - int(power), 0) if value else 0)
    return f"{mantissa.translate(SYMBOLS)}{NO_BREAK}×{NO_BREAK}10{str(int(power)).translate(SUPERSCRIPTS)}"


def decimals_for(size: float, digits: int = 2) -> int:
    """Return the number of decimals that shows a positive number with so many significant digits."""
    return digits - 1 - math.floor(math.log10(size))


def odds(value: float) -> str:
    """Write an odds ratio with enough decimals to tell it from 1. Under 0.1 and from 10, three digits are enough."""
    if not 0.1 <= value < 10:
        return significant(value)
    return number(value, min(max(decimals_for(abs(value - 1) or 1), 3), MOST_DECIMALS))


def ratio(value: float, bounds: Sequence[float] | None = None) -> str:
    """Write a ratio with two decimals, or more if its interval is too narrow for two or would seem to end at 1.

    The digits of a ratio beyond a million, either way, mean nothing, so only that limit is written.
    """
    if not 1 / LARGEST_RATIO <= value <= LARGEST_RATIO:
        return f">{NO_BREAK}10⁶" if value > 1 else f"<{NO_BREAK}10⁻⁶"
    if not 0.1 <= value < 10:
        return significant(value, 2 if value < 1 else 3)
    width = math.log(bounds[1] / bounds[0]) if bounds and 0 < bounds[0] < bounds[1] < math.inf else 1
    decimals = min(max(decimals_for(width), 2), MOST_DECIMALS)
    is_rounded_to_one = any(0 < abs(bound - 1) < 10**-decimals / 2 for bound in bounds or ())
    return number(value, decimals + 1 if is_rounded_to_one else decimals)


def percent(value: float, decimals: int = 1) -> str:
    """Write a share as a percentage. It gets more decimals if it would wrongly read as 0 % or as 100 %."""
    while 0 < abs(value) < 1 and round(100 * abs(value), decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{number(100 * value, decimals)}{NARROW}%"


def p_value(value: float, prefix: bool = True) -> str:
    """Write a p-value. One that would round to 0,050 gets a fourth decimal, to show on which side it is."""
    if value < 0.001:
        return f"p{NO_BREAK}" * prefix + f"<{NO_BREAK}0,001"
    decimals = 2 if value >= 0.1 else 4 if round(value, 3) == 0.05 else 3
    return f"p{NO_BREAK}={NO_BREAK}" * prefix + number(value, decimals)


def interval(bounds: Sequence[str]) -> str:
    return f"[{bounds[0]}{NARROW};{NO_BREAK}{bounds[1]}]"


def signed(value: float, digits: int = 3) -> str:
    """Write a term of a sum, with its + or − before it."""
    return f"{'−' if value < 0 else '+'}{NO_BREAK}{significant(abs(value), digits)}"


def quartiles(median: float, bounds: Sequence[float]) -> str:
    """Write a median [Q1 ; Q3], with enough decimals to give three digits and to tell the quartiles apart."""
    values = [median, *bounds]
    largest = max(map(abs, values)) or 1
    if not 1e-4 <= largest < 1e9:
        texts = [significant(value) for value in values]
    else:
        spread = bounds[1] - bounds[0] or largest
        decimals = min(max(decimals_for(largest, 3), decimals_for(spread), 0), MOST_DECIMALS)
        texts = [number(value, decimals if any(value % 1 for value in values) else 0) for value in values]
    return f"{texts[0]} {interval(texts[1:])}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Write a count and its noun. In French, the noun is singular below two."""
    return f"{number(count, 0)}{NO_BREAK}{singular if abs(count) < 2 else plural or singular + 's'}"


def quoted(name: object) -> Markup:
    return Markup(f"«{NO_BREAK}{{}}{NO_BREAK}»").format(name)


def series(items: Iterable[object], words: Mapping[str, str]) -> Markup:
    """Join items as in a sentence: a, b et c."""
    names = [escape(item) for item in items]
    if len(names) > 2:
        names = [Markup(", ").join(names[:-1]), names[-1]]
    return Markup(" {} ").format(words["and"]).join(names)


def long_date(day: datetime.date | str, words: Mapping[str, str]) -> str:
    """Write a date out in French. One that the user gave as text stays as it is."""
    if isinstance(day, str):
        return Typed(day)
    return f"{words['first_day'] if day.day == 1 else day.day} {words['months'].split()[day.month - 1]} {day.year}"
