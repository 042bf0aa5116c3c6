"""How a column gets its role: what is certain is done, what is in doubt and matters is asked, and the rest is shown."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, as_read, cycle, dataset_of, levels_of, saved, stop, told
from support import Page, patients, plain, refusal, results_of, write

import reportgen


def visits(units=50, each=6, agreement=1.0, seed=0):
    """Units numbered from 1, whose outcome is the unit's own with this probability, and else a coin's."""
    random = np.random.default_rng(seed)
    unit = np.repeat(np.arange(units), each)
    own, coin = random.integers(0, 2, units)[unit], random.integers(0, 2, len(unit))
    return pd.DataFrame(
        {
            "cage": unit + 1,
            "age": random.integers(20, 80, units)[unit],
            "reading": random.normal(size=len(unit)).round(2),
            "y": np.where(random.random(len(unit)) < agreement, own, coin),
        }
    )


def named(table):
    return table.assign(cage="Mme " + (table["cage"] * 37).astype(str))


def mixed_table(seed):
    """Columns of every kind, of which the outcome follows some strongly."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([80, 400, 1500]))
    table = pd.DataFrame(
        {
            "uric_acid": random.normal(330, 80, rows).round(),
            "months": random.integers(1, 181, rows),
            "karno": 10 * random.integers(1, 11, rows),
            "household": random.integers(1, 9, rows),
            "rank": random.permutation(rows),
            "cost": random.choice(50 * rows, rows, replace=False),
            "area": [f"{code:02}" for code in random.integers(1, 8, rows)],
            "town": [f"t{code}" for code in random.integers(0, 30, rows)],
            "day": 20260301 + random.integers(0, 28, rows),
            "sparse": np.where(random.random(rows) < 0.7, np.nan, random.integers(0, 40, rows)),
            "patient_id" if seed % 2 else "bed": random.integers(0, rows // 3, rows),
        }
    )
    log_odds = (table["uric_acid"] - 330) / 50 + (table["months"] - 90) / 50 + (table["karno"] - 55) / 30
    return table.assign(y=(random.logistic(size=rows) < log_odds).astype(int))


def roles(table):
    try:
        dataset = as_read(saved(table))
    except reportgen.ReportgenError as question:
        return str(question)
    return levels_of(dataset), dataset.group, told(dataset, "columns_left_out")


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_the_rows_never_decides_what_a_column_is(seed):
    table = mixed_table(seed)
    expected = roles(table)
    assert {"uric_acid", "months", "karno", "household"} <= set(expected[0])
    for name in table:
        assert roles(table.sort_values(name)) == expected, name


@pytest.mark.parametrize(
    "table",
    [visits(), visits(agreement=0.7), visits(14, 20, seed=1), visits(150, 2), named(visits(30, 10))],
    ids=["constant", "mostly alike", "few units", "pairs", "text"],
)
def test_values_whose_outcomes_are_alike_are_asked_about_and_each_answer_settles_it(table):
    for options in ({}, {"features": "reading"}, {"scores": "reading"}, {"edition": "lab"}):
        assert "values of 'cage'" in stop(table, **options)
        assert "'age'" not in stop(table, **options), "it follows from the cage, so the answer may explain it"
    grouped = as_read(table, group="cage")
    assert (grouped.groups.max() + 1, list(levels_of(grouped))) == (table["cage"].nunique(), ["age", "reading"])
    assert as_read(table, features="reading", no_group=True).groups is None
    alone = table.drop(columns="age")
    assert list(levels_of(as_read(alone, exclude="cage"))) == ["reading"]
    assert told(as_read(alone, exclude="cage"), "possible_people") == [{"column": "cage"}]
    if table["cage"].nunique() < 100:
        for options in ({"categorical": "cage"}, {"columns": {"cage": {"kind": "levels"}}}):
            assert len(levels_of(as_read(alone, **options))["cage"]) == table["cage"].nunique()


@pytest.mark.parametrize("options", [{"features": "cage,reading"}, {"columns": {"cage": {"kind": "quantity"}}}])
def test_a_column_that_is_asked_for_is_a_predictor_as_it_stands(options):
    dataset = as_read(visits().drop(columns="age"), **options)
    assert (levels_of(dataset), dataset.groups) == ({"cage": (), "reading": ()}, None)


def test_the_question_joins_the_other_problems_and_no_pasted_line_answers_it_unpicked():
    table = visits().drop(columns="age").assign(x=["NSP", *ROWS[1:] % 7])
    message = stop(saved(table))
    assert "There are 2 problems" in message
    lines = 'table = "t.csv"\ntarget = "y"\n' + message.partition("writes one):")[2]
    assert "values of 'cage'" in refusal(write("p.toml", lines))
    answers = {
        'group = "cage"': ["reading", "x"],
        'kind = "levels"': ["cage", "reading", "x"],
        'kind = "quantity"': ["cage", "reading", "x"],
        'kind = "ignored"': ["reading", "x"],
    }
    for answer, predictors in answers.items():
        results = results_of(write("p.toml", lines.replace(f"# {answer}", answer)))
        assert (results["settings"]["features"], bool(results["data"]["groups"])) == (predictors, "group" in answer)


def test_init_leaves_a_question_open(cli):
    assert cli("init", saved(named(visits()).drop(columns="age")), "--target=y").status == 0
    assert tomllib.loads(Path("reportgen.toml").read_text("utf-8"))["columns"]["cage"] == {}
    assert "values of 'cage'" in cli("build", "--format=json").err


@pytest.mark.parametrize("count", [4, 16, 30])
def test_whole_numbers_that_no_curve_fits_are_asked_about(count):
    random = np.random.default_rng(count)
    district = random.integers(0, count, 600)
    table = patients(600).assign(x=69_001 + district, y=(random.logistic(size=600) < 2 * (district % 2) - 1) * 1)
    assert "--categorical x" in stop(table)
    assert ("--group x" in stop(table)) == (count > 5)
    assert levels_of(as_read(table.assign(x=district + 1990)))["x"] == (), "years are no codes"


@pytest.mark.parametrize("risks", [[-1, 1, 0.5, -1, -2, -2], [-3, -3, -3, 3, 3, 3]], ids=["one turn", "a step"])
def test_a_count_whose_risk_has_a_shape_is_a_quantity(risks):
    random = np.random.default_rng(0)
    siblings = np.minimum(random.poisson(1.5, 3000), 5)
    table = pd.DataFrame({"siblings": siblings, "y": random.logistic(size=3000) < np.array(risks)[siblings]})
    assert levels_of(as_read(table)) == {"siblings": ()}


@pytest.mark.parametrize(("labels", "rows", "is_withheld"), [(21, 3000, True), (11, 550, True), (11, 551, False)])
@pytest.mark.parametrize("edition", ["evaluation", "lab"])
def test_text_that_could_be_people_is_never_published_unasked(labels, rows, is_withheld, edition):
    table = patients(rows).sort_values("y").assign(who=[f"SECRET {row % labels}" for row in range(rows)])
    report = reportgen.analyse(table, target="y", edition=edition, seeds=0)
    assert ("SECRET" not in report.html() + report.json()) == is_withheld


@pytest.mark.parametrize("name", ["Sujet", "patient", "Client"])
def test_a_doubtful_name_is_asked_about_if_it_repeats(name):
    for options in ({}, {"features": "age"}):
        assert f"values of {name!r}? Its name" in stop(patients().assign(**{name: ROWS // 5}), **options)
    assert name not in levels_of(as_read(patients().assign(**{name: ROWS})))
    assert name in levels_of(as_read(patients().assign(**{name: cycle("new", "old")})))


def test_two_identifiers_that_disagree_are_asked_about():
    table = patients().assign(person_id=ROWS // 2, doctor_id=ROWS % 40)
    assert all(f'# group = "{name}"' in stop(table) for name in ("person_id", "doctor_id"))
    assert list(levels_of(as_read(table, group="person_id"))) == ["age", "dose", "ward"]
    assert as_read(table.assign(doctor_id=ROWS // 2 + 7)).group == "person_id"


def test_matched_sets_are_not_split_in_silence_by_another_identifier():
    table = patients().assign(strate=ROWS // 3, y=(ROWS % 3 == 0) * 1, MED_ID=ROWS % 70)
    assert "in place of 'MED_ID', give --group strate" in stop(table)
    assert as_read(table, group="strate").groups.max() == 99


def test_a_few_matched_pairs_are_no_cross_table():
    table = pd.DataFrame({"age": ROWS[:30] // 2 + 40, "pressure": ROWS[:30] * 7 % 23 + 120, "y": ROWS[:30] % 2})
    assert list(levels_of(as_read(table))) == ["age", "pressure"]


def test_a_filler_among_identifiers_is_asked_about():
    table = patients().assign(id=np.where(ROWS < 90, ROWS // 3, "x"))
    assert "'x' is on 210 rows" in stop(table)
    assert as_read(table, columns={"id": {"missing": ["x"]}}).groups.max() + 1 == 30 + 210


def test_copies_of_short_answers_stay_together_and_raise_no_question():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 6, (300, 12))).add_prefix("q").assign(age=ROWS % 60, y=(ROWS < 50) * 1)
    dataset = as_read(table.iloc[np.r_[ROWS, random.integers(0, 50, 200)]])
    assert told(dataset, "copies_grouped") == [{"rows": 200}]


def test_the_terminal_shows_how_each_column_was_read_and_only_the_notes_that_call_for_action(cli):
    table = patients(60).assign(id=ROWS[:60], day="2026-03-01", sex=["Male", "MALE", "female"] * 20)
    outcome = cli("build", saved(table), "--target=y", "--format=json")
    assert outcome.out.splitlines()[1:5] == [
        "Quantities: 'age', 'dose'",
        "Levels: 'ward' (3), 'sex' (2)",
        "Left out, as each looks like an identifier, a name or free text: 'id'",
        "Left out, as each holds dates, times or durations: 'day'",
    ]
    codes = {notice["code"] for notice in json.loads(Path("output/results.json").read_bytes())["notices"]}
    assert (outcome.err, {"levels_merged", "few_events_to_judge"} <= codes) == ("", True)


@pytest.mark.parametrize(("name", "is_named"), [("patient_id", False), ("Sujet", False), ("hospital", True)])
def test_a_few_large_groups_are_centres_unless_their_name_says_people(name, is_named):
    table = patients().assign(**{name: ROWS // 30}, illness=np.where(ROWS < 30, "SECRET", cycle("a", "b")))
    assert ("SECRET" in reportgen.analyse(table, target="y", group=name).json()) == is_named


def test_the_rule_of_disclosure_counts_groups_and_can_be_set(cli):
    table = saved(patients().assign(village_id=ROWS // 10, canton=np.where(ROWS < 30, "A", cycle("B", "C", "D"))))
    assert "under 5 groups" in cli("build", table, "--target=y", "--format=html").err
    assert "moins de 5 groupes" in plain(Page.at("output").text)
    assert "confidentialité est levée" not in Page.at("output").text
    assert cli("build", table, "--target=y", "--format=html", "--min-people=1").status == 0
    assert "confidentialité est levée" in Page.at("output").text.partition("Données|")[2].partition("distingue")[0]
    for fewest, levels in ((1, "ABCD"), (3, "ABCD")):
        assert levels_of(dataset_of(table, min_people=fewest))["canton"] == tuple(levels)


def test_a_stricter_rule_spaces_every_curve_further():
    validation = results_of(patients(), target="y", min_people=20)["validation"]
    flagged = sorted({cut["tp"] + cut["fp"] for cut in validation["thresholds"]})
    assert min(np.diff(flagged)) >= 20
    assert min(each["rows"] for each in validation["calibration"]["bins"]) >= 20


def test_a_reference_is_checked_without_its_questions_being_put_again(cli):
    assert cli("build", saved(visits()), "--target=y", "--exclude=cage,age", "--format=json").status == 0
    assert cli("check", "output/results.json", "t.csv").status == 0
