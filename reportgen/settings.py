"""Every option, with its default and the values that it accepts."""

import csv
import datetime
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from reportgen.check.rules import Rules, parse_rules
from reportgen.errors import SettingsError, listed, nearest

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan")
DEFAULT_THRESHOLD = 0.5
LARGEST_SEED = 2**31 - 1
FILE_NAMES = {"html": "index.html", "pdf": "rapport.pdf", "json": "results.json", "r": "tp.R", "py": "tp.py"}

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


def formats(value: object) -> tuple[str, ...]:
    chosen = {name.lower() for name in names(value)}
    expect(chosen and chosen <= set(FILE_NAMES), f"one or more of {listed(FILE_NAMES)}")
    return tuple(name for name in FILE_NAMES if name in chosen)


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


def option(parser: Parser, default: object = None) -> Any:
    return field(default=default, metadata={"parser": parser})


@dataclass(frozen=True)
class Settings:
    table: Path | None = option(path)
    sheet: str | None = option(cell)
    decimal: str | None = option(one_of(".", ","))
    missing: tuple[str, ...] = option(cells, ())
    not_missing: tuple[str, ...] = option(cells, ())
    categorical: tuple[str, ...] = option(names, ())

    target: str = option(text, "")
    features: tuple[str, ...] = option(columns, ())
    scores: tuple[str, ...] = option(columns, ())
    positive: str | None = option(cell)
    group: str | None = option(text)

    seed: int = option(whole(-LARGEST_SEED, LARGEST_SEED), 1234)
    split: float = option(share, 0.8)
    threshold: float | None = option(number)
    folds: int = option(whole(-LARGEST_SEED, LARGEST_SEED), 10)  # its range depends on the table
    sampling: str = option(one_of("simple", "stratified"), "simple")
    seeds: int = option(whole(0, 200), 0)

    edition: str = option(one_of("lab", "evaluation", "statement"), "evaluation")
    format: tuple[str, ...] = option(formats, ("html", "pdf", "json"))
    out: Path = option(path, Path("output"))
    listings: str = option(one_of("r", "python"), "r")
    templates: Path | None = option(path)
    logo: Path | None = option(path)
    accent: str = option(colour, "#1f5f8b")

    title: str = option(text, "")
    subtitle: str = option(text, "")
    author: str = option(text, "")
    date: datetime.date | str = option(day, "")
    description: str = option(text, "")
    provenance: str = option(text, "")
    labels: dict[str, str] = field(default_factory=dict, metadata={"parser": wording})
    classes: dict[str, str] = field(default_factory=dict, metadata={"parser": wording})

    check: Rules = field(default_factory=Rules, metadata={"parser": parse_rules})

    project: Path | None = None

    def __post_init__(self) -> None:
        if not self.target.strip():
            where = f", or with target in {self.project}" if self.project else ""
            raise SettingsError(f"Name the column to predict with --target{where}.")
        if self.scores and (self.features or self.group):
            raise SettingsError("--scores fits and splits nothing, so it cannot go with --features or --group.")
        if self.scores and self.edition != "evaluation":
            raise SettingsError(f"The {self.edition} edition fits a model. With --scores, use --edition evaluation.")
        if not self.scores and not 0 <= (self.threshold or 0) <= 1:
            raise SettingsError(f"--threshold is a probability, from 0 to 1, not {self.threshold}.")
        if self.seeds == 1:
            raise SettingsError("--seeds compares splits: give 2 or more, or 0 to leave the comparison out.")
        if self.edition != "lab" and {"r", "py"} & set(self.format):
            raise SettingsError("r and py are the lab's solution. Leave them out of --format, or use --edition lab.")
        if self.edition == "statement" and self.format == ("json",):
            raise SettingsError("A statement has no results.json. Use --format html,pdf.")


PARSERS: dict[str, Parser] = {each.name: each.metadata["parser"] for each in fields(Settings) if each.metadata}


def parse_options(given: Mapping[str, object], where: str = "") -> dict[str, Any]:
    """Check and convert options. `where` names the file that they come from."""
    options = {}
    for key, value in given.items():
        if key not in PARSERS:
            raise SettingsError(f"{where}Unknown key {key!r}. The nearest valid key is {nearest(key, PARSERS)}.")
        try:
            if value is not None:
                options[key] = PARSERS[key](value)
        except ValueError as wanted:
            name = key if where else f"--{key.replace('_', '-')}"
            raise SettingsError(f"{where}{name} must be {wanted}, not {value!r}.") from None
    return options
