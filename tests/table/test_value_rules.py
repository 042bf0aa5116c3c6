"""The rules that read a column by its values: what each finds, and how seldom it fires on an ordinary column."""

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, as_read, cycle, dataset_of, levels_of, saved, stop, told, values_of
from support import Page, patients, plain

import reportgen
from reportgen.table.columns.kinds import Numbers
from reportgen.table.columns.outcome import are_matched_sets, unexplained_share
from reportgen.table.columns.unknown import find_unknown_codes, has_zeros_apart
from reportgen.table.questions import IF_CODES

RANDOM = np.random.default_rng(2)
SCALE, AGES, AMOUNTS = RANDOM.integers(0, 11, 300), RANDOM.integers(18, 66, 300), RANDOM.lognormal(5, 1, 300).round(2)
TEMPERATURES = RANDOM.normal(8, 9, 300).round(1)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (SCALE, [77, 88]),
        (SCALE, [55]),
        (SCALE, [-1]),
        (SCALE, [-9, -8]),
        (SCALE, [-2, -1]),
        (SCALE, [-1, 99]),
        (SCALE % 5 + 1, [8, 9]),
        (SCALE % 2, [9]),
        (SCALE % 2 + 1, [-9]),
        (AGES, [99]),
        (AGES, [998]),
        (AGES, [-1]),
        (AGES + 1950, [5]),
        (AGES / 2, [99.9]),
        (AMOUNTS, [-1]),
        (AMOUNTS, [1_000_000]),
        (TEMPERATURES, [-99]),
        (TEMPERATURES, [-2147483648]),
    ],
)
def test_a_repeated_value_far_from_the_others_is_a_code(values, codes):
    column = np.concatenate([np.repeat(codes, 10), values[10 * len(codes) :]])
    table = saved(patients().assign(x=column))
    typed = ",".join(map(str, codes))
    assert f"--missing {typed} " in stop(table)
    assert np.isnan(values_of(as_read(table, missing=typed), "x")).sum() == 10 * len(codes)
    assert values_of(as_read(table, not_missing=typed), "x") == list(column)


@pytest.mark.parametrize("code", [77, 88, -1, -8, 998, -2147483648])
@pytest.mark.parametrize("values", [SCALE, SCALE % 5 + 1, np.repeat([0, 1, 2, 3], [200, 70, 25, 5]), AGES])
def test_a_usual_code_is_found_on_scales_counts_and_ages(values, code):
    is_plausible = code == 77 and values is AGES
    assert find_unknown_codes(np.append(values, [float(code)] * 4)) == ([] if is_plausible else [code])


def test_a_count_may_end_in_a_few_nines():
    assert not find_unknown_codes(np.repeat([0.0, 1, 2, 3, 4, 5, 6, 9], [1000, 170, 113, 8, 6, 6, 2, 2]))


def test_a_test_table_s_codes_are_judged_beside_the_main_table():
    table = patients().assign(x=TEMPERATURES.round())
    assert len(as_read(table, table[:40].assign(x=[-7, -7, *range(5, 43)])).truth) == 340
    assert "The test DataFrame, row 1, column 'x': '999'" in stop(table, table[:6].assign(x=[999, 999, 1, 2, 3, 4]))


def test_zeros_in_a_measurement_get_a_warning_until_they_are_settled():
    table = patients().assign(x=np.where(ROWS % 9, RANDOM.normal(230, 45, 300).round(), 0))
    assert told(as_read(table), "zeros_apart") == [{"columns": ["x"]}]
    for key in ("missing", "not_missing"):
        assert not told(as_read(table, columns={"x": {key: [0]}}), "zeros_apart")


def test_zeros_are_suspect_even_if_a_few_true_values_are_low():
    assert has_zeros_apart(np.r_[np.zeros(30), 19.5, 24, RANDOM.normal(75, 18, 300).clip(35).round(1)])


def test_a_zero_that_is_the_next_step_down_is_a_true_one():
    assert not has_zeros_apart(np.repeat(np.arange(12.0), [5, 20, 200, 900, 600, 150, 30, 9, 5, 3, 2, 1]))


def test_a_measurement_that_applies_to_few_rows_has_true_zeros():
    assert not has_zeros_apart((AGES + 100.0) * (ROWS % 6 == 0))


