"""The kinds of value that an option takes.

Each parser returns the value in the form that the settings hold. Given anything else, it raises a ValueError whose text
completes the sentence "The option must be …".
"""

import csv
import datetime
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from reportgen.errors import listed

Parser = Callable[[Any], Any]


def expect(holds: object, wanted: str) -> None:
    """Unless the condition holds, raise the ValueError that says what was wanted."""
    if not holds:
        raise ValueError(wanted)


def text(value: object) -> str:
    expect(isinstance(value, str), "text in quotes")
    return str(value)


def cell(value: object) -> str:
    """A value as it might stand in a table. A number or a boolean is taken as its text."""
    expect(isinstance(value, str | Real) or str(value) in ("True", "False"), "a value of the table")
    return str(value)


def path(value: Any) -> Path:
    expect(isinstance(value, str | os.PathLike) and "\0" not in str(value), "a path in quotes")
    # Path.expanduser raises for a name such as ~old.csv, which it takes for an unknown user's home.
    return Path(os.path.expanduser(value))  # noqa: PTH111


def names(value: Any) -> tuple[str, ...]:
    """A list of names. Text, as on the command line, is split at its commas like a line of CSV."""
    if isinstance(value, str):
        value = next(csv.reader([re.sub("[\r\n]", " ", value)], skipinitialspace=True))
    wanted = 'a list such as ["a", "b"]'
    expect(isinstance(value, Collection) and all(isinstance(name, str) for name in value), wanted)
    return tuple(name.strip() for name in value if name.strip())


def cells(value: object) -> tuple[str, ...]:
    """A list of values as they might stand in a table."""
    return names(list(map(cell, value)) if isinstance(value, list | tuple) else value)


def columns(value: object) -> tuple[str, ...]:
    """A list of names that is not empty."""
    expect(names(value), "a list of one column or more")
    return names(value)


def wording(value: Any) -> dict[str, str]:
    """A table that gives a label to each name."""
    wanted = 'a table of name = "label" lines'
    expect(isinstance(value, Mapping) and all(isinstance(label, str) for label in value.values()), wanted)
    return {str(name): label for name, label in value.items()}


def question_points(value: Any) -> dict[str, float]:
    """The [questions] table. A question that is dropped, with false, gets 0 points."""
    wanted = "a table of name = points lines, with points from 0.01 to 100, or false to drop the question"
    expect(isinstance(value, Mapping), wanted)
    for points in value.values():
        expect(points is False or (is_finite_number(points) and 0.01 <= points <= 100), wanted)
    return {str(name): float(points) for name, points in value.items()}


def whole(low: int, high: int) -> Parser:
    """Make a parser of whole numbers from `low` to `high`."""

    def parse(value: Any) -> int:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        expect(is_whole and low <= value <= high, f"a whole number from {low} to {high}")
        return int(value)

    return parse


def is_finite_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def number(value: Any) -> float:
    expect(is_finite_number(value), "a number")
    return float(value)


def share(value: object) -> float:
    """A fraction that leaves something on each side, so neither 0 nor 1."""
    expect(0 < number(value) < 1, "a number strictly between 0 and 1, such as 0.8")
    return number(value)


def one_of(*choices: str) -> Parser:
    """Make a parser that takes one of these words, in any case."""

    def parse(value: object) -> str:
        expect(isinstance(value, str) and value.strip().lower() in choices, f"one of {listed(choices)}")
        return str(value).strip().lower()

    return parse


def edition(value: object) -> str:
    """The solution and the lab are one edition, which the settings call lab."""
    name = one_of("lab", "solution", "statement", "evaluation")(value)
    return "lab" if name == "solution" else name


def some_of(*choices: str) -> Parser:
    """Make a parser that takes several of these words, and puts them in the order of `choices`."""

    def parse(value: object) -> tuple[str, ...]:
        chosen = {name.lower() for name in names(value)}
        expect(chosen and chosen <= set(choices), f"one or more of {listed(choices)}")
        return tuple(name for name in choices if name in chosen)

    return parse


def switch(value: object) -> bool:
    expect(isinstance(value, bool), "true or false")
    return bool(value)


def above_zero(value: object) -> float:
    expect(number(value) > 0, "a number above 0")
    return number(value)


def portion(value: object) -> float:
    """A fraction that may be the whole."""
    expect(0 < number(value) <= 1, "a number above 0 and at most 1, such as 0.8")
    return number(value)


def condition(value: object) -> str:
    """COLUMN=VALUE, which picks out rows."""
    column, sign, _ = text(value).partition("=")
    expect(column.strip() and sign, "a column and a value, such as centre=Lyon")
    return str(value)


def colour(value: object) -> str:
    expect(re.fullmatch("#([0-9a-fA-F]{3}){1,2}", text(value)), 'a colour such as "#1f5f8b"')
    return str(value).lower()


def day(value: object) -> datetime.date | str:
    """A date, or any other text, which is then shown as it is."""
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    expect(isinstance(value, str), "a date such as 2027-01-15, or text in quotes")
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError:
        return str(value)
