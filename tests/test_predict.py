"""Scoring new rows from a report alone."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from support import Page, cohort, patients, plain, write

import reportgen

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def report():
    return reportgen.analyse(cohort(), target="y", threshold=0.3)


@pytest.fixture(scope="module")
def saved(report, pango, tmp_path_factory):
    report.save(folder := tmp_path_factory.mktemp("report"))
    return folder


HEADER, USUAL = "age,dose,ward,sodium,smoker,town", "60,1,cardio,139,TRUE,Lyon"


@pytest.fixture
def scored(cli, saved):
    def run(*lines, header=HEADER):
        write("new.csv", "\n".join([header, *lines, ""]))
        outcome = cli("predict", saved / "index.html", "new.csv", "--out", "scored.csv", "--force")
        assert outcome.status == 0, outcome
        with Path("scored.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=";" if ";" in header else ","))

    return run


def by_the_printed_equation(html, table):
    """Do as a reader would, with the equation and the table under it."""
    text = re.sub(r"(?<=\d),(?=\d)", ".", plain(Page(html).text)).replace("−", "-")
    example = text.partition("Part de z|")[2]
    values = {}
    for name in ("age", "dose", "sodium"):
        bounds, knots, median = (
            each.strip() for each in re.search(rf"\b{name}\|(.*?)\|(.*?)\|(.*?)\|", example).groups()
        )
        x = table[name].fillna(float(median))
        values[name] = x = x.clip(*map(float, bounds.split(" à "))) if bounds else x
        if knots:
            a, b, c, d = map(float, knots.split(";"))
            cube = {knot: np.maximum(x - knot, 0) ** 3 for knot in (a, b, c, d)}
            for mark, t in (("′", a), ("″", b)):
                values[name + mark] = (cube[t] - cube[c] * (d - t) / (d - c) + cube[d] * (c - t) / (d - c)) / (
                    d - a
                ) ** 2

    def term(name):
        if name in values:
            return values[name]
        column, level = name.strip("[]").split(" = ")
        known = table[column].astype(str).replace("True", "TRUE").replace("village.*", "(autres)", regex=True)
        return table[column].isna() if level == "valeur manquante" else known == level

    intercept, rest = re.search(r"z = (\S+) ([^|]*)", text).groups()
    products = re.findall(r"([+-]) (\S+) × (\[.*?\]|\S+)", rest)
    assert len(products) == 11
    z = float(intercept) + sum(float(sign + size) * term(name) for sign, size, name in products)
    return 1 / (1 + np.exp(-z.to_numpy(float)))


@pytest.mark.parametrize("file", ["results.json", "index.html", "rapport.pdf"])
def test_each_file_of_a_report_predicts_as_its_printed_equation(report, saved, file):
    new = cohort(300, 1).set_axis(range(1000, 1300))
    predicted = reportgen.predict(saved / file, new.drop(columns="y"))
    assert predicted.index.equals(new.index)
    assert predicted.to_numpy() == pytest.approx(by_the_printed_equation(report.html(), new), rel=1e-5)
    assert predicted.tolist() == report.predict(new).tolist()


def test_the_worked_example_is_the_probability_of_the_medians(report):
    table = cohort()
    typical = table.median(numeric_only=True).to_frame().T.assign(**table[["ward", "smoker", "town"]].mode()[:1])
    printed = re.search(r"soit une probabilité de (0,\d+)", plain(Page(report.html()).text))[1]
    assert float(printed.replace(",", ".")) == pytest.approx(
        by_the_printed_equation(report.html(), typical)[0], rel=1e-4
    )


def test_an_unknown_level_has_no_probability_unless_there_is_a_pool(scored):
    usual, unknown, pooled, rare = scored(
        USUAL, USUAL.replace("cardio", "uro"), USUAL.replace("Lyon", "Pau"), USUAL.replace("Lyon", "village 0")
    )
    assert (bool(usual["probability"]), usual["warning"]) == (True, "")
    assert (unknown["probability"], "'ward'" in unknown["warning"]) == ("", True)
    assert (pooled["probability"], "'town'" in pooled["warning"]) == (rare["probability"], True)
    assert pooled["probability"] not in ("", usual["probability"])


def test_a_boolean_is_read_however_it_is_written(scored):
    for words in (["TRUE", "1", "VRAI", "true", "oui"], ["FALSE", "0", "FAUX", "non"]):
        rows = scored(*(USUAL.replace("TRUE", word) for word in words))
        assert {(row["probability"], row["warning"]) for row in rows} == {(rows[0]["probability"], "")}
    assert rows[0]["probability"] < scored(USUAL)[0]["probability"]


def test_a_far_number_gets_a_warning_and_text_no_probability(scored):
    age, dose, text = scored("600,1,cardio,139,1,Lyon", "60,88,cardio,139,1,Lyon", "60,1,cardio,<130,1,Lyon")
    assert (bool(age["probability"]), "'age' is beyond the model's bounds" in age["warning"]) == (True, True)
    assert (bool(dose["probability"]), "'dose' is far from the usual values" in dose["warning"]) == (True, True)
    assert (text["probability"], text["warning"]) == ("", "'sodium' is not a number")


def test_an_empty_row_keeps_its_place_and_has_no_probability(scored, report):
    rows = scored(USUAL, ",,,,,", "60,,,,,", USUAL)
    assert [bool(row["probability"]) for row in rows] == [True, False, True, True]
    assert rows[1]["warning"] == "every predictor is empty"
    frame = cohort(20, 1).reindex([0, 99, 1])
    assert report.predict(frame).isna().tolist() == [False, True, False]


def test_a_rows_result_never_depends_on_the_others(scored):
    lines = [
        f"{age},{dose},cardio,139,1,Lyon"
        for age, dose in zip([77, 77, 31, 33, 35, 36], [9, 9, 1, 1, 2, 0], strict=True)
    ]
    lines += ["99,99,CARDIO,,0,Nice", "60,1,Urgences,NA,1,", "soixante,1,cardio,139,1,Lyon"]
    assert scored(*lines) == [scored(line)[0] for line in lines]


def test_the_tables_own_cells_come_back_as_they_were_and_none_is_a_formula(scored):
    notes = ["007", "=1+1", "@SUM(A1)", "-3.5", "é"]
    rows = scored(*(f"{note},{USUAL}" for note in notes), header=f"note,{HEADER}")
    assert [row["note"] for row in rows] == ["007", "'=1+1", "'@SUM(A1)", "-3.5", "é"]
    assert list(rows[0]) == ["note", *HEADER.split(","), "probability", "warning"]


def test_a_french_file_gets_a_french_file_back(scored):
    (french,) = scored("60,5;1;cardio;139;VRAI;Lyon", header=HEADER.replace(",", ";"))
    assert french["probability"] == scored("60.5,1,cardio,139,1,Lyon")[0]["probability"].replace(".", ",")


def test_the_command_counts_the_rows_and_replaces_no_file(cli, saved):
    write("new.csv", f"{HEADER}\n{USUAL}\n600,1,cardio,139,1,Lyon\n60,1,uro,139,1,Lyon\n")
    command = "predict", saved / "results.json", "new.csv", "--out"
    assert "3 rows, of which 2 have a probability and 2 a warning" in cli(*command, "out.csv").out
    assert [cli(*command, *rest).status for rest in (["out.csv"], ["new.csv", "--force"])] == [2, 2]
    write("new.csv", "age,dose\n60,1\n")
    assert "'ward'" in cli(*command, "other.csv").err


def test_python_gives_each_doubt_as_a_warning(report):
    with pytest.warns(UserWarning, match="'ward' has a level that the report does not name, in 2 row"):
        report.predict(cohort(20, 1)[10:12].assign(ward="uro"))


def test_a_model_that_is_not_shown_to_discriminate_has_no_calculator(report):
    noise = reportgen.analyse(patients().assign(y=np.arange(300) % 2), target="y")
    assert ("<form" in report.html(), "<form" in noise.html()) == (True, False)
