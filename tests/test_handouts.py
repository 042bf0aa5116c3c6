import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import COMMAND, ROOT, Page, patients, pdf_text, plain, released, write

from reportgen.teaching.roster import Student, read_roster

LIST = "Inscrits\nL3;2027\n\nNuméro;Nom;Courriel\n00123;Lefèvre;a@example.org\n00456;=Dupont/../NA;b@example.org\n"
ID = ("--id", "numéro,Nom", "--seeds", 0)
ONE = "Numéro,Nom\n00123,Lefèvre\n"
STARTERS = ["tp.R", "tp.ipynb", "tp.py", "tp.qmd"]
RECORD = Path("handouts/.reportgen-handouts.json")
QUESTION = '<h2>Suite</h2>{% call question(answers={"AIC": "holdout.aic"}, points=3) %}Donnez l’AIC.{% endcall %}'


def key(sheet=0):
    header, *rows = openpyxl.load_workbook("handouts/teacher/key.xlsx").worksheets[sheet].rows
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def seeds():
    return {row["Numéro"].value: row["seed"].value for row in key()}


def statements():
    return {path: path.read_bytes() for path in Path("handouts/students").glob("*/*")}


@pytest.fixture
def handouts(cli):
    """Short ones, as pages."""

    def run(text, *options):
        return cli("handouts", write("list.csv", text), *ID, "--format", "html", "--sections", "holdout", *options)

    return run


def test_each_student_gets_a_statement_and_the_teacher_the_matching_solution(cli, pango):
    Path("list.csv").write_bytes(LIST.encode("cp1252"))
    assert cli("handouts", "list.csv", *ID, "--sample", 0.8).status == 0
    first, second = key()
    assert list(first)[:7] + list(first)[-1:] == ["Numéro", "Nom", "seed", "tn", "fp", "fn", "tp", "folder"]
    assert (first["Numéro"].value, second["Nom"].value, second["Nom"].data_type) == ("00123", "=Dupont/../NA", "s")
    for row, other in ((first, second), (second, first)):
        name = row["folder"].value
        own = Path("handouts/students", name)
        assert sorted(path.name for path in own.iterdir()) == ["donnees.csv", f"enonce-{name}.pdf", *STARTERS]
        text = pdf_text(own / f"enonce-{name}.pdf")
        assert all(str(row[name].value) in text and str(other[name].value) not in text for name in ("Nom", "seed"))
        text += "".join((own / starter).read_text(encoding="utf-8") for starter in STARTERS)
        assert "example.org" not in text
        assert row["Courriel"].value.endswith("@example.org")
        assert "Corrigé".upper() not in text.upper()

        cli("build", "--seed", row["seed"].value, "--sample", 0.8, "--seeds", 0, "--format", "json,r")
        built = json.loads(Path("output/results.json").read_bytes())
        assert {name: row[name].value for name in ("tn", "fp", "fn", "tp")} == built["holdout"]["confusion"]
        assert (own / "donnees.csv").read_bytes() == Path("output/donnees.csv").read_bytes()
        assert cli("check", f"handouts/teacher/{name}/corrige-{name}.pdf", "output/results.json").status == 0


def test_the_key_marks_every_question_in_order_with_its_points(cli):
    write("own/sections/more.html", QUESTION)
    cli("handouts", write("list.csv", ONE), "--id", "Numéro,Nom", "--format", "html", "--templates", "own")
    (row,) = key()
    (page,) = Path("handouts/students").glob("*/enonce-*.html")
    asked = [int(number) for number in re.findall(r"Question\s(\d+) \(\d\spoints?\)\.", Page(page.read_text()).text)]
    numbers = [int(re.match(r"Q(\d+)\. ", heading)[1]) for heading in list(row)[7:-1]]
    assert numbers == sorted(numbers)
    assert sorted(set(numbers)) == asked == list(range(1, len(asked) + 1))
    assert "Q12. AIC" in row  # before the two further questions on Fisher's axis
    assert [cell.value for cell in key(1)[11].values()] == [12, 3, None, "Donnez l’AIC.", "own-1"]


