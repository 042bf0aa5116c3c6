"""Test rows, subgroups, rare levels, and rows that belong together."""

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, as_read, cycle, dataset_of, levels_of, saved, stop, told, values_of
from support import Page, patients, plain, refusal

import reportgen


def test_a_test_file_is_read_as_the_table_was():
    table = patients().assign(area=cycle("06", "13"), flag=cycle(True, False))
    test = pd.DataFrame(
        {
            "Y": [1, 0, 1],
            "other": "unused",
            "flag": ["false", "true", "true"],
            "area": [13, 6, 6],
            "Ward": ["CARDIO", "Urgences", None],
            "dose": [0, 1, 2],
            "age": [40.5, 70.25, 50.0],
        }
    )
    test = saved(test, "test.csv", sep=";", decimal=",")
    dataset = as_read(saved(table), test=test, complete_rows=True)
    assert list(dataset.given_test) == [False] * 300 + [True] * 2
    assert list(dataset.truth[300:]) == [True, False]
    assert {name: values_of(dataset, name)[300:] for name in levels_of(dataset)} == {
        "age": [40.5, 70.25],
        "dose": [0, 1],
        "ward": ["cardio", "Urgences"],
        "area": ["13", "06"],
        "flag": ["FALSE", "TRUE"],
    }


def test_a_test_file_too_plain_to_show_its_decimal_mark_has_the_table_s():
    test = saved(pd.DataFrame({"age": ["1,234", "2,500"], "y": [0, 1]}), "test.csv", sep=";")
    dataset = as_read(saved(patients(), sep=";", decimal=","), features="age", test=test)
    assert values_of(dataset, "age")[300:] == [1.234, 2.5]


def test_test_where_flags_rows_and_its_column_is_no_predictor():
    dataset = dataset_of(patients().assign(year=cycle(2025.0, 2026.0, np.nan)), test_where="Year = 2026")
    assert list(dataset.given_test) == cycle(False, True, False)
    assert list(levels_of(dataset)) == ["age", "dose", "ward"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda test: test.drop(columns="dose"), "The test DataFrame lacks 'dose'"),
        (lambda test: test.assign(dose="forte"), "row 1, column 'dose': 'forte' is not a number"),
        (lambda test: test.assign(y=test["y"] + 1), "'2' is not one of the classes"),
        (lambda test: test.assign(y=0), "complete test rows do not hold both"),
        (lambda test: test.assign(age=np.nan), "the 0 complete test rows"),
        (lambda test: test[:0], "has a header but no rows"),
    ],
)
def test_a_test_table_that_cannot_serve(change, message):
    assert message in stop(patients(), change(patients(60, seed=1)), complete_rows=True)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("ward=cardo", "no row has 'cardo' in 'ward'. Its nearest values: 'cardio'"),
        ("site=A", "every row has 'A'"),
        ("y=1", "complete development rows do not hold both"),
    ],
)
def test_a_condition_that_leaves_a_side_wanting(condition, message):
    assert message in stop(patients().assign(site="A"), test_where=condition)


@pytest.mark.parametrize(("rare", "fallback"), [([], "Gériatrie"), (["ORL", "ORL", "Uro", "Uro", "Uro"], "(other)")])
def test_a_level_that_training_never_saw(rare, fallback):
    table, test = patients(), patients(60, seed=1)
    table["ward"] = [*rare, *table["ward"][len(rare) :]]
    test["ward"] = ["Dr Secret", *["Réa"] * 5, *test["ward"][6:]]
    dataset = dataset_of(table, test)
    assert values_of(dataset, "ward")[300:306] == [fallback] * 6
    assert told(dataset, "unseen_levels") == [{"column": "ward", "rows": 6, "levels": ["Réa"], "counted_as": fallback}]
    assert told(dataset, "rare_levels")[0]["levels"] == ["Dr Secret", *sorted(set(rare))]


