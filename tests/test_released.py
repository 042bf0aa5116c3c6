"""What a released version wrote, or read, still opens."""

import shutil
from pathlib import Path

import pytest
from support import Page, plain, released


@pytest.fixture(autouse=True)
def format_1(in_empty_folder):
    released()


@pytest.mark.parametrize(
    ("reference", "source"),
    [
        ("evaluation.json", "reportgen.toml"),
        ("evaluation.json", "patients.csv"),
        ("grouped.json", "patients.csv"),
        ("scores.json", "predictions.csv"),
    ],
)
def test_a_reference_still_passes(reference, source, cli):
    if reference != "evaluation.json":
        Path("reportgen.toml").unlink()  # its rules are those of its own report
    outcome = cli("check", reference, source)
    assert outcome.status == 0, outcome


def test_the_labs_reference_still_passes(cli):
    Path("reportgen.toml").unlink()
    outcome = cli("check", "lab.json")
    assert outcome.status == 0, outcome


@pytest.mark.parametrize("edition", ["evaluation", "lab"])
def test_templates_that_use_every_public_name_give_what_they_gave(edition, cli):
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


def test_a_statement_builds_from_the_same_templates(cli):
    assert cli("build", "--edition", "statement").status == 0
    assert "Ce modèle suffit-il pour décider" in Page.at("output").text


def test_a_handouts_record_still_guards_its_seeds(cli):
    Path("reportgen.toml").unlink()
    Path("handouts").mkdir()
    shutil.copy("handouts-record.json", "handouts/.reportgen-handouts.json")
    command = "handouts", "students.csv", "--id", "Numéro,Nom", "--format", "html"
    assert "--seed" in cli(*command, "--seed", "2").err
    assert cli(*command).status == 0
    folders = sorted(path.name for path in Path("handouts/students").iterdir())
    assert folders == ["0012-lefevre-7b7e0fc0", "0034-oeuvrard-64fb464a"]