def test_a_latecomer_is_added_and_changes_nobody_else(handouts):
    handouts(ONE)
    before, handed = seeds(), statements()
    outcome = handouts("Nom\tNuméro\nNouveau\t7\n LEFE\u0300VRE \t00123\n", "--title", "Autre titre")
    assert "Kept 1 statement" in outcome.out
    assert seeds()["00123"] == before["00123"] != seeds()["7"]
    assert handed.items() < statements().items()
    (page,) = Path("handouts/students").glob("7-nouveau-*/enonce-7-nouveau-*.html")
    assert "Nouveau" in Page(page.read_text(encoding="utf-8")).text


def test_a_corrected_identity_keeps_the_earlier_statement_and_its_answers(handouts):
    handouts(ONE + "7,Nouvo\n")
    before, handed = seeds(), statements()
    outcome = handouts(ONE + "8,Nouveau\n")
    assert "7-nouvo-" in outcome.err
    assert handed.items() < statements().items()
    assert before.items() < seeds().items()
    assert len(list(Path("handouts/teacher").glob("*/corrige-*.html"))) == 3

    handouts(ONE, "--force")
    assert [path.name[:5] for path in Path("handouts").glob("*/*/")] == ["00123", "00123"]


def test_a_run_that_would_contradict_the_statements_needs_force(handouts):
    write("own/sections/more.html", QUESTION)
    write("other/sections/more.html", QUESTION.replace("AIC", "AUC").replace("holdout.aic", "holdout.roc.auc"))
    handouts(ONE, "--templates", "own")
    before, handed = seeds(), statements()
    assert "the number of questions (2, not 3)" in handouts(ONE).err
    assert "what question 3 asks for" in handouts(ONE, "--templates", "other").err
    assert "every student's identity" in handouts("Numéro,Nom\n123,Lefèvre\n", "--templates", "own").err
    changes = {
        "--seed": 5,
        "--id": "Numéro",
        "--threshold": 0.3,
        "--features": "Fare",
        "--sample": 0.9,
        "--also": "Sex",
    }
    for change in changes.items():
        refused = handouts(ONE, "--templates", "own", *change)
        assert (refused.status, "--force" in refused.err) == (2, True), change
    assert (seeds(), statements()) == (before, handed)
    assert handouts(ONE, "--seed", 5, "--force").status == 0
    assert seeds() != before
    assert statements() != handed


def test_a_reworded_question_is_named_and_a_latecomer_is_still_served(handouts):
    assert "Reworded" not in handouts(ONE).err
    before, handed = seeds(), statements()
    shipped = (ROOT / "templates" / "sections" / "holdout.html").read_text(encoding="utf-8")
    write("own/sections/holdout.html", shipped.replace("Donnez les coefficients", "Relevez les coefficients"))
    outcome = handouts(ONE + "7,Nouveau\n", "--templates", "own")
    assert (outcome.status, "last run: question 2 (coefficients). " in plain(outcome.err)) == (0, True), outcome
    assert before.items() < seeds().items()
    assert handed.items() < statements().items()
    (page,) = Path("handouts/students").glob("7-nouveau-*/*.html")
    assert "Relevez les coefficients" in page.read_text(encoding="utf-8")


def test_a_folder_from_the_second_release_keeps_its_solutions_and_its_count_of_questions(cli):
    released("format-2")
    handed = statements()
    solutions = {path: path.read_bytes() for path in Path("handouts/teacher").glob("*/*")}
    write("students.csv", Path("students.csv").read_text(encoding="utf-8") + "0056;Tardif\n")
    command = "handouts", "students.csv", "course.toml", "--trust", "--id", "Numéro,Nom", "--format", "html"
    assert "the number of questions" in cli(*command, "--sections", "preparation").err
    first, second = cli(*command), cli(*command)
    assert (first.status, second.status, "(coefficients)" in first.err) == (0, 0, True)
    assert {path.parent.name[:11] for path in statements().keys() - handed} == {"0056-tardif"}
    assert handed.items() < statements().items()
    assert {path: path.read_bytes() for path in solutions} == solutions


