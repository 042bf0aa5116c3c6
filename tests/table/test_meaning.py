"""Each rule of what a column means, with its remedy and the ordinary columns that it must leave alone."""

from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, cycle, dataset_of, levels_of, saved, stop, told, values_of
from support import patients

AGES = np.random.default_rng(1).integers(20, 80, 300)


def with_x(values, **options):
    return saved(patients().assign(x=values), **options)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (("13", "06", "75"), ("06", "13", "75")),
        (("13", " 06", "75"), ("06", "13", "75")),
        (("13", "2A", "2B", "971"), ("13", "2A", "2B", "971")),
        (("No", "No", "no", "Yes"), ("No", "Yes")),
        (("13", "2a", "75"), ("13", "2a", "75")),
        (("13", "2A", "2A", "2a"), ("13", "2A")),
        (("MIT Press", "MIT Press", "MIT press", "Dunod"), ("Dunod", "MIT Press")),
        (("1", "0", "3+", "2"), ("0", "1", "2", "3+")),
        (("1", "2-4", "5 ou plus"), ("1", "2-4", "5 ou plus")),
        (("1", "1,2,3", "1;3"), ("1", "1,2,3", "1;3")),
        (("?", ".", "NULL", *"ab" * 6), ("a", "b")),
        (("Réa", "Réa\u200b", "\ufeffORL", "ORL", "\u200b"), ("ORL", "Réa")),
        (("Pédiatrie", "PÃ©diatrie", "ORL"), ("ORL", "Pédiatrie")),
        (("7 days", "30 days"), ("30 days", "7 days")),
    ],
)
def test_these_cells_are_levels(values, levels):
    assert levels_of(dataset_of(with_x(cycle(*values))))["x"] == levels


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (("0", "10", "0.5"), [0, 10, 0.5]),
        (("07.5", "12.0", "03"), [7.5, 12, 3]),
        (("1,1", "2,2", "3"), [1.1, 2.2, 3]),
        (("12\u200b", "3", "12", "?"), [12, 3, 12]),
        (("99", "60", "80"), [99, 60, 80]),
        (("-1", "0", "1"), [-1, 0, 1]),
    ],
)
def test_these_cells_are_a_quantity(values, numbers):
    assert values_of(dataset_of(with_x(cycle(*values))), "x")[:3] == numbers


@pytest.mark.parametrize(
    ("values", "cause", "remedy", "first"),
    [
        (cycle("1,2", "1", "3,4"), "may be a list of choices", {"categorical": "x"}, "1,2"),
        (cycle("1,2", "1", "3,4"), "[columns.x]", {"columns": {"x": {"kind": "quantity"}}}, 1.2),
        (np.where(ROWS < 4, 999, AGES), "(999: 4 rows)", {"not_missing": "999"}, 999),
        (np.where(ROWS < 4, 999, AGES), "missing = [999]", {"columns": {"x": {"missing": [999]}}}, AGES[4]),
        (np.where(ROWS < 4, -99, AGES * 90), "--missing -99", {"missing": "-99"}, AGES[4] * 90),
        ([999, 999, 998, 888, *AGES[4:]], "like a code", {"missing": "999,998,888"}, AGES[4]),
        (["4O", *AGES[1:]], "line 2, column 'x': '4O' is not a number", {"missing": "4O"}, AGES[1]),
        (["2O19", *(AGES[1:] + 1900)], "'2O19' is not a number", {"missing": "2O19"}, AGES[1] + 1900),
    ],
)
def test_a_doubtful_column_stops_and_its_remedy_works(values, cause, remedy, first):
    assert cause in stop(with_x(values))
    assert values_of(dataset_of("t.csv", complete_rows=True, **remedy), "x")[0] == first
    assert "x" not in levels_of(dataset_of("t.csv", exclude="x"))


@pytest.mark.parametrize("limit", ["<3", "< 0,5", "≥90", "90+", "<LOD"])
@pytest.mark.parametrize("options", [{}, {"scores": "x"}])
def test_a_detection_limit_is_named_and_not_called_missing(limit, options):
    message = stop(with_x([*AGES[:-9], *[limit] * 9]), **options)
    assert f"line 293, column 'x': {limit!r} is a detection limit" in message
    assert "--missing" not in message


@pytest.mark.parametrize("form", ["{},5 %", "{}.5kg", "${}.50"])
def test_numbers_in_one_unit_are_a_quantity(form):
    assert values_of(dataset_of(with_x([form.format(age) for age in AGES])), "x") == list(AGES + 0.5)
    assert "a score must be one" in stop("t.csv", scores="x")
    assert "is not in the unit of t.csv" in stop("t.csv", patients().assign(x=[f"{age} lb" for age in AGES]))


def test_a_unit_may_have_a_plural():
    years = ROWS % 25
    assert values_of(dataset_of(with_x([f"{n} an{'s' * (n > 1)}" for n in years.tolist()])), "x") == list(years)
    assert "has a unit that other cells do not" in stop(with_x([f"{n} m{'s' * (n > 9)}" for n in years.tolist()]))


