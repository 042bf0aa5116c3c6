"""What the lab's panels plot, and on which axis."""

import numpy as np
import pytest
from plotted import axes_of, recorded_panels

import reportgen
from reportgen.analysis.lesson import Cloud, Projections
from reportgen.analysis.models.fisher import Axis


@pytest.fixture(scope="module")
def report():
    return reportgen.analyse()


@pytest.fixture(scope="module")
def drawn(report):
    with recorded_panels() as panels:
        report.html()
    return panels


def ends(axes, line):
    """In the data's units."""
    return axes.viewLim.min + line.get_xydata() * axes.viewLim.size


def slope(axes, name):
    run, rise = np.diff(ends(axes, axes.keys[name]), axis=0)[0]
    return rise / run


@pytest.mark.parametrize(("panel", "threshold"), [(0, 0.5), (1, 0.3)])
def test_the_boundary_is_where_the_probability_is_the_threshold(report, drawn, panel, threshold):
    axes = drawn["boundary"][panel]
    intercept, *weights = (each.estimate for each in report.results.holdout.coefficients.values())

    def probabilities(points):
        return 1 / (1 + np.exp(-intercept - points @ weights))

    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Tarif", "Famille à bord")
    line = next(line for line in axes.lines if line.get_transform() is axes.transAxes)
    assert probabilities(ends(axes, line)) == pytest.approx([threshold] * 2)
    middle_of_zone = axes.viewLim.min + axes.keys["Prédit positif"].get_xy()[:4].mean(axis=0) * axes.viewLim.size
    assert probabilities(middle_of_zone) > threshold


def test_fishers_axis_leans_towards_the_fare(drawn):
    axes = drawn["two_axes"][1]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Tarif (écarts-types)", "Famille à bord (écarts-types)")
    assert axes.get_aspect() == 1
    assert slope(axes, "Axe de Fisher") == pytest.approx(-0.261 / 0.965, abs=1e-3)
    assert slope(axes, "Axe de l’ACP") == pytest.approx(0, abs=1e-3)


def test_the_simulated_axes_run_along_and_across_the_clouds(drawn):
    axes = drawn["two_axes"][0]
    assert slope(axes, "Axe de l’ACP") == pytest.approx(0.6 / 0.8, abs=0.15)
    assert slope(axes, "Axe de Fisher") == pytest.approx(-0.8 / 0.6, abs=0.15)


def test_both_classes_get_the_same_dots_in_standard_units():
    cloud = Cloud(("a", "b"), (10, 1), (5, 0.5), x=[0, 20], y=[0, 3], negatives=[1, 0], positives=[0, 1], outliers=0)
    axes = axes_of("two_axes", Projections(Axis(), Axis(), None, None, cloud), ["non", "oui"], "ab", standardised=True)
    negative, positive = (line for line in axes.lines[:6] if len(line.get_xdata()))
    assert negative.get_xydata()[0] == pytest.approx([-2, -2], abs=0.1)
    assert positive.get_xydata()[0] == pytest.approx([2, 4], abs=0.1)
    assert (negative.get_color(), positive.get_color()) == (axes.keys["non"].get_color(), axes.keys["oui"].get_color())
    assert negative.get_linewidth() == positive.get_linewidth()


def test_each_fold_shows_the_model_and_the_majority_rule(report, drawn):
    axes, validation = drawn["folds"][0], report.results.cross_validation
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Pli", "Exactitude")
    assert axes.keys["Modèle"].get_xydata().T.tolist() == [list(range(1, 11)), validation.fold_accuracy]
    assert axes.keys["Règle majoritaire"].get_ydata().tolist() == validation.fold_majority_accuracy


def test_no_line_joins_the_seeds(report, drawn):
    axes, study = drawn["seeds"][0], report.results.seed_study
    rows = [label.get_text() for label in axes.get_yticklabels()]
    strips = {rows[round(line.get_ydata().mean())]: line for line in axes.lines[:2]}
    assert axes.get_xlabel() == "Exactitude"
    assert strips["Holdout"].get_xdata().tolist() == study.holdout.accuracy
    assert strips["Validation croisée"].get_xdata().tolist() == study.cross_validation.accuracy
    assert {line.get_linestyle() for line in strips.values()} == {"None"}


def test_the_statement_draws_only_the_variables_and_the_simulation():
    with recorded_panels() as drawn:
        reportgen.analyse(edition="statement", seeds=0).html()
    assert {name: [axes.get_xlabel() for axes in panels] for name, panels in drawn.items()} == {
        "histogram": ["Tarif", "Famille à bord", *["Coordonnée sur l’axe (centrée)"] * 2],
        "two_axes": ["Première variable"],
    }
