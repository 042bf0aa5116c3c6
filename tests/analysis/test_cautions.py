"""Each warning appears when it applies, and only then."""

import numpy as np
import pandas as pd
import pytest
from support import notices, page_text, patients, predictions, results_of

from reportgen.analysis.dataset import Variable
from reportgen.analysis.findings.cautions import lone_auc
from reportgen.analysis.findings.sample_size import rows_needed


def with_noise(table, columns):
    return table.join(pd.DataFrame(np.random.default_rng(0).normal(size=(len(table), columns))).add_prefix("z"))


def codes(table, **options):
    return {each["code"] for each in results_of(table, target="y", **options)["notices"]}


def test_a_sound_model_gets_no_warning_at_any_sensible_threshold():
    assert codes(patients(1000)) == codes(patients(1000), threshold=0.15) == set()


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("no_net_benefit", lambda t: t.assign(y=np.arange(len(t)) % 3 == 0)),
        ("many_rows_dropped", lambda t: t.assign(age=t["age"].where(t.index % 9 > 0))),
    ],
)
def test_a_fault_gets_its_warning(code, change):
    assert code in codes(change(patients(1000)), complete_rows=True, straight=True)


def test_many_noise_columns_spoil_the_probabilities_only_without_the_penalty():
    table = with_noise(patients(200), 45)
    assert ("miscalibrated" in codes(table, no_penalty=True), "miscalibrated" in codes(table)) == (True, False)


def test_overfitting_is_told_by_both_aucs():
    found = results_of(with_noise(patients(200), 45), target="y")
    aucs = {"train_auc": found["model"]["apparent_auc"], "test_auc": found["validation"]["roc"]["auc"]}
    assert notices(found, "train_test_gap") == [{"code": "train_test_gap"} | aucs]


def test_only_a_predictor_that_all_but_gives_the_target_is_a_leak():
    table = patients(1000)
    table["low"] = table["age"] - 1000 * table["y"]
    table["strong"] = table["age"] + 16 * table["y"]  # an AUC near 0.97
    # Its levels give the target away, though not in the order of their names or of their sizes.
    table["exit"] = np.where(table["y"] == 1, np.where(table.index % 9, "b", "d"), np.where(table.index % 9, "c", "a"))
    leaks = notices(results_of(table, target="y"), "target_leak")
    assert leaks == [{"code": "target_leak", "columns": ["low", "exit"], "auc": 0.99}]


def test_a_predictor_whose_gaps_give_the_target_is_a_leak():
    table = patients(1000)
    table["days"] = table["age"].where(table["y"] == 1) / 3
    table["cause"] = table["ward"].where(table["y"] == 0)
    table["often"] = (table["age"] * table["dose"]).where((table["y"] == 1) | (table.index % 3 == 0))
    assert notices(results_of(table, target="y"), "target_leak")[0]["columns"] == ["days", "cause"]


def test_a_level_is_ranked_by_its_share_of_positives():
    levels, truth = np.array([0, 1, 1, 1, 1, 2, 2, 2]), np.array([1, 1, 1, 1, 0, 0, 0, 0]) == 1
    # Level a's positive is above all four negatives; each of b's three is above three, and ties with one.
    assert lone_auc(Variable("x", ("a", "b", "c")), levels, truth) == (4 + 3 * 3.5) / 16


@pytest.mark.parametrize("rarer", [0, 1])
def test_events_are_the_rows_of_the_rarer_class(rarer):
    def with_events(count):
        table = patients(1000)
        table = pd.concat([table[table["y"] != rarer], table[table["y"] == rarer][:count]])
        return results_of(table, target="y")

    assert notices(with_events(99), "few_events_to_judge") == [
        {"code": "few_events_to_judge", "events": 99, "advised": 100}
    ]
    assert notices(with_events(100), "few_events_to_judge") == []


def test_a_persons_rows_are_one_event():
    table = patients(60).rename_axis("person").reset_index()
    found = results_of(pd.concat([table] * 5), target="y", group="person")
    assert notices(found, "few_events_to_judge")[0]["events"] == min(table["y"].value_counts())


def test_dropped_rows_are_compared_with_the_others():
    table = pd.DataFrame(
        {"y": [1] * 18 + [0] * 2 + [1, 0, 0, 0] * 50, "x": [None] * 20 + list(np.arange(200) % 17 / 7)}
    )
    # In R, fisher.test(matrix(c(18, 50, 2, 150), 2))$p.value
    expected = {"rows": 20, "dropped_share": 0.9, "kept_share": 0.25, "p_value": pytest.approx(1.271428e-08, rel=1e-5)}
    assert notices(results_of(table, target="y", complete_rows=True), "dropped_rows_differ") == [
        {"code": "dropped_rows_differ"} | expected
    ]
    assert "dropped_rows_differ" not in codes(table.assign(y=[1, 0, 0, 0] * 55), complete_rows=True)
    assert "dropped_rows_differ" not in codes(table.drop(range(4, 20)), complete_rows=True), (
        "four rows would be disclosed"
    )
    assert "many_rows_dropped" not in codes(table, complete_rows=True)


