"""The [check] table of a project file: tolerances, bounds and ignored paths."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from reportgen.config.values import expect, is_finite_number
from reportgen.errors import nearest

LIMITS = ("min", "max", "max_fall", "max_rise")


@dataclass(frozen=True)
class Bounds:
    """Limits on a number and on how far it may move from the reference's, or else the values that are allowed."""

    min: float = -math.inf
    max: float = math.inf
    max_fall: float = math.inf
    max_rise: float = math.inf
    one_of: tuple[object, ...] = ()

    def __str__(self) -> str:
        if self.one_of:
            return "= " + " or ".join(json.dumps(value, ensure_ascii=False) for value in self.one_of)
        limits = {"≥": self.min, "≤": self.max, "a fall ≤": self.max_fall, "a rise ≤": self.max_rise}
        return " and ".join(f"{words} {limit:g}" for words, limit in limits.items() if math.isfinite(limit))


@dataclass(frozen=True)
class Rules:
    """Each rule is kept under a pattern, which `matches` compares with the paths of results.json."""

    tolerance: dict[str, float] = field(default_factory=dict)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()

    def ignores(self, path: str) -> bool:
        """Whether an `ignore` pattern covers the path, and no tolerance names it more closely.

        A score's direction gives its AUC its meaning, so it is ignored only by a pattern that names it.
        """
        pattern = longest_match(self.ignore, path)
        if not pattern or (is_score_direction(path) and not pattern.endswith("direction")):
            return False
        return len(pattern) >= len(longest_match(self.tolerance, path))


def is_score_direction(path: str) -> bool:
    return path.startswith("scores.") and path.endswith(".direction")


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, pattern.split("*"))) + r"(\..*)?")


def matches(pattern: str, path: str) -> bool:
    """A pattern covers a path and all that lies under it. Only * is special, since a name may hold any character."""
    return bool(compile_pattern(pattern).fullmatch(path))


def longest_match(patterns: Iterable[str], path: str) -> str:
    """The longest of the patterns that cover the path, or "" if none does."""
    return max((pattern for pattern in patterns if matches(pattern, path)), key=len, default="")


def flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML turns a path that is typed without quotes into nested tables. Give each value under its whole path."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def parse_bounds(table: Any) -> dict[str, Bounds]:
    wanted = (
        'a table whose bounds read "path" = { min = 0.7, max = 0.9 }, { max_fall = 0.02 }, { max_rise = 0.02 }, '
        '{ equals = true } or { one_of = ["good", "unknown"] }'
    )
    expect(isinstance(table, Mapping), wanted)
    by_path: dict[str, dict[str, Any]] = {}
    for key, value in flatten(table):
        path, _, limit = key.rpartition(".")
        by_path.setdefault(path, {})[limit] = value
    return {path: parse_limits(limits, wanted) for path, limits in by_path.items()}


def parse_limits(limits: dict[str, Any], wanted: str) -> Bounds:
    """The bounds of one path: `equals` alone, `one_of` alone, or limits on a number."""
    if set(limits) in ({"equals"}, {"one_of"}):
        allowed = limits["one_of"] if "one_of" in limits else [limits["equals"]]
        expect(isinstance(allowed, list) and allowed, wanted)
        expect(all(isinstance(value, str | int | float) or value == [] for value in allowed), wanted)
        return Bounds(one_of=tuple(allowed))
    expect(set(limits) <= set(LIMITS) and all(map(is_finite_number, limits.values())), wanted)
    bounds = Bounds(**limits)
    expect(bounds.min <= bounds.max and bounds.max_fall >= 0 and bounds.max_rise >= 0, wanted)
    return bounds


def parse_rules(table: Any) -> Rules:
    """Like the parsers of `values`, it raises a ValueError that says what was wanted."""
    keys = ("tolerance", "bounds", "ignore")
    expect(isinstance(table, Mapping), "a table with tolerance, bounds or ignore")
    for key in table:
        expect(key in keys, f"a table without the unknown key {key!r} (the nearest valid key is {nearest(key, keys)})")

    wanted = 'a table whose tolerances read "path" = 0.001'
    expect(isinstance(table.get("tolerance", {}), Mapping), wanted)
    tolerance = dict(flatten(table.get("tolerance", {})))
    expect(all(is_finite_number(value) and value >= 0 for value in tolerance.values()), wanted)

    ignore = table.get("ignore", [])
    is_list_of_text = isinstance(ignore, list) and all(isinstance(pattern, str) for pattern in ignore)
    expect(is_list_of_text, 'a table whose ignore is a list such as ["data", "model"]')
    return Rules(tolerance, parse_bounds(table.get("bounds", {})), tuple(ignore))
