"""The [check] table of a project file: tolerances, bounds and ignored paths."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import nearest


@dataclass(frozen=True)
class Bounds:
    low: float = -math.inf
    high: float = math.inf

    def __repr__(self) -> str:
        sides = [f"≥ {self.low:g}"] * (self.low > -math.inf) + [f"≤ {self.high:g}"] * (self.high < math.inf)
        return " and ".join(sides)


@dataclass(frozen=True)
class Rules:
    tolerance: dict[str, float] = field(default_factory=dict)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()

    def ignores(self, path: str) -> bool:
        """Unless a tolerance names the path more closely."""
        ignored = self.ignore and longest_match(self.ignore, path)
        return bool(ignored) and len(ignored) >= len(longest_match(self.tolerance, path))


def matches(pattern: str, path: str) -> bool:
    """A pattern covers a path and all that lies under it. Only * is special, since names hold anything."""
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))) + r"(\..*)?", path))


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

    wanted = 'a table whose bounds read "path" = { min = 0.7, max = 0.9 }'
    bounds: dict[str, Bounds] = {}
    for key, value in numbers_by_path(table.get("bounds", {}), wanted):
        path, _, side = key.rpartition(".")
        held = bounds.get(path, Bounds())
        bounds[path] = Bounds(value, held.high) if side == "min" else Bounds(held.low, value)
        if side not in ("min", "max") or bounds[path].low > bounds[path].high:
            raise ValueError(wanted)

    ignore = table.get("ignore", [])
    if not isinstance(ignore, list) or not all(isinstance(pattern, str) for pattern in ignore):
        raise ValueError('a table whose ignore is a list such as ["fisher", "pca"]')
    return Rules(tolerance, bounds, tuple(ignore))
