"""What the commands print, and the streams that they print to."""

import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO

from reportgen.errors import OutputError, listed
from reportgen.notices import Notice
from reportgen.output import Saved

# A terminal obeys these instead of showing them: changes of direction, and all controls but the tab and the line feed.
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, encoding: str) -> str:
    """Write as an escape, such as \\x1b, each character that the terminal would obey or cannot encode."""
    shown = CONTROL_CHARACTERS.sub(lambda found: ascii(found[0]).strip("'"), text)
    return shown.encode(encoding, "backslashreplace").decode(encoding)


class GuardedStream:
    """Wraps the standard output, so that a name from a user's table is shown as plain text.

    If the shell closed the stream, Python gives None for it, and what is printed is dropped.
    """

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
        return False  # Libraries then send no colours, which would be shown as escapes.

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Word a failure to write, such as a full disk. A closed pipe is left for `main`, which ends quietly."""
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(f"Cannot write to the standard output: {error.strerror}.") from error


class GuardedErrorStream(GuardedStream):
    """Wraps the standard error. If that fails there is nowhere left to say so, and the failure is ignored."""

    @contextmanager
    def failures(self) -> Iterator[None]:
        with suppress(OSError):
            yield


@contextmanager
def guarded_streams() -> Iterator[None]:
    with redirect_stdout(GuardedStream(sys.stdout)), redirect_stderr(GuardedErrorStream(sys.stderr)):
        yield


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Give a function that shows the current step, on one line that rewrites itself. A pipe gets nothing.

    A step reads "Stage" or "Stage: detail". A new stage is shown at once, and its details a few times a second.
    """
    terminal = sys.__stderr__
    if not (terminal and terminal.isatty()):
        yield lambda step: None
        return

    from tqdm import tqdm

    # tqdm's own lock is a semaphore of multiprocessing, which Python 3.14 reports as leaked when the command ends.
    tqdm.set_lock(threading.RLock())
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


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        if notice.text:
            print(f"Note [{notice.code}]: {notice.message()}", file=sys.stderr)


def print_saved(saved: Saved, written: bool = True) -> None:
    """Say which earlier files were replaced or removed and, with `written`, list the new ones."""
    for verb, paths in (("Replaced", saved.replaced), ("Removed", saved.removed)):
        if paths:
            print(f"{verb} from an earlier build: {listed(map(str, paths), 6)}")
    if written:
        for path in saved.written:
            print(f"Wrote {path}")