def test_the_logarithm_of_an_amount_has_true_zeros():
    assert not has_zeros_apart(np.log1p((100 * AMOUNTS).round() * (ROWS % 3 > 0)))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id_service", cycle(*"ABCD")),
        ("IPP", cycle(0, 1, 2)),
        ("Nom", cycle("Alpha", "Beta", "Gamma")),
        ("LIPID", AGES),
    ],
)
def test_a_name_does_not_make_an_identifier(name, values):
    dataset = as_read(patients().assign(**{name: values}))
    assert (list(levels_of(dataset))[-1], dataset.groups) == (name, None)


def test_dates_have_no_cents():
    table = patients().assign(**{"Solde à date": 20_000 + AMOUNTS, "Date": 45_000 + AGES + ROWS / 1440})
    assert told(as_read(table), "columns_left_out") == [{"reason": "date", "columns": ["Date"]}]


def test_padded_numbers_that_all_differ_are_an_identifier():
    table = saved(patients().assign(ident=[f"{row:05}" for row in ROWS]))
    assert told(as_read(table), "columns_left_out") == [{"reason": "identifier", "columns": ["ident"]}]


def test_a_measurement_may_be_padded_with_zeros():
    ages, departments = RANDOM.normal(65, 10, 1000).round().astype(int), RANDOM.integers(1, 40, 1000)
    table = saved(patients(1000).assign(x=[f"{age:03}" for age in ages], area=[f"{each:02}" for each in departments]))
    assert values_of(as_read(table), "x") == list(ages)
    assert len(levels_of(as_read(table, categorical="area"))["area"]) == 39
    assert told(as_read(table), "columns_left_out") == [{"reason": "many_levels", "columns": ["area"]}]


def test_rows_that_share_the_measurements_of_their_site_are_no_copies():
    random = np.random.default_rng(0)
    site = random.integers(0, 40, 2000)
    table = pd.DataFrame({name: random.normal(size=40).round(3)[site] for name in ("rain", "heat", "depth")})
    table = table.assign(species=random.choice(list("ABC"), 2000), y=random.integers(0, 2, 2000))
    assert as_read(table).groups is None


def test_rows_that_are_all_at_a_ceiling_are_no_copies():
    random = np.random.default_rng(0)
    income = random.normal(size=3000)
    table = pd.DataFrame({year: np.minimum(income + random.normal(0, 0.2, 3000), 0.6).round(3) for year in "abc"})
    assert as_read(table.assign(y=random.integers(0, 2, 3000))).groups is None


def test_classes_may_have_a_word_among_them():
    table = patients().assign(hours=cycle("never", "<1", "1", "2", "3", "5+"))
    assert len(levels_of(as_read(saved(table)))["hours"]) == 6


def test_an_empty_cell_between_single_spaces_is_a_gap():
    table = patients()[["age", "y"]].assign(x=np.where(ROWS % 5, AMOUNTS, np.nan), last=cycle("a", "b", None))
    table.to_csv("t.txt", sep=" ", index=False)
    dataset = as_read("t.txt")
    assert np.isnan(dataset.values[1:]).sum(axis=1).tolist() == [60, 100]


def test_a_target_may_be_written_as_spss_exports_it():
    table = patients()
    assert list(as_read(saved(table.assign(y=np.where(table["y"], "1.00", ".00")))).truth) == list(table["y"] == 1)


def test_a_header_may_be_in_single_quotes():
    assert len(as_read(saved(patients().rename(columns="'{}'".format))).truth) == 300


def test_a_header_may_name_most_columns_after_an_answer():
    answers = {name: cycle(name, name, f"not {name}") for name in ("y", "milk", "lemon", "home", "work", "bar")}
    table = pd.DataFrame(answers | {"age": AGES, "score": SCALE, "spent": AMOUNTS})
    assert as_read(saved(table), positive="y").truth.sum() == 200


def test_a_rare_negative_value_beside_zero_is_a_true_one():
    assert not find_unknown_codes(np.repeat([-1.0, 0, 1, 2, 5, 9, 30], [5, 900, 200, 9, 3, 2, 1]))


@pytest.mark.parametrize("share", [False, True])
def test_one_row_for_each_combination_is_a_cross_table_whatever_the_count_is_called(share):
    table = patients().groupby(["dose", "ward", "y"]).size().reset_index(name="admis")
    assert "stand for a count, in 'admis'" in stop(table.assign(part=np.sqrt(table.index + 0.5)) if share else table)


