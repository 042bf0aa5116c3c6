"""Settings that apply to the whole process: warnings, logging, garbage collection, threads and signals."""

import _thread
import gc
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# The analysis always runs BLAS on one thread. With this in the environment, BLAS does not even start the others.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the warnings and logs of libraries, which repeat what reportgen's own errors and notices say.

    Afterwards the warning filters and the log handlers are as they were, even if a library added some meanwhile.
    """
    quiet = logging.NullHandler()
    logging.root.addHandler(quiet)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(quiet)


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Imports and the PDF's layout make many objects and little garbage, so look for garbage less often."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000, 5, 5)  # Python's default is to look after every 700 to 2,000 new objects.
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """After each call to Arrow, a thread waits for the interpreter's lock. Make a busy thread hand it over sooner."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # Python's default is 0.005 seconds.
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def stop_as_on_ctrl_c() -> None:
    """Make `kill` and a closed terminal raise KeyboardInterrupt, so that the command tidies up before it ends.

    A signal that was already ignored, as under nohup, stays ignored.
    """
    for stop in STOP_SIGNALS:
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    sys.unraisablehook = repeat_lost_interrupt


def repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """An interruption that lands in a finalizer, such as WeasyPrint's, is only printed. Raise it again just after."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, interrupt_main_thread).start()
    else:
        sys.__unraisablehook__(unraisable)


def interrupt_main_thread() -> None:
    """Raise KeyboardInterrupt in the main thread. A background job ignores SIGINT, so use any signal that raises it."""
    for stop in STOP_SIGNALS:
        if signal.getsignal(stop) is signal.default_int_handler:
            _thread.interrupt_main(stop)
            return
