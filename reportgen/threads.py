"""Running numpy and Arrow on two cores. They release the interpreter's lock, so threads are enough.

The operator @ keeps the lock when its result is small, however large its operands, so threaded code prefers `dot`.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import lru_cache
from importlib import import_module
from threading import Lock, current_thread
from typing import TypeVar

from threadpoolctl import ThreadpoolController

THREADS = 2  # Each thread holds a copy of its part of the table, so more of them would cost memory.
FEWEST_CELLS = 200_000  # With fewer, threads only queue for the interpreter's lock.
BLOCK_ROWS = 32_768
LOADING_LIBRARIES = Lock()  # A thread holds it while it imports what a fit needs.

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> Iterator[Result]:
    """Like `map`, for work that goes through this many `cells` in all.

    It runs only a little ahead of the caller, so that an error, a limit or Ctrl-C stops it soon. Work that is already
    in one of these threads has no core to spare, and starts no others.
    """
    if cells < FEWEST_CELLS or current_thread().name.startswith(__name__):
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(THREADS, thread_name_prefix=__name__) as threads:
        for item in items:  # A copy of the context gives each thread the caller's `np.errstate`.
            running.append(threads.submit(copy_context().run, work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def over_blocks(work: Callable[[slice], Result], rows: int, columns: int) -> list[Result]:
    """Do some work on each block of a table's rows, and list the results. A block stays in the processor's cache."""
    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, rows, BLOCK_ROWS)]
    return list(in_threads(work, blocks, rows * columns) if len(blocks) >= 2 * THREADS else map(work, blocks))


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's own threads would make the last digits depend on the number of cores, so hold it to one for a while.

    If another thread is loading libraries, wait for it first.
    """
    with LOADING_LIBRARIES:
        import_module("scipy.linalg")  # scipy has a BLAS of its own, which can only be limited once it is loaded.
    limit: AbstractContextManager[object] = find_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")
    return limit


@lru_cache(maxsize=1)
def find_thread_pools(module_count: int) -> ThreadpoolController:
    """Searching the loaded libraries is slow for a quiz, which analyses many times. Search again only after imports."""
    return ThreadpoolController()
