"""Timing whole cold processes in turn, and printing Markdown tables."""

import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass

import psutil

# OpenBLAS keeps its defaults, and without bytecode every import is compiled anew.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNSET} | {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
}


@dataclass(frozen=True)
class Measure:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def resident(pid):
    """The memory of a process and all its children, in bytes."""
    total = 0
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        # A child that is about to run another program still shows its parent's memory, which it shares.
        total = sum({member.memory_info().rss for member in (process, *process.children(recursive=True))})
    return total


def run_once(command, folder, status=0, watch_memory=False):
    """`{out}` in the command is a new folder, so that nothing is left from an earlier run."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        arguments = [str(part).replace("{out}", out) for part in command]
        process = subprocess.Popen(arguments, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while watch_memory and process.poll() is None:
            peak = max(peak, resident(process.pid))
            time.sleep(0.005)
        ended = process.wait()
        seconds = time.perf_counter() - start
        if ended != status:
            log.seek(0)
            raise SystemExit(f"{' '.join(arguments)} ended with status {ended}:\n{log.read()[-2000:]}")
    return Measure(seconds, peak / 1e6)


def heading(*columns):
    print("\n|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def side_by_side(commands, folder, runs, status=0):
    """The median time of each command, and the peak memory of it and its children.

    Memory is sampled in a first, untimed run, since sampling takes processor time.
    """
    memory = [run_once(command, folder, status, watch_memory=True).megabytes for command in commands]
    rounds = [[run_once(command, folder, status).seconds for command in commands] for _ in range(runs)]
    times = map(statistics.median, zip(*rounds, strict=True))
    return [Measure(*pair) for pair in zip(times, memory, strict=True)]
