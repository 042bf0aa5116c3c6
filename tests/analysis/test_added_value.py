"""What some columns add to a model. test_simulation.py checks how often a useless one is said to."""

import numpy as np
import pytest
import statsmodels.api as sm
from support import page_text, patients, refusal, results_of

import reportgen


def with_markers(rows=600, seed=0):
    random = np.random.default_rng([seed, 3])
    table = patients(rows, seed)
    return table.assign(
        useful=(random.normal(size=rows) + table["y"]).round(2),
        useless=(table["age"] + random.normal(0, 6, rows)).round(1),
        ticked=(random.random(rows) < 0.3 + 0.1 * table["y"]).astype(int),
    )


BASE = ["age", "dose", "ward"]


@pytest.mark.parametrize("options", [{}, {"test": with_markers(400, 1)}, {"group": "family"}])
def test_the_two_models_are_those_that_would_be_validated_alone(options):
    table = with_markers().assign(family=np.arange(600) // 2)
    found = results_of(table, target="y", features=BASE, added=["useful"], **options)
    without, both = (results_of(table, target="y", features=each, **options) for each in (BASE, [*BASE, "useful"]))
    added, aucs = found["added_value"], [each["validation"]["roc"]["auc"] for each in (without, both)]
    assert found["validation"] == both["validation"]
    assert (added["auc_without"], added["auc_difference"]) == pytest.approx((aucs[0], aucs[1] - aucs[0]))
    assert 0 < added["auc_difference_ci"][0] < added["auc_difference"] < added["auc_difference_ci"][1]
    assert added["shown"]


def test_without_a_penalty_the_test_is_the_score_test_of_statsmodels():
    table = with_markers()
    base = sm.GLM(table["y"], sm.add_constant(table[["age", "dose"]]), sm.families.Binomial()).fit(tol=1e-12)
    expected = base.score_test(exog_extra=table[["ticked"]].to_numpy())[1]
    found = results_of(table, target="y", features=["age", "dose"], added=["ticked"], no_penalty=True, straight=True)
    assert found["added_value"]["p_value"] == pytest.approx(float(np.squeeze(expected)), rel=1e-6)


def test_page_one_answers_and_a_section_gives_the_detail():
    useful, useless = (
        page_text(with_markers(), target="y", features=BASE, added=[name]) for name in ("useful", "useless")
    )
    assert "Qu’apporte « useful » ? Une information que les autres variables ne donnent pas" in useful
    assert "Qu’apporte « useless » ? Rien de démontré" in useless
    assert "Apport de « useful »" in useful
    assert "Sans cette variable" in useful


def test_the_columns_need_a_model_to_be_added_to():
    assert "Keep one at least" in refusal(with_markers(), target="y", features=["age"], added=["age"])
    assert "--added" in refusal(with_markers(), target="y", scores=["age"], added=["useful"])


def test_out_of_fold_gives_each_rows_probability_and_no_report_holds_it():
    table = with_markers().set_axis(range(100, 700)).astype({"y": float})
    table.loc[105, "y"] = np.nan
    report = reportgen.analyse(table, target="y", features=BASE)
    probabilities = report.out_of_fold()
    assert probabilities.isna().equals(table["y"].isna().rename(probabilities.name))
    assert ((probabilities - table["y"]) ** 2).mean() == pytest.approx(report.results.validation.metrics.brier)
    assert f"{probabilities[100]:.6f}"[:-1] not in report.json()
