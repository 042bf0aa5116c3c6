"""Comparing two snapshots of results.json, value by value, under the rules of a [check] table."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from reportgen.check.history import CHANGES, changes_between
from reportgen.config.rules import Bounds, Rules, longest_match, matches
from reportgen.errors import CheckError, nearest
from reportgen.snapshot import Snapshot, section, stored_format, stored_release

TOLERANCE = 1e-6  # The relative difference that is accepted by default.
NOISE = 1e-11  # Rounding never moves a value that is zero in theory by as much as this.
LOG_ODDS_NOISE = 1e-9  # Predicted log-odds are rounded to nine decimals, and a large table's folds settle no closer.
EXPLANATORY = ("format_version", "versions", "source")  # These help to explain a difference, and never are one.
NOT_RESULTS = (*EXPLANATORY, "settings", "notices")
# These notices go once the columns are named or declared, as a recomputation or `init` does, though no number moves.
ADVICE = ("columns_left_out", "coded_numbers", "may_be_percent")

Keys = tuple[str, ...]  # The keys that lead to a value. A dotted path would be ambiguous, since a name may hold a dot.
ABSENT = object()  # Stands for a value that one snapshot lacks. None cannot, since it means an undefined value.


@dataclass(frozen=True)
class Mismatch:
    """One value that fails the check."""

    path: str
    expected: object
    obtained: object
    broken: Bounds | None = None  # The bounds that it is out of, if that is why.


@dataclass
class Comparison:
    """What a comparison found."""

    compared: int = 0
    differences: list[Mismatch] = field(default_factory=list)
    # The paths that were not compared because a release "added", "retired" or "redefined" them, under those words.
    set_aside: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def walk_leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Walk nested dicts and lists, and give each plain value or empty container with the keys that lead to it."""
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk_leaves(item, (*keys, str(key)))
    else:
        yield keys, value


def require_numbers(snapshot: Snapshot, name: str) -> None:
    """A file without any result would agree with anything, so refuse it."""
    if not any(is_number(value) for keys, value in walk_leaves(snapshot) if keys[0] not in NOT_RESULTS):
        raise CheckError(f"{name} holds no results, so nothing can be compared. Build the report again.")


def number_notices(notices: list[Any], numbers: dict[str, int]) -> dict[str, Any]:
    """Key each notice by a number that stands for its subject, instead of by its place in the list.

    Both snapshots share `numbers`, so a notice that comes or goes does not shift those that follow it.
    """
    numbered = {}
    seen = Counter[str]()
    for notice in notices:
        if isinstance(notice, dict) and notice.get("code") not in ADVICE:
            subject = repr((notice.get("code"), notice.get("column"), "folds" in notice))
            seen[subject] += 1
            number = numbers.setdefault(f"{subject} {seen[subject]}", len(numbers))
            numbered[str(number)] = notice
    return numbered


def is_mere_declaration(keys: Keys, value: object) -> bool:
    """Declaring the kind that a column would get anyway is no difference. Another kind shows in the results."""
    return keys[:2] == ("settings", "columns") and (keys[-1] == "kind" or value in (None, [], {}))


