"""The quiz and the key, against a student who works in R."""

import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
import openpyxl
import pandas as pd
import pytest
from moodle import read_quiz
from support import ROOT, Page, patients, plain, program, rscript, write

from reportgen.render.templating.answers import Answer
from reportgen.render.templating.questions import Planned, Question
from reportgen.teaching.moodle import accepted_number, field_weights

LAB = "Survived", 1, "Fare,Fam", 0.5
FURTHER = "[questions]\nmajority = 2\nseeds = 2\nfisher = 4\nweights = 2\n"
OWN = "--templates", "own", "--sections", "holdout"


def worked_in_r(model, tables):
    paths = [write(f"r/{number}.csv", table.decode()) for number, table in enumerate(tables)]
    return json.loads(rscript(ROOT / "tests" / "answers.R", *model, *paths))


def in_order(work, headings):
    """A heading such as « Coefficient : Tarif » takes the next of its kind."""
    left = {heading: iter(values) for heading, values in work.items()}
    return [next(left[heading.partition(" : ")[0]]) for heading in headings]


def typed(work, cloze):
    """Counts whole, the rest to three digits with a decimal comma, and the option that holds R's words."""

    def as_typed(field, value):
        if field.options:
            (option,) = [option for option in field.options if value in option]
            return option
        is_rounded = field.tolerance and not field.heading.startswith("AIC")
        return (f"{value:.3g}" if is_rounded else f"{value:.1f}").replace(".", ",")

    return list(map(as_typed, cloze.fields, in_order(work, [field.heading for field in cloze.fields])))


def assert_marks_itself(model, clozes):
    works = worked_in_r(model, [cloze.files["donnees.csv"] for cloze in clozes])
    for work, cloze in zip(works, clozes, strict=True):
        assert cloze.grade(typed(work, cloze)) == 1, (cloze.fields, typed(work, cloze))
    copied = [cloze.grade(typed(works[number - 1], cloze)) for number, cloze in enumerate(clozes)]
    assert fmean(copied) < 0.35  # most variants share their conclusions, which earn a fifth of the points


def test_the_guide_leads_from_nothing_to_a_marked_quiz_with_a_question_in_r(cli):
    program("Rscript")
    guide = (ROOT / "docs" / "guide-enseignant.md").read_text(encoding="utf-8")
    assert cli("init", "--lab").status == 0
    for path, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", guide, re.M | re.S):
        write(path, text)
    (command,) = re.findall(r"^reportgen (quiz .*) --variants \d+", guide, re.M)
    assert cli(*command.split(), "--variants", 8).status == 0
    clozes = read_quiz()[1]
    assert len({cloze.files["donnees.csv"] for cloze in clozes}) == 8
    assert {cloze.files["donnees.csv"].count(b"\n") - 1 for cloze in clozes} == {round(0.8 * 876)}
    assert [field.heading for field in clozes[0].fields[-3:]] == [
        "AIC sans le sexe",
        "AIC avec le sexe",
        "Meilleur modèle",
    ]
    assert_marks_itself(LAB, clozes)

    last = clozes[-1]
    assert cli("build", "--trust", "--seed", last.seed, "--sample", 0.8, "--format", "html,r").status == 0
    assert Path("output/donnees.csv").read_bytes() == last.files["donnees.csv"]
    aic = f"{last.fields[-2].answer:.1f}".replace(".", ",")
    assert f"à {aic} quand on ajoute le sexe" in plain(Page.at("output").text)
    feedback = plain(Page(last.feedback).text)
    assert f"AIC avec le sexe = {last.fields[-2].answer:.3f}".replace(".", ",") in feedback
    assert "Meilleur modèle : avec le sexe." in feedback


