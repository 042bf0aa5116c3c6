import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from support import patients, write

import reportgen
from reportgen import lock, output
from reportgen.errors import OutputError

OUT = Path("out")


def publish(build, *names, force=False, inputs=()):
    return output.publish(OUT, [(name, f"{name} of {build}".encode()) for name in names], build, inputs, force)


def held():
    return {path.name: path.read_text() for path in OUT.iterdir() if path.name != output.RECORD}


def test_own_files_of_another_build_are_replaced_or_removed_and_others_are_left():
    publish("one", "a", "b")
    write("out/notes", "mine")
    saved = publish("two", "a")
    assert held() == {"a": "a of two", "notes": "mine"}
    assert (saved.replaced, saved.removed) == ([OUT / "a"], [OUT / "b"])


def test_other_formats_of_the_same_build_are_kept_and_remembered():
    publish("one", "a")
    assert publish("one", "b").removed == []
    assert publish("two", "c").removed == [OUT / "a", OUT / "b"]


@pytest.mark.parametrize("touched", ["a", "b", "c"])  # to be replaced, to be removed, and never ours
def test_an_edited_or_foreign_file_needs_force(touched):
    publish("one", "a", "b")
    write(OUT / touched, "mine")
    before = held()
    with pytest.raises(OutputError, match=rf"{touched}'.*--force"):
        publish("two", "a", "c")
    assert held() == before
    publish("two", "a", "c", force=True)
    assert held() == {"a": "a of two", "c": "c of two"}


def test_an_input_is_never_replaced_or_removed():
    publish("one", "a", "b")
    with pytest.raises(OutputError, match="input"):
        publish("two", "a", force=True, inputs=[Path("out/../out/a")])
    publish("two", "a", force=True, inputs=[OUT / "b"])
    assert held() == {"a": "a of two", "b": "b of one"}


def test_neither_a_link_nor_a_record_reaches_outside_the_folder():
    outside = write("outside", "precious")
    write(OUT / output.RECORD, json.dumps({"build": "old", "files": {"../outside": [output.digest(outside)]}}))
    (OUT / "a").symlink_to(outside.resolve())
    with pytest.raises(OutputError):
        publish("one", "a")
    publish("one", "a", force=True)
    assert (outside.read_text(), held()) == ("precious", {"a": "a of one"})


@pytest.mark.parametrize("failure", [KeyboardInterrupt, PermissionError])
@pytest.mark.parametrize("step", range(5))
def test_a_failure_at_any_step_leaves_the_previous_build_whole(monkeypatch, failure, step):
    publish("one", "a", "b")
    before, put, calls = held(), output.put, iter(range(99))

    def failing(target, staged):
        if next(calls) == step:
            raise failure
        put(target, staged)

    monkeypatch.setattr(output, "put", failing)
    with pytest.raises((KeyboardInterrupt, OutputError)):
        publish("two", "a", "c")
    assert held() == before
    publish("two", "a", "c")


def test_a_second_build_waits_for_the_first(monkeypatch):
    put, second = output.put, threading.Thread(target=publish, args=("two", "a", "c"))

    def start_the_second_midway(target, staged):
        put(target, staged)
        if target.name == "a" and not second.ident:
            second.start()
            second.join(0.3)

    monkeypatch.setattr(output, "put", start_the_second_midway)
    publish("one", "a", "b")
    second.join()
    assert held() == {"a": "a of two", "c": "c of two"}
    assert output.kept_names(OUT, "two") == ["a", "c"]


def test_answers_that_wait_for_the_lock_do_not_replace_a_statement_written_meanwhile():
    statement, solution = (reportgen.analyse(edition=name, seeds=0) for name in ("statement", "solution"))
    with ThreadPoolExecutor(1) as second_build:
        with output.locked(OUT):
            waiting = second_build.submit(solution.save, OUT, ["json"])
            wait([waiting], timeout=0.5)
            statement.save(OUT, ["py"])
        with pytest.raises(OutputError, match="holds a statement"):
            waiting.result()
    assert set(held()) == {"donnees.csv", "tp.py"}