class FlatSnapshot:
    """The values of one snapshot that are compared, by their keys."""

    def __init__(self, snapshot: Snapshot, notice_numbers: dict[str, int]) -> None:
        self.snapshot = snapshot
        kept = {key: value for key, value in snapshot.items() if key not in EXPLANATORY}
        if isinstance(notices := kept.get("notices"), list):
            kept["notices"] = number_notices(notices, notice_numbers)
        self.values = {keys: value for keys, value in walk_leaves(kept) if not is_mere_declaration(keys, value)}
        self.branches = {keys[:depth] for keys in self.values for depth in range(1, len(keys))}

    def has(self, keys: Keys) -> bool:
        return keys in self.values or keys in self.branches

    def covers(self, pattern: str) -> bool:
        """Whether a rule's pattern matches any of these values."""
        return any(matches(pattern, ".".join(keys)) for keys in self.values)

    def generic_path(self, keys: Keys) -> str:
        """The path as history.py writes it, where a notice goes by its code and any other item of a list by *."""
        parts = ["*" if key.isdecimal() else key for key in keys]
        if keys[0] == "notices" and len(keys) > 1:
            parts[1] = str(self.values.get((*keys[:2], "code")))
        return ".".join(parts)

    def rounding_error(self, keys: Keys) -> float:
        """The largest change in this value that may be mere rounding, however small the value is."""
        if keys[-1].endswith(("p_value", "std_error")):
            return 0  # These are never zero in theory, and may be truly tiny.
        if "calibration" in keys and keys[-1].endswith("intercept"):
            return LOG_ODDS_NOISE  # Out of fold, it is all but 0.
        std_error = self.values.get((*keys[:-1], "std_error"))
        if keys[-1] == "estimate" and is_number(std_error):
            return NOISE * std_error  # A coefficient's size depends on its column's unit, as its standard error does.
        return NOISE


def are_close(expected: object, obtained: object, tolerance: float | None, noise: float) -> bool:
    """Counts and text must be equal, and other numbers close. A given `tolerance` applies to counts too."""
    if type(expected) is type(obtained) and expected == obtained:
        return True
    if not (is_number(expected) and is_number(obtained)):
        return False
    if tolerance is None:
        tolerance = 0 if isinstance(expected, int) and isinstance(obtained, int) else TOLERANCE
    return abs(obtained - expected) <= max(tolerance * abs(expected), noise) < math.inf


def check_bounds(path: str, before: object, after: object, bounds: Bounds, noise: float) -> Mismatch | None:
    """Return the mismatch if the value breaks its bounds, or if they cannot be applied to it."""
    if bounds.one_of:
        is_allowed = any(are_close(allowed, after, None, noise) for allowed in bounds.one_of)
        return None if is_allowed else Mismatch(path, before, after, bounds)
    if not is_number(after):
        is_still_undefined = before is None and after is None and math.isinf(bounds.min) and math.isinf(bounds.max)
        return None if is_still_undefined else Mismatch(path, before, after, bounds)
    change = after - before if is_number(before) else 0
    if not (bounds.min <= after <= bounds.max and -bounds.max_fall - noise <= change <= bounds.max_rise + noise):
        return Mismatch(path, before, after, bounds)
    if before is ABSENT and min(bounds.max_fall, bounds.max_rise) < math.inf:
        return Mismatch(path, before, after)  # There is nothing to measure its change from.
    return None


class ReleaseChanges:
    """What differs between two snapshots only because different releases wrote them. Either may be the older."""

    def __init__(self, reference: FlatSnapshot, current: FlatSnapshot) -> None:
        self._older, self._newer = sorted((reference, current), key=lambda each: stored_format(each.snapshot))
        self._changes = changes_between(self._older.snapshot, self._newer.snapshot)
        is_another_version = stored_release(reference.snapshot) not in (None, stored_release(current.snapshot))
        self._releases_differ = bool(self._changes) or is_another_version

    def is_added(self, keys: Keys) -> bool:
        return self._releases_differ and not self._older.has(keys)

    def is_retired(self, keys: Keys) -> bool:
        change = None if self._newer.has(keys) else self.find_change(keys)
        return change is not None and change[0] == "retired"

    def has_in_both(self, pattern: str) -> bool:
        """Whether the pattern covers a value of the older snapshot that was not retired since."""
        return any(matches(pattern, ".".join(keys)) and not self.is_retired(keys) for keys in self._older.values)

    def find_change(self, keys: Keys) -> tuple[str, str] | None:
        """If a release changed this value, return what it did and the path of the whole part that it did it to."""
        path = (self._older if self._older.has(keys) else self._newer).generic_path(keys)
        for change in self._changes:
            if matches(change.path, path):
                return change.kind, change.path
        if not self.is_added(keys):
            return None
        ancestors = (keys[:depth] for depth in range(1, len(keys) + 1))
        return "added", self._newer.generic_path(next(filter(self.is_added, ancestors)))