@pytest.mark.parametrize("tick", ["x", 1])
@pytest.mark.parametrize("edition", ["evaluation", "lab"])
def test_a_column_of_one_value_and_blanks_is_a_tick_box(tick, edition):
    dataset = dataset_of(saved(patients().assign(box=pd.array(cycle(tick, None, None, None)))), edition=edition)
    assert values_of(dataset, "box") == cycle(str(tick), "(blank)", "(blank)", "(blank)")
    assert (levels_of(dataset)["box"][0], told(dataset, "tick_boxes")) == ("(blank)", [{"columns": ["box"]}])


def test_a_tick_box_is_one_in_the_test_rows_and_as_a_subgroup():
    table = patients().assign(box=cycle("x", None))
    dataset = as_read(table, table[:20].assign(box=None), by="box")
    assert values_of(dataset, "box")[300:] == ["(blank)"] * 20
    assert dataset.subgroups[0].levels == ("(blank)",)


def test_na_among_codes_like_it_is_pointed_out():
    table = patients().assign(
        zone=cycle("NA", "EU", "APAC"), smokes=cycle("NA", "YES", "NO"), sex=cycle("NA", "F", "M")
    )
    assert told(as_read(table), "na_may_be_a_level") == [{"columns": ["zone"]}]
    assert not told(as_read(table, missing="NA"), "na_may_be_a_level")
    assert levels_of(as_read(table, not_missing="NA"))["zone"] == ("APAC", "EU", "NA")


def test_the_report_words_these_notices():
    table = patients().assign(
        box=cycle("x", None),
        zone=cycle("NA", "EU", "APAC"),
        t=(AGES + 100) * (ROWS > 9),
    )
    text = plain(Page(reportgen.analyse(table, target="y").html()).text)
    for words in ("Case à cocher", "(vide)", "Sigle ou valeur manquante", "Zéros suspects"):
        assert words in text


ORDINARY = {
    "rare count": lambda random, n: random.poisson(0.4, n),
    "count": lambda random, n: random.poisson(4, n),
    "skewed count": lambda random, n: random.negative_binomial(0.5, 0.1, n),
    "score out of 5": lambda random, n: random.integers(1, 6, n),
    "score out of 20": lambda random, n: random.binomial(20, 0.6, n),
    "centred score": lambda random, n: random.integers(-3, 4, n),
    "change": lambda random, n: random.normal(4, 2, n).round(),
    "percentage": lambda random, n: (100 * random.beta(1, 3, n)).round(),
    "age": lambda random, n: random.integers(18, 100, n),
    "sorted age": lambda random, n: np.sort(random.normal(55, 15, n).round()),
    "year": lambda random, n: random.integers(1985, 2026, n),
    "dose": lambda random, n: random.choice([0, 5, 10, 50, 100, 1000], n),
    "amount often zero": lambda random, n: (random.random(n) < 0.4) * random.lognormal(5, 1.2, n).round(2),
    "round amount often zero": lambda random, n: (random.random(n) < 0.3) * random.lognormal(6, 1.5, n).round(-2),
    "temperature": lambda random, n: random.normal(12, 8, n).round(),
}


def false_alarms(draw, seed):
    """Name the rules that fire on one ordinary column, whose effect on the outcome is anything from none to strong."""
    random = np.random.default_rng(seed)
    values = draw(random, random.choice([60, 250, 1000, 4000])).astype(float)
    log_odds = random.choice([0, 1, 2.5]) * (values - values.mean()) / values.std() - random.choice([0, 2.5])
    column, truth = Numbers("x", values), random.logistic(size=len(values)) < log_odds
    verdicts = {
        "code": find_unknown_codes(values),
        "zeros": has_zeros_apart(values),
        "sets": are_matched_sets(column, truth),
        "question": unexplained_share(column, truth, *IF_CODES, None),
    }
    return [rule for rule, fired in verdicts.items() if fired]


@pytest.mark.parametrize("kind", ORDINARY)
def test_the_rules_leave_an_ordinary_column_alone(kind):
    alarms = [rule for seed in range(100) for rule in false_alarms(ORDINARY[kind], seed)]
    assert "sets" not in alarms
    assert len(alarms) <= 2, alarms


def test_a_small_ordinary_table_is_seldom_taken_for_a_cross_table():
    for seed in range(40):
        random = np.random.default_rng(seed)
        rows = random.integers(16, 60)
        columns = {kind: ORDINARY[kind](random, rows) for kind in ("score out of 5", "age", "rare count")}
        table = pd.DataFrame(columns | {"sex": random.choice(["F", "M"], rows), "y": np.arange(rows) % 2})
        assert len(as_read(table).truth) == rows
