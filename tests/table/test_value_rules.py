"""The rules that read a column by its values: what each finds, and how seldom it fires on an ordinary column."""

import numpy as np
import pandas as pd
import pytest
from reading import ROWS, as_read, cycle, dataset_of, levels_of, saved, stop, told, values_of
from support import Page, patients, plain

import reportgen
from reportgen.table.columns.identifiers import looks_like_person_id, measure_clustering
from reportgen.table.columns.kinds import Numbers
from reportgen.table.columns.numbering import Frequencies
from reportgen.table.columns.unknown import find_unknown_codes, has_zeros_apart
from reportgen.table.doubts import are_probably_codes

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


def test_zeros_on_the_same_rows_are_suspect_too():
    table = patients().assign(
        pressure=(AGES + 100) * (ROWS % 10 > 0), insulin=AMOUNTS * (ROWS % 5 > 0), spent=AMOUNTS * (ROWS % 3 > 0)
    )
    assert told(as_read(table), "zeros_apart") == [{"columns": ["pressure", "insulin"]}]


def test_zeros_are_suspect_even_if_a_few_true_values_are_low():
    assert has_zeros_apart(np.r_[np.zeros(30), 19.5, 24, RANDOM.normal(75, 18, 300).clip(35).round(1)])


def test_a_zero_that_is_the_next_step_down_is_a_true_one():
    assert not has_zeros_apart(np.repeat(np.arange(12.0), [5, 20, 200, 900, 600, 150, 30, 9, 5, 3, 2, 1]))


def test_a_measurement_that_applies_to_few_rows_has_true_zeros():
    assert not has_zeros_apart((AGES + 100.0) * (ROWS % 6 == 0))


def test_the_logarithm_of_an_amount_has_true_zeros():
    assert not has_zeros_apart(np.log1p((100 * AMOUNTS).round() * (ROWS % 3 > 0)))


def visits(units=50, each=6, agreement=1.0, seed=0):
    """Units numbered from 1, whose outcome is the unit's own with this probability, and else a coin's."""
    random = np.random.default_rng(seed)
    unit = np.repeat(np.arange(units), each)
    own, coin = random.integers(0, 2, units)[unit], random.integers(0, 2, len(unit))
    return pd.DataFrame(
        {
            "cage": unit + 1,
            "income": random.integers(15_000, 90_000, units)[unit],
            "age": random.integers(20, 80, units)[unit],
            "reading": random.normal(size=len(unit)).round(2),
            "y": np.where(random.random(len(unit)) < agreement, own, coin),
        }
    )


@pytest.mark.parametrize(
    "table",
    [
        visits(),
        visits(agreement=0.7),
        visits(14, 20),
        visits(150, 2),
        visits().sample(frac=0.8, random_state=0),
        visits().assign(y=lambda t: (t["cage"] > 25).astype(int)),
        visits(30, 10).assign(cage=lambda t: "Mme " + (t["cage"] * 37).astype(str)),
    ],
    ids=["constant", "mostly alike", "few units", "pairs", "shuffled", "numbered by class", "text"],
)
def test_values_whose_outcomes_are_alike_are_units_whatever_their_name(table):
    dataset = as_read(table)
    assert (dataset.group, dataset.groups.max() + 1) == ("cage", table["cage"].nunique())
    assert list(levels_of(dataset)) == ["income", "age", "reading"]
    assert as_read(table, features="reading").group == as_read(table, scores="reading").group == "cage"
    assert as_read(table, no_group=True).groups is None