def was_retired(pattern: str, current: Snapshot) -> bool:
    """Whether some release took this rule's path out of reports such as the current one."""
    retired = (each for each in CHANGES if each.kind == "retired" and each.format_version <= stored_format(current))
    return any(each.applies(section(current, "settings")) and matches(each.path, pattern) for each in retired)


def refuse_idle_rules(rules: Rules, expected: FlatSnapshot, obtained: FlatSnapshot) -> None:
    """A rule that matches nothing is likely misspelt, and must not pass in silence.

    A path that a release retired may still be ignored or tolerated, which does no harm. A bound on it would no longer
    guard anything, so that is an error.
    """
    for pattern in (*rules.tolerance, *rules.bounds, *rules.ignore):
        if obtained.covers(pattern):
            continue
        is_retired = was_retired(pattern, obtained.snapshot)
        if is_retired and pattern in rules.bounds:
            raise CheckError(
                f"The [check] bound on {pattern!r} cannot be applied: that path was retired. Remove the bound, or move "
                "it: an evaluation's holdout is now under validation, and its fit under model."
            )
        if not is_retired and not expected.covers(pattern):
            paths = map(".".join, expected.values | obtained.values)
            raise CheckError(f"The [check] path {pattern!r} matches nothing. The nearest is {nearest(pattern, paths)}.")


def compare(reference: Snapshot, current: Snapshot, rules: Rules) -> Comparison:
    """Return every value that differs from the reference's, or breaks a bound, and what could not be compared."""
    notice_numbers: dict[str, int] = {}
    expected, obtained = FlatSnapshot(reference, notice_numbers), FlatSnapshot(current, notice_numbers)
    refuse_idle_rules(rules, expected, obtained)
    releases = ReleaseChanges(expected, obtained)
    # A bound with a * that was written for an earlier release does not spread to values that this release lacked.
    bounds_on_added = {pattern: bounds for pattern, bounds in rules.bounds.items() if not releases.has_in_both(pattern)}

    def bounds_in_force(keys: Keys) -> list[Bounds]:
        candidates = bounds_on_added if releases.is_added(keys) else rules.bounds
        found = [bounds for pattern, bounds in candidates.items() if matches(pattern, ".".join(keys))]
        # A bound on a whole list is not applied to the items that the list has lost, nor to its former emptiness.
        is_former_shape = keys in obtained.branches or obtained.values.get(keys[:-1]) == []
        if found and (releases.is_retired(keys) or (is_former_shape and all(bounds.one_of for bounds in found))):
            return []
        return found

    comparison = Comparison()
    for keys in expected.values | obtained.values:
        path = ".".join(keys)
        before, after = expected.values.get(keys, ABSENT), obtained.values.get(keys, ABSENT)
        noise = expected.rounding_error(keys)
        if bounds := bounds_in_force(keys):
            comparison.differences += filter(None, (check_bounds(path, before, after, each, noise) for each in bounds))
        elif rules.ignores(path):
            continue
        elif (before in ([], {}) and keys in obtained.branches) or (after in ([], {}) and keys in expected.branches):
            continue  # An empty container was filled, or the reverse. Its items are reported, one by one.
        elif not are_close(before, after, rules.tolerance.get(longest_match(rules.tolerance, path)), noise):
            if change := releases.find_change(keys):
                kind, part = change
                comparison.set_aside[kind].add(part)
                continue
            comparison.differences.append(Mismatch(path, before, after))
        comparison.compared += 1
    if not comparison.compared:
        raise CheckError("The [check] table ignores every value, so nothing would be compared. Add a bound.")
    return comparison
