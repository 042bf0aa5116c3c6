from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import notices, patients, refusal, results_of

from reportgen import limits

ROWS = np.arange(300)


@pytest.mark.parametrize("pair", [(0, 1), (0.0, 1.0), (False, True), ("NON", "Oui"), ("no", "YES"), ("Faux", "Vrai")])
def test_known_pairs_need_no_positive(pair):
    table = patients()
    assert (
        results_of(table.assign(y=[pair[y] for y in table["y"]]), target="y")["data"]["positives"] == table["y"].sum()
    )


def test_positive_can_be_either_value():
    table = patients()
    assert results_of(table, target="y", positive=0)["data"]["positives"] == 300 - table["y"].sum()
    assert "Choose one of '0', '1'" in refusal(table, target="y", positive="2")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("PassengerId", ROWS % 50, "identifier"),
        ("rang", ROWS + 1, "identifier"),
        ("N° patient", ROWS % 40, "identifier"),
        ("N° patient", [f"P{row % 40}" for row in ROWS], "identifier"),
        ("Nom", [f"Martin {row % 9}" for row in ROWS], "identifier"),
        ("remarque", [f"texte {row}" for row in ROWS], "identifier"),
        ("ticket", [f"A/{row}" if row % 4 == 0 else str(row * 7) for row in ROWS], "identifier"),
        ("entrée", [f"{row % 9 + 1:02}/03/2026" for row in ROWS], "date"),
        ("sortie", pd.date_range("2026-01-01", periods=300), "date"),
        ("cabine", np.where(ROWS % 20, np.nan, ROWS % 7), "mostly_empty"),
        ("USUBJID", [f"ABC-{row // 20}" for row in ROWS], "identifier"),
        ("tel", 600_000_000 + ROWS * 7_654_321 % 99_999_989, "identifier"),
        ("Assuré", [f"Mme Martin {row // 4}" for row in ROWS], "many_levels"),
        ("visite", [f"{row % 9 + 1:02}JAN2020" for row in ROWS], "date"),
        ("note", ["12", "15", "voir dossier", *[""] * 297], "mostly_empty"),
        ("liste", [[row] for row in ROWS], "unsupported"),
    ],
)
def test_an_unusable_column_is_left_out_with_its_reason(name, values, reason):
    found = results_of(patients().assign(**{name: values}), target="y")
    assert notices(found, "columns_left_out") == [{"code": "columns_left_out", "reason": reason, "columns": [name]}]
    assert found["settings"]["features"] == ["age", "dose", "ward"]


@pytest.mark.parametrize("name", ["Revenu du foyer", "Nombre de patients", "acid", "Nom du traitement"])
def test_a_measurement_is_not_taken_for_an_identifier(name):
    values = np.random.default_rng(0).choice(90_000, 300, replace=False)
    assert name in results_of(patients().assign(**{name: values}), target="y")["settings"]["features"]


def test_a_flag_or_a_measure_keeps_its_place_whatever_its_name():
    table = patients().assign(has_id=ROWS % 2, up_to_date=ROWS % 3 == 0, NIR_850=np.sin(ROWS))
    assert not notices(results_of(table, target="y"), "columns_left_out")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"name {row // 2 + row % 2}" for row in ROWS], "like an identifier"),
        (pd.date_range("2026-01-01", periods=300), "holds dates"),
        ([f"{row},5 {'€$'[row % 2]}" for row in ROWS], "'0,5 €' has a unit"),
        ([*(f"{row % 50}kg" for row in ROWS[1:]), "70"], "'1kg' has a unit"),
        ([f"({row})" if row % 2 else str(row) for row in ROWS], "'(1)' is not a number"),
        (np.array(["657", "2.312", "1.564"])[ROWS % 3], "'2.312' can be read two ways"),
        (np.array(["AA", "Aa", "aa"])[ROWS % 3], "differ only by letter case"),
        (np.array(["1", "2", "trois"])[ROWS % 3], "'trois' is not a number"),
    ],
)
def test_a_chosen_column_that_cannot_serve_is_an_error(values, message):
    assert message in refusal(patients().assign(x=values), target="y", features=["x"])


def terms(values, **options):
    found = results_of(
        patients().assign(x=values), target="y", features=["x"], complete_rows=True, straight=True, **options
    )
    return list(found["model"]["coefficients"])[1:], found["data"]["rows_dropped"]


def test_levels_and_missing_values():
    words = np.array(["None", "NA", "b", "Z"])[ROWS % 4]
    assert terms(words) == (["x=Z", "x=b"], 75)
    assert terms(words, not_missing=["NA"]) == (["x=None", "x=Z", "x=b"], 0)
    assert terms(words, missing=["b"]) == (["x=Z"], 150)
    assert terms(np.where(ROWS < 9, "-99,9", np.where(ROWS % 2, "1,5", "2"))[ROWS % 100], missing=["-99,9"]) == (
        ["x"],
        27,
    )
    assert terms(pd.cut(ROWS % 2, [-1, 0, 1])) == (["x=(0, 1]"], 0)
    assert terms(np.where(ROWS < 9, -999, ROWS % 5), missing=["-999"]) == (["x"], 9)
    assert terms(ROWS % 3, categorical=["x"]) == terms(pd.Categorical(ROWS % 3)) == (["x=1", "x=2"], 0)
    assert terms(np.array(["AA", "Aa", "aa"])[ROWS % 3], categorical=["x"]) == (["x=Aa", "x=aa"], 0)
    assert terms(ROWS % 2 == 0) == terms(np.array(["true", "False"])[ROWS % 2]) == (["x=TRUE"], 0)
    assert terms([None, "2,5", 1.5] * 100) == (["x"], 100)


def test_a_column_has_one_role():
    assert "given twice" in refusal(patients(), target="y", features=["age", "Y"])
    assert "a score must be one" in refusal(patients(), target="y", scores=["ward"])


@pytest.mark.parametrize(
    ("limit", "most", "options"),
    [
        ("FILE_BYTES", 1000, {}),
        ("ROWS", 299, {}),
        ("COLUMNS", 3, {}),
        ("TERMS", 3, {}),
        ("CELLS", 1199, {}),
        ("LEVELS", 2, {"features": ["ward"]}),
        ("FOLDS", 9, {}),
        ("REFIT_CELLS", 11_999, {}),
        ("SCORES", 1, {"scores": ["age", "dose"]}),
    ],
)
def test_each_limit_is_named(limit, most, options, monkeypatch):
    patients().to_csv("t.csv", index=False)
    unit = getattr(limits, limit).unit
    monkeypatch.setattr(limits, limit, limits.Limit(most, unit, ""))
    assert f"past the limit of {most:,} {unit}" in refusal("t.csv", target="y", **options)


def test_a_workbook_is_refused_before_it_is_unpacked(monkeypatch):
    patients().to_excel("t.xlsx", index=False)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(20_000, "bytes once unpacked", ""))
    assert "20,000 bytes once unpacked" in refusal("t.xlsx", target="y")


def test_a_huge_file_is_refused_before_it_is_read():
    with Path("huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    assert "limit of 1,073,741,824 bytes" in refusal("huge.csv", target="y")
