import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from support import flat, notices, page_text, patients, refusal, results_of

from reportgen.analysis.dataset import Classes, Dataset, Variable
from reportgen.analysis.likelihood import Likelihood, maximise
from reportgen.analysis.models.inference import infer
from reportgen.analysis.models.logistic import fit
from reportgen.analysis.sampling.partition import simple

approx = pytest.approx
DRAWN = simple(300, 1234, 0.8, 10)


def dataset_of(x, truth):
    variables = tuple(Variable(f"x{index}") for index in range(x.shape[1]))
    return Dataset("y", Classes("0", "1"), truth, variables, tuple(x.T.astype(float)))


def lab_results(table):
    return results_of(table, target="y", edition="lab", seeds=0)


def coefficients_of(x, truth):
    dataset = dataset_of(x, truth)
    model = fit(dataset, dataset.all_rows)
    return infer(model, model.optimum, None).coefficients


def test_complete_separation_still_gives_a_report():
    table = patients().assign(y=lambda t: (t["age"] > 60).astype(int))
    found = lab_results(table)
    holdout, folds = notices(found, "separation")
    assert holdout["terms"] == list(found["holdout"]["coefficients"])
    assert folds["folds"] == list(range(1, 11))
    assert set(flat(found["holdout"]["coefficients"]).values()) == {None}
    assert found["holdout"]["metrics"]["accuracy"] > 0.95
    assert "Séparation" in page_text(table, target="y", no_penalty=True)
    default = results_of(table, target="y")
    assert not notices(default, "separation")
    assert default["model"]["equation"]["age"] > 0.3


def test_quasi_separation_spares_the_other_terms():
    table = patients()
    table["rare"] = (np.arange(300) % 9 == 0) & (table["y"] == 1)
    found = lab_results(table)
    assert notices(found, "separation")[0]["terms"] == ["rare=TRUE"]
    # In the limit, the other terms are those of a fit without the separated rows.
    rest = table[DRAWN.train & ~table["rare"]]
    x = np.column_stack([rest["age"], rest["dose"], rest["ward"] == "Urgences", rest["ward"] == "cardio"])
    expected = coefficients_of(x, rest["y"].to_numpy() == 1)["x0"]
    age = found["holdout"]["coefficients"]["age"]
    assert (age["estimate"], age["std_error"]) == approx((expected.estimate, expected.std_error))


def terms_of_separating_directions(x, truth):
    """Slowly: one linear program for each sign of each coefficient."""
    sides = np.column_stack([np.ones(len(x)), x]) * np.where(truth, 1, -1)[:, None]
    return [
        any(linprog(sign * unit, A_ub=-sides, b_ub=np.zeros(len(x)), bounds=(-1, 1)).fun < -1e-7 for sign in (1, -1))
        for unit in np.eye(sides.shape[1])
    ]


def test_separation_agrees_with_linear_programs():
    kinds = set()
    for seed in range(60):
        random = np.random.default_rng(seed)
        x = np.column_stack([random.normal(size=24), random.integers(0, 3, 24), np.arange(24) < random.integers(1, 6)])
        truth = random.logistic(size=24) < random.choice([1, 6]) * x[:, 0]
        expected = terms_of_separating_directions(x, truth)
        found = coefficients_of(x, truth)
        assert [each.estimate is None for each in found.values()] == expected, seed
        kinds.add(sum(expected))
    assert {0, 1, 4} <= kinds


@pytest.mark.parametrize("age", [1e5, 999_999_999, 1e12])
def test_an_outlier_is_not_separation(age):
    def with_age(value):
        table = patients()
        table.loc[np.flatnonzero(DRAWN.train & (table["y"] == 1))[0], "age"] = value
        return lab_results(table)

    assert not notices(with_age(age), "separation")
    assert not notices(with_age(-age), "separation")
    # At 2,000 the row is already fitted with certainty, so going further changes nothing.
    assert flat(with_age(age)["holdout"]["coefficients"]) == approx(flat(with_age(2000)["holdout"]["coefficients"]))


@pytest.mark.parametrize(
    "extra", [lambda t: 0.1, lambda t: "same", lambda t: t["age"], lambda t: 2 * t["age"] - t["dose"] + 1]
)
def test_a_redundant_term_is_left_out_everywhere(extra):
    clean, found = lab_results(patients()), lab_results(patients().assign(extra=extra))
    assert notices(found, "aliased") == [{"code": "aliased", "terms": ["extra"]}]
    for part in ("holdout", "cross_validation", "fisher", "pca"):
        assert flat(found[part]) == approx(flat(clean[part]))
    clean, found = (
        results_of(each, target="y", no_penalty=True) for each in (patients(), patients().assign(extra=extra))
    )
    assert notices(found, "aliased") == [{"code": "aliased", "terms": ["extra"]}]
    assert flat(found["validation"]) == approx(flat(clean["validation"]))
    assert not notices(results_of(patients().assign(extra=extra), target="y"), "aliased")


