"""Two snapshots, value by value."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from reportgen.check.history import changes_between
from reportgen.config.rules import Bounds, Rules, longest_match, matches
from reportgen.errors import CheckError, nearest
from reportgen.snapshot import Snapshot, format_of, notices_of, version_of

TOLERANCE = 1e-6
NOISE = 1e-11  # more than rounding ever moves a value that is zero in theory
EXPLANATORY = ("format_version", "versions", "source")
NOT_RESULTS = (*EXPLANATORY, "settings", "notices")
# These notices go once the columns are named or declared, as a recomputation or `init` does, though no number moves.
ADVICE = ("columns_left_out", "coded_numbers")

Keys = tuple[str, ...]  # not a dotted path, since a term's name may hold a dot


class Absent:
    def __repr__(self) -> str:
        return "(absent)"


ABSENT = Absent()


@dataclass(frozen=True)
class Difference:
    path: str
    expected: object
    obtained: object
    broken: Bounds | None = None


@dataclass
class Comparison:
    """`set_aside` holds what a release added, retired or redefined, under each of those words."""

    compared: int = 0
    differences: list[Difference] = field(default_factory=list)
    set_aside: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*keys, str(key)))
    else:
        yield keys, value


def require_numbers(snapshot: Snapshot, name: str) -> None:
    if not any(is_number(value) for keys, value in leaves(snapshot) if keys[0] not in NOT_RESULTS):
        raise CheckError(f"{name} holds no results, so nothing can be compared. Build the report again.")


def numbered_notices(snapshot: Snapshot, numbers: dict[str, int]) -> dict[str, Any]:
    """`numbers` is shared by both snapshots, so that a notice that comes or goes does not shift the others."""
    numbered = {}
    seen = Counter[str]()
    for notice in notices_of(snapshot):
        if notice.get("code") not in ADVICE:
            subject = repr((notice.get("code"), notice.get("column"), "folds" in notice))
            seen[subject] += 1
            numbered[str(numbers.setdefault(f"{subject} {seen[subject]}", len(numbers)))] = notice
    return numbered


def is_mere_declaration(keys: Keys, value: object) -> bool:
    """A column's kind may be declared or found. If it is another kind, the results show it."""
    return keys[:2] == ("settings", "columns") and (keys[-1] == "kind" or value in (None, [], {}))


class Side:
    """The compared values of one snapshot."""

    def __init__(self, snapshot: Snapshot, notice_numbers: dict[str, int]) -> None:
        self.snapshot = snapshot
        kept = {key: value for key, value in snapshot.items() if key not in EXPLANATORY}
        if "notices" in kept:
            kept["notices"] = numbered_notices(snapshot, notice_numbers)
        self.values = {keys: value for keys, value in leaves(kept) if not is_mere_declaration(keys, value)}
        self.branches = {keys[:depth] for keys in self.values for depth in range(1, len(keys))}

    def has(self, keys: Keys) -> bool:
        return keys in self.values or keys in self.branches

    def covers(self, pattern: str) -> bool:
        return any(matches(pattern, ".".join(keys)) for keys in self.values)

    def name(self, keys: Keys) -> str:
        """The path as a release's changes give it: a notice goes by its code, and any other item of a list by *."""
        parts = ["*" if key.isdecimal() else key for key in keys]
        if keys[0] == "notices" and len(keys) > 1:
            parts[1] = str(self.values.get((*keys[:2], "code")))
        return ".".join(parts)

    def noise(self, keys: Keys) -> float:
        """The gap that says nothing, however small the value."""
        if keys[-1].endswith(("p_value", "std_error")):
            return 0  # these are never zero in theory, and may be truly tiny
        std_error = self.values.get((*keys[:-1], "std_error"))
        if keys[-1] == "estimate" and is_number(std_error):
            return NOISE * std_error  # a coefficient is as small as its column's values are large
        return NOISE