def test_a_lone_large_value_is_no_code():
    assert values_of(dataset_of(with_x([999, *AGES[1:]])), "x")[0] == 999


def test_beside_decimal_commas_only_ordered_pairs_are_taken_for_choices():
    french = {"sep": ";", "decimal": ","}
    halves = cycle("1,5", "2,5", "1", "2", "5")
    assert values_of(dataset_of(with_x(halves, **french)), "x")[:2] == [1.5, 2.5]
    assert "list of choices" in stop(with_x(cycle("1,2", "1,3", "1", "2", "3"), **french))


@pytest.mark.parametrize(("decimal", "first"), [(",", 1.234), (".", None)])
def test_the_other_columns_settle_a_doubtful_decimal_mark(decimal, first):
    file = with_x(cycle("1,234", "2,500", "3,125"), sep=";", decimal=decimal)
    if first:
        assert values_of(dataset_of(file), "x")[0] == first
    else:
        assert "can be read two ways" in stop(file)


def test_a_point_among_decimal_commas_is_doubtful():
    assert "can be read two ways" in stop(with_x(cycle("1.234", "2.500"), sep=";", decimal=","))


def test_a_marker_can_hold_for_one_column():
    table = patients().assign(age=ROWS % 60, children=cycle(0, 2, 4, 6, 9))
    read = partial(dataset_of, table, complete_rows=True)
    assert read(missing="9").missing == {"age": 5, "children": 60}
    assert read(columns={"children": {"missing": [9]}}).missing == {"children": 60}
    assert read(missing="9", columns={"age": {"not_missing": [9]}}).missing == {"children": 60}
    assert levels_of(dataset_of(table.assign(x=cycle("?", "a")), not_missing="?"))["x"] == ("?", "a")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("PTID", np.sort(np.random.default_rng(0).choice(90_000, 300, replace=False)), "identifier"),
        ("inclusion", np.sort(np.random.default_rng(0).choice(2000, 300, replace=False)), "identifier"),
        ("commune", ["2A004", *(10_000 + 101 * ROWS[1:])], "identifier"),
        ("attente", pd.to_timedelta(AGES, "h"), "date"),
        ("attente", [f"{age}:30:00" for age in AGES * 3], "date"),
        ("mois", pd.period_range("2001-01", periods=300, freq="M"), "date"),
        ("mois", cycle("janv-26", "févr-26", "mars-26"), "date"),
        ("trimestre", cycle("2026Q1", "2026Q2", "2026Q3"), "date"),
        ("entrée", 20260301 + ROWS % 28, "date"),
        ("Date de sortie", 45_000 + AGES, "date"),
    ],
)
def test_a_column_is_left_out_by_its_values(name, values, reason):
    dataset = dataset_of(patients().assign(**{name: values}))
    assert told(dataset, "columns_left_out") == [{"reason": reason, "columns": [name]}]


def test_the_word_date_does_not_make_a_date():
    table = patients().assign(**{"Up to date": cycle("oui", "non", "nsp"), "Jours depuis la date": AGES})
    assert list(levels_of(dataset_of(table)))[3:] == ["Up to date", "Jours depuis la date"]


@pytest.mark.parametrize("pair", [("N", "O"), ("n", "Y"), (Decimal("0E-18"), Decimal("1.000000000000000000"))])
def test_more_known_targets(pair):
    table = patients()
    assert list(dataset_of(table.assign(y=[pair[y] for y in table["y"]])).truth) == list(table["y"] == 1)


def test_a_labelled_target_is_known_by_its_codes():
    table = patients()
    table.to_stata("t.dta", write_index=False, version=118, value_labels={"y": {0: "Vivant", 1: "Décédé"}})
    assert dataset_of("t.dta").classes.positive == "Décédé"
    assert dataset_of("t.dta", positive="0").classes.positive == "Vivant"


@pytest.mark.parametrize("edition", ["lab", "evaluation"])
def test_a_declared_order_gives_the_reference(edition):
    grade = pd.Categorical(cycle("fort", "nul", "moyen"), ["jamais vu", "nul", "moyen", "fort"], ordered=True)
    dataset = dataset_of(patients().assign(x=grade), edition=edition)
    assert levels_of(dataset)["x"] == ("nul", "moyen", "fort")
    assert values_of(dataset, "x")[:3] == ["fort", "nul", "moyen"]


def cross_table():
    return patients().groupby(["dose", "ward", "y"]).size().reset_index(name="Freq")


@pytest.mark.parametrize("options", [{}, {"features": "dose"}, {"exclude": "Freq"}])
def test_rows_that_stand_for_counts_stop(options):
    assert "stand for a count, in 'Freq'" in stop(cross_table(), **options)


