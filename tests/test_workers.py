"""The work is done by functions of the standard library, which a worker can import."""

import operator
import os
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil
import pytest

from reportgen import workers
from reportgen.workers import Worker, Workers


@pytest.fixture
def worker():
    with closing(Worker()) as started:
        started.start(prepare=dict)
        yield started


def process_ids(worker, count):
    return list(worker.map(operator.call, [os.getpid] * count))


def test_items_are_shared_between_processes_and_come_back_in_order(monkeypatch):
    monkeypatch.setattr(workers, "core_count", lambda: 3)
    with Workers(prepare=dict) as team:
        assert list(team.map(bytes, range(0, 800_000, 100_000))) == [bytes(n) for n in range(0, 800_000, 100_000)]
        used = set(process_ids(team, 7))
    assert len(used) == 3
    assert [pid for pid in used if psutil.pid_exists(pid)] == [os.getpid()]


def test_an_error_is_raised_in_the_caller_after_the_results_before_it(worker):
    results = worker.map(int, ["1", "x"])
    assert next(results) == 1
    with pytest.raises(ValueError, match="'x'"):
        next(results)


def test_what_a_worker_prints_reaches_the_callers_stream(worker, capsys):
    list(worker.map(operator.call, [partial(os.write, 1, b"noise"), partial(print, "un")]))
    assert capsys.readouterr().out == "un\n"
    assert process_ids(worker, 1) != [os.getpid()]


def test_a_worker_follows_the_caller_to_another_folder(worker, tmp_path):
    os.chdir(tmp_path.parent)
    assert list(worker.map(operator.call, [os.getcwd])) == [str(tmp_path.parent)]


def test_the_work_of_a_killed_worker_is_done_here(worker):
    psutil.Process(process_ids(worker, 1)[0]).kill()
    assert process_ids(worker, 2) == [os.getpid()] * 2


@pytest.mark.parametrize("executable", ["gone/python", "/usr/bin/some-editor", None])
def test_the_work_is_done_here_where_no_python_can_start(monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    worker = Worker()
    worker.start(prepare=dict)
    assert process_ids(worker, 1) == [os.getpid()]


def test_a_busy_worker_ends_with_a_caller_that_is_killed():
    code = """
import operator, os, functools, reportgen.workers as w
worker = w.Worker()
worker.start(dict)
results = worker.map(operator.call, [os.getpid, functools.partial(exec, "while True: pass")])
print(next(results), flush=True)
next(results)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as caller:
        orphan = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    for _ in range(300):
        if not psutil.wait_procs([orphan], timeout=0.1)[1] or orphan.status() == psutil.STATUS_ZOMBIE:
            return
    orphan.kill()
    pytest.fail("the worker outlived its caller")


def test_a_workers_standard_input_is_the_null_device(worker):
    """On Windows, a library that inspects it would otherwise wait for the thread that reads the orders."""
    [(process, read)] = worker.map(eval, ["__import__('os').getpid(), __import__('os').read(0, 1)"])
    assert (process != os.getpid(), read) == (True, b"")
