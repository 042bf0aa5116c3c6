"""Tables and readers that the tests share."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen

ROOT = Path(__file__).parent.parent
LAB_TABLE = ROOT / "data" / "titanic.csv"
COMMAND = [sys.executable, "-m", "reportgen"]
AWKWARD_NAMES = ["<script>alert('x')</script>", "{{ 7*7 }} : $x$ ?", '_a "b" \\c']


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@cache
def has_r_packages():
    probe = 'find.package(c("caret", "e1071", "jsonlite", "pROC"))'
    return subprocess.run([program("Rscript"), "-e", probe], capture_output=True).returncode == 0


def rscript(*arguments, folder=None):
    if not has_r_packages():
        pytest.skip("R lacks caret, e1071, jsonlite or pROC")
    return output_of([program("Rscript"), *arguments], folder)


def output_of(command, folder=None, **environment):
    environment = os.environ | {"TZ": "UTC"} | environment
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def results_of(table=None, **options):
    return json.loads(reportgen.analyse(table, **options).json())


def refusal(table=None, **options):
    with pytest.raises(reportgen.ReportgenError) as caught:
        reportgen.analyse(table, **options)
    return str(caught.value)


def notices(results, code):
    return [notice for notice in results["notices"] if notice["code"] == code]


def flat(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: leaf for name, item in items for key, leaf in flat(item, f"{path}.{name}").items()}
    return {path[1:]: value}


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def patients(rows=300, seed=0):
    """Numbers, one with many ties, and text, with a real but imperfect link to y."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.normal(60, 12, rows).round(1),
            "dose": random.integers(0, 4, rows),
            "ward": random.choice(["Urgences", "Gériatrie", "cardio"], rows),
        }
    )
    log_odds = (table["age"] - 60) / 10 + 0.4 * table["dose"] - (table["ward"] == "cardio") - 0.7
    return table.assign(y=(random.logistic(size=rows) < log_odds).astype(int))


def cohort(rows=900, seed=0):
    """A curve, gaps, a boolean, and a text column whose rare levels are pooled."""
    random = np.random.default_rng([seed, 2])
    table = patients(rows, seed).assign(sodium=random.normal(139, 5, rows).round(), smoker=random.random(rows) < 0.3)
    log_odds = (table["age"] - 60) / 15 + 0.035 * (table["sodium"] - 139) ** 2 + table["smoker"] - 1.5
    return table.assign(
        y=(random.logistic(size=rows) < log_odds).astype(int),
        sodium=table["sodium"].mask(random.random(rows) < 0.15),
        town=[f"village {row // 2}" if row < 8 else ["Lyon", "Nice"][row % 2] for row in range(rows)],
    )


def awkward_patients():
    table = patients().replace({"ward": {"cardio": "NA d'ici", "Urgences": '$a$ <b> "q"'}})
    table.loc[::17, "age"] = np.nan
    table["y"] = table["y"].map({0: "_non <i>", 1: "$oui$ & {{ y }}"})
    return table.rename(columns=dict(zip(["age", "dose", "ward"], AWKWARD_NAMES, strict=True)))


def predictions(rows=300, seed=0):
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    return pd.DataFrame(
        {
            "y": (random.logistic(size=rows) < 2 * signal).astype(int),
            "forest": np.clip(0.5 + 0.2 * signal + random.normal(0, 0.1, rows), 0.1, 0.9).round(1),
            "boosting": 1 / (1 + np.exp(-3 * signal - 0.5)),
            "marker": (10 * signal + random.normal(50, 12, rows)).round(),
        }
    )


class Page(HTMLParser):
    """`text` is all that is shown; `prose` leaves out code; `alts` is the alternative text."""

    BLOCKS = ("p", "li", "td", "th", "text", "h1", "h2", "h3", "caption", "figcaption", "dt", "title", "summary", "nav")

    def __init__(self, html):
        super().__init__()
        self.open, self.shown, self.alts, self.tags = [], [], [], []
        self.feed(html)

    @classmethod
    def at(cls, folder):
        return cls((Path(folder) / "index.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        self.alts += [attributes[key] for key in ("alt", "aria-label") if key in attributes]
        if tag in ("script", "style", "code"):
            self.open.append(tag)
        if tag == "code":
            self.shown.append(("placeholder", "code"))

    def handle_endtag(self, tag):
        if tag in self.open:
            self.open.remove(tag)
        if tag in self.BLOCKS:
            self.shown.append((None, "|"))

    def handle_data(self, data):
        self.shown.append((self.open[-1] if self.open else None, data))

    def _joined(self, kinds):
        return re.sub(r"[ \n]+", " ", "".join(data for kind, data in self.shown if kind in kinds))

    @property
    def text(self):
        return self._joined((None, "code"))

    @property
    def prose(self):
        return self._joined((None, "placeholder"))


def plain(text):
    """With every kind of space as an ordinary one."""
    return " ".join(text.split())


def page_text(table=None, **options):
    return plain(Page(reportgen.analyse(table, **options).html()).text)


def pdf_text(path):
    return plain(" ".join(page.extract_text() for page in PdfReader(path).pages))


def french(value, decimals=3):
    return f"{value:.{decimals}f}".replace(".", ",").replace("-", "−")


def released(folder="format-1"):
    """Copy what a released version wrote into the current folder."""
    shutil.copytree(ROOT / "tests" / "released" / folder, ".", dirs_exist_ok=True)


def assert_approved(name, html):
    """Compare a page's words with tests/approved/NAME.txt, which `make approve` rewrites."""
    page = Page(re.sub(r"(?s)(<svg.*?>).*?</svg>", r"\1", html))
    # Library versions and a DataFrame's hash depend on the installation.
    text = re.sub(r"\b[0-9a-f]{64}\b|(?<=[a-z]\s)\d+\.\d+\.\d+\w*", "…", "|".join([page.text, *page.alts]))
    found = "".join(f"{plain(line)}\n" for line in text.split("|") if line.strip())
    # The eighth digit of an equation's coefficient depends on the processor, so seven are compared.
    found = re.sub(r"(?m)^z = .*", lambda equation: re.sub(r"(,\d+)\d", r"\1", equation[0]), found)
    path = ROOT / "tests" / "approved" / f"{name}.txt"
    if os.environ.get("APPROVE"):
        write(path, found)
    assert found == path.read_text(encoding="utf-8"), "if the change is meant, run `make approve` and read the diff"
