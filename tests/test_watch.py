import subprocess
import threading
import time
from pathlib import Path
from types import SimpleNamespace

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


def shown(word):
    """Whether the page has the word, the page links to the PDF, and the PDF has the word."""
    page, pdf = Page.at("output"), Path("output/rapport.pdf")
    is_linked = any(attributes.get("href") == pdf.name for _, attributes in page.tags)
    return word in page.text, is_linked, pdf.exists() and word.encode() in pdf.read_bytes()


def watch_through(monkeypatch, *edits):
    """Run the loop in this process. Each time that it waits, make the next edit, and after the last press Ctrl-C."""
    remaining = list(edits)

    def edit(seconds):
        if not remaining:
            raise KeyboardInterrupt
        remaining.pop(0)()

    monkeypatch.setattr(watch, "time", SimpleNamespace(sleep=edit))
    watch.keep_building(read_settings, None, force=False)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RenderError("no PDF")])
def test_the_page_comes_before_the_pdf_and_never_links_to_an_older_one(pango, monkeypatch, capsys, failure):
    def finish(self, document, format, text):
        if format == "pdf" and "mot-deux" in text:
            raise failure
        return text.encode()

    def edit():
        assert shown("mot-un") == (True, True, True)
        write(SECTION, "<p>mot-deux</p>")

    monkeypatch.setattr(Renderer, "finish", finish)
    watch_through(monkeypatch, edit)
    assert shown("mot-deux") == (True, False, False)
    assert "Removed from an earlier build: 'output/rapport.pdf'" in capsys.readouterr().out


def test_an_edit_does_not_wait_for_the_pdf_of_the_one_before(pango, monkeypatch, capsys):
    def finish(self, document, format, text):
        if format == "pdf" and "mot-un" in text:
            write(SECTION, "<p>mot-deux</p>")
            for _ in range(3000):
                time.sleep(0.01)
            pytest.fail("the outdated PDF was not abandoned")
        return text.encode()

    monkeypatch.setattr(Renderer, "finish", finish)
    watch_through(monkeypatch)
    assert shown("mot-deux") == (True, True, True)
    assert capsys.readouterr().out.count("Watching") == 1


@pytest.mark.parametrize(("line", "analyses"), [('title = "Autre"', 1), ('exclude = ["dose"]', 2)])
def test_only_an_option_that_may_move_a_number_calls_for_a_new_analysis(monkeypatch, capsys, line, analyses):
    write("reportgen.toml", f'{PROJECT}format = "r"\n')
    watch_through(monkeypatch, lambda: write("reportgen.toml", f'{PROJECT}format = "r"\n{line}'), lambda: None)
    printed = capsys.readouterr().out
    assert (printed.count("300 rows"), printed.count("Watching")) == (analyses, 2)


def test_a_templates_folder_made_after_the_start_is_used(monkeypatch, cli):
    write("reportgen.toml", PROJECT.replace('templates = "own"', 'format = "html"'))
    edits = lambda: cli("templates", "custom.css"), lambda: write("templates/sections/late.md", "mot-tardif")
    watch_through(monkeypatch, *edits)
    assert "mot-tardif" in Page.at("output").text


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
            assert "added.html, line 1" in after("reportgen.toml", PROJECT + 'title = "4321"\nformat = "html"')
            assert "late.svg" in after(SECTION, '<img src="pictures/{{ "late" }}.svg" alt="Plan">')
            after("pictures/late.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
            assert ("Plan" in Page.at("output").alts, "4321" in Page.at("output").text) == (True, True)
            assert "200 rows" in after("t.csv", patients(200).to_csv(index=False))
        finally:
            deadline.cancel()
            watcher.terminate()
    assert watcher.returncode == 0