def test_the_labs_conclusions_are_marked_and_differ_between_variants(cli):
    assert cli("init", "--lab").status == 0
    with Path("reportgen.toml").open("a", encoding="utf-8") as project:
        project.write(f"\n{FURTHER}")
    assert cli("quiz", "--variants", 8).status == 0
    clozes = read_quiz()[1]
    assert_marks_itself(LAB, clozes)
    assert [field.question for field in clozes[0].fields if field.options] == [4, 4, 6, 7, 8, 9, 11, 13]
    assert len({str([field.answer for field in cloze.fields if field.options]) for cloze in clozes}) > 1
    weights = Counter()
    for field in clozes[0].fields:
        weights[field.question] += field.weight
    points = {question: weight / weights[1] for question, weight in weights.items()}
    assert points == {1: 1, 2: 2, 3: 1, 4: 2, 5: 3, 6: 2, 7: 2, 8: 2, 9: 2, 10: 5, 11: 2, 12: 4, 13: 2}


def test_a_corrected_quiz_has_a_category_of_its_own_in_the_bank_that_it_is_imported_into(cli):
    def category(*options):
        outcome = cli("quiz", "--sections", "preparation", "--variants", 2, *options)
        (name,) = read_quiz()[0]
        assert f"Category in Moodle: {name}" in outcome.out
        return name

    write("own/quiz/introduction.html", '<a href="@@PLUGINFILE@@/donnees.csv">Données</a>')
    first = category()
    assert first == category()
    assert len({first, category("--variants", 3), category("--templates", "own")}) == 3


def test_a_quiz_is_not_written_beside_a_statement(cli):
    assert cli("build", "--edition", "statement", "--format", "r", "--out", "enonce").status == 0
    outcome = cli("quiz", "--variants", 1, "--out", "enonce")
    assert (outcome.status, "holds a statement" in outcome.err, Path("enonce/moodle.xml").exists()) == (2, True, False)


def test_the_sum_of_the_weights_fits_moodles_column():
    def question(count):
        return Question(Planned("q", "", 0, 1.01, False), 1, "", (Answer("x", "x", 1),) * count, None, "", True)

    counts = [7, 11, 13, 17]
    weights = iter(field_weights(list(map(question, counts))))
    sums = [sum(islice(weights, count)) for count in counts]
    assert sum(sums) < 100_000
    assert sums == pytest.approx([fmean(sums)] * 4, rel=1e-3)


def test_a_quiz_on_another_table_is_marked_too(cli):
    table = patients().replace({"ward": {"Urgences": "a", "Gériatrie": "b", "cardio": "c"}})
    table.assign(y=table["y"].map({0: "Non", 1: "Oui"})).to_csv("t.csv", index=False)
    write("reportgen.toml", 'table = "t.csv"\ntarget = "y"\nthreshold = 0.325\n[columns.ward]\nreference = "a"')
    assert cli("quiz", "--variants", 6, "--sampling", "stratified", "--folds", 5).status == 0
    assert_marks_itself(("y", "Oui", "age,dose,ward", 0.325), read_quiz()[1])


def test_each_column_of_the_key_holds_what_its_heading_says(cli):
    cli("handouts", write("list.csv", "Nom\nLéa\n"), "--id", "Nom", "--format", "html", "--seeds", 0)
    header, row = openpyxl.load_workbook("handouts/teacher/key.xlsx").active.values
    cells = {plain(heading): cell for heading, cell in zip(header[6:-1], row[6:-1], strict=True)}
    cells = {heading: cell for heading, cell in cells.items() if "Réponse attendue" not in heading}
    (work,) = worked_in_r(LAB, [Path("handouts/students", row[-1], "donnees.csv").read_bytes()])
    headings = [heading.partition(". ")[2] for heading in cells]
    assert {heading.partition(" : ")[0] for heading in headings} == set(work) - {"Estimation la plus stable"}
    for cell, in_r in zip(cells.values(), in_order(work, headings), strict=True):
        assert in_r in cell if isinstance(cell, str) else cell == pytest.approx(in_r, rel=1e-6)


