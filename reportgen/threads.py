"""Running numpy and Arrow on two cores. They release the interpreter's lock, so threads are enough."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache
from importlib import import_module
from typing import TypeVar

from threadpoolctl import ThreadpoolController

THREADS = 2  # Each thread holds a copy of its part of the table, so more of them would cost memory.

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. It runs only a little ahead of the caller, so that an error, a limit or Ctrl-C stops it soon."""
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(THREADS) as threads:
        for item in items:
            running.append(threads.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's own threads would make the last digits depend on the number of cores, so hold it to one for a while."""
    import_module("scipy.linalg")  # scipy has a BLAS of its own, which can only be limited once it is loaded.
    limit: AbstractContextManager[object] = find_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")
    return limit


@lru_cache(maxsize=1)
def find_thread_pools(module_count: int) -> ThreadpoolController:
    """Searching the loaded libraries is slow for a quiz, which analyses many times. Search again only after imports."""
    return ThreadpoolController()