@pytest.mark.parametrize("pattern", ["phon_R01_S{}_{}", "s{}-{}.wav"])
def test_units_are_found_inside_the_names_of_their_rows(pattern):
    table = visits()[["cage", "reading", "y"]]
    table["cage"] = [pattern.format(unit, row % 6) for row, unit in enumerate(table["cage"])]
    dataset = as_read(table)
    assert list(dataset.groups) == list(ROWS // 6)
    assert told(dataset, "rows_grouped") == [{"column": "cage", "groups": 50, "rows": 300, "stems": True}]
    assert "du dernier nombre" in plain(Page(reportgen.analyse(table, target="y").html()).text)
    assert told(as_read(table[::2], table[1::2]), "people_on_both_sides")[0]["people"] == 50
    assert as_read(table, no_group=True).groups is None
    assert as_read(table.assign(y=np.random.default_rng(0).integers(0, 2, 300))).groups is None


def test_units_are_found_through_the_sample_of_a_large_table():
    table = visits(30_000, 2, agreement=0.7).sample(frac=1, random_state=0)
    assert as_read(table, features="reading").group == "cage"
    assert as_read(table.assign(y=np.arange(60_000) % 2), features="reading").groups is None


def test_without_an_identifier_a_measurement_of_each_unit_keeps_its_rows_together():
    dataset = as_read(visits().drop(columns="cage"))
    assert (dataset.group, list(levels_of(dataset))) == ("income", ["income", "age", "reading"])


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


@pytest.mark.parametrize("count", [4, 16, 30])
def test_whole_numbers_that_fit_far_better_as_levels_get_a_warning(count):
    random = np.random.default_rng(count)
    district = random.integers(0, count, 600)
    table = patients(600).assign(x=69_001 + district, y=(random.logistic(size=600) < 2 * (district % 2) - 1) * 1)
    dataset = as_read(table)
    assert (told(dataset, "coded_numbers"), dataset.groups) == ([{"columns": ["x"]}], None)
    assert not told(as_read(table, categorical="x"), "coded_numbers")


def test_a_count_whose_risk_turns_once_is_no_code():
    random = np.random.default_rng(0)
    siblings = random.poisson(1.5, 3000)
    y = random.logistic(size=3000) < np.array([-1, 1, 0.5, -1, -2])[np.minimum(siblings, 4)]
    assert not are_probably_codes("x", siblings.astype(float), y)


def test_codes_that_the_outcome_cannot_show_are_still_pointed_out():
    dataset = as_read(
        patients().drop(columns="dose").assign(race=cycle(1, 2, 3), kids=RANDOM.poisson(1, 300), zip_code=AGES)
    )
    assert told(dataset, "coded_numbers") == [{"columns": ["zip_code"]}]
    assert dataset.private_notices == ({"code": "possible_codes", "columns": ["race"]},)


def test_numbers_that_count_up_in_runs_are_units_but_sorted_ages_are_not():
    assert as_read(patients().assign(game=ROWS // 2 + 1)).group == "game"
    assert "years" in levels_of(as_read(patients().assign(years=ROWS // 3 + 1)))


@pytest.mark.parametrize("first", [1, 1001])
def test_people_who_are_numbered_in_order_and_seldom_come_back_are_kept_together(first):
    numbers = np.repeat(first + np.arange(40), [1, 1, 1, 2] * 10)
    assert as_read(patients(50).assign(x=numbers)).group == "x"


def test_sorted_years_and_sorted_pressures_are_no_units():
    pressures = np.repeat(np.arange(110, 140), [*range(3, 18), *range(17, 2, -1)])
    dataset = as_read(patients().assign(year=ROWS // 10 + 1990, pressure=pressures))
    assert (list(levels_of(dataset))[-2:], dataset.groups) == (["year", "pressure"], None)


def test_a_few_rows_out_of_place_do_not_hide_an_identifier():
    assert as_read(patients().assign(game=np.r_[1:61, 150, 61:150].repeat(2))).group == "game"
    assert "bout" not in levels_of(as_read(patients().assign(bout=[*range(1000, 1299), 12_990])))
    assert "day" in levels_of(as_read(patients().assign(day=ROWS % 150 + 1)))


def test_padded_numbers_that_all_differ_are_an_identifier():
    table = saved(patients().assign(ident=[f"{row:05}" for row in ROWS]))
    assert told(as_read(table), "columns_left_out") == [{"reason": "identifier", "columns": ["ident"]}]


@pytest.mark.parametrize(
    ("values", "counts", "is_listed"),
    [
        pytest.param(range(3), [150, 146, 4], True, id="codes from 0"),
        pytest.param(range(4), [140, 40, 90, 20], True, id="codes with two peaks"),
        pytest.param(range(4), [30, 100, 220, 50], True, id="codes that end abruptly"),
        pytest.param(range(6), [1, 390, 1, 6, 2, 1], True, id="codes that leap"),
        pytest.param([0, 1, 2, 12], [290, 75, 60, 6], True, id="codes that skip"),
        pytest.param(range(101, 116), [20] * 15, True, id="strata"),
        pytest.param(range(1, 41), [5, 30, 12, 9] * 10, True, id="schools"),
        pytest.param(range(69_001, 69_400, 21), range(3, 22), True, id="postcodes"),
        pytest.param(range(4), [200, 70, 25, 5], False, id="count"),
        pytest.param(range(9), [10, 35, 60, 70, 55, 35, 20, 8, 2], False, id="count that peaks at 3"),
        pytest.param(range(1, 21), range(40, 0, -2), False, id="long count from 1"),
        pytest.param(range(2001, 2016), [20] * 15, False, id="years"),
        pytest.param(range(2021, 2024), [20] * 3, False, id="a few years"),
        pytest.param(range(18, 66), [6] * 48, False, id="ages"),
        pytest.param([0, 10, 50], [20] * 3, False, id="doses"),
        pytest.param(range(101, 140), [*range(1, 21), *range(19, 0, -1)], False, id="pressures"),
    ],
)
def test_possible_codes_are_told_from_quantities(values, counts, is_listed):
    assert Frequencies.count(np.repeat(np.array(values, dtype=float), counts)).could_be_labels == is_listed


@pytest.mark.parametrize("values", [np.repeat(np.arange(2001, 2017), 100), RANDOM.normal(50, 8, 1600).round()])
def test_years_and_measurements_are_no_codes_however_uneven_their_risk(values):
    assert not are_probably_codes("x", values.astype(float), values % 2 == 0)


def test_numbers_that_determine_another_column_are_units_whatever_the_outcome():
    table = visits(agreement=0).sample(frac=0.7, random_state=0)
    dataset = as_read(table)
    assert (dataset.group, list(levels_of(dataset))) == ("cage", ["income", "age", "reading"])


def test_a_quantity_that_determines_its_own_classes_stays_a_predictor():
    months = RANDOM.integers(1, 73, 300)
    table = patients().assign(months=months, year=months // 12, squared=(months - 36) ** 2)
    assert "months" in levels_of(as_read(table))


def test_numbers_that_tell_the_members_of_a_group_apart_are_listed():
    random = np.random.default_rng(0)
    chances = 0.99 ** np.arange(400)
    within = np.concatenate([random.choice(400, 12, replace=False, p=chances / chances.sum()) + 1 for _ in range(200)])
    table = patients(2400).drop(columns="dose").assign(village=np.arange(2400) // 12)
    assert as_read(table.assign(x=within), group="village").private_notices[0]["columns"] == ["x"]
    assert not as_read(table.assign(x=random.permutation(within)), group="village").private_notices


def test_a_measurement_may_be_padded_with_zeros():
    ages, departments = RANDOM.normal(65, 10, 1000).round().astype(int), RANDOM.integers(1, 40, 1000)
    table = saved(patients(1000).assign(x=[f"{age:03}" for age in ages], area=[f"{each:02}" for each in departments]))
    assert values_of(as_read(table), "x") == list(ages)
    assert len(levels_of(as_read(table))["area"]) == 39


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


def test_sentences_that_state_the_outcome_are_no_people():
    table = visits()[["cage", "reading", "y"]].assign(cage=lambda t: "the shot missed from " + t["cage"].astype(str))
    assert as_read(table).groups is None


def test_numbers_with_a_unit_are_no_codes():
    table = patients().drop(columns="dose").assign(x=[f"{1 + row % 20} kg" for row in ROWS])
    assert not as_read(saved(table)).private_notices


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
        area=cycle(11, 24, 93, 76, 32),
        t=(AGES + 100) * (ROWS > 9),
    )
    text = plain(Page(reportgen.analyse(table, target="y").html()).text)
    for words in ("Case à cocher", "(vide)", "Sigle ou valeur manquante", "Quantités ou codes", "Zéros suspects"):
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
        "units": looks_like_person_id(column, truth) or measure_clustering(column, truth),
        "levels": are_probably_codes("x", values, truth),
    }
    return [rule for rule, fired in verdicts.items() if fired]


@pytest.mark.parametrize("kind", ORDINARY)
def test_the_rules_leave_an_ordinary_column_alone(kind):
    alarms = [rule for seed in range(100) for rule in false_alarms(ORDINARY[kind], seed)]
    assert "units" not in alarms
    assert len(alarms) <= 2, alarms


def test_a_small_ordinary_table_is_seldom_taken_for_a_cross_table():
    for seed in range(40):
        random = np.random.default_rng(seed)
        rows = random.integers(16, 60)
        columns = {kind: ORDINARY[kind](random, rows) for kind in ("score out of 5", "age", "rare count")}
        table = pd.DataFrame(columns | {"sex": random.choice(["F", "M"], rows), "y": np.arange(rows) % 2})
        assert len(as_read(table).truth) == rows