@pytest.mark.parametrize("formats", ["html,r", "json"])
def test_a_draw_with_separation_is_drawn_again_and_that_seed_stays(cli, pango, formats):
    table = patients(120).assign(rare=0)
    table.loc[[*table.index[table["y"] == 1][:6], *table.index[table["y"] == 0][:1]], "rare"] = 1
    table.to_csv("t.csv", index=False)
    write("list.csv", "Numéro\n" + "".join(f"{number}\n" for number in range(6)))
    command = "handouts", "list.csv", "t.csv", "--id", "Numéro", "--target", "y", "--features", "age,rare"
    options = "--sections", "holdout", "--format", formats, "--seeds", 0, "--split", 0.6
    assert cli(*command, *options).status == 0
    for path in Path("handouts/students").glob("*/donnees.csv"):
        assert set(pd.read_csv(path).query("partie == 'apprentissage' and rare == 1")["y"]) == {0, 1}
    given = seeds()
    assert {seed == Student((number,)).seed(1234) for number, seed in given.items()} == {True, False}
    assert cli(*command, *options).status == 0
    assert seeds() == given


def test_a_table_that_no_draw_suits_gets_its_handouts_with_a_note(cli):
    patients(60).eval("leak = y * 2 + age / 1000").to_csv("t.csv", index=False)
    options = "--target", "y", "--features", "leak", "--folds", 2, "--format", "html", "--sections", "holdout"
    outcome = cli("handouts", write("list.csv", ONE), "t.csv", *ID, *options)
    assert (outcome.status, "'leak' separate the classes" in plain(outcome.err)) == (0, True), outcome
    assert seeds() == {"00123": Student(("00123", "Lefèvre")).seed(1234)}


def test_exported_figures_and_tables_go_with_the_solution_alone(cli):
    outcome = cli("handouts", write("list.csv", ONE), *ID, "--format", "html,figures,tables", "--sections", "roc")
    assert outcome.status == 0, outcome
    exported = [path for path in Path("handouts").rglob("*") if path.name in ("tableaux.xlsx", "figure-1.svg")]
    assert [path.parts[1] for path in exported] == ["teacher", "teacher"]
    assert cli("handouts", "list.csv", *ID, "--format", "html", "--sections", "roc", "--title", "Autre").status == 0
    assert not any(path.exists() for path in exported)


def test_a_documents_name_cannot_lead_out_of_its_folder(handouts):
    write("own/words.toml", 'solution_file = "../../students/corrige"')
    outcome = handouts(ONE, "--templates", "own")
    assert (outcome.status, "solution_file" in outcome.err, Path("handouts").exists()) == (2, True, False)


def test_the_key_keeps_the_other_columns_of_the_list(handouts):
    handouts("Groupe,Numéro,Nom,seed\nTD 01,1,Léa,x\n=B,2,Max,y\n")
    handouts("Groupe,Numéro,Nom,seed\nTD 03,1,Léa,x\n")
    assert [(row["Nom"].value, row["Groupe"].value) for row in key()] == [("Léa", "TD 03"), ("Max", "=B")]
    assert ([row["seed (liste)"].value for row in key()], key()[1]["Groupe"].data_type) == (["x", "y"], "s")


def test_a_folder_from_the_first_release_keeps_its_statements_and_takes_a_latecomer(cli):
    first_release = ROOT / "tests" / "released" / "format-1"
    for name in json.loads((first_release / "handouts-record.json").read_bytes())["files"]:
        if not name.endswith(".xlsx"):
            write(f"handouts/{name}", "as handed out")
    shutil.copy(first_release / "handouts-record.json", RECORD)
    handed = statements()
    write("list.csv", (first_release / "students.csv").read_text(encoding="utf-8") + "7;Nouveau\n")
    assert "--sample" in cli("handouts", "list.csv", *ID, "--sample", 0.5).err
    outcome = cli("handouts", "list.csv", *ID, "--format", "html")
    assert outcome.status == 0, outcome
    assert handed.items() < statements().items()
    assert {path.parent.name[:9] for path in statements().keys() - handed} == {"7-nouveau"}
    assert [path.read_text() for path in Path("handouts/teacher").glob("00*/*")] == ["as handed out"] * 2
    assert len(key()) == 3


