"""The kinds of value that an option takes. A parser returns the value, or raises what it wanted."""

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
    if not holds:
        raise ValueError(wanted)


def text(value: object) -> str:
    expect(isinstance(value, str), "text in quotes")
    return str(value)


def cell(value: object) -> str:
    expect(isinstance(value, str | Real) or str(value) in ("True", "False"), "a value of the table")
    return str(value)


def path(value: Any) -> Path:
    expect(isinstance(value, str | os.PathLike) and "\0" not in str(value), "a path in quotes")
    return Path(value).expanduser()


def names(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = next(csv.reader([value.replace("\n", " ")], skipinitialspace=True))
    wanted = 'a list such as ["a", "b"]'
    expect(isinstance(value, Collection) and all(isinstance(name, str) for name in value), wanted)
    return tuple(name.strip() for name in value if name.strip())


def cells(value: object) -> tuple[str, ...]:
    return names(list(map(cell, value)) if isinstance(value, list | tuple) else value)


def columns(value: object) -> tuple[str, ...]:
    expect(names(value), "a list of one column or more")
    return names(value)


def wording(value: Any) -> dict[str, str]:
    wanted = 'a table of name = "label" lines'
    expect(isinstance(value, Mapping) and all(isinstance(label, str) for label in value.values()), wanted)
    return {str(name): label for name, label in value.items()}


def question_points(value: Any) -> dict[str, float]:
    """The [questions] table. A question that is dropped, with false, gets 0 points."""
    wanted = "a table of name = points lines, with points from 0.01 to 100, or false to drop the question"
    expect(isinstance(value, Mapping), wanted)
    for points in value.values():
        expect(points is False or (type(points) in (int, float) and 0.01 <= points <= 100), wanted)
    return {str(name): float(points) for name, points in value.items()}


def whole(low: int, high: int) -> Parser:
    def parse(value: Any) -> int:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        expect(is_whole and low <= value <= high, f"a whole number from {low} to {high}")
        return int(value)

    return parse


def number(value: Any) -> float:
    expect(isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value), "a number")
    return float(value)


def share(value: object) -> float:
    expect(0 < number(value) < 1, "a number strictly between 0 and 1, such as 0.8")
    return number(value)


def one_of(*choices: str) -> Parser:
    def parse(value: object) -> str:
        expect(isinstance(value, str) and value.strip().lower() in choices, f"one of {listed(choices)}")
        return str(value).strip().lower()

    return parse


def edition(value: object) -> str:
    name = one_of("lab", "solution", "statement", "evaluation")(value)
    return "lab" if name == "solution" else name


def some_of(*choices: str) -> Parser:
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
    expect(0 < number(value) <= 1, "a number above 0 and at most 1, such as 0.8")
    return number(value)


def condition(value: object) -> str:
    column, sign, _ = text(value).partition("=")
    expect(column.strip() and sign, "a column and a value, such as centre=Lyon")
    return str(value)


def colour(value: object) -> str:
    expect(re.fullmatch("#([0-9a-fA-F]{3}){1,2}", text(value)), 'a colour such as "#1f5f8b"')
    return str(value).lower()


def day(value: object) -> datetime.date | str:
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    expect(isinstance(value, str), "a date such as 2027-01-15, or text in quotes")
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError:
        return str(value)
