"""What a released version wrote, or read, still opens."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import Page, plain, released, write


@pytest.fixture
def format_1():
    released("format-1")


@pytest.fixture
def format_2():
    released("format-2")


@pytest.mark.parametrize(
    ("reference", "source"),
    [
        ("evaluation.json", "patients.csv"),
        ("grouped.json", "patients.csv"),
        ("scores.json", "predictions.csv"),
    ],
)
def test_a_reference_still_passes(reference, source, cli, format_1):
    Path("reportgen.toml").unlink()  # Its rules are tested below.
    outcome = cli("check", reference, source)
    assert outcome.status == 0, outcome


@pytest.mark.parametrize(
    ("old", "new"),
    [("holdout.roc.auc", "validation.roc.auc"), ("holdout.coefficients.age.z", "model.coefficients.age.z")],
)
@pytest.mark.parametrize("is_updated", [False, True])
def test_a_bound_on_a_retired_path_names_its_replacement(old, new, is_updated, cli, format_1):
    project = Path("reportgen.toml").read_text(encoding="utf-8")
    cli("build", "--format", "json")
    command = "check", "output/results.json" if is_updated else "evaluation.json", "patients.csv"
    write("reportgen.toml", project.replace("holdout.roc.auc", old))
    outcome = cli(*command)
    assert (outcome.status, f"under {new.partition('.')[0]}" in outcome.err) == (2, True), outcome
    write("reportgen.toml", project.replace("holdout.roc.auc", new))
    assert cli(*command).status == 0


def test_a_bound_with_a_star_moves_on_when_all_that_it_covered_is_retired(cli, format_1):
    write("reportgen.toml", '[check.bounds]\n"*.roc.auc" = { min = 0.99 }')
    outcome = cli("check", "evaluation.json", "patients.csv")
    assert (outcome.status, "1 of" in outcome.out, "\nvalidation.roc.auc" in outcome.out) == (1, True, True), outcome


def test_the_labs_reference_still_passes(cli, format_1):
    Path("reportgen.toml").unlink()
    outcome = cli("check", "lab.json")
    assert outcome.status == 0, outcome


def test_an_evaluations_templates_work_once_they_read_the_validation_in_place_of_the_holdout(cli, format_1):
    assert "public-names.html, line 16" in cli("build").err
    for path in Path("templates").rglob("*.html"):
        write(path, path.read_text(encoding="utf-8").replace("results.holdout", "results.validation"))
    outcome = cli("build")
    assert outcome.status == 0, outcome
    assert all(words in Page.at("output").text for words in ("Les cinq panneaux", "Ajout aux méthodes"))


def test_templates_that_use_every_public_name_give_what_they_gave(cli, format_1):
    outcome = cli("build", "--edition", "lab")
    assert outcome.status == 0, outcome
    text = plain(Page.at("output").text.replace("|", " "))
    for written in (
        "Mortalité hospitalière Table simulée Service de biostatistique 15 janvier 2027 Séjours simulés.",
        "Tirés au sort. #7a1f5c python screen lab 7 Patients",
        "120 age, dose=1, dose=2, dose=3, ward=Urgences et ward=cardio Décès Survie Survie et Décès Âge",
        "1 234,5 0,000392 0,5 1,0031 66,9 % p < 0,001 [0,614 ; 0,790] non défini 2 faux positifs « age »",
        'print("en Python")',
        "Effectifs 12, 6, 4 et 8 Taux 0,667, 0,667, 0,667 et 0,571 AUC 0,750 [0,573 ; 0,927]",
        "Survie 13 4 Décès 5 8",
        "Ajout aux méthodes.",
    ):
        assert written in text


def test_a_statement_builds_from_the_same_templates(cli, format_1):
    assert cli("build", "--edition", "statement").status == 0
    assert "Ce modèle suffit-il pour décider" in Page.at("output").text


def test_a_handouts_record_still_guards_its_seeds(cli, format_1):
    Path("reportgen.toml").unlink()
    Path("handouts").mkdir()
    shutil.copy("handouts-record.json", "handouts/.reportgen-handouts.json")
    command = "handouts", "students.csv", "--id", "Numéro,Nom", "--format", "html"
    assert "--seed" in cli(*command, "--seed", "2").err
    assert cli(*command).status == 0
    folders = sorted(path.name for path in Path("handouts/students").iterdir())
    assert folders == ["0012-lefevre-7b7e0fc0", "0034-oeuvrard-64fb464a"]


@pytest.mark.parametrize(
    "arguments",
    [
        "lab.json",
        "evaluation.json patients.csv",
        "tested.json patients.csv",
        "scores.json predictions.csv",
        "course.json course.toml --trust",
        "course.json patients.csv --trust",
    ],
)
def test_a_format_2_reference_still_passes(arguments, cli, format_2):
    outcome = cli("check", *arguments.split())
    assert outcome.status == 0, outcome


def test_a_format_2_project_gets_the_new_model_and_its_rules_on_retired_paths_still_hold(cli, format_2):
    command = "check", "evaluation.json", "evaluation.toml"
    outcome = cli(*command)
    assert (outcome.status, "repeats = 1, complete_rows = true, straight = true" in outcome.out) == (1, True), outcome
    project = Path("evaluation.toml").read_text(encoding="utf-8")
    nearest = 'no_penalty = true\nsampling = "simple"\nrepeats = 1\ncomplete_rows = true\nstraight = true\n'
    write("evaluation.toml", nearest + project.replace('sampling = "stratified"\n', ""))
    outcome = cli(*command, "--update")
    assert (outcome.status, "retired: holdout" in outcome.out) == (0, True), outcome
    assert cli(*command).status == 0


def test_a_format_2_reference_still_catches_a_changed_cell(cli, format_2):
    table = pd.read_csv("patients.csv")
    table.loc[1, "sodium"] += 1
    table.to_csv("patients.csv", index=False)
    outcome = cli("check", "evaluation.json", "patients.csv")
    assert (outcome.status, "model.coefficients.sodium.estimate" in outcome.out) == (1, True)


def test_a_format_2_project_file_still_builds(cli, format_2):
    outcome = cli("build", "evaluation.toml")
    assert outcome.status == 0, outcome
    assert all(words in Page.at("output").text for words in ("Mortalité hospitalière", "Âge", "Cardiologie", "Nantes"))


@pytest.mark.parametrize("edition", ["solution", "statement"])
def test_format_2_templates_still_ask_their_questions(edition, cli, format_2):
    outcome = cli("build", "course.toml", "--trust", "--edition", edition, "--format", "html")
    assert outcome.status == 0, outcome
    text = plain(Page.at("output").text)
    assert all(words in text for words in ("Rappel : un faux négatif", "Combien des 185 lignes viennent de Lyon ?"))
    from_lyon = (pd.read_csv("patients.csv").dropna()["centre"] == "Lyon").sum()
    assert (f"Il y en a {from_lyon}" in text) == (edition == "solution")


@pytest.mark.parametrize(("folder", "files"), [("format-2", 4), ("format-3", 12)])
def test_a_handouts_folder_takes_a_latecomer_and_keeps_its_statements_and_answers(folder, files, cli):
    released(folder)

    def statements():
        return {path: path.read_bytes() for path in Path("handouts/students").glob("00[13]*/*")}

    def key():
        return pd.read_excel("handouts/teacher/key.xlsx", engine="openpyxl", dtype={"Numéro": str}).set_index("Numéro")

    handed_out, old_key = statements(), key()
    write("students.csv", Path("students.csv").read_text(encoding="utf-8") + "0056;Tardif\n")
    command = "handouts", "students.csv", "course.toml", "--trust", "--id", "Numéro,Nom", "--format", "html"
    assert "--seed" in cli(*command, "--seed", "2").err
    outcome = cli(*command)
    assert (outcome.status, "Kept 2 statements" in outcome.out, "Wrote 1 statement" in outcome.out) == (0, True, True)
    assert (len(handed_out), statements()) == (files, handed_out)
    pd.testing.assert_frame_equal(key().loc[old_key.index, old_key.columns], old_key)


@pytest.fixture
def format_3():
    released("format-3")


@pytest.mark.parametrize(
    "arguments",
    [
        "lab.json",
        "evaluation.json patients.csv",
        "evaluation.pdf patients.csv",
        "plain.json patients.csv",
        "tested.json patients.csv",
        "scores.json predictions.csv",
        "course.json course.toml --trust",
    ],
)
def test_a_format_3_reference_still_passes(arguments, cli, format_3):
    outcome = cli("check", *arguments.split())
    assert outcome.status == 0, outcome


def test_a_format_3_project_and_its_templates_still_build(cli, format_3):
    outcome = cli("build", "evaluation.toml")
    assert outcome.status == 0, outcome
    assert all(words in Page.at("output").text for words in ("Cardiologie", "Les coefficients.", "Déviance", "AIC"))


@pytest.mark.parametrize("name", ["patient_id", "cage"])
def test_the_project_file_that_init_wrote_in_format_3_keeps_its_people_together(name, cli, format_3):
    for path in map(Path, ("started.toml", "patients.csv")):
        write(path, path.read_text("utf-8").replace("patient_id", name))
    outcome = cli("build", "started.toml", "--format", "json")
    assert (outcome.status, f"180 groups by {name!r}" in outcome.out + outcome.err) == (0, True), outcome