def test_a_count_may_be_a_predictor():
    assert "Freq" in levels_of(dataset_of(cross_table(), features="dose,Freq"))
    assert "Freq" in levels_of(dataset_of(patients().assign(Freq=AGES)))
    pairs = pd.DataFrame({"pair": ROWS // 2, "y": ROWS % 2, "weight": AGES})
    assert "weight" in levels_of(dataset_of(pairs, group="pair"))


def test_the_gappiest_columns_go_until_two_thirds_of_the_rows_remain():
    gaps = {"a": ROWS < 60, "b": ROWS >= 180, "c": (ROWS >= 60) & (ROWS < 150), "d": ROWS == 170}
    table = patients().assign(**{name: np.where(rows, np.nan, np.sin(ROWS)) for name, rows in gaps.items()})
    assert not told(dataset_of(table), "columns_left_out")
    dataset = dataset_of(table, complete_rows=True)
    assert told(dataset, "columns_left_out") == [{"reason": "gaps", "columns": ["b", "c"]}]
    assert len(dataset.truth) == 300 - 61
    assert len(dataset_of(table, features="a,b,c", complete_rows=True).truth) == 30
    assert "b" in levels_of(dataset_of(table, complete_rows=True, columns={"b": {"kind": "quantity"}}))


def test_a_column_filled_for_one_class_is_left_out():
    table = patients().assign(y=(ROWS % 5 > 0).astype(int), sequel=np.where(ROWS % 5, AGES, np.nan))
    assert told(dataset_of(table, edition="lab"), "columns_left_out") == [{"reason": "gaps", "columns": ["sequel"]}]
    assert "240 complete rows do not hold both classes" in stop(table, features="sequel", edition="lab")


def test_dropped_rows_are_counted_by_class():
    table = patients().assign(y=[np.nan, 0, 0, 1, *ROWS[4:] % 2], age=np.where(ROWS < 4, np.nan, AGES))
    dataset = dataset_of(table, complete_rows=True)
    dropped = dataset.dropped
    assert (dropped.rows, dropped.without_target, dropped.positives, dataset.missing) == (4, 1, 1, {"y": 1, "age": 4})


def test_a_sparse_column_is_kept_where_gaps_are_filled():
    table = patients().assign(troponin=np.where(ROWS % 5, np.nan, np.sin(ROWS)))
    assert "troponin" in levels_of(dataset_of(table))
    assert told(dataset_of(table, edition="lab"), "columns_left_out") == [
        {"reason": "mostly_empty", "columns": ["troponin"]}
    ]


def test_columns_can_be_excluded():
    assert list(levels_of(dataset_of(patients(), exclude="AGE,ward"))) == ["dose"]
    assert list(levels_of(dataset_of(patients(), features="ward,age", exclude="age"))) == ["ward"]
    assert list(levels_of(dataset_of(patients(), columns={"dose": {"kind": "ignored"}}))) == ["age", "ward"]
    twice = pd.concat([patients(), patients()["dose"]], axis=1)
    assert list(levels_of(dataset_of(twice, exclude="dose"))) == ["age", "ward"]
    assert "no column 'dos'" in stop(patients(), exclude="dos")
    assert "is excluded" in stop(patients(), features="age", exclude="age")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"agee": {"unit": 10}}, {}, "Unknown key 'agee' in [columns]. The nearest valid key is 'age'"),
        ({"ward": {"reference": "cardo"}}, {}, "'cardo' is not one of its levels. The nearest: 'cardio'"),
        ({"ward": {"levels": {"cardo": "Cardiologie"}}}, {}, "'cardo' is not one of its levels"),
        ({"dose": {"levels": {"7": "Forte"}}}, {"by": "dose"}, "'7' is not one of its levels"),
        ({"y": {"levels": {"1": "Décès"}}}, {}, "give its French names in [classes]"),
        ({"ward": {"unit": 10}}, {}, "unit does not suit a column of levels"),
        ({"ward": {"shape": "curve"}}, {}, "shape does not suit a column of levels"),
        ({"ward": {"kind": "quantity"}}, {}, "is not a number, and the column's kind is quantity"),
        ({"dose": {"reference": 0}}, {}, "reference does not suit a quantity"),
        ({"age": {"threshold": 0}}, {}, "threshold does not suit a quantity"),
        ({"age": {"kind": "marker"}}, {}, "does not suit a quantity"),
        ({"age": {"kind": "levels"}}, {"scores": "age"}, "does not suit a score"),
    ],
)
def test_a_setting_must_suit_its_column(columns, options, message):
    assert message in stop(patients(), columns=columns, **options)


def test_also_hands_out_columns_as_they_are_and_drops_no_row():
    table = patients().assign(age=[np.nan, *AGES[1:]], note=[None, "rare", *["-"] * 298], size=[1, np.nan, *AGES[2:]])
    dataset = dataset_of(table, also="note,SIZE", edition="lab")
    assert (list(levels_of(dataset)), len(dataset.truth)) == (["age", "dose", "ward"], 299)
    assert list(dataset.also["note"][:2]) == ["rare", "-"]
    np.testing.assert_equal(dataset.also["size"][:2], [np.nan, AGES[2]])
    assert "given twice" in stop(table, features="age", also="age")
