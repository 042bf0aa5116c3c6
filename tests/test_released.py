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
        ("evaluation.json", "reportgen.toml"),
        ("evaluation.json", "patients.csv"),
        ("grouped.json", "patients.csv"),
        ("scores.json", "predictions.csv"),
    ],
)
def test_a_reference_still_passes(reference, source, cli, format_1):
    if reference != "evaluation.json":
        Path("reportgen.toml").unlink()  # its rules are those of its own report
    outcome = cli("check", reference, source)
    assert outcome.status == 0, outcome


def test_the_labs_reference_still_passes(cli, format_1):
    Path("reportgen.toml").unlink()
    outcome = cli("check", "lab.json")
    assert outcome.status == 0, outcome


@pytest.mark.parametrize("edition", ["evaluation", "lab"])
def test_templates_that_use_every_public_name_give_what_they_gave(edition, cli, format_1):
    outcome = cli("build", "--edition", edition)
    assert outcome.status == 0, outcome
    text = plain(Page.at("output").text.replace("|", " "))
    for written in (
        "Mortalité hospitalière Table simulée Service de biostatistique 15 janvier 2027 Séjours simulés.",
        f"Tirés au sort. #7a1f5c python screen {edition} 7 Patients",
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


def test_a_format_2_handouts_folder_takes_a_latecomer_and_keeps_its_statements_and_answers(cli, format_2):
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
    assert (len(handed_out), statements()) == (4, handed_out)
    pd.testing.assert_frame_equal(key().loc[old_key.index, old_key.columns], old_key)