def agree(expected: object, obtained: object, tolerance: float | None, noise: float) -> bool:
    if type(expected) is type(obtained) and expected == obtained:
        return True
    if not (is_number(expected) and is_number(obtained)):
        return False
    if tolerance is None:
        tolerance = 0 if isinstance(expected, int) and isinstance(obtained, int) else TOLERANCE
    return abs(obtained - expected) <= max(tolerance * abs(expected), noise) < math.inf


def outside_bounds(path: str, before: object, after: object, bounds: Bounds, noise: float) -> Difference | None:
    if not is_number(after):
        is_still_undefined = before is None and after is None and not bounds.is_absolute
        return None if is_still_undefined else Difference(path, before, after, bounds)
    if not bounds.allows(after) or (is_number(before) and not bounds.allows_change(after - before, noise)):
        return Difference(path, before, after, bounds)
    if bounds.is_relative and before is ABSENT:
        return Difference(path, before, after)  # there is nothing to measure its change from
    return None


class Releases:
    """What is due to two snapshots coming from different releases. Either may be the older."""

    def __init__(self, reference: Side, current: Side) -> None:
        self.older, self._newer = sorted((reference, current), key=lambda side: format_of(side.snapshot))
        self._changes = changes_between(self.older.snapshot, self._newer.snapshot)
        self._differ = bool(self._changes) or version_of(reference.snapshot) not in (None, version_of(current.snapshot))

    def added(self, keys: Keys) -> bool:
        return self._differ and not self.older.has(keys)

    def excuse(self, keys: Keys) -> tuple[str, str] | None:
        """What a release did to this value, and to which whole part."""
        name = (self.older if self.older.has(keys) else self._newer).name(keys)
        for change in self._changes:
            if matches(change.path, name):
                return change.kind, change.path
        if not self.added(keys):
            return None
        parts = (keys[:depth] for depth in range(1, len(keys) + 1))
        return "added", self._newer.name(next(filter(self.added, parts)))


def refuse_unmatched(rules: Rules, paths: Collection[str]) -> None:
    for pattern in (*rules.tolerance, *rules.bounds, *rules.ignore):
        if not any(matches(pattern, path) for path in paths):
            raise CheckError(f"The [check] path {pattern!r} matches nothing. The nearest is {nearest(pattern, paths)}.")


def compare(reference: Snapshot, current: Snapshot, rules: Rules) -> Comparison:
    notice_numbers: dict[str, int] = {}
    expected, obtained = Side(reference, notice_numbers), Side(current, notice_numbers)
    paths = {keys: ".".join(keys) for keys in expected.values | obtained.values}
    refuse_unmatched(rules, paths.values())
    releases = Releases(expected, obtained)
    # A bound that was written for an earlier release does not spread, by a *, to values that it never had.
    new_bounds = {pattern: bounds for pattern, bounds in rules.bounds.items() if not releases.older.covers(pattern)}

    found = Comparison()
    for keys, path in paths.items():
        before, after = expected.values.get(keys, ABSENT), obtained.values.get(keys, ABSENT)
        noise = expected.noise(keys)
        in_force = new_bounds if releases.added(keys) else rules.bounds
        if own_bounds := [bounds for pattern, bounds in in_force.items() if matches(pattern, path)]:
            found.differences += filter(None, (outside_bounds(path, before, after, each, noise) for each in own_bounds))
        elif rules.ignores(path):
            continue
        elif (before in ([], {}) and keys in obtained.branches) or (after in ([], {}) and keys in expected.branches):
            continue  # what fills it on the other side is reported
        elif not agree(before, after, rules.tolerance.get(longest_match(rules.tolerance, path)), noise):
            if excuse := releases.excuse(keys):
                kind, part = excuse
                found.set_aside[kind].add(part)
                continue
            found.differences.append(Difference(path, before, after))
        found.compared += 1
    if not found.compared:
        raise CheckError("The [check] table ignores every value, so nothing would be compared. Add a bound.")
    return found
