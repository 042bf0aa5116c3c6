"""What the commands print: progress, and the files written."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reportgen.errors import listed
from reportgen.output import Saved

if TYPE_CHECKING:
    pass


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself on a terminal. A pipe gets nothing."""
    shown, last = "", 0.0

    def show(step: str) -> None:
        nonlocal shown, last
        same_stage = step.partition(":")[0] == shown.partition(":")[0]
        if sys.stderr.isatty() and not (same_stage and time.monotonic() - last < 0.1):
            print(f"\r{step:<{len(shown)}}\r{step}", end="", file=sys.stderr, flush=True)
            shown, last = step, time.monotonic()

    try:
        yield lambda step: show(f"{step}…")
    finally:
        if shown:
            show("")


def print_saved(saved: Saved, written: bool = True) -> None:
    for verb, paths in (("Replaced", saved.replaced), ("Removed", saved.removed)):
        if paths:
            print(f"{verb} from an earlier build: {listed(map(str, paths), 6)}")
    for path in saved.written if written else ():
        print(f"Wrote {path}")
