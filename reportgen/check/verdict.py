"""What a check found, in words."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.check.compare import ABSENT, Comparison, Difference, is_number
from reportgen.check.history import mended_faults
from reportgen.config.rules import matches
from reportgen.snapshot import Snapshot, section, version_of

MOST_ROWS = 60
MOST_SET_ASIDE = 12
# When much has moved, these come first: the points of a curve would bury them.
HEADLINES = (
    "settings",
    "data.rows_*",
    "validation.roc.auc",
    "validation.confusion",
    "*.confusion",
    "*.roc.auc",
    "cross_validation.accuracy",
    "validation.metrics",
    "holdout.metrics",
    "*.estimate",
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
        return not any(each.broken for each in self.comparison.differences)

    def describe(self, every: bool = False) -> str:
        compared, differences = self.comparison.compared, self.comparison.differences
        if differences:
            lines = [f"Likely cause: {cause}." for cause in self._causes()]
            lines.append(f"{len(differences):,} of {compared:,} values {'differ' if differences[1:] else 'differs'}.")
            lines += ["", *table(differences, None if every else MOST_ROWS)]
        else:
            lines = [f"All {compared:,} values agree." if compared > 1 else "The one value compared agrees."]
        if self.comparison.set_aside:
            versions = f"{version_of(self.reference)} and {version_of(self.current)}"
            lines += ["", f"Not compared, since they changed between reportgen {versions}:"]
            for kind, paths in sorted(self.comparison.set_aside.items()):
                lines.append(paragraph(kind, paths, None if every else MOST_SET_ASIDE))
        return "\n".join(lines)

    def _causes(self) -> Iterator[str]:
        source = self._changes("source")
        if "sha256" in source:
            yield "the data changed (the table's hash differs)"
        else:
            yield from mended_faults(self.reference, self.current)
        if "test_sha256" in source:
            yield "the test data changed (their table's hash differs)"
        for name, cause in (("settings", "a setting changed"), ("versions", "a library changed")):
            if changes := self._changes(name):
                yield f"{cause} ({'; '.join(f'{key}: {change}' for key, change in changes.items())})"

    def _changes(self, name: str) -> dict[str, str]:
        before, after = section(self.reference, name), section(self.current, name)
        keys = (key for key in before if key in after and before[key] != after[key])
        redefined = self.comparison.set_aside.get("redefined", ())
        return {key: f"{shown(before[key])} → {shown(after[key])}" for key in keys if f"{name}.{key}" not in redefined}


def shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return repr(value) if value is ABSENT else json.dumps(value, ensure_ascii=False)


def gap(before: object, after: object) -> str:
    if is_number(before) and is_number(after):
        return f"{after - before:+.6g}" + (f" ({100 * (after - before) / abs(before):+.3g} %)" if before else "")
    if after is ABSENT:
        return "missing"
    if before is ABSENT:
        return "extra"
    return "now undefined" if after is None else "changed"


def row(difference: Difference) -> tuple[str, str, str, str]:
    words = gap(difference.expected, difference.obtained)
    if difference.broken:
        words += f", out of bounds ({difference.broken})"
    return difference.path, shown(difference.expected), shown(difference.obtained), words


def rank(difference: Difference) -> int:
    if difference.broken:
        return -1
    return next((place for place, path in enumerate(HEADLINES) if matches(path, difference.path)), len(HEADLINES))


def table(differences: Sequence[Difference], most: int | None) -> list[str]:
    listed = sorted(differences, key=rank)[:most]
    rows = [("path", "expected", "obtained", "difference"), *map(row, listed)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]
    if hidden := len(differences) - len(listed):
        lines.append(f"… and {hidden:,} more (--all lists them).")
    return lines


def paragraph(kind: str, paths: set[str], most: int | None) -> str:
    listed = sorted(paths, key=lambda path: (path.count("."), path.startswith("settings"), path))[:most]
    text = f"{kind}: {', '.join(listed)}"
    if hidden := len(paths) - len(listed):
        text += f" and {hidden:,} more (--all lists them)"
    return textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="    ", break_long_words=False)