def test_more_variants_leave_the_first_ones_as_they_were(cli):
    cli("quiz", "--variants", 2, "--sections", "holdout")
    before = read_quiz()[1]
    cli("quiz", "--variants", 3, "--sections", "holdout")
    assert read_quiz()[1][:2] == before


def test_a_projects_own_sample_is_respected(cli):
    patients().to_csv("t.csv", index=False)
    write("reportgen.toml", 'table = "t.csv"\ntarget = "y"\nsample = 1\n')
    cli("quiz", "--variants", 1)
    assert read_quiz()[1][0].files["donnees.csv"].count(b"\n") == 301


def test_points_are_shared_and_questions_without_a_number_are_not_marked(cli):
    write(
        "own/editions/lab.html",
        """{% call question(answers={"{}": "holdout.coefficients.*.z"}, points=2, tolerance=0.05) %}Les z ?{% endcall %}
        {% call question(expected="Parce que.") %}Pourquoi ?{% endcall %}
        {% call question(answers={"VN": "holdout.confusion.tn"}, quiz=false) %}Sur papier{% endcall %}
        {% call question(answers={"VP": "holdout.confusion.tp"}, points=0.5) %}
        <math>\\frac{a}{b}</math>{% endcall %}""",
    )
    assert cli("quiz", "--variants", 1, "--templates", "own").status == 0
    (cloze,) = read_quiz()[1]
    fields = [(field.question, field.heading, field.weight, field.tolerance) for field in cloze.fields]
    assert fields == [(1, "Constante", 4, 0.05), (1, "Tarif", 4, 0.05), (1, "Famille à bord", 4, 0.05), (4, "VP", 3, 0)]
    text = " ".join(Page(cloze.text).text.split())
    assert all(part in text for part in ("Question 2 (non notée)", "Pourquoi ?", r"\(\frac{a}{b}\)"))
    assert ("Sur papier" in text, "Parce que" in text, "Parce que" in cloze.feedback) == (False, False, True)


def test_names_stay_text(cli):
    names = ["{1:SA:=x} {#1}", "<input> ]]> & ~=\\}", "é\x02"]
    patients().set_axis([*names, "y"], axis=1).to_csv("t.csv", index=False)
    write("reportgen.toml", f'table = "t.csv"\ntarget = "y"\n{FURTHER}')
    outcome = cli("quiz", "--variants", 1, "--title", "TP 1/2 <a ]]>")
    assert outcome.status == 0, outcome
    category, (cloze,) = read_quiz()
    assert re.fullmatch(r"TP 1/2 ‹a \]\]›[^<]*\[[0-9a-f]{8}\]", category[0])  # Moodle cuts a name at <.
    assert cloze.fields[-1].options[:2] == tuple(names[:2])
    assert all(name in Page(cloze.text).text for name in names[:2])


@pytest.mark.parametrize(
    ("value", "field"),
    [
        (140, "140:0"),
        (0.71234567, "0.712346:0.0006"),
        (-1234.5678, "-1234.57:6"),
        (3.4567e-5, "3.4567e-05:6e-08"),
        (0.0, "0:1e-12"),
    ],
)
def test_a_number_is_accepted_to_three_digits_and_a_count_exactly(value, field):
    assert accepted_number(value, None) == field


def test_a_draw_with_separation_is_drawn_again(cli):
    table = patients(120).assign(rare=0)
    table.loc[[*table.index[table["y"] == 1][:6], *table.index[table["y"] == 0][:1]], "rare"] = 1
    table.to_csv("t.csv", index=False)
    arguments = "quiz", "t.csv", "--target", "y", "--features", "age,rare", "--sections", "regression,holdout"
    assert cli(*arguments, "--variants", 12).status == 0
    for cloze in read_quiz()[1]:
        rows = pd.read_csv(write("rows.csv", cloze.files["donnees.csv"].decode()))
        assert set(rows.query("partie == 'apprentissage' and rare == 1")["y"]) == {0, 1}