def test_a_term_constant_within_each_class_leaves_fisher_undefined():
    table = patients().assign(leak=lambda t: 3 * t["y"])
    found = lab_results(table)
    assert found["fisher"]["direction"] is None
    assert notices(found, "fisher_undefined")
    assert notices(results_of(table, target="y"), "target_leak")[0]["columns"] == ["leak"]
    assert "Axe de Fisher non défini" in page_text(table, target="y", edition="lab")


@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1e8, 0), (1, 1e9)])
def test_units_change_no_prediction(scale, offset):
    table = patients().assign(age=lambda t: t["age"].round())
    tame = lab_results(table)
    wild = lab_results(table.assign(age=table["age"] * scale + offset, dose=table["dose"] / scale))
    for path in (
        "holdout.confusion",
        "holdout.metrics",
        "holdout.roc",
        "holdout.coefficients.age.z",
        "cross",
        "fisher.c",
    ):
        expected, obtained = ({k: v for k, v in flat(each).items() if k.startswith(path)} for each in (tame, wild))
        assert expected
        assert obtained == approx(expected)


def test_a_level_seen_only_in_the_test_rows_is_aliased_there():
    table, row = patients(), np.flatnonzero(~DRAWN.train)[0]
    table.loc[row, "ward"] = "zona"
    holdout, folds = notices(results_of(table, target="y", edition="lab", seeds=0), "aliased")
    assert holdout["terms"] == folds["terms"] == ["ward=zona"]
    assert folds["folds"] == [DRAWN.fold[row] + 1]


def test_one_class_in_the_test_rows_or_a_fold_is_undefined_and_said():
    table = patients()
    table.loc[~DRAWN.train | (DRAWN.fold == 2), "y"] = 0
    found = lab_results(table)
    assert found["holdout"]["roc"]["auc"] is found["holdout"]["metrics"]["sensitivity"] is None
    assert notices(found, "one_class_in_fold")[0]["folds"] == [3]
    assert found["cross_validation"]["metrics"]["auc"]["count"] == 9
    assert results_of(table, target="y")["validation"]["roc"]["auc"] > 0.6
    text = page_text(table, target="y", edition="lab", seeds=0)
    assert "Une seule classe dans l’ensemble de test" in text
    assert "Une classe manque dans le pli 3" in text


def test_precision_without_a_positive_prediction():
    found = results_of(patients(), target="y", threshold=1, edition="lab", seeds=0)
    assert found["holdout"]["metrics"]["precision"] == 0
    assert notices(found, "nothing_predicted_positive")
    assert found["cross_validation"]["metrics"]["precision"] == dict.fromkeys(["mean", "sd", "min", "max"]) | {
        "count": 0
    }


def test_identical_rows_get_identical_scores():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 30))[np.arange(9001) % 40]
    dataset = dataset_of(x, random.random(9001) < 0.5)
    model = fit(dataset, np.arange(9001))
    assert len(set(model.log_odds(dataset.term_values, np.arange(9001)))) == 40
    assert model.log_odds(dataset.term_values, np.array([0]))[0] == model.log_odds(dataset.term_values, np.arange(9))[0]


@pytest.mark.parametrize("seed", range(8))
def test_no_direction_has_a_higher_criterion_than_fishers(seed):
    random = np.random.default_rng(seed)
    truth = random.random(300) < 0.4
    x = random.normal(size=(300, 4)) @ random.normal(size=(4, 4)) + np.outer(truth, random.normal(size=4)) / 3
    found = lab_results(pd.DataFrame(x).assign(y=truth))

    def criterion(direction):
        along = x[DRAWN.train] @ direction
        one, other = along[truth[DRAWN.train]], along[~truth[DRAWN.train]]
        return (one.mean() - other.mean()) ** 2 / (one.var() * len(one) + other.var() * len(other))

    best = np.array(list(found["fisher"]["direction"].values()))
    assert found["fisher"]["criterion"] == approx(criterion(best))
    others = np.vstack([random.normal(size=(100, 4)), best + 0.01 * random.normal(size=(100, 4))])
    assert max(map(criterion, others)) <= found["fisher"]["criterion"]


def test_constant_predictors_alone_are_an_error():
    assert "No predictor varies" in refusal(patients().assign(one=1), target="y", features=["one"])


