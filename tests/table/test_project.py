"""`reportgen init`, and options laid over a project file."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from reading import ROWS, cycle, saved
from support import LAB_TABLE, patients, predictions, refusal, results_of, write

from reportgen.config.project import settings_for


def messy():
    return patients().assign(
        **{
            "N° patient": ROWS // 2,
            "sexe": cycle("Homme", "HOMME", "Femme"),
            'a "b".c': cycle("06", "13", "75", "2A"),
            "fumeur": cycle("true", "False"),
            "entrée": cycle("01/02/2026", "02/02/2026"),
            "suivi": np.where(ROWS % 5 < 2, np.nan, np.sin(ROWS)),
            "coût": np.cos(ROWS),
            "": ROWS,
        }
    )


def numbers(results):
    return {key: value for key, value in results.items() if key not in ("settings", "notices")}


def test_init_shows_how_each_column_was_understood(cli):
    assert cli("init", saved(messy()), "--target", "y", "--exclude", "coût").status == 0
    text = Path("reportgen.toml").read_text(encoding="utf-8")
    assert {name: own.get("kind") for name, own in tomllib.loads(text)["columns"].items()} == {
        "age": "quantity",
        "dose": "quantity",
        "ward": "levels",
        "y": None,
        "N° patient": "ignored",
        "sexe": "levels",
        'a "b".c': "levels",
        "fumeur": "levels",
        "entrée": "ignored",
        "suivi": "quantity",
        "coût": "ignored",
    }
    for words in ("holds dates", "'Femme' (the reference)"):
        assert words in text

    corrected = text.replace('[columns.dose]\nkind = "quantity"', '[columns.dose]\nkind = "levels"')
    write(
        "reportgen.toml", corrected.replace('[columns.suivi]\nkind = "ignored"', '[columns.suivi]\nkind = "quantity"')
    )
    assert {"dose=3", "suivi"} <= set(results_of("reportgen.toml")["model"]["coefficients"])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (messy(), []),
        (messy(), ["--features", "ward,age", "--no-group", "--by", "sexe", "--test-where", "fumeur=true"]),
        (predictions(), ["--scores", "marker,forest"]),
    ],
)
def test_what_init_writes_builds_to_the_same_numbers(cli, table, options):
    assert cli("build", saved(table), "--target", "y", *options, "--format", "json").status == 0
    assert cli("init", "t.csv", "--target", "y", *options).status == 0
    assert numbers(results_of("reportgen.toml")) == numbers(json.loads(Path("output/results.json").read_bytes()))


def test_init_copies_the_lab(cli, lab_results):
    assert cli("init", "--lab").status == 0
    assert Path(LAB_TABLE.name).read_bytes() == LAB_TABLE.read_bytes()
    assert results_of("reportgen.toml")["holdout"] == lab_results["holdout"]


@pytest.mark.parametrize("name", ["reportgen.toml", LAB_TABLE.name])
def test_init_copies_the_lab_over_nothing(cli, name):
    write(name, "mine")
    assert "already exists" in cli("init", "--lab").err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


@pytest.mark.parametrize("arguments", [[], ["--lab", "t.csv"], ["--lab", "--seed", "3"]])
def test_init_needs_a_table_or_the_lab(cli, arguments):
    assert cli("init", *arguments).status == 2
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("project", "given", "expected"),
    [
        ('exclude = ["a"]', {"exclude": "b"}, {"exclude": ("a", "b")}),
        ('exclude = ["a"]', {"features": "a"}, {"exclude": (), "features": ("a",)}),
        ('test = "t.csv"', {"test_where": "a=1"}, {"test": None}),
        ('test_where = "a=1"', {"test": "t.csv"}, {"test_where": None}),
        ('test = "t.csv"', {"scores": "a"}, {"test": None}),
        ('group = "a"', {"no_group": True}, {"group": None}),
        ('group = "a"', {"no_group": False}, {"group": "a"}),
        ("no_group = true", {"group": "a"}, {"no_group": False}),
        ('by = ["a"]', {"edition": "lab"}, {"by": ()}),
    ],
)
def test_an_option_displaces_what_contradicts_it(project, given, expected):
    settings = settings_for(write("p.toml", f'target = "y"\n{project}'), given)
    assert {key: getattr(settings, key) for key in expected} == expected


def test_options_choose_among_a_project_s_columns():
    columns = '[columns.dose]\nkind = "ignored"\n[columns.age]\nkind = "quantity"\nunit = 10'
    project = write("p.toml", f'table = "{saved(patients())}"\ntarget = "y"\nfeatures = ["age", "ward"]\n{columns}')
    assert results_of(project, exclude=["ward"])["settings"]["features"] == ["age"]
    assert results_of(project, features=["dose"])["settings"]["features"] == ["dose"]
    assert results_of(project, scores=["age"])["settings"]["scores"] == ["age"]


@pytest.mark.parametrize("line", ["[columns.Âge]", "seed =\u00a07", 'title = "unclosed'])
def test_a_line_that_is_not_toml_is_shown(line):
    assert repr(line) in refusal(write("p.toml", f'target = "y"\n{line}'))
