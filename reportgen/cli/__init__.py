"""The command line: it parses arguments, calls the library and prints."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from reportgen.cli.arguments import with_values_attached
from reportgen.cli.commands import parser
from reportgen.errors import ReportgenError
from reportgen.process import quietly, relax_collector

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(with_values_attached(sys.argv[1:] if argv is None else argv)))
    try:
        with quietly():
            return int(options.pop("run")(**options))
    except ReportgenError as error:
        print(f"reportgen: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("reportgen: interrupted.", file=sys.stderr)
        return INTERRUPTED


def run() -> NoReturn:
    """The program, which owns its process and so may tune it."""
    relax_collector()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the analysis uses one, and idle ones would spin
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):  # these end it as Ctrl-C does
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1
    if "joblib" in sys.modules:  # its workers are stopped at exit
        sys.exit(status)
    os._exit(status)  # every file is closed; unloading the libraries would only take time
