"""All of a table's problems come in one message, with the lines that settle them."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, as_read, cycle, levels_of, saved, stop, values_of
from support import patients, results_of, write

from reportgen.errors import TableError

AGES = np.random.default_rng(1).integers(20, 80, 300)


def troubled():
    return patients().assign(
        trust=["refus", "NSP", 88, 88, *ROWS[4:] % 11],
        level=["<3", *AGES[1:]],
        gene=cycle("Aa", "aa", "AA"),
        **{'Durée "en" j.': [-1, -1, -1, *AGES[3:]]},
    )


def lines_to_paste(message):
    return message.partition("writes one):")[2]


def test_one_message_names_every_problem_and_its_lines_settle_them_all():
    table = troubled()
    message = stop(saved(table.assign(y=table["y"].map({0: "vivant", 1: "mort"}))))
    assert "There are 6 problems" in message
    for cause in (
        "--positive",
        "'refus' is not a number",
        "(88: 2 rows)",
        "detection limit",
        "letter case",
        "'-1'",
    ):
        assert cause in message
    assert tomllib.loads(lines_to_paste(message))["columns"] == {
        "trust": {"missing": ["refus", "NSP", 88]},
        "level": {"kind": "ignored"},
        "gene": {"kind": "levels"},
        'Durée "en" j.': {"missing": [-1]},
    }
    data = results_of(write("p.toml", 'table = "t.csv"\ntarget = "y"\n' + lines_to_paste(message)))["data"]
    assert data["rows_used"] == 300
    assert list(data["variables"]) == ["age", "dose", "ward", "trust", "gene", 'Durée "en" j.']
    assert sorted(data["variables"]["gene"]["levels"]) == ["AA", "Aa", "aa"]


def test_the_lines_keep_the_missing_values_that_a_column_already_has():
    message = stop(troubled(), features="trust", columns={"trust": {"missing": ["NSP", "refus"]}})
    assert lines_to_paste(message).strip() == '[columns.trust]\nmissing = ["NSP", "refus", 88]'


def test_a_target_without_two_classes_does_not_hide_the_other_problems():
    message = stop(troubled().assign(y=cycle("a", "b", "c")))
    assert "must have exactly two values" in message
    assert list(tomllib.loads(lines_to_paste(message))["columns"]) == ["trust", "level", "gene", 'Durée "en" j.']


def test_a_missing_positive_class_gets_a_line_to_paste():
    with pytest.raises(TableError, match='positive = "b"  # or "a"'):
        as_read(patients().assign(y=cycle("a", "a", "b")))


def test_a_test_table_s_problems_come_together_too():
    assert "There are 2 problems" in stop(patients(), patients(60).assign(age="?!", dose="forte"))


def test_a_row_of_totals_is_named():
    table = patients()
    table.loc[300] = [table["age"].sum(), table["dose"].sum(), "Total", table["y"].sum()]
    assert f"'{table['y'][300]}': 1" in stop(saved(table))
    assert "delete any row of totals" in stop(saved(table))


def test_a_spreadsheet_s_overflow_is_named_and_never_called_missing():
    message = stop(saved(patients().assign(x=["#" * 255, *AGES[1:]])))
    assert "overflow" in message
    assert "missing" not in message
    assert len(message) < 500


def test_two_columns_of_one_name_are_one_if_their_cells_are_the_same():
    table = patients()
    table.insert(4, "age", table["age"], allow_duplicates=True)
    for options in ({}, {"features": "age,dose,ward"}):
        dataset = as_read(saved(table), **options)
        assert list(levels_of(dataset)) == ["age", "dose", "ward"]
        assert values_of(dataset, "age") == list(patients()["age"])
    table.iloc[7, 4] += 1
    assert "is used twice" in stop(saved(table))


def test_init_writes_its_file_for_a_table_with_problems(cli):
    started = cli("init", saved(troubled()), "--target=y")
    assert (started.status, started.err.count("To check:")) == (0, 5)
    text = Path("reportgen.toml").read_text("utf-8")
    assert tomllib.loads(text)["columns"]["trust"] == {"kind": "quantity", "missing": ["refus", "NSP", 88]}
    assert text.count("TO CHECK") == 4
    assert cli("build", "--format=json").status == 0


@pytest.mark.parametrize(
    ("table", "question"),
    [
        (patients().assign(y=cycle("a", "b")), "positive class"),
        (patients().groupby(["dose", "ward", "y"]).size().reset_index(name="k"), "stand for a count"),
    ],
)
def test_init_does_not_guess_what_would_change_every_result(table, question, cli):
    assert cli("init", saved(table), "--target=y").status == 0
    assert "TO CHECK" in Path("reportgen.toml").read_text("utf-8")
    assert question in cli("build", "--format=json").err


def test_a_rare_third_value_of_the_target_does_not_hide_the_question_of_the_positive_class():
    message = stop(saved(patients().assign(y=[0, *np.arange(299) % 2 + 1])))
    assert '[columns.y]\nmissing = ["0"]' in message
    assert "Say which value of 'y' is the positive class" in message


def test_a_level_among_a_few_numbers_is_not_guessed_to_be_missing():
    assert '[columns.x]\nkind = "levels"' in stop(saved(patients().assign(x=cycle("1", "2", "3", "4", "4b"))))


def test_too_many_terms_are_one_more_problem_that_names_the_widest_column():
    random = np.random.default_rng(0)
    wide = {f"w{count}": random.permutation([f"l{row % count}" for row in range(2000)]) for count in (170, 190, 180)}
    table = pd.DataFrame(wide | {"x": ["NSP", *np.arange(1999) % 50], "y": np.arange(2000) % 2})
    message = stop(saved(table), categorical=list(wide))
    assert "'NSP' is not a number" in message
    assert "limit of 500 terms (538)" in message  # 169, 189 and 179, and one for x
    assert "the most: 'w190'" in message
