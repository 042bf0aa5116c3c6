"""The [check] table of a project file: tolerances, bounds and ignored paths."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from reportgen.errors import nearest


@dataclass(frozen=True)
class Bounds:
    """Limits on a value, and on how far it may move from the reference's, in the value's own unit."""

    min: float = -math.inf
    max: float = math.inf
    max_fall: float = math.inf
    max_rise: float = math.inf

    @property
    def is_absolute(self) -> bool:
        return math.isfinite(self.min) or math.isfinite(self.max)

    @property
    def is_relative(self) -> bool:
        return math.isfinite(self.max_fall) or math.isfinite(self.max_rise)

    def allows(self, value: float) -> bool:
        return self.min <= value <= self.max

    def allows_change(self, change: float, noise: float) -> bool:
        return -self.max_fall - noise <= change <= self.max_rise + noise

    def __str__(self) -> str:
        limits = {"≥": self.min, "≤": self.max, "a fall ≤": self.max_fall, "a rise ≤": self.max_rise}
        return " and ".join(f"{words} {limit:g}" for words, limit in limits.items() if math.isfinite(limit))


@dataclass(frozen=True)
class Rules:
    tolerance: dict[str, float] = field(default_factory=dict)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()

    def ignores(self, path: str) -> bool:
        """Unless a tolerance names the path more closely."""
        ignored = self.ignore and longest_match(self.ignore, path)
        return bool(ignored) and len(ignored) >= len(longest_match(self.tolerance, path))


@cache
def expression(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, pattern.split("*"))) + r"(\..*)?")


def matches(pattern: str, path: str) -> bool:
    """A pattern covers a path and all that lies under it. Only * is special, since names hold anything."""
    return bool(expression(pattern).fullmatch(path))


def longest_match(patterns: Iterable[str], path: str) -> str:
    return max((pattern for pattern in patterns if matches(pattern, path)), key=len, default="")


def numbers_by_path(table: object, wanted: str, prefix: str = "") -> Iterator[tuple[str, float]]:
    """TOML nests a path that is typed without quotes; join it again."""
    if not isinstance(table, Mapping):
        raise ValueError(wanted)
    for key, value in table.items():
        if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
            yield prefix + key, value
        else:
            yield from numbers_by_path(value, wanted, f"{prefix}{key}.")


def parse_bounds(table: object) -> dict[str, Bounds]:
    wanted = 'a table whose bounds read "path" = { min = 0.7, max = 0.9 }, { max_fall = 0.02 } or { max_rise = 0.02 }'
    bounds: dict[str, Bounds] = {}
    for key, value in numbers_by_path(table, wanted):
        path, _, limit = key.rpartition(".")
        if limit not in (each.name for each in fields(Bounds)):
            raise ValueError(wanted)
        bounds[path] = replace(bounds.get(path, Bounds()), **{limit: value})
    if any(each.min > each.max or each.max_fall < 0 or each.max_rise < 0 for each in bounds.values()):
        raise ValueError(wanted)
    return bounds


def parse_rules(table: Any) -> Rules:
    keys = ("tolerance", "bounds", "ignore")
    if not isinstance(table, Mapping):
        raise ValueError("a table with tolerance, bounds or ignore")
    for key in table.keys() - keys:
        raise ValueError(f"a table without the unknown key {key!r} (the nearest valid key is {nearest(key, keys)})")

    wanted = 'a table whose tolerances read "path" = 0.001'
    tolerance = dict(numbers_by_path(table.get("tolerance", {}), wanted))
    if any(value < 0 for value in tolerance.values()):
        raise ValueError(wanted)

    ignore = table.get("ignore", [])
    if not isinstance(ignore, list) or not all(isinstance(pattern, str) for pattern in ignore):
        raise ValueError('a table whose ignore is a list such as ["fisher", "pca"]')
    return Rules(tolerance, parse_bounds(table.get("bounds", {})), tuple(ignore))
