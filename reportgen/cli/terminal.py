"""What the commands print, and the streams that they print to."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO

from reportgen.errors import OutputError, listed
from reportgen.output import Saved

# What a terminal obeys instead of showing: control characters but the tab and the line feed, and changes of direction.
COMMANDS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, encoding: str) -> str:
    shown = COMMANDS.sub(lambda found: ascii(found[0]).strip("'"), text)
    return shown.encode(encoding, "backslashreplace").decode(encoding)


class GuardedStream:
    """Shows any name as plain text. A stream that the shell closed is None, and takes nothing."""

    def __init__(self, stream: TextIO | None) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        if self.stream:
            with self.failures():
                self.stream.write(printable(text, self.stream.encoding or "utf-8"))
        return len(text)

    def flush(self) -> None:
        if self.stream:
            with self.failures():
                self.stream.flush()

    def isatty(self) -> bool:
        return False  # so that libraries send no colours, which would show as codes

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(f"Cannot write to the standard output: {error.strerror}.") from error


class GuardedErrorStream(GuardedStream):
    @contextmanager
    def failures(self) -> Iterator[None]:
        with suppress(OSError):  # there is nowhere left to say so
            yield


@contextmanager
def guarded_streams() -> Iterator[None]:
    with redirect_stdout(GuardedStream(sys.stdout)), redirect_stderr(GuardedErrorStream(sys.stderr)):
        yield


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself on a terminal. A pipe gets nothing. Steps read "Stage" or "Stage: detail"."""
    terminal = sys.__stderr__
    if not (terminal and terminal.isatty()):
        yield lambda step: None
        return

    from tqdm import tqdm

    with tqdm(file=terminal, bar_format="{desc}", leave=False, miniters=1) as line:

        def show(step: str) -> None:
            is_new_stage = not line.desc.startswith(step.partition(":")[0])
            line.set_description_str(printable(f"{step}…", terminal.encoding), refresh=is_new_stage)
            line.update()

        yield show


def print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"Cannot use {error.filename}: {error.strerror}."
    print(f"reportgen: error: {message}", file=sys.stderr)


def print_note(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)


def print_saved(saved: Saved, written: bool = True) -> None:
    for verb, paths in (("Replaced", saved.replaced), ("Removed", saved.removed)):
        if paths:
            print(f"{verb} from an earlier build: {listed(map(str, paths), 6)}")
    if written:
        for path in saved.written:
            print(f"Wrote {path}")
