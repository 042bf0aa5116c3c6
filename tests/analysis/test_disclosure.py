"""Nobody can be read back from an evaluation's results.json, directly or by one subtraction."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from support import flat, notices, page_text, patients, predictions, refusal, results_of

import reportgen

FAR = 98_765


def people_with_secrets(seed):
    """A table in which a few people stand out in every way, and the options to evaluate it with."""
    random = np.random.default_rng(seed)
    size = int(random.integers(60, 200))
    table = patients(size, seed).rename_axis("patient_id").reset_index()

    def few():
        return random.choice(size, random.integers(1, 5), replace=False)

    if seed % 5 == 0:
        table["y"] = table.index.isin([0, 1, *few()[:2]]).astype(int)
    table["flag"] = table.index.isin(few()).astype(int)
    table["sex"] = random.choice(["F", "M"], size)
    table["salary"] = random.normal(3000, 600, size).round()
    table.loc[few()[0], "salary"] = FAR
    table.loc[few(), "age"] = np.nan
    table.loc[few(), "ward"] = "secret"
    table.loc[few(), "sex"] = random.choice(["secret", None])
    options = {
        "target": "y",
        "by": ["sex", "ward"],
        "no_group": True,
        "not_missing": [FAR],
        "folds": size if seed % 7 == 1 else 5,
    }
    if seed % 2:
        table = table.loc[table.index.repeat(6)].reset_index(drop=True)
        table["salary"] += random.integers(0, 30, len(table)) * (table["salary"] != FAR)
        options |= {"no_group": False, "group": "patient_id", "folds": 5}
    if seed % 3 == 0:
        return table, options | {"scores": ["salary"]}
    return table, options | {"features": ["age", "salary", "flag", "ward", "sex"]}


def small_sets(table, results):
    """Each set of one to four people that these results describe, found as a reader with the table would."""
    people = table["patient_id"]
    rows_each = len(table) // people.nunique()

    def is_small(rows):
        return 0 < rows < 5 * rows_each

    for name, variable in results["data"]["variables"].items():
        shown = {part: variable[part] for part in ("overall", "negative", "positive")}
        shown = {part: each for part, each in shown.items() if each["counts"] or each["median"] is not None}
        for part, each in shown.items():
            if is_small(each["rows"]) or is_small(variable["overall"]["rows"] - each["rows"]):
                yield f"{name}: {part}, or the rest"
        if any(map(is_small, variable["overall"]["counts"] or [])):
            yield f"{name}: a level"
        if is_small(len(table) - variable["overall"]["rows"]):
            yield f"{name}: the classes of its gaps"
        if name == "salary" and any(each["sd"] for each in shown.values()):
            yield "the highest salary, by the spread"
        if name == "flag" and variable["overall"]["mean"]:
            yield "flag: the few who have it"

    for evaluation in [results["validation"]] if "validation" in results else results["scores"].values():
        for column, levels in evaluation["by"].items():
            sizes = [level["rows"] for level in levels.values()]
            if any(map(is_small, [*sizes, evaluation["rows"] - sum(sizes)])):
                yield f"a subgroup of {column}"
        if is_small(evaluation["positives"]) and len(evaluation["roc"]["sensitivity"]) > 3:
            yield "where the few positives lie"

    if "scores" in results:
        evaluation = results["scores"]["salary"]
        cuts = {*evaluation["distribution"]["edges"][1:-1], *(cut["threshold"] for cut in evaluation["thresholds"])}
        for low, high in pairwise([-np.inf, *sorted(cuts), np.inf]):
            side = "right" if evaluation["direction"] == "high" else "left"
            if 0 < people[table["salary"].between(low, high, inclusive=side)].nunique() < 5:
                yield f"the salaries from {low} to {high}"
        if max(evaluation["distribution"]["edges"]) > FAR / 2:
            yield "the highest salary"
    elif results["settings"]["folds"] > 5 and results["cross_validation"]["fold_majority_accuracy"]:
        yield "the class of each fold's one row"


@pytest.mark.parametrize("seed", range(42))
def test_nobody_can_be_read_back(seed):
    table, options = people_with_secrets(seed)
    report = reportgen.analyse(table, **options)
    assert list(small_sets(table, json.loads(report.json()))) == []
    assert "secret" not in report.json()


def test_levels_are_pooled_after_the_rows_are_drawn():
    table = patients().assign(ward=lambda t: t["ward"].mask(t.index % 50 == 0, "secret"))
    assert "ward=secret" in results_of(table, target="y")["model"]["coefficients"]
    assert "secret" not in reportgen.analyse(table, target="y", sample=0.3).json()


def test_a_pool_that_is_too_small_joins_the_smallest_level(cli):
    table = patients().assign(sex=["X", *["F"] * 120, *["M"] * 179])
    found = results_of(table, target="y", by=["sex"])
    assert found["data"]["variables"]["sex"]["levels"] == ["F+(other)", "M"]
    assert {level: each["rows"] for level, each in found["validation"]["by"]["sex"].items()} == {
        "F+(other)": 121,
        "M": 179,
    }
    assert "M contre F ou autre" in page_text(table, target="y")
    table.to_csv("t.csv", index=False)
    assert "not named: 'X'" in cli("build", "t.csv", "--target", "y", "--format", "json").err


def test_a_far_value_is_not_given_away_by_the_mean_and_the_spread():
    table = patients()
    assert results_of(table, target="y")["data"]["variables"]["age"]["overall"]["sd"] == pytest.approx(
        table["age"].std()
    )
    table.loc[0, "age"] = FAR
    age = flat(results_of(table, target="y")["data"]["variables"]["age"])
    assert {value for path, value in age.items() if path.endswith(("mean", "sd"))} == {None}
    assert age["overall.median"] == table["age"].median()


def test_the_outcome_of_one_persons_dropped_rows_is_not_given():
    table = patients(200).rename_axis("patient_id").reset_index()
    table = table.loc[table.index.repeat(12)].reset_index(drop=True)

    def warnings_without(count):
        lacking = table["patient_id"].isin(table.loc[table["y"] == 1, "patient_id"].unique()[:count])
        found = results_of(table.assign(age=table["age"].mask(lacking)), target="y", complete_rows=True)
        return len(notices(found, "dropped_rows_differ"))

    assert (warnings_without(4), warnings_without(5)) == (0, 1)


@pytest.mark.parametrize("centres", [4, 16])
def test_large_groups_that_are_few_or_named_are_not_people(centres):
    table = predictions(800).assign(centre=[f"c{row % centres}" for row in range(800)])
    found = results_of(table, target="y", scores=["boosting"], group="centre", by=["centre"])["scores"]["boosting"]
    assert len(found["by"]["centre"]) == centres
    assert len(found["thresholds"]) > 20


def test_under_five_people_are_not_evaluated():
    table = patients().assign(year=lambda t: t.index < 4, y=lambda t: t["y"].mask(t.index < 4, t.index % 2))
    assert "test rows are those of 4 people" in refusal(table, target="y", test_where="year=True")
    four = pd.DataFrame({"who": [1, 2, 3, 4] * 5, "y": [0, 1] * 10, "p": np.linspace(0.1, 0.9, 20)})
    assert "rows are those of 4 groups" in refusal(four, target="y", scores=["p"], group="who")


@pytest.mark.parametrize("seed", range(30))
def test_youdens_point_is_a_step_of_the_curve_or_a_stored_threshold(seed):
    found = results_of(predictions(40, seed), target="y", scores=["boosting"])["scores"]["boosting"]
    positives, negatives, best = found["positives"], found["rows"] - found["positives"], found["youden"]
    flagged = round(best["sensitivity"] * positives + (1 - best["specificity"]) * negatives)
    assert not [cut for cut in found["thresholds"] if 0 < abs(cut["tp"] + cut["fp"] - flagged) < 5]


def test_the_development_rows_are_withheld_with_the_test_rows_that_would_follow_from_them():
    test = patients(60, 1).assign(age=lambda t: t["age"].where(t.index < 3))
    age = results_of(patients(), target="y", test=test)["data"]["variables"]["age"]
    assert age["overall"]["mean"] is not None
    assert (age["test"]["mean"], age["development"]["mean"], age["development"]["median"]) == (None, None, None)
