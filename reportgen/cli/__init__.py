"""The command line: it parses arguments, calls the library and prints."""

import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from reportgen import speed
from reportgen.cli.arguments import with_values_attached
from reportgen.cli.commands import parser
from reportgen.cli.terminal import guarded_streams, print_error
from reportgen.errors import ReportgenError
from reportgen.process import quietly, stop_as_on_ctrl_c

FAILED = 2  # never 1, which is check's "differs"
INTERRUPTED = 130


def dispatch(words: Sequence[str]) -> int:
    try:
        options = vars(parser().parse_args(with_values_attached(words)))
    except SystemExit as stop:  # after the help, or a mistake in usage
        return int(stop.code or 0)
    with quietly():
        return int(options.pop("run")(**options))


def main(argv: Sequence[str] | None = None) -> int:
    with guarded_streams():
        try:
            status = dispatch(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has had enough, as `head` does
            return FAILED
        except (ReportgenError, OSError) as error:
            print_error(error)
            return FAILED
        except KeyboardInterrupt:
            print("reportgen: interrupted.", file=sys.stderr)
            return INTERRUPTED
    return status


def run() -> NoReturn:
    """The program, which owns its process and so may tune it."""
    speed.relax_collector()
    stop_as_on_ctrl_c()
    try:
        status = main()
    except Exception:
        traceback.print_exc()
        status = FAILED
    if sys.stdout:
        with suppress(OSError):  # main has said so
            sys.stdout.close()
    speed.exit_at_once(status)
