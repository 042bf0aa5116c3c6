"""What each format of results.json changed, so that a reference from an earlier release can still be checked."""

from dataclasses import dataclass
from typing import Literal

from reportgen.snapshot import Snapshot, notices_of, section


@dataclass(frozen=True)
class Change:
    """A path is written as in a [check] table, but a notice goes by its code."""

    format_version: int
    kind: Literal["retired", "redefined"]
    path: str
    edition: str | None = None  # the only one concerned


# What a release adds needs no line: the older file lacks it.
CHANGES = [
    Change(2, "retired", "notices.majority_not_beaten"),
    Change(2, "redefined", "settings.seeds"),  # a small lab has its study of seeds by default
]

# The notice that shows a mended fault at work. The numbers that it moves are differences, and this is their cause.
MENDED = {
    "rows_grouped": "rows that share an identifier now stay together (--no-group undoes it)",
}


def changes_between(first: Snapshot, second: Snapshot) -> list[Change]:
    older, newer = sorted(snapshot.get("format_version", 0) for snapshot in (first, second))
    edition = section(first, "settings").get("edition")
    return [each for each in CHANGES if older < each.format_version <= newer and each.edition in (None, edition)]


def mended_faults(reference: Snapshot, current: Snapshot) -> list[str]:
    if reference["format_version"] >= current["format_version"]:
        return []
    codes = [notice.get("code") for notice in notices_of(current)]
    return [cause for code, cause in MENDED.items() if code in codes]