@pytest.mark.parametrize(
    ("positives", "negatives", "kept", "differ"),
    [
        (5, 0, 400, True),
        (3, 3, 400, False),  # an odds ratio of 3, but R's fisher.test gives p = 0.17
        (1100, 2900, 20_000, False),  # significant, but the odds ratios are 1.14 and 0.85
        (880, 3120, 20_000, False),
        (500, 3500, 20_000, True),
    ],
)
def test_dropped_rows_differ_only_if_surely_and_notably(positives, negatives, kept, differ):
    dropped = pd.DataFrame({"y": [1] * positives + [0] * negatives, "x": np.nan})
    table = pd.concat([pd.DataFrame({"y": [1, 0, 0, 0] * (kept // 4), "x": np.arange(kept) % 17 / 7}), dropped])
    found = results_of(table, target="y", complete_rows=True, features=["x"])
    assert bool(notices(found, "dropped_rows_differ")) == differ
    shares = [each["share"] for each in notices(found, "many_rows_dropped")]
    assert shares == ([pytest.approx(1 / 6)] if kept == 20_000 else [])


def test_a_probability_that_is_always_wrong_is_backwards_and_clipped():
    found = results_of(pd.DataFrame({"y": [0, 1] * 20, "p": [1, 0, 0.8, 0.2] * 10}), target="y", scores=["p"])
    assert notices(found, "probability_backwards") == [{"code": "probability_backwards", "column": "p"}]
    assert notices(found, "scores_clipped") == [{"code": "scores_clipped", "column": "p", "rows": 20}]


def test_noise_out_of_fold_is_never_called_backwards():
    table = pd.DataFrame({"y": [0, 1] * 30, "x": np.arange(60) // 2 * 7 % 30 / 7})  # the same values in both classes
    found = results_of(table, target="y")
    assert found["validation"]["calibration"]["slope_ci"][1] < 0
    expected = {"code": "miscalibrated", "column": None, "faults": ["too_extreme"], "informative": False}
    assert notices(found, "miscalibrated") == [expected]


def test_a_score_is_warned_of_by_name():
    table = predictions(2000).assign(backwards=lambda t: 1 - t["boosting"])
    found = results_of(table, target="y", scores=["boosting", "backwards"])
    assert notices(found, "probability_backwards") == [{"code": "probability_backwards", "column": "backwards"}]
    # The truth is logit = 2 s, and boosting says 3 s + 0.5.
    assert notices(found, "miscalibrated")[0] == {
        "code": "miscalibrated",
        "column": "boosting",
        "faults": ["too_extreme", "too_high"],
        "informative": True,
    }
    assert [each["column"] for each in notices(found, "no_net_benefit")] == ["backwards"]


def test_a_rare_outcome_is_not_condemned_for_the_default_threshold():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60_000)})
    table["y"] = random.logistic(size=len(table)) < table["x"] - 6.3
    assert codes(table) == set()
    (warning,) = notices(results_of(table, target="y", threshold=0.4), "no_net_benefit")
    assert warning["threshold"] == 0.4
    assert warning["useful"][0] < 0.003 < warning["useful"][1] < 0.4


@pytest.mark.parametrize("seed", range(5))
def test_a_model_of_one_factor_is_calibrated_by_construction(seed):
    table = predictions(seed=seed)
    assert "miscalibrated" not in codes(table.assign(marker=table["marker"] > 50), features=["marker"])


def test_a_curve_that_strays_is_caught_though_slope_and_level_are_right():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=5000)})
    table["y"] = random.logistic(size=5000) < 1.5 * table["x"] + 0.6 * table["x"] ** 2 - 0.5
    assert notices(results_of(table, target="y", straight=True), "miscalibrated")[0]["faults"] == ["bent"]


def test_the_rows_needed_are_those_of_rileys_examples():
    # BMJ 2020;368:m441: pre-eclampsia, then the mean error of a risk, then the overall risk.
    assert [rows_needed(30, 0.05, 0.05), rows_needed(10, 0.3, 0.5), rows_needed(1, 0.5, 0.5)] == [5249, 461, 385]
    (warning,) = notices(results_of(patients(200), target="y"), "few_events")
    assert (warning["rows"], warning["term_count"]) == (200, 4)
    assert warning["rows_needed"] > 370  # which the overall risk alone asks for


def test_a_column_that_is_filled_for_one_class_is_a_leak():
    table = patients(1000)
    table["discount"] = table["dose"].where((table["y"] == 1) ^ (table.index % 25 == 0))
    (leak,) = notices(results_of(table, target="y"), "target_leak")
    assert (leak["columns"], leak["by_gaps"]) == (["discount"], True)


def test_test_rows_that_lack_a_predictor_or_leave_the_bounds_are_counted():
    table, test = patients(600), patients(200, 1).assign(dose=np.nan)
    found = results_of(table, target="y", test=test)
    assert notices(found, "missing_in_test")[0]["shares"] == {"dose": [0, 1]}
    assert found["data"]["variables"]["dose"]["missing_in_test"] == 200
    low, high = np.sort(table["age"])[[4, -5]]
    assert notices(found, "beyond_bounds")[0]["rows"] == (~test["age"].between(low, high)).sum() > 0
    text = page_text(table, target="y", test=test)
    assert "« dose » y manque bien plus souvent" in text.partition("L’analyse porte")[0]
    assert not notices(results_of(table, target="y", test=patients(200, 1)), "missing_in_test")