def test_a_term_that_rounding_alone_tells_from_another_is_aliased():
    table = patients().assign(months=lambda t: (t["age"] * 12.0037).round(3))
    found = results_of(table, target="y", no_penalty=True)
    assert notices(found, "aliased") == [{"code": "aliased", "terms": ["months"]}]
    assert "months" not in found["model"]["coefficients"]
    assert "months" not in lab_results(table)["holdout"]["coefficients"] | lab_results(table)["pca"]["direction"]
    assert not notices(results_of(table.assign(months=table["months"].round()), target="y", no_penalty=True), "aliased")


@pytest.mark.parametrize("seed", range(6))
def test_a_fold_of_a_separated_table_predicts_as_a_fit_of_its_own(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=80), np.arange(80) < 4, np.arange(80) > 77])
    truth = (random.logistic(size=80) < x[:, 0]) & (x[:, 2] == 0) | (x[:, 1] == 1) if seed else x[:, 0] > 0
    dataset, rows = dataset_of(x, truth), np.arange(80)
    whole = fit(dataset, rows)
    for left_out in (rows[::5], rows[:4], rows[70:], rows[79:], rows[20:40]):
        quick, own = whole.without(dataset, left_out), fit(dataset, np.delete(rows, left_out))
        assert (quick.separated, quick.aliased) == (own.separated, own.aliased)
        predicted = [model.predict(dataset.term_values, left_out) for model in (quick, own)]
        assert predicted[0] == approx(predicted[1], abs=1e-7)


def test_a_row_that_separation_makes_certain_is_left_out_of_the_calibration():
    table = patients().assign(rare=lambda t: (t.index % 9 == 0) & (t["y"] == 1) | (t.index < 9) & (t["y"] == 1))
    table.loc[np.flatnonzero(table["y"] == 0)[0], "rare"] = True  # separated only in its own fold, and wrongly
    calibration = results_of(table, target="y", no_penalty=True)["validation"]["calibration"]
    assert (calibration["clipped"] > 0, 0.7 < calibration["slope"] < 1.2) == (True, True)


@pytest.mark.parametrize("seed", range(40))
def test_the_penalty_settles_where_mackays_equation_holds_even_if_a_term_gives_the_class_away(seed):
    random = np.random.default_rng(seed)
    rows, terms = random.choice([20, 250, 1000]), random.choice([1, 2, 20])
    truth = np.append([False, True], random.random(rows - 2) < random.choice([0.03, 0.5, 0.93]))
    x = random.normal(size=(rows, terms))
    x[:, 0] = 2 * (truth & (random.random(rows) < random.choice([0.4, 1])))
    design = np.column_stack([np.ones(rows), x - x.mean(axis=0)])
    found = maximise(Likelihood(design, truth), np.zeros(terms + 1), 4, tuned=True)

    risks, penalty = 1 / (1 + np.exp(-design @ found.params)), found.weight * np.diag([0] + [1] * terms)
    assert design.T @ (truth - risks) == approx(penalty @ found.params, abs=1e-7)
    effective = terms - np.trace(np.linalg.solve(design.T * risks * (1 - risks) @ design + penalty, penalty))
    assert found.weight == approx((effective + 1) / (found.params[1:] @ found.params[1:] + 0.25))


@pytest.mark.parametrize(("scale", "unit"), [(1, 1), (10, 100), (5000, 100_000), (0.001, 0.01)])
def test_an_odds_ratio_is_given_for_a_readable_increase(scale, unit):
    model = results_of(patients().assign(age=lambda t: t["age"] * scale), target="y")["model"]
    assert model["effects"]["age"]["unit"] == approx(unit)
    assert model["effects"]["age"]["odds_ratio"] == approx(np.exp(unit * model["coefficients"]["age"]["estimate"]))


@pytest.mark.parametrize("kind", ["normal", "long tail"])
def test_a_large_fold_settles_on_the_estimates_of_a_fit_of_its_own(kind):
    random = np.random.default_rng(0)
    x = random.normal(size=(3, 150_000)) if kind == "normal" else random.lognormal(size=(3, 150_000))
    truth = random.logistic(size=150_000) < x[0] - x[1] / 2
    dataset = Dataset("y", Classes("0", "1"), truth, tuple(Variable(name) for name in "abc"), tuple(x))
    kept = np.arange(150_000) % 10 > 0
    refitted = fit(dataset, dataset.all_rows).without(dataset, np.flatnonzero(~kept))
    expected = sm.Logit(truth[kept], sm.add_constant(x.T[kept])).fit(disp=False, tol=1e-12).params
    assert refitted.log_odds.weights == pytest.approx(expected[1:], abs=1e-9)
