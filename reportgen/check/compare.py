"""Two snapshots, value by value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reportgen.config.rules import Rules, longest_match, matches
from reportgen.errors import CheckError, nearest
from reportgen.snapshot import Snapshot

TOLERANCE = 1e-6
NOISE = 1e-15  # two values this near zero are both a rounded zero, unless they are p-values
EXPLANATORY = ("format_version", "versions", "source")
NOT_RESULTS = (*EXPLANATORY, "settings", "notices")


class Absent:
    def __repr__(self) -> str:
        return "(absent)"


ABSENT = Absent()


@dataclass(frozen=True)
class Difference:
    path: str
    expected: object
    obtained: object


@dataclass(frozen=True)
class Comparison:
    compared: int
    differences: list[Difference]
    additions: list[Difference]  # by another version of reportgen, so only listed


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def leaves(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Keyed by tuples, since a term's name may hold a dot."""
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*keys, str(key)))
    else:
        yield keys, value


def compared_values(snapshot: Snapshot) -> dict[tuple[str, ...], Any]:
    kept = {key: value for key, value in snapshot.items() if key not in EXPLANATORY}
    if isinstance(notices := kept.get("notices"), list) and all(isinstance(each, dict) for each in notices):
        # Unused columns shape no number, and a recomputation is given the predictors by name.
        kept["notices"] = [each for each in notices if each.get("code") != "columns_left_out"]
    return dict(leaves(kept))


def require_numbers(snapshot: Snapshot, name: str) -> None:
    if not any(is_number(value) for keys, value in leaves(snapshot) if keys[0] not in NOT_RESULTS):
        raise CheckError(f"{name} holds no results, so nothing can be compared. Build the report again.")


def agree(path: str, expected: Any, obtained: Any, rules: Rules) -> bool:
    if type(expected) is type(obtained) and expected == obtained:
        return True
    if not (is_number(expected) and is_number(obtained)):
        return False
    if pattern := longest_match(rules.tolerance, path):
        tolerance = rules.tolerance[pattern]
    else:
        tolerance = 0 if isinstance(expected, int) and isinstance(obtained, int) else TOLERANCE
    both_zero = max(abs(expected), abs(obtained)) < NOISE and not path.endswith("p_value")
    return bool(both_zero or abs(obtained - expected) <= tolerance * abs(expected) < math.inf)


def compare(reference: Snapshot, current: Snapshot, rules: Rules) -> Comparison:
    expected, obtained = compared_values(reference), compared_values(current)
    paths = {keys: ".".join(keys) for keys in expected | obtained}
    for pattern in (*rules.tolerance, *rules.bounds, *rules.ignore):
        if not any(matches(pattern, path) for path in paths.values()):
            raise CheckError(
                f"The [check] path {pattern!r} matches nothing. The nearest is {nearest(pattern, paths.values())}."
            )

    other_version = version_of(reference, "reportgen") not in (None, version_of(current, "reportgen"))
    compared, differences, additions = 0, [], []
    for keys, path in paths.items():
        before, after = expected.get(keys, ABSENT), obtained.get(keys, ABSENT)
        if bounds := [each for pattern, each in rules.bounds.items() if matches(pattern, path)]:
            broken = [each for each in bounds if not (is_number(after) and each.low <= after <= each.high)]
            differences += [Difference(path, each, after) for each in broken]
        elif rules.ignores(path):
            continue
        elif before in ([], {}) and after is ABSENT and any(other[: len(keys)] == keys for other in obtained):
            continue  # what now fills it is reported, as extra
        elif before is ABSENT and other_version:
            additions.append(Difference(path, before, after))
            continue
        elif not agree(path, before, after, rules):
            differences.append(Difference(path, before, after))
        compared += 1
    if not compared:
        raise CheckError("The [check] table ignores every value, so nothing would be compared. Add a bound.")
    return Comparison(compared, differences, additions)


def version_of(snapshot: Snapshot, name: str) -> object:
    return section(snapshot, "versions").get(name)


def section(snapshot: Snapshot, name: str) -> dict[str, Any]:
    found = snapshot.get(name)
    return found if isinstance(found, dict) else {}
