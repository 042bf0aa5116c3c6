"""What the evaluation's panels plot, and on which axis."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from plotted import axes_of, recorded_panels
from support import predictions

import reportgen
from reportgen.analysis.metrics.confusion import Confusion

# Each score with its negatives and its positives.
WORKED = (0.125, 60, 10), (0.375, 30, 20), (0.75, 10, 30)


def drawn_for(table, **options):
    with recorded_panels() as drawn:
        reportgen.analyse(table, target="y", **options).html()
    return drawn


@cache
def worked():
    rows = [(value, y) for value, *counts in WORKED for y, count in enumerate(counts) for _ in range(count)]
    drawn = drawn_for(pd.DataFrame(rows, columns=["s", "y"]), scores=["s"], threshold=0.2)
    return {name: axes for name, (axes,) in drawn.items()}


def labels(axes):
    return axes.get_xlabel(), axes.get_ylabel()


def height_at(line, x):
    return dict(line.get_xydata())[x]


def marked(axes, shape):
    return np.concatenate([line.get_xydata() for line in axes.lines if line.get_marker() == shape])


def test_the_roc_curve_has_sensitivity_up():
    axes = worked()["roc"]
    assert labels(axes) == ("1 − spécificité", "Sensibilité")
    assert axes.keys["s"].get_xydata() == pytest.approx(np.array([(0, 0), (0.1, 0.5), (0.4, 5 / 6), (1, 1)]))
    assert marked(axes, "D") == pytest.approx(np.array([(0.4, 5 / 6)]))


def test_the_precision_recall_curve_has_precision_up():
    axes = worked()["precision_recall"]
    assert labels(axes) == ("Sensibilité", "Valeur prédictive positive")
    assert axes.keys["s"].get_xydata() == pytest.approx(np.array([(0, 0.75), (0.5, 0.75), (5 / 6, 5 / 9), (1, 0.375)]))
    assert set(axes.keys["Hasard"].get_ydata()) == {0.375}


def test_calibration_has_the_observed_share_up():
    axes = worked()["calibration"]
    assert labels(axes) == ("Probabilité prédite", "Fréquence observée")
    assert axes.keys["Tranches"].get_xydata() == pytest.approx(np.array([(0.125, 1 / 7), (0.375, 0.4), (0.75, 0.75)]))
    assert height_at(axes.keys["Lissage"], 0.4) == pytest.approx(0.4242336)  # R's glm on splines::ns
    (band,) = axes.collections
    low, high = sorted({y for x, y in band.get_paths()[0].vertices if x == 0.4})
    assert (low, high) == pytest.approx((0.2946855, 0.5651032))


def test_the_decision_curve_stands_against_treating_everyone_and_no_one():
    axes = worked()["decision"]
    assert labels(axes) == ("Seuil", "Bénéfice net")
    assert height_at(axes.keys["s"], 0.2) == pytest.approx((50 - 40 / 4) / 160)
    assert height_at(axes.keys["Tout traiter"], 0.2) == pytest.approx((60 - 100 / 4) / 160)
    assert set(axes.keys["Ne rien traiter"].get_ydata()) == {0}
    assert set(axes.keys["Seuil de 0,2"].get_xdata()) == {0.2}


def test_each_rate_follows_the_threshold():
    axes = worked()["tradeoff"]
    rates = [height_at(axes.keys[name], 0.2) for name in ("Sensibilité", "Spécificité", "Valeur prédictive positive")]
    assert axes.get_xlabel() == "Seuil"
    assert rates == pytest.approx([5 / 6, 0.6, 5 / 9])


def test_the_distribution_has_positives_up_and_equal_areas():
    axes = worked()["distribution"]
    for name, shares in (("y = 1", [1 / 6, 1 / 3, 1 / 2]), ("y = 0", [-0.6, -0.3, -0.1])):
        heights, edges, _ = axes.keys[name].get_data()
        areas = heights * np.diff(edges)
        assert areas[np.searchsorted(edges, [0.125, 0.375, 0.75]) - 1] == pytest.approx(shares)


def test_the_confusion_matrix_has_predictions_in_rows():
    axes = axes_of("confusion", Confusion(tn=1, fp=2, fn=3, tp=4), ["non", "oui"])
    assert labels(axes) == ("Classe réelle", "Classe prédite")
    across, down = ([label.get_text() for label in each] for each in (axes.get_xticklabels(), axes.get_yticklabels()))
    cells = {}
    for text in axes.texts:
        x, y = map(round, text.get_position())
        cells.setdefault((across[x], down[y]), []).append(text.get_text())
    assert cells == {
        ("non", "non"): ["1", "vrais négatifs"],
        ("non", "oui"): ["2", "faux positifs"],
        ("oui", "non"): ["3", "faux négatifs"],
        ("oui", "oui"): ["4", "vrais positifs"],
    }


def test_a_score_keeps_its_colour_even_after_a_marker():
    names = ["marker", "forest", "boosting"]
    report = reportgen.analyse(predictions(), target="y", scores=names)
    with recorded_panels() as drawn:
        html = report.html()
    (rocs,), (decision,) = drawn["roc"], drawn["decision"]
    areas = {name: f"{report.results.scores[name].roc.auc:.3f}".replace(".", ",") for name in names}
    lines = {name: rocs.keys[f"{name} (AUC = {areas[name]})"] for name in names}
    colours = {name: line.get_color() for name, line in lines.items()}
    assert len(set(colours.values())) == 3
    assert labels(rocs) == ("1 − spécificité", "Sensibilité")
    for name in names:
        curve = report.results.scores[name].roc
        assert np.trapezoid(*lines[name].get_data()[::-1]) == pytest.approx(curve.auc, abs=0.01)
        assert set(re.findall(rf'(#\w+)\)?"></span>{name}<', html)) == {colours[name]}
    for name, calibration in zip(names[1:], drawn["calibration"], strict=True):
        assert calibration.get_title() == name
        assert calibration.lines[1].get_color() == decision.keys[name].get_color() == colours[name]


def test_axes_fit_the_scores_of_a_rare_outcome():
    random = np.random.default_rng(0)
    risks = np.exp(random.normal(-6.3, 1, 30_000)).clip(max=0.9)
    risks[0] = 0.9
    drawn = drawn_for(pd.DataFrame({"s": risks, "y": random.random(len(risks)) < risks}), scores=["s"])
    assert drawn["calibration"][0].get_xlim()[1] < 0.1
    assert drawn["distribution"][0].get_xlim()[1] < 0.03
    assert drawn["precision_recall"][0].get_ylim()[1] < 0.2
    assert drawn["decision"][0].get_ylim()[1] < 0.004
    assert drawn["decision"][0].get_xscale() == drawn["tradeoff"][0].get_xscale() == "log"
