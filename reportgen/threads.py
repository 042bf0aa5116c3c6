"""Running numpy and Arrow on two cores. They release the interpreter's lock, so threads are enough."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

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
