import json
import os
import signal
from dataclasses import dataclass

import pandas as pd
import pytest
from support import LAB_TABLE

import reportgen
from reportgen.cli import main
from reportgen.render.pdf import load_weasyprint


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"NO_SKIPS is set. {report.longrepr[2]}"
    return report


def pytest_configure():
    # A background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pango():
    try:
        load_weasyprint()
    except reportgen.ReportgenError:
        pytest.skip("Pango is not installed")


@pytest.fixture(scope="session")
def lab(pango, tmp_path_factory):
    """The folder of the built-in lab's default build."""
    folder = tmp_path_factory.mktemp("lab")
    reportgen.analyse().save(folder)
    return folder


@pytest.fixture(scope="session")
def lab_results():
    return json.loads(reportgen.analyse().json())


@pytest.fixture
def titanic():
    return pd.read_csv(LAB_TABLE)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return Outcome(status, *capfd.readouterr())

    return run
