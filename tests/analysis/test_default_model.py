"""An evaluation's default model: it uses every row, and curves a quantity where the data call for it."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import Page, flat, notices, output_of, page_text, patients, plain, refusal, results_of, rscript

import reportgen
from reportgen.analysis.models import linearity

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FEATURES = ["age", "sodium", "dose", "ward"]


def with_sodium(rows=900, seed=0, bend=0.035, gaps=True):
    """Risk is high at both ends of sodium, and where it was not measured."""
    random = np.random.default_rng([seed, 1])
    table = patients(rows, seed).assign(
        sodium=random.normal(139, 5, rows).round(), year=2025 + np.arange(rows) % 3 // 2
    )
    unmeasured = (random.random(rows) < 0.15) & gaps
    log_odds = (table["age"] - 60) / 15 + np.where(unmeasured, 1.5, bend * (table["sodium"] - 139) ** 2) - 1.3
    table["y"] = (random.logistic(size=rows) < log_odds).astype(int)
    table["sodium"] = table["sodium"].mask(unmeasured)
    return table.assign(
        age=table["age"].mask(table.index < 3 * gaps), ward=table["ward"].mask((table.index % 9 == 4) & gaps)
    )


ONCE = {"folds": 3, "repeats": 1}
CASES = {
    "a clear curve": (with_sodium(), ONCE),
    "folds that choose differently": (with_sodium(500, 3, bend=0.016), {"folds": 3, "repeats": 3}),
    "few text gaps": (with_sodium(seed=1).assign(ward=lambda t: t["ward"].bfill().mask(t.index > 896)), ONCE),
    "a test set": (with_sodium(seed=2), {"test_where": "year=2026"}),
}


@pytest.fixture(scope="module")
def from_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    for name, (table, _) in CASES.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    jobs = {name: options | {"table": str(folder / f"{name}.csv")} for name, (_, options) in CASES.items()}
    (folder / "jobs.json").write_text(json.dumps(jobs))
    return json.loads(rscript(Path(__file__).with_name("default_model.R"), folder / "jobs.json"))


@pytest.mark.parametrize("name", CASES)
def test_every_number_and_prediction_is_that_of_r(from_r, name):
    table, options = CASES[name]
    report = reportgen.analyse(table, target="y", features=FEATURES, **options)
    found, expected = flat(json.loads(report.json())), flat(from_r[name]["results"])
    assert len(expected) > 15
    assert {path: found.get(path, "missing") for path in expected} == pytest.approx(expected, rel=1e-6, abs=1e-10)
    assert report.predict(table[FEATURES]).tolist() == pytest.approx(from_r[name]["probabilities"], rel=1e-6)
    assert (from_r[name]["choices"] > 1) == (name == "folds that choose differently")


@pytest.mark.parametrize(
    ("effect", "shape", "words"),
    [
        (lambda x: x**2 - 1, "u_shaped", "suit une courbe en U"),
        (lambda x: 1 - x**2, "peaked", "monte puis redescend"),
        (lambda x: 2 * np.maximum(x, 0) - 1, "rising", "augmente avec la valeur"),
        (lambda x: 1 - 2 * np.maximum(x, 0), "falling", "diminue quand la valeur augmente"),
        (lambda x: 1.5 * np.sin(2 * x), "irregular", "varie de façon irrégulière"),
    ],
)
def test_a_curve_is_named_by_its_shape(effect, shape, words):
    random = np.random.default_rng(0)
    x = random.normal(size=3000)
    report = reportgen.analyse(pd.DataFrame({"x": x + 50, "y": random.logistic(size=3000) < effect(x)}), target="y")
    curve = report.results.model.variables["x"].curve
    assert curve.shape == shape
    assert curve.turn == (pytest.approx(50, abs=0.2) if shape in ("u_shaped", "peaked") else None)
    assert report.results.model.effects == {}
    text = plain(Page(report.html()).text)
    assert words in text
    assert "x′" not in text.partition("Pour une nouvelle ligne")[0]


def test_a_shape_is_claimed_only_where_it_is_shown():
    random = np.random.default_rng(0)
    x = random.normal(size=1500)
    table = pd.DataFrame({"x": x + 50, "y": random.logistic(size=1500) < 2 * np.maximum(-x, 0) + 0.1 * x})
    curve = reportgen.analyse(table, target="y").results.model.variables["x"].curve
    assert (curve.shape, curve.start) == ("falling", None)
    assert 50 <= curve.end < curve.points[-1].value  # the true curve stops falling at 50
    assert "diminue quand la valeur augmente jusque vers 5" in page_text(table, target="y")


def test_variables_that_nearly_follow_from_the_others_are_named():
    table = patients(600).assign(bill=lambda t: t["age"] + 20 * t["dose"] + np.random.default_rng(1).normal(0, 4, 600))
    variables = results_of(table, target="y", features=["age", "dose", "bill"], no_penalty=True)["model"]["variables"]
    expected = np.linalg.inv(table[["age", "dose", "bill"]].corr()).diagonal()
    assert [each["variance_inflation"] for each in variables.values()] == pytest.approx(expected)
    assert "« bill » se déduisent presque des autres variables" in page_text(table, target="y")
    assert "presque des autres" not in page_text(patients(600), target="y")


def test_new_rows_are_predicted_as_test_rows_are():
    table, new = with_sodium(), with_sodium(200, 9).set_axis(range(1000, 1200))
    report = reportgen.analyse(table, target="y", features=FEATURES, test=new)
    predicted = report.predict(new.drop(columns="y"))
    assert predicted.index.equals(new.index)
    assert ((predicted - new["y"]) ** 2).mean() == pytest.approx(report.results.validation.metrics.brier, rel=1e-12)
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    assert report.predict("new.csv").tolist() == predicted.tolist()
    assert report.predict(new[:1]).tolist() == predicted[:1].tolist()


def test_a_model_of_complete_rows_predicts_no_row_with_a_gap():
    table = with_sodium()
    for options in ({"complete_rows": True}, {"edition": "lab", "seeds": 0}):
        predicted = reportgen.analyse(table, target="y", features=FEATURES, **options).predict(table)
        assert predicted.isna().equals(table[FEATURES].isna().any(axis=1))
    with pytest.raises(reportgen.ReportgenError, match="no model was fitted"):
        reportgen.analyse(table, target="y", scores=["sodium"]).predict(table)


def test_a_straight_line_that_the_test_rejects_is_a_warning():
    table = with_sodium()
    default = results_of(table, target="y", features=FEATURES)
    assert not notices(default, "not_straight")
    for options in ({"straight": True}, {"columns": {"sodium": {"shape": "straight"}}}):
        found = results_of(table, target="y", features=FEATURES, **options)
        assert "sodium'" not in found["model"]["coefficients"]
        assert notices(found, "not_straight") == [{"code": "not_straight", "columns": ["sodium"]}]
        tests = (each["model"]["variables"]["sodium"]["linearity_p_value"] for each in (found, default))
        assert len(set(tests)) == 1


def test_a_curve_may_be_imposed_where_there_is_room_for_knots():
    found = results_of(patients(), target="y", straight=True, columns={"age": {"shape": "curve"}})
    assert list(found["model"]["coefficients"])[1:4] == ["age", "age'", "age''"]
    binary = patients().assign(dose=lambda t: t["dose"] % 2)
    assert "too few different values" in refusal(binary, target="y", columns={"dose": {"shape": "curve"}})


def test_columns_that_are_missing_together_share_one_term_and_cause_no_notice():
    table = with_sodium()
    table["potassium"] = np.random.default_rng(0).normal(4, 0.4, len(table)) + 0 * table["sodium"]
    table["urea"] = (table["potassium"] + table.index % 7).mask(table.index.isin([10, 11]))
    found = results_of(table, target="y", features=["sodium", "potassium", "urea"])
    assert [term for term in found["model"]["coefficients"] if "(missing)" in term] == ["sodium=(missing)"]
    assert (found["data"]["rows_used"], found["notices"]) == (900, [])


def test_gaps_that_are_a_whole_level_keep_it_or_name_it():
    table = patients(600).assign(mark=lambda t: (t["age"] % 7).mask(t["ward"] == "cardio"))
    found = results_of(table, target="y", features=["mark", "ward"])
    assert "ward=cardio" in found["model"]["coefficients"]
    assert (found["data"]["rows_used"], notices(found, "aliased")) == (600, [])
    for options in ({"complete_rows": True}, {"edition": "statement"}):
        assert "vaut « cardio » sont incomplètes" in page_text(table, target="y", features=["mark", "ward"], **options)


def test_the_report_follows_the_rows_and_says_what_was_filled_or_left_out():
    table = with_sodium().assign(y=lambda t: t["y"].mask(t.index > 879), country="France")
    text = page_text(table, target="y", features=[*FEATURES, "country"], sample=0.5)
    summary = text.partition("Le modèle distingue")[0]
    assert "à partir de 4 variables" in summary
    assert "elles sont remplacées" in summary
    assert "Le modèle laisse de côté « country »" in summary
    assert "La table compte 900 lignes. On en écarte 20 où manque « y »" in text
    assert "L’analyse porte donc sur 440 lignes" in text
    assert "Variable constante. « country » ne prend qu’une valeur" in text
    assert "ne vaut que là où les valeurs manquent pour les mêmes raisons" in text


def test_a_binary_predictor_is_counted():
    table = patients().assign(smoker=lambda t: (t.index % 200 < 3).astype(int))
    for edition in ("lab", "evaluation"):
        found = results_of(table, target="y", edition=edition, seeds=0)
        assert found["data"]["variables"]["smoker"]["overall"]["counts"] == [294, 6]
    assert found["model"]["effects"]["smoker"]["unit"] == 1
    strong = table.assign(smoker=table["y"] * (table.index % 3 > 0) | (table.index % 10 == 0))
    assert "|est plus élevée pour 1 que pour 0|" in page_text(strong.astype({"smoker": int}), target="y")
    assert "smoker = 1| 6 (2,0 %)" in page_text(table, target="y")


@pytest.mark.parametrize("copies", [1, 5])
def test_a_straight_effect_is_curved_once_in_a_hundred_times_even_if_people_repeat(copies):
    p_values = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(300, 5))).add_prefix("x")
        table["y"] = random.logistic(size=300) < table["x0"]
        table = pd.concat([table] * copies).rename_axis("id").reset_index()
        variables = reportgen.analyse(table, target="y", group="id", folds=2, straight=True).results.model.variables
        p_values += [each.linearity_p_value for each in variables.values()]
    # Of 200 uniform values, these bounds hold 99.9 times in 100.
    assert sum(p < 0.01 for p in p_values) <= 7
    assert 76 <= sum(p < 0.5 for p in p_values) <= 124


def test_a_large_table_is_tested_on_a_sample_that_keeps_the_rarer_class(monkeypatch):
    monkeypatch.setattr(linearity, "MOST_TESTED_ROWS", 1000)
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.sort(random.normal(size=20_000)), "z": random.normal(size=20_000)})
    table["y"] = random.logistic(size=20_000) < 0.5 * table["x"] ** 2 + table["z"] - 5.5
    model = reportgen.analyse(table, target="y").results.model
    assert (model.rows, model.variables["x"].curve.shape, model.variables["z"].curve) == (20_000, "u_shaped", None)


@pytest.mark.parametrize(
    "bands",
    [["5-9", "10-17", "18-64"], ["<5", "5-9", "10+", "inconnu"], ["[0,5)", "[5,10)", "[10,20)"], ["-10", "-2", "3"]],
)
def test_subgroups_that_are_bands_go_by_value(bands):
    table = patients().assign(band=np.resize(bands[::-1], 300))
    assert list(results_of(table, target="y", features=["age"], by=["band"])["validation"]["by"]["band"]) == bands


def test_gaps_of_nearly_one_class_get_a_term_and_invent_no_curve():
    random = np.random.default_rng(0)
    x, y = random.normal(50, 10, 1000), random.random(1000) < 0.3
    x[:400], y[:400] = np.nan, np.arange(400) < 4
    model = results_of(pd.DataFrame({"x": x, "y": y}), target="y")["model"]
    assert (list(model["equation"]), model["variables"]["x"]["p_value"] > 0.05) == (
        ["(Intercept)", "x", "x=(missing)"],
        True,
    )


def test_a_stray_code_counts_as_the_fifth_highest_value():
    table = patients()
    highest = table["age"].idxmax()
    stray = table.assign(age=table["age"].mask(table.index == highest, 999))
    equations = [results_of(each, target="y")["model"]["equation"] for each in (table, stray)]
    assert equations[0] == pytest.approx(equations[1])


def test_a_default_evaluation_does_not_import_statsmodels():
    patients().to_csv("t.csv", index=False)
    program = (
        "import reportgen, sys; reportgen.analyse('t.csv', target='y').html(); print('statsmodels' in sys.modules)"
    )
    assert output_of([sys.executable, "-c", program]) == "False\n"