def test_pooling_is_decided_on_the_development_rows():
    table = patients().assign(side=ROWS // 200, x=["a"] * 4 + ["z"] + cycle("b", "c")[:195] + ["a"] * 100)
    assert levels_of(dataset_of(table, test_where="side=1"))["x"] == ("b", "c", "(other)")


def test_rare_levels_are_pooled_in_the_evaluation_edition_alone():
    table = patients().assign(x=["a"] * 4 + ["z"] + ["b"] * 5 + cycle("c", "d")[10:])
    table.loc[5:6, "y"] = [0, 1]
    assert levels_of(dataset_of(table))["x"] == ("b", "c", "d", "(other)")
    assert values_of(dataset_of(table), "x")[3:6] == ["(other)", "(other)", "b"]
    assert levels_of(dataset_of(table, edition="lab"))["x"] == ("a", "b", "c", "d", "z")


def test_the_reference_is_the_declared_one_else_the_first_and_without_a_penalty_has_both_classes():
    table = patients().assign(x=["a"] * 6 + cycle("b", "c")[6:])
    table.loc[:5, "y"] = 1
    assert levels_of(dataset_of(table, no_penalty=True))["x"] == ("b", "a", "c")
    assert levels_of(dataset_of(table, edition="lab"))["x"] == levels_of(dataset_of(table))["x"] == ("a", "b", "c")
    for edition in ("lab", "evaluation"):
        assert levels_of(dataset_of(table, edition=edition, columns={"x": {"reference": "C"}}))["x"] == ("c", "a", "b")
    passed_over = dataset_of(table, no_penalty=True, columns={"x": {"reference": "a"}})
    assert told(passed_over, "reference_passed_over") == [{"column": "x", "reference": "b"}]


def test_subgroups_are_levels_and_drop_no_row():
    table = patients().assign(stage=[np.nan, 7, *cycle(10, 2)[2:-8], 7, 7, 8, 8, *[np.nan] * 4])
    dataset = dataset_of(table, features="age,ward", by="stage,WARD")
    stage, ward = dataset.subgroups
    assert (stage.levels, list(stage.codes[:4])) == (("2", "10", "(missing)", "(other)"), [2, 3, 1, 0])
    assert len(dataset.truth) == 300
    assert [ward.levels[code] for code in ward.codes] == list(table["ward"])
    assert "ward" in levels_of(dataset_of(table, by="ward"))


def test_a_subgroups_number_gets_a_slope_only_if_it_is_named_as_a_predictor():
    assert levels_of(dataset_of(patients(), by="dose"))["dose"] == ("0", "1", "2", "3")
    assert not levels_of(dataset_of(patients(), by="dose", features="dose")).get("dose")


def test_subgroups_come_from_the_test_rows():
    test = patients(60, seed=1).assign(centre=["Lyon"] * 30 + ["Nice"] * 25 + ["Gap"] * 2 + ["Pau"] * 3)
    (centre,) = dataset_of(patients(), test, by="centre").subgroups
    assert (centre.levels, list(np.bincount(centre.codes[300:]))) == (("Lyon", "Nice", "(other)"), [30, 25, 5])


@pytest.mark.parametrize(
    ("values", "message"), [(ROWS % 31, "limit of 30 subgroups"), (ROWS / 7, "no value on 5 or more")]
)
def test_too_many_subgroups(values, message):
    assert message in stop(patients().assign(x=values), by="x", features="age")


@pytest.mark.parametrize("options", [{}, {"features": "age"}, {"scores": "age"}, {"exclude": "patient_id"}])
def test_rows_are_grouped_by_an_identifier_that_repeats(options):
    table = patients().assign(visit_id=ROWS % 3, Prénom=cycle(*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"), patient_id=ROWS // 3)
    dataset = dataset_of(table, **options)
    assert (dataset.group, list(dataset.groups)) == ("patient_id", list(ROWS // 3))
    assert told(dataset, "rows_grouped") == [{"column": "patient_id", "groups": 100, "rows": 300}]
    assert dataset_of(table, no_group=True, **options).groups is None


@pytest.mark.parametrize(
    "name", ["id", "N° dossier", "USUBJID", "PatientNo", "mouse_id", "code client", "IPP", "Dossier"]
)
def test_names_of_identifiers(name):
    table = patients().assign(**{name: ROWS // 2})
    assert dataset_of(table).group == name
    assert dataset_of(table, edition="lab").group is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Prénom", [f"Anne {row % 70}" for row in ROWS]),
        ("Nom", [f"Martin {row % 250}" for row in ROWS]),
        ("site_id", ROWS % 12),
        ("Unnamed: 0", ROWS % 150),
        ("foyer", np.minimum(ROWS % 40, 12)),
        ("Nbr de personne", np.minimum(ROWS % 40, 12)),
        ("n_case", ROWS % 40),
        ("patient_id", ROWS),
    ],
)
def test_these_columns_make_no_groups(name, values):
    assert dataset_of(patients().assign(**{name: values})).groups is None


def test_a_row_without_its_identifier_is_a_group_by_itself():
    table = patients().assign(id=[None, None, "P1", "p1", *(f"Q{row // 2}" for row in ROWS[4:])])
    assert list(dataset_of(table).groups[:6]) == [0, 1, 2, 2, 3, 3]
    assert len(dataset_of(table, group="id", edition="lab").truth) == 298


def test_too_few_people_for_the_folds():
    table = patients().assign(patient_id=ROWS % 6)
    assert "from 2 to 6 with 6 groups" in refusal(table, target="y")
    assert dataset_of(table, folds=6).group == "patient_id"


def test_people_on_both_sides_are_said():
    dataset = dataset_of(patients().assign(id=ROWS), patients(60, seed=1).assign(id=ROWS[:60] + 290))
    assert told(dataset, "people_on_both_sides") == [{"column": "id", "people": 10, "rows": 10}]
    assert dataset.groups is None


def varied(rows):
    return patients(rows).assign(a=np.sin(ROWS[:rows]), b=np.cos(ROWS[:rows]))


def test_copies_stay_together():
    table = varied(270).iloc[ROWS % 270]
    dataset = dataset_of(table.assign(id=ROWS))
    assert (dataset.group, list(dataset.groups)) == (None, list(ROWS % 270))
    assert told(dataset, "copies_grouped") == [{"rows": 30}]
    assert dataset_of(table, no_group=True).groups is None
    assert dataset_of(table, edition="lab").groups is None


def test_copies_on_both_sides_are_said():
    dataset = dataset_of(varied(290).iloc[ROWS % 290].assign(side=ROWS // 240), test_where="side=1")
    assert (told(dataset, "copies_on_both_sides"), dataset.groups) == ([{"rows": 10}], None)
    assert told(dataset_of(saved(patients()), test="t.csv"), "copies_on_both_sides") == [{"rows": 300}]


def test_rows_that_are_alike_by_chance_are_no_copies():
    assert dataset_of(varied(271).iloc[ROWS % 271]).groups is None
    assert dataset_of(patients(150).iloc[ROWS % 150]).groups is None
    assert dataset_of(varied(150).iloc[ROWS % 150].assign(visit=ROWS // 150), features="age,a,b").groups is None
    crowd = pd.DataFrame(np.random.default_rng(0).integers(0, [2, 21, 21, 21], (20_000, 4)), columns=[*"yabc"])
    assert crowd.duplicated().mean() > 0.3
    assert dataset_of(crowd).groups is None


def test_the_report_words_each_notice_names_no_rare_value_and_can_be_checked(cli):
    table = patients().assign(patient_id=ROWS // 3, side=ROWS // 200, remark=["RAS", "revu"] * 150)
    table.loc[[7, 250], "remark"] = ["SECRET un", "SECRET deux"]
    built = cli("build", saved(table), "--target=y", "--test-where=side=1", "--by=remark", "--format=html,json")
    assert "'SECRET deux', 'SECRET un'" in built.err
    page = Page.at("output")
    for words in ("Lignes groupées", "Modalités rares", "Modalité inconnue", "Identifiants communs"):
        assert words in plain(page.text)
    report = reportgen.analyse("t.csv", target="y", test_where="side=1", by=["remark"])
    assert "SECRET" not in report.html() + report.json()
    assert cli("check", "output/results.json", "t.csv").status == 0
