"""The same work for each student or variant, on every core."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from reportgen.errors import RenderError
from reportgen.process import STOP_SIGNALS, quietly
from reportgen.speed import relax_collector

MOST_WORKERS = 8  # each holds a PDF's layout in memory
# A forked worker starts with the libraries loaded and the templates compiled. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

Item = TypeVar("Item")
Result = TypeVar("Result")

given_work: Callable[[Any], Any]


def start_worker(work: Callable[[Any], Any]) -> None:
    global given_work
    given_work = work
    relax_collector()
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_DFL if stop == signal.SIGTERM else signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def do_work(item: Any) -> Any:
    with quietly():
        return given_work(item)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def in_processes(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result]]:
    """As `map`. `work` is sent once to each worker, and no worker outlives this process, however it ends."""
    count = max(1, min(core_count(), MOST_WORKERS, len(items)))
    workers = ProcessPoolExecutor(count, multiprocessing.get_context(START_METHOD), start_worker, (work,))
    try:
        yield workers.map(do_work, items)
        workers.shutdown()
    except BrokenExecutor:
        raise RenderError("A process that shares the work stopped. It may have run out of memory.") from None
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
