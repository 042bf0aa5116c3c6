"""The one way in which reportgen uses more than one process.

A worker is a new Python that talks through its standard input and output. `multiprocessing` does not suit a library:
a fork is unsafe among the caller's threads, and a spawn runs the caller's script again unless it has a __main__ guard.

A worker only saves time. Whatever it does not deliver is computed in the calling process, whether the worker could not
start, was killed, or met an error. An error is therefore always raised in the caller, with its own traceback.
"""

import _thread
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NoReturn, Self, TypeVar

from reportgen.process import ONE_BLAS_THREAD, quietly, rare_garbage_collection

MOST_PROCESSES = 8  # Each one may hold the layout of a PDF in memory.
IDLE_SECONDS = 60  # A worker that is given nothing to do for this long ends by itself.
TIDYING_SECONDS = 2  # A worker that has not ended this long after it was told to is killed.

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker:
    """Another Python, which does work for this one. Until `start` is called, the work is done in this process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()

    def start(self, prepare: Callable[[], object]) -> None:
        """Start the process, if there is none yet. It runs `prepare`, to load what it will need, in the meantime."""
        if self._process:
            return
        # In a program that embeds Python, sys.executable is that program, which must not be run again.
        if not Path(sys.executable or "").name.lower().startswith("python"):
            return
        command = [sys.executable, "-P", "-c", "from reportgen.workers import serve; serve()"]
        environment = os.environ | ONE_BLAS_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        with suppress(OSError):  # The system may forbid new processes.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
            )
        self._send(prepare)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Like the built-in `map`, except that the worker begins at once. `work` and the items must be picklable."""
        self._send((Path.cwd(), work, items))
        return (self._receive_or_compute(work, item) for item in items)

    def close(self) -> None:
        """End the process. It is given a moment to remove its temporary files."""
        process, self._process = self._process, None
        if process is None or os.getpid() != self._owner:
            return
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                pipe.close()
        # A wait with a timeout would poll, and so overshoot by up to a twentieth of a second.
        killer = threading.Timer(TIDYING_SECONDS, process.kill)
        killer.start()
        process.wait()
        killer.cancel()

    def _send(self, message: object) -> None:
        """Send a message to the process, if there is one. A process that has ended is forgotten."""
        if os.getpid() != self._owner:  # The caller has forked since, and the pipes are its parent's.
            self.close()
        if self._process and self._process.stdin:
            try:
                write_message(self._process.stdin, pickle.dumps(message))
            except OSError:
                self.close()

    def _receive_or_compute(self, work: Callable[[Item], Result], item: Item) -> Result:
        """Take the worker's next reply or, if it can give none, do the work here."""
        if self._process and self._process.stdout:
            try:
                reply = pickle.load(self._process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                self.close()
            else:
                result: Result
                result, printed, warned = pickle.loads(reply)
                print(printed, end="")
                print(warned, end="", file=sys.stderr)
                return result
        return work(item)


class Workers:
    """This process and a worker for each other core, which share a list of items. Use it in a `with` statement."""

    def __init__(self, prepare: Callable[[], object], most: int = MOST_PROCESSES) -> None:
        """`most` limits the number of processes, this one included."""
        count = max(1, min(core_count(), MOST_PROCESSES, most))
        self._workers = [Worker() for _ in range(count)]
        for worker in self._workers[1:]:  # The first is never started, so its share is done in this process.
            worker.start(prepare)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Deal the items out in turn, like cards, and give the results in the order of the items."""
        count = len(self._workers)
        shares = [worker.map(work, items[first::count]) for first, worker in enumerate(self._workers)]
        return (next(shares[position % count]) for position in range(len(items)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()


def write_message(pipe: IO[bytes], pickled: bytes) -> None:
    """Pickle the bytes once more, so that the reader can take them off the pipe without importing anything."""
    pickle.dump(pickled, pipe)
    pipe.flush()


def serve() -> NoReturn:
    """The whole life of a worker's process. It ends at the first error, which the caller then meets for itself."""
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # Keep the standard output for replies, and send anything else that is written there to the null device.
        replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        # On Windows, importing numpy before 2.6 inspects the standard input, and waits for any read that is under way
        # there (numpy's issue 24290). So the orders are read from a duplicate, and the null device takes their place.
        orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        messages: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=read_messages, args=(orders, messages), daemon=True).start()
        # A large reply fills the pipe until the caller reads it. A thread sends it, so that the work goes on.
        sender = ThreadPoolExecutor(1)
        with quietly(), rare_garbage_collection():
            prepare = pickle.loads(messages.get())
            prepare()
            while message := messages.get(timeout=IDLE_SECONDS):
                folder, work, items = pickle.loads(message)
                os.chdir(folder)
                for item in items:
                    sent = sender.submit(write_message, replies, reply_to(work, item))
                if items:
                    sent.result()
    finally:
        os._exit(0)


def read_messages(orders: IO[bytes], messages: SimpleQueue[bytes]) -> None:
    """Queue what the caller sends. The pipe closes when the caller ends, however it ends, and that stops the worker."""
    try:
        while True:
            messages.put(pickle.load(orders))
    finally:
        messages.put(b"")
        _thread.interrupt_main()


def reply_to(work: Callable[[Any], object], item: object) -> bytes:
    """The result, with what was printed on the way, for the caller to print on its own streams."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as warned:
        result = work(item)
    return pickle.dumps((result, printed.getvalue(), warned.getvalue()))