@pytest.mark.parametrize("damage", ['{"files": {"a": 1', "[]", '{"notes": {"--seed": [], "students": 5}}', None])
def test_a_damaged_or_lost_record_stops_the_run(handouts, damage):
    write("handouts/students/x/rapport.pdf", "as handed out")
    if damage:
        write(RECORD, damage)
    outcome = handouts(ONE)
    assert (outcome.status, "--force" in outcome.err, len(statements())) == (2, True, 1)


def children_of(pid):
    return {int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("how", ["Ctrl-C", "kill -9"])
def test_workers_end_with_the_command(how):
    write("list.csv", "Numéro\n" + "".join(f"{number}\n" for number in range(300)))
    arguments = [*COMMAND, "handouts", "list.csv", "--id", "Numéro", "--format", "html"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as command:
        wait_for(lambda: any(Path("handouts").glob(".reportgen-scratch-*/*")))
        workers = children_of(command.pid)
        if how == "Ctrl-C":
            os.killpg(command.pid, signal.SIGINT)  # a terminal sends it to every process
        else:
            command.kill()
        wait_for(lambda: not any(map(is_running, workers)))
        errors = command.stderr.read()
    assert workers
    if how == "Ctrl-C":
        assert (command.returncode, errors, Path("handouts").exists()) == (130, "reportgen: interrupted.\n", False)


def test_the_recipe_of_a_seed_never_changes():
    # printf %s '[1234, "00123", "lef\u00e8vre"]' | sha256sum
    assert Student(("00123", "Lefèvre")).seed(1234) == 0x5AFBF67DD64DB440 % (2**31 - 1) + 1


@pytest.mark.parametrize(
    ("row", "cells"),
    [("12345678901,Léa", ("1.2345678901e+10", "Léa")), ("7,Lé\u200ba", ("7", "Lé\u200ba")), ("7,", ("7", ""))],
)
def test_a_student_keeps_the_identity_that_the_first_release_read(row, cells):
    path = write("list.csv", f"Numéro,Nom\n{row}\n")
    assert read_roster(path, ["Numéro", "Nom"], served={Student(cells).folder}).students == [Student(cells)]


def test_folders_are_safe_and_distinct():
    names = ["Léa", "Lea", "Le a", "Le/a", "..", "CON", "nul.txt", "a:b*?", "李", "x" * 300, "x" * 301, "???"]
    folders = [Student((name,)).folder for name in names]
    assert len({folder.casefold() for folder in folders}) == len(names)
    assert all(re.fullmatch(r"(\w[\w-]{0,47}-)?[0-9a-f]{8}", folder) for folder in folders)


def test_every_cell_is_text():
    roster = read_roster(write("l.csv", "Nom\nNA\n1.50\nnull\n"), ["nom"])
    assert (roster.id_names, roster.students) == (["Nom"], [Student(("NA",)), Student(("1.50",)), Student(("null",))])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LIST, (), "'Numéro', 'Nom', 'Courriel'. Name them with --id"),
        (LIST + "\n00123;LEFÈVRE ;c@example.org\n", ID, "lines 5 and 8"),
        (LIST + "Total : 2 étudiants;;\n", ID, "is not a student"),
        (LIST + ";;c@example.org\n", ID, "line 7: the identifier 'Numéro' is empty"),
        (LIST + "00789; ;c@example.org\n", ID, "line 7: the identifier 'Nom' is empty"),
        (LIST + "#N/A;Martin;c@example.org\n", ID, "line 7: the identifier 'Numéro' is #N/A"),
        (LIST + "00789;#REF!;c@example.org\n", ID, "line 7: the identifier 'Nom' is #REF!"),
    ],
)
def test_a_doubtful_list_is_refused(cli, text, options, message):
    outcome = cli("handouts", write("list.csv", text), *options)
    assert (outcome.status, message in outcome.err, Path("handouts").exists()) == (2, True, False), outcome.err
