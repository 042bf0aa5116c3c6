"""Settings of the whole process: warnings, logging and the garbage collector."""

import gc
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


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


def relax_collector() -> None:
    """Imports and layout make many objects and little garbage. Only for a process that is reportgen's own."""
    gc.set_threshold(500_000, 5, 5)
