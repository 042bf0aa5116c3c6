"""Settings of the whole process: warnings, logging and signals."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def quietly() -> Iterator[None]:
    """Keep libraries from adding warning filters or a log handler, and from printing what our errors say."""
    quiet = logging.NullHandler()
    logging.root.addHandler(quiet)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(quiet)


def stop_as_on_ctrl_c() -> None:
    """A kill or a closed terminal then tidies up too. A signal that the caller ignores, as nohup does, stays so."""
    for stop in STOP_SIGNALS:
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
