"""The panels of a fitted model."""

from types import SimpleNamespace

import numpy as np
from plotted import WORDS, axes_of

from reportgen.analysis.models.final import Effect
from reportgen.render.figures import panels
from reportgen.render.figures.drawing import parse_svg

# Neither the terms, nor their labels, nor their ratios are in order, whichever way they are sorted.
EFFECTS = {
    "weight": Effect(10, 2, (1.5, 3)),
    "age": Effect(1, 0.5, (0.2, 0.9)),
    "zone=b": Effect(1, 4, (2, 8)),
    "sex=m": Effect(1, 1.2, (0.8, 1.8)),
}
LABELS = {"weight": "Poids", "age": "Durée", "zone=b": "Lieu = b", "sex=m": "Sexe = m"}


def read_forest(*args):
    """Give the axes, and from top to bottom the name, the point and the interval that share a height."""
    axes = axes_of("odds_ratios", *args)
    points = {y: x for line in axes.lines if line.get_marker() == "s" for x, y in line.get_xydata()}
    intervals = {low[1]: (low[0], high[0]) for low, high in axes.collections[0].get_segments()}
    names = {y: label.get_text() for y, label in zip(axes.get_yticks(), axes.get_yticklabels(), strict=True)}
    from_the_top = sorted(names, reverse=not axes.yaxis_inverted())
    return axes, [(names[y], points[y], intervals[y]) for y in from_the_top]


def test_each_odds_ratio_lies_beside_its_own_name():
    axes, rows = read_forest(list(EFFECTS), EFFECTS, LABELS)
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "Rapport de cotes")
    assert rows == [
        ("Poids (+10)", 2, (1.5, 3)),
        ("Durée", 0.5, (0.2, 0.9)),
        ("Lieu = b", 4, (2, 8)),
        ("Sexe = m", 1.2, (0.8, 1.8)),
    ]


def test_one_huge_interval_ends_in_arrows_and_leaves_room_for_the_others():
    effects = EFFECTS | {"rare": Effect(1, 3, (1e-9, 9e9))}
    axes, rows = read_forest(list(effects), effects, LABELS | {"rare": "Rare"})
    left, right = axes.get_xlim()
    assert 1 / 2000 < left < 0.2 and 8 < right < 2000
    assert rows[-1] == ("Rare", 3, (left, right))
    arrows = {line.get_marker(): line.get_xydata().tolist() for line in axes.lines if line.get_marker() in "<>"}
    assert arrows == {"<": [[left, axes.get_yticks()[-1]]], ">": [[right, axes.get_yticks()[-1]]]}


def test_long_names_wrap_whole_and_do_not_overlap():
    names = [f"pression_arterielle_{kind}_a_l_admission" for kind in ("systolique", "diastolique", "moyenne")]
    effects = dict(zip(names, list(EFFECTS.values())[1:], strict=True))
    svg = panels.draw("odds_ratios", WORDS, names, effects, {name: name for name in names}).svg
    lines = [text for text in parse_svg(svg).iter("text") if "text-anchor: end" in text.get("style")]
    assert "".join(line.text for line in lines) == "".join(names)
    assert len(lines) == 6
    assert np.diff([float(line.get("y")) for line in lines]).min() > 9


def test_a_curve_is_drawn_against_its_median_and_a_wide_band_does_not_flatten_it():
    rows = [(20, 0.5, (1e-6, 1e5)), (50, 1, (1, 1)), (80, 4, (2, 8))]
    points = [SimpleNamespace(value=value, odds_ratio=ratio, odds_ratio_ci=bounds) for value, ratio, bounds in rows]
    axes = axes_of("odds_curve", "Âge", SimpleNamespace(median=50, points=points))
    assert (axes.get_title(), axes.get_yscale(), axes.get_xlim()) == ("Âge", "log", (20, 80))
    assert [line.get_xydata().tolist() for line in axes.lines[1:3]] == [[[20, 0.5], [50, 1], [80, 4]], [[50, 1]]]
    assert {tuple(corner) for corner in axes.collections[0].get_paths()[0].vertices} >= {(80, 2), (80, 8)}
    assert 0.1 < axes.get_ylim()[0] < 0.5 and 8 < axes.get_ylim()[1] < 15
