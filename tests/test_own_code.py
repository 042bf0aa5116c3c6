"""A teacher's own questions, code and rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import LAB_TABLE, Page, patients, predictions, program, refusal, results_of, rscript, write

import reportgen

PROJECT = f"""
table = {json.dumps(str(LAB_TABLE))}
target = "Survived"
features = ["Fare", "Fam"]
also = ["Sex", "Age"]
code = "questions.py"
edition = "lab"
seeds = 0
format = ["json"]
"""
CODE = """
from pathlib import Path
Path("ran").touch()

def compute(data):
    data.to_csv("seen.csv", index=False)
    return {"women": (data["Sex"] == "female").sum(), "age": data["Age"].mean(), "none": float("nan")}
"""


@pytest.fixture
def project():
    write("questions.py", CODE)
    return write("reportgen.toml", PROJECT)


def test_a_project_runs_no_code_until_it_is_trusted(cli, project):
    write("list.csv", "Nom\nLéa\n")
    for command in (["build"], ["quiz"], ["handouts", "list.csv", "--id", "Nom", "--format", "html"]):
        outcome = cli(*command)
        assert (outcome.status, "--trust" in outcome.err, "questions.py" in outcome.err) == (2, True, True)
    assert "trust=True" in refusal(project)
    assert "Unknown key 'trust'" in refusal(write("bold.toml", PROJECT + "trust = true\n"))
    assert not Path("ran").exists()


def test_own_numbers_reach_the_results_and_check(cli, project, titanic):
    assert cli("build", "--trust", "--format", "json,r").status == 0
    extra = json.loads(Path("output/results.json").read_bytes())["extra"]
    assert extra == {"women": 314, "age": pytest.approx(titanic["Age"].mean()), "none": None}
    assert type(extra["women"]) is int
    handed = pd.read_csv("output/donnees.csv")
    pd.testing.assert_frame_equal(pd.read_csv("seen.csv"), handed)
    assert list(handed) == ["Survived", "Fare", "Fam", "Sex", "Age", "partie", "pli"]
    pd.testing.assert_frame_equal(handed[["Sex", "Age"]], titanic[["Sex", "Age"]])

    Path("ran").unlink()
    for source in ([], [project], [LAB_TABLE]):
        assert cli("check", "output/results.json", *source).status == 2
    assert not Path("ran").exists()
    assert cli("check", "output/results.json", "--trust").status == 0
    write("questions.py", CODE.replace("female", "male"))
    outcome = cli("check", "output/results.json", "--trust")
    assert (outcome.status, "extra.women" in outcome.out) == (1, True)


def test_own_code_also_serves_an_evaluation_of_scores():
    write("q.py", "def compute(data):\n    return {'columns': data.shape[1], 'top': data['marker'].max()}")
    table = predictions()
    extra = results_of(table, target="y", scores=["forest"], also=["marker"], code="q.py", trust=True)["extra"]
    assert extra == {"columns": 3, "top": table["marker"].max()}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def compute(data):\n    x = 1\n    return {'a': data['sex']}", "q.py, line 3: KeyError: 'sex'"),
        ("def f():\n    return 1 / 0\ndef compute(data):\n    f()", "q.py, line 2: ZeroDivisionError"),
        ("\ndef compute(data)\n    pass", "q.py, line 2: SyntaxError"),
        ("\nimport no_such_library", "q.py, line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(0)", "q.py, line 2: SystemExit"),
        ("x = 1", "must define a function compute(data)"),
        ("\ndef compute(data):\n    pass", "q.py, line 2: compute must return a dict"),
        (
            "def compute(data):\n    return {'a': data['Fare']}",
            "q.py, line 1: 'a' must be a number or a matplotlib Figure",
        ),
    ],
)
def test_a_mistake_in_the_code_gives_its_line(code, message):
    assert message in refusal(code=write("q.py", code), trust=True, seeds=0)


def test_an_r_file_gives_counts_and_numbers_and_needs_trust_and_rscript(titanic, monkeypatch):
    program("Rscript")
    code = """compute <- function(data) {
      plot(data$Fare); cat("bavard")
      list(femmes = sum(data$Sex == "female"), "âge moyen" = mean(data$Age, na.rm = TRUE), oui = TRUE, rien = NA,
           zero = 0 / 0, entier = 2)
    }"""
    options = {"code": write("mes questions.R", code), "also": ["Sex", "Age"], "seeds": 0}
    extra = results_of(**options, trust=True)["extra"]
    mean_age = pytest.approx(titanic["Age"].mean(), rel=1e-14)
    assert extra == {"femmes": 314, "âge moyen": mean_age, "oui": 1, "rien": None, "zero": None, "entier": 2}
    assert [type(extra[name]) for name in ("femmes", "oui", "entier")] == [int, int, float]
    assert [path.name for path in Path().iterdir()] == ["mes questions.R"]
    assert "runs the R code" in refusal(**options)
    monkeypatch.setenv("PATH", "")
    assert "needs Rscript" in refusal(**options, trust=True)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("compute <- function(data) {\n  x <- 1\n  glm(Survived ~ absente, data = data)\n}", "q.R, line 3: "),
        ("\nlibrary(no.such.package)", "q.R, line 2: "),
        ("compute <- function(data) {\n  1 +* 2\n}", "q.R:2:"),
        ("x <- 1", "must define a function compute(data)"),
        ("compute <- function(data) c(1, 2)", "each have their own name"),
        ("compute <- function(data) list(a = data$Fare)", "'a' must be a single number"),
        ("quit()", "R stopped before compute(data) returned"),
    ],
)
def test_a_mistake_in_an_r_file_gives_its_line(code, message):
    program("Rscript")
    assert message in refusal(code=write("q.R", code), trust=True, seeds=0)


def test_an_own_figure_is_shown_in_the_reports_style():
    code = "import matplotlib.pyplot as plt\ndef compute(data):\n    plt.plot([0, 1], [0, 0.25], label='Ma droite')\n"
    write("q.py", code + "    plt.legend()\n    return {'line': plt.gcf()}")
    write("own/sections/z.html", '<figure>{% call plot("line") %}Une droite.{% endcall %}</figure>')
    page = reportgen.analyse(code="q.py", trust=True, templates="own", sections=["holdout"], seeds=0).html()
    figure = page.partition('aria-label="Une droite."')[2].partition("</svg>")[0]
    assert all(part in figure for part in (">Ma droite<", ">0,25<", "var(--ink"))


@pytest.mark.parametrize("edition", ["lab", "statement"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ('answers={"AUC": "holdout.rocc.auc"}', "no 'rocc' there. The nearest name is 'roc'"),
        ('answers={"b": "holdout.coefficients.Far.estimate"}', "The nearest name is 'Fare'"),
        ('answers={"AUC": "holdout.roc"}', "is not a number"),
        ('answers={"AIC": "extra.aic"}', "needs a Python or R file"),
        ('answers={"b": "holdout.coefficients.*.z"}', "a heading that holds {}"),
        ('answers={"b": "holdout.__class__"}', "is not in the results"),
        ('answers=["holdout.aic"]', "answers must give each heading its path"),
        ('choices={"b": ["findings.best_recognised", {"positive": "a", "x": "b"}]}', "can be 'negative', but has"),
        ('choices={"b": ["holdout.roc", {0: "a", 1: "b"}]}', "is not a word or a number"),
        ('choices={"b": ["holdout.aic", {0: "a"}]}', "two options or more"),
        ('choices={"b": "findings.best_recognised"}', "choices must give each heading a path"),
        ('name="holdout"', "two questions are named 'holdout'"),
        ("points=0", "points must be a number above 0"),
        ('tolerance="1 %"', "tolerance must be a number"),
    ],
)
def test_a_mistake_in_a_question_gives_its_line(edition, arguments, message):
    write("own/sections/z.html", f"<h2>Suite</h2>\n{{% call question({arguments}) %}}Combien ?{{% endcall %}}")
    with pytest.raises(reportgen.ReportgenError) as caught:
        reportgen.analyse(edition=edition, templates="own", sections=["holdout"], seeds=0).html()
    assert "z.html, line 2: " in str(caught.value)
    assert message in str(caught.value)


def test_the_solution_restates_a_question_and_the_statement_gives_no_answer():
    question = '{% call question(answers={"AIC": "holdout.aic"}, points=1.5, expected="Secret") %}Combien{% endcall %}'
    write("own/sections/z.html", question)
    for edition in ("lab", "statement"):
        page = reportgen.analyse(edition=edition, templates="own", sections=["holdout"], seeds=0).html()
        assert "(1,5 point). Combien" in " ".join(Page(page).text.split())
        assert ("Secret" in page) == (edition == "lab")


def test_a_sample_is_the_one_that_r_draws(cli, titanic):
    assert cli("build", "--edition", "statement", "--format", "html", "--sample", 0.7, "--seed", 42).status == 0
    rows = rscript("-e", f"set.seed(42); n <- {len(titanic)}; cat(sort(sample(n, round(0.7 * n))) - 1)").split()
    expected = titanic.loc[list(map(int, rows)), ["Survived", "Fare", "Fam"]].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv("output/donnees.csv")[list(expected)], expected)


def test_a_sample_takes_whole_groups():
    table = patients().assign(person=np.arange(300) % 100, copy=np.arange(300) % 100)
    options = {"target": "y", "features": ["age"], "group": "person", "also": ["copy"], "edition": "lab", "seeds": 0}
    reportgen.analyse(table, sample=0.5, **options).save("output", ["r"])
    assert pd.read_csv("output/donnees.csv")["copy"].value_counts().tolist() == [3] * 50


def test_a_sample_too_small_is_refused():
    assert "--sample 0.001 keeps 1 of the 876 rows" in refusal(sample=0.001)
