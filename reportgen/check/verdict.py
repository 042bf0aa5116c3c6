"""What a check found, in words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.check.compare import ABSENT, Comparison, Difference, is_number, section
from reportgen.config.rules import Bounds
from reportgen.snapshot import Snapshot

MOST_ROWS = 60
# When much has moved, these come first: the points of a curve would bury them.
HEADLINES = (
    "settings",
    "data.rows",
    "confusion",
    "roc.auc",
    "cross_validation.accuracy",
    "holdout.metrics",
    "estimate",
)


@dataclass(frozen=True)
class Verdict:
    reference: Snapshot
    current: Snapshot
    comparison: Comparison

    @property
    def passed(self) -> bool:
        return not self.comparison.differences

    @property
    def within_bounds(self) -> bool:
        return not any(isinstance(each.expected, Bounds) for each in self.comparison.differences)

    def causes(self) -> Iterator[str]:
        def changes(name: str) -> list[str]:
            before, after = section(self.reference, name), section(self.current, name)
            keys = (key for key in before if key in after and before[key] != after[key])
            return [f"{key}: {shown(before[key])} → {shown(after[key])}" for key in keys]

        if any(change.startswith("sha256") for change in changes("source")):
            yield "the data changed (the table's hash differs)"
        for name, cause in (("settings", "a setting changed"), ("versions", "a library changed")):
            if changed := changes(name):
                yield f"{cause} ({'; '.join(changed)})"

    def describe(self, most: int | None = MOST_ROWS) -> str:
        compared, differences, additions = vars(self.comparison).values()
        if differences:
            lines = [f"Likely cause: {cause}." for cause in self.causes()]
            count = f"{len(differences):,} of {compared:,} values differ{'s' * (len(differences) == 1)}."
            lines += [count, "", *table(differences, most)]
        else:
            lines = [f"All {compared:,} values agree." if compared > 1 else "The one value compared agrees."]
        if additions:
            lines += [
                "",
                "Not in the reference, which another version of reportgen wrote:",
                *table(additions, most),
            ]
        return "\n".join(lines)


def shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return repr(value) if value is ABSENT or isinstance(value, Bounds) else json.dumps(value, ensure_ascii=False)


def gap(difference: Difference) -> str:
    before, after = difference.expected, difference.obtained
    if isinstance(before, int | float) and isinstance(after, int | float) and is_number(before) and is_number(after):
        return f"{after - before:+.6g}" + (f" ({100 * (after - before) / abs(before):+.3g} %)" if before else "")
    if after is ABSENT or before is ABSENT:
        return "missing" if after is ABSENT else "extra"
    return "now undefined" if after is None else "out of bounds" if isinstance(before, Bounds) else "changed"


def table(differences: Sequence[Difference], most: int | None) -> list[str]:
    def rank(difference: Difference) -> int:
        if isinstance(difference.expected, Bounds):
            return -1
        return next((index for index, part in enumerate(HEADLINES) if part in difference.path), len(HEADLINES))

    rows = [("path", "expected", "obtained", "difference")]
    rows += [(d.path, shown(d.expected), shown(d.obtained), gap(d)) for d in sorted(differences, key=rank)[:most]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    hidden = len(differences) - (len(rows) - 1)
    return lines + [f"… and {hidden:,} more (--all lists them)."] * bool(hidden)
