import doctest
import html
import pickle
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from support import output_of, patients, predictions, refusal, results_of, write

import reportgen
from reportgen import api, workers


def test_a_frame_and_its_file_give_the_same_results_and_the_frame_is_untouched():
    table = patients().set_axis(range(900, 600, -1))
    before = table.copy()
    table.to_csv("t.csv", index=False)
    assert results_of(table, target="y")["validation"] == results_of("t.csv", target="y")["validation"]
    assert table.equals(before)


def test_a_polars_frame_serves_as_the_table_as_the_test_set_and_as_a_checks_source():
    table, later = patients(), patients(seed=1)
    found = results_of(pl.from_pandas(table), target="y", test=pl.from_pandas(later))
    assert found["validation"] == results_of(table, target="y", test=later)["validation"]
    reportgen.assert_unchanged(write("ref.json", reportgen.analyse(table, target="y").json()), pl.from_pandas(table))


def test_a_report_that_has_predicted_can_be_pickled_and_predicts_the_same():
    report, later = reportgen.analyse(patients(), target="y"), patients(20, seed=1)
    before = report.predict(later)
    assert pickle.loads(pickle.dumps(report)).predict(later).equals(before)


def test_a_table_that_is_read_while_libraries_load_gives_the_same_results():
    patients().to_csv("t.csv", index=False)
    write("ref.json", reportgen.analyse("t.csv", target="y").json())
    code = "import sys, reportgen.speed; reportgen.speed.LARGE_FILE_BYTES = 0; usual = sys.getswitchinterval(); "
    code += "reportgen.assert_unchanged('ref.json', 't.csv'); assert sys.getswitchinterval() == usual"
    output_of([sys.executable, "-c", code])


def test_a_notebook_shows_the_page_in_a_frame():
    report = reportgen.analyse(edition="statement")
    assert html.unescape(report._repr_html_().split('"')[3]) == report.html()


def test_mistakes_are_reportgen_errors():
    assert "nearest valid key is 'threshold'" in refusal(patients(), target="y", treshold=0.3)
    assert "not list" in refusal([1, 2], target="y")


def test_a_statement_gives_no_json_file():
    with pytest.raises(reportgen.ReportgenError, match=r"no results\.json"):
        reportgen.analyse(edition="statement").save(format=["json"])


def test_the_examples_in_the_docstrings_give_what_they_show():
    predictions().to_csv("predictions.csv", index=False)
    found = doctest.testmod(api, extraglobs={"reportgen": reportgen, "report": reportgen.analyse()})
    assert (found.failed, found.attempted > 10) == (0, True)


CALLER = """
import gc, logging, os, signal, sys, warnings
import matplotlib, matplotlib.font_manager, numpy, threadpoolctl
import polars  # statsmodels imports it where it is installed, and it sets an environment variable.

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
for _ in range(2):  # The second report is rendered in this process.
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
import pickle, sys, psutil, reportgen
print("script runs")
options = {"seeds": 0, "sections": ["preparation"], "title": "Titre \\U0010fffd"}
report = pickle.loads(pickle.dumps(reportgen.analyse(**options)))
report.save("first", format=["html", "pdf"])
print("matplotlib" in sys.modules, psutil.Process().children())
reportgen.analyse(**options).save("second", format=["html", "pdf"])
print("matplotlib" in sys.modules)
"""


@pytest.mark.skipif(workers.core_count() == 1, reason="one core gets no worker")
def test_a_script_without_a_guard_has_its_first_report_drawn_by_a_worker_with_the_same_bytes_and_notes(pango):
    done = subprocess.run([sys.executable, write("script.py", TWICE)], capture_output=True, text=True, check=True)
    assert done.stdout == "script runs\nFalse []\nTrue\n"
    assert done.stderr.count("shows a box") == 2  # Once for each report.
    for name in ("index.html", "rapport.pdf"):
        assert Path("first", name).read_bytes() == Path("second", name).read_bytes()
