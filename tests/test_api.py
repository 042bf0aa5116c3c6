import html
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from support import output_of, patients, refusal, results_of

import reportgen
from reportgen.api import Options
from reportgen.config.settings import OPTIONS, Settings


def test_a_frame_and_its_file_give_the_same_results_and_the_frame_is_untouched():
    table = patients().set_axis(range(900, 600, -1))
    before = table.copy()
    table.to_csv("t.csv", index=False)
    assert results_of(table, target="y")["holdout"] == results_of("t.csv", target="y")["holdout"]
    assert table.equals(before)


def test_a_notebook_shows_the_page_in_a_frame():
    report = reportgen.analyse(edition="statement")
    assert html.unescape(report._repr_html_().split('"')[3]) == report.html()


def test_mistakes_are_reportgen_errors():
    assert "nearest valid key is 'threshold'" in refusal(patients(), target="y", treshold=0.3)
    assert "not list" in refusal([1, 2], target="y")


def test_a_statement_gives_no_json_file():
    with pytest.raises(reportgen.ReportgenError, match=r"no results\.json"):
        reportgen.analyse(edition="statement").save(format=["json"])


def test_every_setting_is_a_typed_option():
    assert (
        {*Options.__annotations__, "table"}
        == set(OPTIONS)
        == {each.name for each in fields(Settings)} - {"project", "trust"}
    )


CALLER = """
import gc, logging, os, signal, sys, warnings
import matplotlib, matplotlib.font_manager, numpy, threadpoolctl

def state():
    return repr((
        gc.isenabled(), gc.get_threshold(), warnings.filters, dict.items(matplotlib.rcParams), os.environ,
        len(matplotlib.font_manager.fontManager.ttflist), numpy.geterr(), numpy.random.get_state()[1][:9],
        signal.getsignal(signal.SIGINT), logging.root.handlers, "matplotlib.pyplot" in sys.modules,
        max(pool["num_threads"] for pool in threadpoolctl.threadpool_info()),
    ))

matplotlib.rcParams["lines.linewidth"] = 7
warnings.simplefilter("error")
before = state()
import reportgen
for _ in range(2):  # the second PDF is made in this process
    reportgen.analyse(seeds=0).save()
reportgen.assert_unchanged("output/rapport.pdf")
print(state() == before)
"""


def test_the_callers_process_is_left_as_it_was(pango):
    assert output_of([sys.executable, "-c", CALLER]) == "True\n"


def test_an_evaluation_of_a_labs_project_does_not_take_the_lessons_title():
    assert "validation croisée</title>" in reportgen.analyse(edition="statement").html()
    assert "validation croisée</title>" not in reportgen.analyse(edition="evaluation").html()


def test_a_pdf_is_made_where_no_process_may_start(pango):
    code = "import sys, reportgen; sys.executable = 'gone/python'; reportgen.analyse(sections=['introduction']).save()"
    output_of([sys.executable, "-c", code])
    assert Path("output/rapport.pdf").read_bytes().startswith(b"%PDF")


TWICE = """
import sys, reportgen
report = reportgen.analyse(seeds=0, sections=["introduction"], title=sys.argv[1])
report.save("first", format=["pdf"])
print("weasyprint" in sys.modules)
report.save("second", format=["pdf"])
"""


@pytest.mark.parametrize(("title", "made_here"), [("Titre", False), ("Titre \U0010fffd", True)])
def test_the_first_pdf_is_made_apart_unless_there_is_something_to_say(pango, title, made_here):
    done = subprocess.run([sys.executable, "-c", TWICE, title], capture_output=True, text=True, check=True)
    assert done.stdout == f"{made_here}\n"
    assert done.stderr.count("shows a box") == 2 * made_here
    assert Path("first/rapport.pdf").read_bytes() == Path("second/rapport.pdf").read_bytes()