def test_a_lock_stops_a_build_only_while_its_holder_lives(monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.3)
    code = "import pathlib, reportgen.output as o\nwith o.staging(pathlib.Path('out')): print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(OutputError, match="Another reportgen is writing"):
            publish("one", "a")
        holder.kill()
    monkeypatch.setattr(lock, "WAIT_SECONDS", 10)
    publish("one", "a")
    assert held() == {"a": "a of one"}


@pytest.mark.parametrize("content", ["", "1\n", f"{os.getppid()}\n{socket.gethostname()}\n", "7\nother-host\n", "\0?"])
def test_a_lock_file_left_by_an_earlier_release_blocks_nothing(monkeypatch, content):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0)
    write(OUT / lock.LOCK_FILE, content)
    publish("one", "a")
    assert held()["a"] == "a of one"


@pytest.mark.parametrize("folder", ["enonce", "output"])
@pytest.mark.parametrize("statement_first", [True, False])
def test_a_quiz_and_a_statement_never_share_a_folder(cli, folder, statement_first):
    statement, quiz = ["build", "--edition", "statement", "--format", "r"], ["quiz", "--variants", 1]
    first, second = (statement, quiz) if statement_first else (quiz, statement)
    assert cli(*first, "--out", folder).status == 0
    before = sorted(Path(folder).iterdir())
    outcome = cli(*second, "--out", folder)
    assert (outcome.status, "statement" in outcome.err, sorted(Path(folder).iterdir())) == (2, True, before)
    assert cli(*second, "--out", folder, "--force").status == 0


def test_a_build_is_another_one_once_a_picture_that_it_looked_for_changes():
    pictures = [write("plan.svg", "one"), Path("absent.svg")]
    for change in pictures:
        output.publish(OUT, [("a", b"a")], "one", (), False, pictures=pictures)
        assert publish("one", "b").kept == [OUT / "a"]
        write(change, "two")
        assert output.kept_names(OUT, "one") == []
        assert publish("one", "b").removed == [OUT / "a"]


@pytest.mark.parametrize(
    "change",
    [
        {"title": "T"},
        {"labels": {"age": "Âge"}},
        {"classes": {1: "Décès"}},
        {"columns": {"ward": {"levels": {"cardio": "C"}}}},
    ],
)
def test_other_wording_makes_another_build(change):
    reportgen.analyse(patients(), target="y", edition="lab", seeds=0).save(OUT, ["r"])
    saved = reportgen.analyse(patients(), target="y", edition="lab", seeds=0, **change).save(OUT, ["json"])
    assert OUT / "tp.R" in saved.removed


def test_line_endings_that_git_rewrote_are_not_an_edit():
    output.publish(OUT, [("text", b"1\n2\n"), ("binary", b"\0\n")], "one", (), False)
    for name in ("text", "binary", output.RECORD):
        (OUT / name).write_bytes((OUT / name).read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(OutputError, match=r"remove '[^']*binary', which"):
        publish("two", "text")
    (OUT / "binary").unlink()
    publish("two", "text")


def test_files_are_staged_in_a_folder_as_open_as_their_own():
    """On Windows, a folder with the mode 700 gives its files an ACL for their owner alone, which moves with them."""
    before = os.umask(0o022)
    try:
        with output.staging(OUT) as scratch:
            assert scratch.stat().st_mode == OUT.stat().st_mode
    finally:
        os.umask(before)


def test_a_rewritten_file_stays_ours_but_ends_its_build():
    publish("one", "a", "b")
    output.rewrite_file(OUT / "a", b"new")
    assert output.kept_names(OUT, "one") == []
    assert publish("two", "a").removed == [OUT / "b"]


def test_an_output_folder_that_is_a_file_is_an_error():
    write("out", "mine")
    with pytest.raises(OutputError, match="Cannot write"):
        publish("one", "a")
