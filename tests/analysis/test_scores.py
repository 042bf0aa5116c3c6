"""Score columns: their kind, direction and threshold, and rows that repeat."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support import flat, notices, predictions, refusal, results_of

import reportgen

TABLE = predictions().assign(albumin=lambda t: (6 - t["marker"] / 20).round(2), age=lambda t: t.index % 40 + 30.0)


def scores_of(*names, **options):
    return results_of(TABLE, target="y", scores=names, **options)


def test_a_marker_that_is_bad_when_low_is_turned_and_keeps_its_scale():
    found = scores_of("albumin", "marker", "age", columns={"albumin": {"threshold": 3.5}})
    albumin, marker, age = found["scores"].values()
    assert [each["direction"] for each in (albumin, marker, age)] == ["low", "high", "high"]
    assert notices(found, "markers_turned") == [{"code": "markers_turned", "columns": ["albumin"]}]
    assert albumin["roc"]["auc"] == marker["roc"]["auc"]
    ill = TABLE["albumin"][TABLE["y"] == 1]
    assert (albumin["threshold"], albumin["confusion"]["tp"]) == (3.5, (ill < 3.5).sum())
    assert [cut["tp"] for cut in albumin["thresholds"]] == [
        (ill < cut["threshold"]).sum() for cut in albumin["thresholds"]
    ]
    assert albumin["youden"]["sensitivity"] == (ill < albumin["youden"]["round_threshold"]).mean()
    assert albumin["youden"]["threshold"] == pytest.approx(6 - marker["youden"]["threshold"] / 20)
    edges = albumin["distribution"]["edges"]  # the end bins also hold the few rows beyond them
    assert albumin["distribution"]["positives"] == np.histogram(ill.clip(edges[0], edges[-1]), edges)[0].tolist()


def test_a_declared_direction_or_kind_holds():
    columns = {"albumin": {"direction": "high"}, "marker": {"direction": "low"}, "forest": {"kind": "marker"}}
    found = scores_of("albumin", "marker", "forest", columns=columns)
    assert [each["roc"]["auc"] < 0.5 for each in found["scores"].values()] == [True, True, False]
    assert (found["scores"]["forest"]["calibration"], notices(found, "markers_turned")) == (None, [])
    assert "lie from 0 to 1" in refusal(TABLE, target="y", scores=["age"], columns={"age": {"kind": "probability"}})
    assert "from 0 to 1" in refusal(TABLE, target="y", scores=["forest"], columns={"forest": {"threshold": 2}})


def test_a_probability_is_never_turned():
    found = results_of(TABLE.assign(forest=1 - TABLE["forest"]), target="y", scores=["forest"])["scores"]["forest"]
    assert (found["direction"], found["roc"]["auc"] < 0.3) == ("high", True)


@pytest.mark.parametrize(
    ("names", "threshold", "expected"),
    [
        (["forest", "boosting", "albumin"], 0.2, [0.2, 0.2, None]),
        (["forest", "albumin", "age"], 3.5, [0.5, 3.5, None]),
        (["marker", "age"], 50, [None, None]),
        (["age"], 50, [50]),
        (["age"], 0.5, [None]),
    ],
)
def test_a_bare_threshold_goes_only_where_it_is_surely_meant(names, threshold, expected):
    found = scores_of(*names, threshold=threshold)
    assert [each["threshold"] for each in found["scores"].values()] == expected
    spared = [name for name, each in zip(names, expected, strict=True) if each is None]
    assert [name for each in notices(found, "threshold_not_applied") for name in each["columns"]] == spared


def test_rows_written_five_times_say_no_more_than_once():
    # The sandwich agrees with Wald's variance where the probabilities are about right, as `true` is.
    table = TABLE.assign(true=expit((logit(TABLE["boosting"]) - 0.5) * 2 / 3)).rename_axis("person").reset_index()
    options = {"target": "y", "scores": ["forest", "true"]}
    once, five = (
        {path: value for path, value in flat(found).items() if "_ci." in path and ".bins." not in path}
        for found in (results_of(table, **options), results_of(pd.concat([table] * 5), group="person", **options))
    )
    assert len(once) > 60
    for path in (path for path in once if path.endswith(".0")):
        low, high = path, path[:-1] + "1"
        slack = 1e-12 if "auc" in path or "difference" in path else (once[high] - once[low]) / 10
        assert (five[low], five[high]) == pytest.approx((once[low], once[high]), abs=slack), path


def test_frames():
    report = reportgen.analyse(TABLE, target="y", scores=["forest", "marker"])
    (pair,) = report.results.score_comparisons
    assert report.comparison().loc["forest", "marker"].to_dict() == {
        "difference": pair.difference,
        "difference_low": pair.difference_ci[0],
        "difference_high": pair.difference_ci[1],
        "delong_p_value": pair.delong_p_value,
        "holm_p_value": pair.delong_p_value,
    }
    assert report.performance().loc["marker", "auc_high"] == report.results.scores["marker"].roc.auc_ci[1]
    with pytest.raises(reportgen.ReportgenError, match="no coefficients"):
        report.coefficients()
    fitted = reportgen.analyse(TABLE, target="y", features=["marker"])
    assert fitted.coefficients().loc["marker", "z"] == fitted.results.model.coefficients["marker"].z
    assert fitted.performance().loc["model", "rows"] == len(TABLE)
    with pytest.raises(reportgen.ReportgenError, match="two score columns"):
        fitted.comparison()


def test_a_column_of_0_and_1_is_a_test_result_with_a_net_benefit_and_no_calibration():
    table = pd.DataFrame({"y": [1] * 100 + [0] * 200, "test": [1] * 80 + [0] * 20 + [1] * 20 + [0] * 180})
    results = results_of(table, target="y", scores=["test"], threshold=0.2)
    found = results["scores"]["test"]
    assert (found["kind"], found["calibration"], found["metrics"]["brier"], results["notices"]) == (
        "binary",
        None,
        None,
        [],
    )
    assert (found["metrics"]["sensitivity"], found["metrics"]["net_benefit"]) == pytest.approx(
        (0.8, (80 - 20 / 4) / 300)
    )
    # R: binom.test(20, 200) ends at 0.1502, and binom.test(80, 100) starts at 0.7082.
    assert found["verdicts"] == {"discriminates": True, "calibration": "unknown", "useful": [0.16, 0.7], "unequal": []}


def test_the_useful_range_does_not_depend_on_the_working_threshold():
    ranges = [
        scores_of("boosting", threshold=each)["scores"]["boosting"]["verdicts"]["useful"] for each in (0.5, 0.123, 0.99)
    ]
    assert ranges[0][0] < 0.3 < 0.7 < ranges[0][1]
    assert ranges[0] == ranges[1] == ranges[2]
