"""Two cores for numpy and Arrow, which work outside the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

THREADS = 2  # each holds a copy of its part of the table, so more would cost memory

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`. It runs only a little ahead, so that an error, a limit or Ctrl-C stops it soon."""
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(THREADS) as threads:
        for item in items:
            running.append(threads.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)
