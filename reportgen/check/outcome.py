"""What a check found, in words."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.check.compare import ABSENT, Comparison, Mismatch, is_number
from reportgen.check.history import nearest_options
from reportgen.config.rules import is_score_direction, matches
from reportgen.snapshot import FORMAT_VERSION, Snapshot, section, stored_format, stored_release

MOST_ROWS = 60
# When much has moved, these come first: the points of a curve would bury them.
HEADLINES = (
    "settings",
    "data.rows_*",
    "scores.*.direction",
    "*.verdicts",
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
class Outcome:
    """The two snapshots of a check, and what comparing them found."""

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
        """The text that the command prints. With `every`, long lists are not cut short."""
        compared, differences = self.comparison.compared, self.comparison.differences
        if differences:
            lines = [f"Likely cause: {cause}." for cause in self._causes()]
            lines.append(f"{len(differences):,} of {compared:,} values {'differ' if differences[1:] else 'differs'}.")
            lines += ["", *tabulate(differences, None if every else MOST_ROWS)]
        else:
            lines = [f"All {compared:,} values agree." if compared > 1 else "The one value compared agrees."]
        if self.comparison.set_aside:
            versions = f"{stored_release(self.reference)} and {stored_release(self.current)}"
            lines += ["", f"Not compared, since they changed between reportgen {versions}:"]
            for kind, paths in sorted(self.comparison.set_aside.items()):
                lines.append(textwrap.fill(f"  {kind}: {', '.join(sorted(paths))}", 100, subsequent_indent="    "))
        return "\n".join(lines)

    def _causes(self) -> Iterator[str]:
        """What differs in the inputs of the two snapshots, and so may explain the differences."""
        source = self._changes("source")
        if "sha256" in source:
            yield "the data changed (the table's hash differs)"
        elif stored_format(self.reference) < stored_format(self.current):
            yield "the reference is from an earlier release (the changelog lists the mended faults that move numbers)"
        nearest, settings = nearest_options(self.reference), section(self.current, "settings")
        if stored_format(self.current) == FORMAT_VERSION and not nearest.items() <= settings.items():
            lines = ", ".join(f"{key} = {show(value)}" for key, value in nearest.items())
            yield f"the default model changed (these lines of a project file come nearest to the reference's: {lines})"
        if any(is_score_direction(each.path) for each in self.comparison.differences):
            yield "a score now points the other way, so its AUC is not comparable with the reference's"
        if "test_sha256" in source:
            yield "the test data changed (their table's hash differs)"
        for name, cause in (("settings", "a setting changed"), ("versions", "a library changed")):
            if changes := self._changes(name):
                yield f"{cause} ({'; '.join(f'{key}: {change}' for key, change in changes.items())})"

    def _changes(self, name: str) -> dict[str, str]:
        """For each key of that section whose value differs, the text "before → after"."""
        before, after = section(self.reference, name), section(self.current, name)
        keys = (key for key in before if key in after and before[key] != after[key])
        redefined = self.comparison.set_aside.get("redefined", ())
        return {key: f"{show(before[key])} → {show(after[key])}" for key in keys if f"{name}.{key}" not in redefined}


def show(value: object) -> str:
    """Write a value as results.json does, but a float to ten digits."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return "(absent)" if value is ABSENT else json.dumps(value, ensure_ascii=False)


def describe_change(before: object, after: object) -> str:
    """The last column of the table: by how much a number moved, or else whether the value changed."""
    if is_number(before) and is_number(after):
        return f"{after - before:+.6g}" + (f" ({100 * (after - before) / abs(before):+.3g} %)" if before else "")
    return "unchanged" if show(before) == show(after) else "changed"


def table_row(difference: Mismatch) -> tuple[str, str, str, str]:
    words = describe_change(difference.expected, difference.obtained)
    if difference.broken:
        words += f", out of bounds ({difference.broken})"
    return difference.path, show(difference.expected), show(difference.obtained), words


def priority(difference: Mismatch) -> int:
    """Broken bounds are listed first, then the headline figures, then the rest."""
    if difference.broken:
        return -1
    return next((place for place, path in enumerate(HEADLINES) if matches(path, difference.path)), len(HEADLINES))


def tabulate(differences: Sequence[Mismatch], most: int | None) -> list[str]:
    """Lay out the `most` important differences in aligned columns."""
    listed = sorted(differences, key=priority)[:most]
    rows = [("path", "expected", "obtained", "difference"), *map(table_row, listed)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]
    if hidden := len(differences) - len(listed):
        lines.append(f"… and {hidden:,} more (--all lists them).")
    return lines
