"""The Jupyter and Quarto notebooks, and the project's hand on the questions."""

import json
import re
import sys
from pathlib import Path

import pdfplumber
import pytest
from markdown_it import MarkdownIt
from moodle import read_quiz
from support import Page, output_of, patients, plain, rscript, write

import reportgen
from reportgen.render.templating.questions import SHIPPED_QUESTIONS

# From R's glm, caret and pROC on the lab's table.
LAB_NUMBERS = ("Exactitude : 0.66857", "AUC : 0.702", "Validation croisée : 0.669")
OWN_SECTION = """## Suite

{% call question(expected="Plus bas, c’est mieux.") %}Donnez l'AIC.{% endcall %}

Voici *comment* faire, avec [un lien](https://example.org/a_(b)) et la [](#figure-donnees) :

```r
cat("AIC en R :", AIC(modele))
```

1. En Python :
   ```python
   print("AIC en Python :", modele.aic)
   ```

```text
à ne pas lancer
```
{% if solution %}
```{r}
cat("pour le corrigé")
```
{% endif %}
"""


def notebooks(table=None, **options):
    """The cells of tp.ipynb as (type, source), and the text of tp.qmd."""
    reportgen.analyse(table, **options).save(".", ["r", "py", "ipynb", "qmd"], force=True)
    cells = json.loads(Path("tp.ipynb").read_bytes())["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in cells], read("tp.qmd")


def read(name):
    return Path(name).read_text(encoding="utf-8")


def test_the_solutions_jupyter_notebook_is_valid_and_runs():
    nbclient = pytest.importorskip("nbclient")
    import nbformat

    notebooks(seeds=2)
    notebook = nbformat.read("tp.ipynb", as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    assert [number for number in LAB_NUMBERS if number not in printed] == []
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1


def knit():
    rscript("-e", 'invisible(knitr::knit("tp.qmd", "tp.md", quiet = TRUE))')
    return read("tp.md")


def test_the_solutions_quarto_notebook_runs():
    notebooks(seeds=2)
    knitted = knit()
    assert "## Error" not in knitted
    assert [number for number in LAB_NUMBERS if f"## {number}" not in knitted] == []


def test_a_statements_notebook_has_the_course_then_each_question_its_code_and_a_place_to_reply():
    cells, qmd = notebooks(edition="statement")
    steps = "".join(
        "C" if kind == "code" else "Q" if "**Question" in text else "R" if "Votre réponse" in text else ""
        for kind, text in cells
    )
    assert steps == "".join("QCCR" if number in (3, 10) else "QCR" for number in range(1, 14))  # two start with a draw
    assert all("..." in text for kind, text in cells if kind == "code")
    assert (qmd.count("```{r}\n"), qmd.count("Votre réponse")) == (15, 13)
    for text in (qmd, "\n".join(text for _, text in cells)):
        assert r"$$v \propto {S_\mathrm{W}}^{-1} \, (\mu_1 - \mu_2)$$" in text
        assert "**rapport de cotes**" in text
        assert "| Tarif (`Fare`) | quantitative |" in text
        assert not re.search(r"876|1234|[Ff]igure", text)  # one notebook serves every variant
    assert re.findall("Python|statsmodels", qmd) == []


def test_a_teachers_fenced_code_reaches_the_script_and_the_notebook_of_its_language():
    write("own/sections/suite.md", OWN_SECTION)
    options = {"templates": "own", "sections": ["preparation", "holdout"]}
    cells, qmd = notebooks(**options, edition="statement")
    assert [text[:13] for _, text in cells[-4:]] == ["Voici *commen", 'print("AIC en', "**Votre répon", "<pre>à ne pas"]
    assert '```{r}\ncat("AIC en R :", AIC(modele))\n```' in qmd
    assert "[un lien](https://example.org/a_%28b%29)" in qmd
    assert "Cette figure se trouve dans la version HTML ou PDF." in qmd
    assert not re.search("pour le corrigé|Plus bas|modele.aic", qmd + read("tp.R"))

    _, qmd = notebooks(**options)
    assert "Plus bas, c’est mieux." in qmd
    in_r, in_python = rscript("tp.R"), output_of([sys.executable, "tp.py"])
    aic = float(re.search(r"AIC en R : ([\d.]+)pour le corrigé", in_r)[1])
    assert float(in_python.partition("AIC en Python :")[2]) == pytest.approx(aic, rel=1e-6)


def test_a_folded_hint_keeps_its_title_apart():
    write("own/sections/indice.html", "<details><summary>Indice</summary>Voir glm.</details>")
    _, qmd = notebooks(templates="own", sections=["introduction"], edition="statement")
    assert "Indice\n\nVoir glm." in qmd


def test_names_stay_text_in_a_notebook():
    names = ["`r stop('run')`", "$a$ *b* _c_ | [d](e) <i> {{< env HOME >}} @f \\", "r stop()"]
    table = patients().set_axis([*names, "y"], axis=1)
    options = {"target": "y", "edition": "lab", "seeds": 0, "sections": ["preparation"], "title": '- "A" : `r 1`'}
    cells, _ = notebooks(table, **options, features=names[:2], also=names[2:])
    shown = MarkdownIt().enable("table").render("\n\n".join(text for kind, text in cells if kind == "markdown"))
    assert all(name in plain(Page(shown).text) for name in (*names, options["title"]))
    assert "$a$" not in shown
    assert "## Error" not in knit()


def with_questions(table):
    write("reportgen.toml", f'table = "t.csv"\ntarget = "y"\nedition = "lab"\nseeds = 2\n[questions]\n{table}')
    patients().to_csv("t.csv", index=False)


def test_a_dropped_question_leaves_every_file_and_its_code_is_supplied_where_it_is_needed(cli):
    with_questions("metrics = false\nfisher = false\nweights = false\nown-1 = false\nroc = 7.5\nsuite = 3")
    write(
        "own/sections/z.html",
        '{% call question() %}Anonyme{% endcall %}{% call question(name="suite", answers={"A": "holdout.aic"}) %}'
        "Nommée{% endcall %}",
    )
    for edition in ("statement", "lab"):
        assert (
            cli("build", "--edition", edition, "--templates", "own", "--format", "html,py", "--out", edition).status
            == 0
        )
        text, script = plain(Page.at(edition).text), read(f"{edition}/tp.py")
        assert re.findall(r"Question (\d+)", text) == re.findall(r"Question (\d+)", script) == [*map(str, range(1, 12))]
        assert not re.search("Programmez l’exactitude|Anonyme|Le classifieur a raison dans|Fisher", text)
        assert "Question 8 (7,5 points)" in text
        assert "Question 11 (3 points). Nommée" in text
        assert "Comptez 1 h 45" in text
        assert "return (y_pred == y).mean()" in script
        assert "S_W" not in script
    assert "Règle majoritaire" in output_of([sys.executable, "tp.py"], "lab", MPLBACKEND="agg")
    assert cli("quiz", "--templates", "own", "--variants", 1).status == 0
    fields = read_quiz()[1][0].fields
    weight = {number: sum(field.weight for field in fields if field.question == number) for number in (1, 8, 11)}
    assert (weight[8] / weight[1], weight[11] / weight[1]) == pytest.approx((7.5, 3), rel=1e-3)  # weights are whole


@pytest.mark.parametrize("command", [("build", "--format", "html"), ("quiz", "--variants", 1)])
def test_a_misspelt_question_is_refused(cli, command):
    with_questions("rock = 2")
    outcome = cli(*command)
    assert (outcome.status, "no question 'rock'" in outcome.err, "'roc'" in outcome.err) == (2, True, True)


def test_each_shipped_question_can_be_named_even_when_its_section_is_left_out():
    assert "Question" in reportgen.analyse(sections=["roc"], questions={"fisher": 3}, seeds=0).html()
    page = reportgen.analyse(questions=dict.fromkeys(SHIPPED_QUESTIONS, False), seeds=2).html()
    assert not re.search(r"Question\s\d|Durée|Comptez|\bROC|Fisher|Wald|matrice|Clopper|frontière", Page(page).text)


def test_the_parts_durations_add_up_to_two_hours_and_the_rest_is_marked():
    text = plain(Page(reportgen.analyse(edition="statement").html()).text)
    assert "Comptez 2 heures" in text
    assert sum(map(int, re.findall(r"Durée : (\d+) minutes", text))) == 120
    assert re.findall(r"Question (\d+) \(\d points?\)\. Pour aller plus loin", text) == ["7", "11", "12", "13"]


def test_a_list_resumes_its_numbers_and_a_name_breaks_no_formula(pango):
    write("own/sections/z.md", "## Suite\n\n1. Alpha\n2. Beta\n\n$${{ table.labels['a_b&c'] }} > 0$$\n\n3. Gamma\n")
    table = patients().rename(columns={"age": "a_b&c"})
    report = reportgen.analyse(table, target="y", edition="statement", sections=["introduction"], templates="own")
    report.save("out", ["pdf", "qmd"])
    with pdfplumber.open("out/rapport.pdf") as pdf:
        assert "3. Gamma" in pdf.pages[-1].extract_text()
    assert "3. Gamma" in read("out/tp.qmd")
    assert r"a}\_\text{b}\&\text{c" in read("out/tp.qmd")


def test_a_teachers_question_counts_in_the_durations_and_the_mark_and_comes_before_the_further_ones():
    write("own/sections/z.md", "## Suite\n\n{% call question(minutes=20, points=3) %}Pourquoi ?{% endcall %}")
    text = plain(Page(reportgen.analyse(edition="statement", templates="own").html()).text)
    assert all(part in text for part in ("Comptez 2 h 20", "Barème : 23 points, et 10 de plus", "Durée : 20 minutes"))
    assert text.index("Question 12 (3 points). Pourquoi") < text.index(
        "Le critère de Fisher", text.index("Question 1 ")
    )


def test_a_column_that_is_only_handed_out_takes_its_label():
    options = {"edition": "statement", "features": ["age"], "also": ["ward"], "labels": {"ward": "Service"}}
    assert "Service (ward)" in plain(Page(reportgen.analyse(patients(), target="y", **options).html()).text)