def test_a_probability_on_the_threshold_is_drawn_again(cli):
    pd.DataFrame({"x": np.repeat([0, 1], 20), "y": [0, 1] * 10 + [0] * 15 + [1] * 5}).to_csv("t.csv", index=False)
    assert cli("quiz", "t.csv", "--target", "y", "--variants", 20, "--sections", "metrics", "--no-group").status == 0
    for cloze in read_quiz()[1]:
        rows = pd.read_csv(write("rows.csv", cloze.files["donnees.csv"].decode()))
        rates = rows.query("partie == 'apprentissage'").groupby("x")["y"].mean()
        assert 0.5 not in rates[rows.query("partie == 'test'")["x"]].tolist()


def test_a_term_that_repeats_another_does_not_stop_a_quiz(cli):
    patients().eval("twice = 2 * age").to_csv("t.csv", index=False)
    assert cli("quiz", "t.csv", "--target", "y", "--features", "age,twice,dose", "--variants", 1).status == 0
    assert not any("twice" in field.heading for field in read_quiz()[1][0].fields)


def test_a_quiz_that_cannot_be_marked_is_refused(cli):
    write("own/sections/z.html", '{% call question(answers={"x": "extra.x"}) %}x ?{% endcall %}')
    write("q.py", "def compute(data):\n    return {'x': None}")
    write("study/sections/z.html", '{% call question(answers={"x": "seed_study.holdout.spread.sd"}) %}{% endcall %}')
    write("none/editions/lab.html", "{% call question() %}Pourquoi ?{% endcall %}")
    patients(60).eval("leak = y * 2 + age / 1000").to_csv("t.csv", index=False)
    for arguments, message in [
        ((*OWN, "--code", "q.py", "--trust", "--folds", 2), "extra.x, which question"),
        (("t.csv", "--target", "y", "--features", "leak", "--folds", 2), "'leak' separate the classes"),
        (("--templates", "none"), "nothing to mark"),
        (("--templates", "study"), "quiz=false"),
        (("--variants", 0), "1 or more"),
        (("--variants", 10**6), "past the limit"),
    ]:
        outcome = cli("quiz", *arguments)
        assert (outcome.status, message in outcome.err, Path("quiz").exists()) == (2, True, False), outcome


def test_further_questions_are_left_out_and_the_others_keep_their_numbers(cli):
    assert "20 points" in cli("quiz", "--variants", 1).out
    assert {field.question for field in read_quiz()[1][0].fields} == {1, 2, 3, 4, 5, 6, 8, 9, 10}


def test_a_wide_table_gets_a_short_quiz(cli):
    random = np.random.default_rng(0)
    table = patients(900).assign(**{f"x{number}": random.normal(size=900).round(2) for number in range(12)})
    table.to_csv("t.csv", index=False)
    assert cli("quiz", "t.csv", "--target", "y", "--variants", 2).status == 0
    assert all(len(cloze.fields) <= 45 for cloze in read_quiz()[1])


def test_a_draw_on_which_the_teachers_code_fails_is_replaced(cli):
    write(
        "own.py",
        'def compute(data):\n    return {"share": 1 / (int(data["Survived"].iloc[:9].sum() + data["pli"][0]) % 2)}',
    )
    write("list.csv", "Numéro\n" + "".join(f"{number}\n" for number in range(5)))
    options = "--code", "own.py", "--trust", "--sections", "preparation"
    assert cli("quiz", "--variants", 5, *options).status == 0
    assert cli("handouts", "list.csv", "--id", "Numéro", "--format", "html", *options).status == 0
    tables = [write(f"{number}.csv", each.files["donnees.csv"].decode()) for number, each in enumerate(read_quiz()[1])]
    tables += Path("handouts/students").glob("*/donnees.csv")
    assert [(rows["Survived"][:9].sum() + rows["pli"][0]) % 2 for rows in map(pd.read_csv, tables)] == [1] * 10
