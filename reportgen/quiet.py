"""Leaving the process as it was found."""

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
