import signal
import subprocess
import threading
from pathlib import Path

import pytest
from support import COMMAND, Page, patients, write

from reportgen.cli import watch
from reportgen.config.project import settings_here
from reportgen.errors import RenderError
from reportgen.render.page import Renderer

PROJECT = 'table = "t.csv"\ntarget = "y"\ntemplates = "own"\nedition = "statement"\n'
SECTION = "own/sections/added.html"


@pytest.fixture(autouse=True)
def project(in_empty_folder):
    patients().to_csv("t.csv", index=False)
    write("reportgen.toml", PROJECT)
    write(SECTION, "<p>mot-un</p>")


def read_settings():
    return settings_here(None, {})


@pytest.fixture
def printing(pango, monkeypatch):
    """While this event is clear, the PDF is not ready. It holds its own markup, to be quick and easy to read."""
    allowed, finish = threading.Event(), Renderer.finish

    def held_back(self, document, format, text):
        if format != "pdf":
            return finish(self, document, format, text)
        assert allowed.wait(60)
        return text.encode()

    monkeypatch.setattr(Renderer, "finish", held_back)
    allowed.set()
    yield allowed
    allowed.set()


def shown(word):
    """Whether the page has the word, the page links to the PDF, and the PDF has the word."""
    page, pdf = Page.at("output"), Path("output/rapport.pdf")
    is_linked = any(attributes.get("href") == pdf.name for _, attributes in page.tags)
    return word in page.text, is_linked, pdf.exists() and word.encode() in pdf.read_bytes()


def test_a_good_edit_gets_its_pdf_though_a_mistake_follows(printing, capsys):
    watcher = watch.Watcher(read_settings, None, force=False)
    watcher.build()
    watcher.wait_for_pdf()
    printing.clear()
    write(SECTION, "<p>mot-deux</p>")
    watcher.build()
    assert shown("mot-deux") == (True, False, False)
    write(SECTION, "{{ oops }}")
    watcher.wait_for_pdf()
    with pytest.raises(RenderError):
        watcher.build()
    printing.set()
    watcher.wait_for_pdf()
    assert shown("mot-deux") == (True, True, True)
    with pytest.raises(RenderError):
        watcher.build()
    watcher.finish()
    assert "PDF" not in "".join(capsys.readouterr())


def test_ctrl_c_during_the_pdf_finishes_it(printing, monkeypatch, capsys):
    def wait(inputs, until=None):
        if "mot-deux" in Path(SECTION).read_text():
            raise KeyboardInterrupt
        if until:
            until.wait(60)
        else:
            write(SECTION, "<p>mot-deux</p>")

    monkeypatch.setattr(watch.Inputs, "wait", wait)
    watch.keep_building(read_settings, None, force=False)
    assert shown("mot-deux") == (True, True, True)
    assert "Finishing the PDF" in capsys.readouterr().out


@pytest.mark.parametrize("last_edit", ["<p>mot-deux</p>", "{{ oops }}"])
def test_ctrl_c_before_the_pdf_is_begun_makes_it_or_says_that_it_is_missing(printing, monkeypatch, capsys, last_edit):
    watcher = watch.Watcher(read_settings, None, force=False)
    watcher.build()
    watcher.wait_for_pdf()
    write(SECTION, "<p>mot-deux</p>")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(watch, "print_saved", lambda saved: signal.default_int_handler(signal.SIGINT, None))
        watcher.build()
    write(SECTION, last_edit)
    watcher.finish()
    is_sound = "oops" not in last_edit
    assert shown("mot-deux") == (True, is_sound, is_sound)
    assert ("left without its PDF" in capsys.readouterr().err) != is_sound


def test_a_pdf_that_fails_puts_the_last_whole_report_back_and_says_so(printing, monkeypatch, capsys):
    watcher = watch.Watcher(read_settings, None, force=False)
    watcher.build()
    watcher.wait_for_pdf()

    def failing(self, document, format, text):
        if format == "pdf":
            raise RenderError("no PDF")
        return text.encode()

    monkeypatch.setattr(Renderer, "finish", failing)
    write(SECTION, "<p>mot-deux</p>")
    watcher.build()
    with pytest.raises(RenderError, match="no PDF"):
        watcher.wait_for_pdf()
    assert shown("mot-un") == (True, True, True)
    assert "back in place" in capsys.readouterr().err


@pytest.mark.parametrize(("line", "again"), [('title = "Autre"', False), ('exclude = ["dose"]', True)])
def test_only_an_option_that_may_move_a_number_calls_for_a_new_analysis(line, again, capsys):
    watcher = watch.Watcher(read_settings, None, force=False)
    for text in ("", line):
        write("reportgen.toml", f'{PROJECT}format = "html"\n{text}')
        watcher.build()
    assert (capsys.readouterr().out.count("300 rows") == 2) == again


def test_watch_follows_every_input_and_survives_mistakes(pango):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, "build", "--watch"], **pipes) as watcher:
        deadline = threading.Timer(120, watcher.kill)
        deadline.start()

        def after(path=None, text=None):
            if path:
                Path(path).parent.mkdir(exist_ok=True)
                write("draft", text).replace(path)
            return "".join(iter(lambda: next(watcher.stdout), "Watching for changes. Ctrl-C stops.\n"))

        try:
            assert "rapport.pdf" in after()
            assert "added.html, line 1" in after(SECTION, "{{ oops }}")
            assert shown("mot-un")[:2] == (True, True)
            assert "Unknown key" in after("reportgen.toml", PROJECT + "sed = 1")
            assert "added.html, line 1" in after("reportgen.toml", PROJECT + 'seed = 4321\nformat = "html"')
            assert "late.svg" in after(SECTION, '<img src="pictures/{{ "late" }}.svg" alt="Plan">')
            after("pictures/late.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
            assert ("Plan" in Page.at("output").alts, "4321" in Page.at("output").text) == (True, True)
            assert "200 rows" in after("t.csv", patients(200).to_csv(index=False))
        finally:
            deadline.cancel()
            watcher.terminate()
    assert watcher.returncode == 0
