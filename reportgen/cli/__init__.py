"""The command line: it parses arguments, calls the library and prints."""

import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from reportgen.cli.arguments import with_values_attached
from reportgen.cli.commands import parser
from reportgen.cli.terminal import guarded_streams, print_error
from reportgen.errors import ReportgenError
from reportgen.process import ONE_BLAS_THREAD, quietly, rare_garbage_collection, stop_as_on_ctrl_c

FAILED = 2  # An error never exits with 1, by which `check` says that values differ.
INTERRUPTED = 130


def dispatch(words: Sequence[str]) -> int:
    """Parse the command line, run the command that it names, and return the exit status."""
    try:
        options = vars(parser().parse_args(with_values_attached(words)))
    except SystemExit as stop:  # argparse has printed the help, or a mistake in usage.
        return int(stop.code or 0)
    with quietly():
        return int(options.pop("run")(**options))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and turn each error that a user can cause into a message and an exit status."""
    with guarded_streams():
        try:
            status = dispatch(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
        except BrokenPipeError:  # The reader has closed the pipe, as `head` does.
            return FAILED
        except (ReportgenError, OSError) as error:
            print_error(error)
            return FAILED
        except MemoryError:
            print_error(ReportgenError("Out of memory. Close other programs, or use fewer rows or fewer predictors."))
            return FAILED
        except KeyboardInterrupt:
            print("reportgen: interrupted.", file=sys.stderr)
            return INTERRUPTED
    return status


def run() -> NoReturn:
    """The program itself. Unlike `main`, it owns its process, so it may tune it."""
    os.environ.update(ONE_BLAS_THREAD)
    stop_as_on_ctrl_c()
    with rare_garbage_collection():
        try:
            status = main()
        except Exception:
            traceback.print_exc()
            status = FAILED
        if sys.stdout:
            with suppress(OSError):  # `main` has already reported it.
                sys.stdout.close()
        os._exit(status)  # Every file is closed by now, and this saves the time that unloading the libraries takes.
