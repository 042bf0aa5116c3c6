"""The lab's conclusions by name, on either side of each limit. test_lab_findings.py has their sentences."""

from types import SimpleNamespace

import pytest

from reportgen.analysis.crossval import Estimates, SeedStudy, Spread
from reportgen.analysis.findings import lab
from reportgen.analysis.metrics.confusion import Confusion


@pytest.mark.parametrize(
    ("before", "after", "move"),
    [(0.5, 0.501, "rises"), (0.5, 0.499, "falls"), (0.5, 0.5004, "stays"), (None, 0.5, None), (0.5, None, None)],
)
def test_a_rate_moves_only_if_its_three_decimals_do(before, after, move):
    assert lab.move(before, after) == move


@pytest.mark.parametrize(("negatives", "side"), [(4, "positive"), (5, "neither"), (6, "negative")])
def test_the_class_with_the_larger_count_or_rate(negatives, side):
    assert lab.larger(negatives, 5) == side
    assert lab.larger(negatives / 10 + 1e-4, 0.5) == side  # Rates that print alike are equal.


@pytest.mark.parametrize(
    ("counts", "flatters"), [((54, 6, 18, 22), True), ((54, 6, 14, 26), False), ((9, 1, 0, 0), False)]
)
def test_accuracy_flatters_three_points_above_balanced_accuracy(counts, flatters):
    """0.76 against 0.725, then 0.8 against 0.775."""
    assert lab.accuracy_flatters(Confusion(*counts)) == flatters


@pytest.mark.parametrize(
    ("fp", "tp", "lowering"),
    [(40, 40, "flags_nearly_all"), (40, 39, "flags_more"), (40, 45, "flags_nearly_all"), (40, 46, "flags_more")],
)
def test_a_rule_sorts_nothing_if_it_flags_four_rows_in_five_as_chance_would(fp, tp, lowering):
    assert lab.lowering(Confusion(45, 5, 40, 10), Confusion(50 - fp, fp, 50 - tp, tp)) == lowering


def test_the_folds_won():
    validations = (SimpleNamespace(folds_above_majority=wins, fold_accuracy=[0.7] * 3) for wins in range(4))
    assert list(map(lab.fold_wins, validations)) == ["never", "sometimes", "sometimes", "always"]


@pytest.mark.parametrize(
    ("holdout", "crossed", "first"),
    [(0.02, 0.01, ["cross_validation"]), (0.02, 0.02, ["holdout"]), (None, 0.01, []), (0.02, None, [])],
)
def test_cross_validation_is_steadier_only_with_a_smaller_spread(holdout, crossed, first):
    study = SeedStudy(*(Estimates([], Spread(2, 0.65, sd, 0.6, 0.7)) for sd in (holdout, crossed)))
    assert lab.steadier_estimates(study)[:1] == first


@pytest.mark.parametrize(
    ("fisher", "pca", "advantage"), [(5, 4, "clear"), (4.9, 4, "slight"), (None, 4, None), (5, None, None)]
)
def test_fishers_advantage_is_clear_from_a_quarter_up(fisher, pca, advantage):
    axes = (SimpleNamespace(direction={"a": 0.6, "b": 0.8}, criterion=criterion) for criterion in (fisher, pca))
    assert lab.fisher_advantage(*axes) == advantage


@pytest.mark.parametrize(
    ("estimate", "p_value", "signs"),
    [
        (2, 0.049, ["positive"]),
        (-2, 0.049, ["negative"]),
        (2, 0.051, ["not_shown"]),
        (-2, 0.05003, ["not_shown", "negative"]),
        (None, None, []),
    ],
)
def test_a_sign_is_marked_by_walds_test_and_either_way_on_the_limit(estimate, p_value, signs):
    assert lab.defensible_signs(SimpleNamespace(estimate=estimate, p_value=p_value)) == signs


@pytest.mark.parametrize(
    ("seeds", "ratio", "steadier"),
    [
        (20, 2.2, ["cross_validation"]),
        (20, 2.0, ["cross_validation", "holdout"]),
        (20, 1 / 2.2, ["holdout"]),
        (5, 5, ["cross_validation", "holdout"]),
        (5, 8, ["cross_validation"]),
        (2, 100, ["cross_validation", "holdout"]),
    ],
)
def test_one_estimate_is_the_steadier_only_where_other_draws_would_agree(seeds, ratio, steadier):
    """In R, sqrt(qf(0.999, n - 1, n - 1)) is 2.12 for 20 seeds, 7.31 for 5 and 637 for 2."""
    study = SeedStudy(Estimates([], Spread(seeds, sd=0.01 * ratio)), Estimates([], Spread(seeds, sd=0.01)))
    assert lab.steadier_estimates(study) == steadier
