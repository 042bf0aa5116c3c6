"""The thresholds that an evaluation speaks from, on counts worked by hand."""

from types import SimpleNamespace

import pytest

from reportgen.analysis.evaluation import Cut
from reportgen.analysis.findings.thresholds import Costs, costs_at, cuts_to_show, missed_class
from reportgen.analysis.metrics.confusion import Confusion


@pytest.mark.parametrize(
    ("threshold", "costs"),
    [
        (0, None),
        (0.2, Costs("miss", 4, is_exact=True)),
        (0.5, Costs("neither", 1, is_exact=True)),
        (0.7, Costs("false_alarm", 2.33, is_exact=False)),
        (1, None),
    ],
)
def test_the_costs_that_a_threshold_implies(threshold, costs):
    assert costs_at(threshold) == costs


def missed(counts, other_threshold=0.1):
    other = None if other_threshold is None else SimpleNamespace(threshold=other_threshold)
    return missed_class(SimpleNamespace(confusion=counts, threshold=0.5, at_prevalence=other))


@pytest.mark.parametrize(
    ("minority", "recognised", "is_neglected"),
    [(190, 94, True), (190, 95, False), (200, 99, False), (490, 97, True), (490, 98, False), (500, 0, False)],
)
def test_a_minority_of_1000_rows_is_neglected_if_rare_and_mostly_missed_or_nearly_all_missed(
    minority, recognised, is_neglected
):
    positives = Confusion(tn=1000 - minority, fp=0, fn=minority - recognised, tp=recognised)
    negatives = Confusion(tn=recognised, fp=minority - recognised, fn=0, tp=1000 - minority)
    assert (missed(positives), missed(negatives)) == (("positives", "negatives") if is_neglected else (None, None))


@pytest.mark.parametrize("other_threshold", [None, 0, 0.5, 1])
def test_the_default_is_kept_where_no_other_threshold_sorts_the_rows(other_threshold):
    assert missed(Confusion(tn=90, fp=0, fn=10, tp=0), other_threshold) is None


def shown(stored, wanted=()):
    """From each threshold with its false and true positives, of 100 rows in each class."""
    cuts = [Cut(100 - fp, fp, 100 - tp, tp, threshold) for threshold, fp, tp in stored]
    return [cut.threshold for cut in cuts_to_show(cuts, wanted)]


def test_the_table_keeps_the_wanted_thresholds_and_the_roundest_between():
    stored = [(0.13, 30, 95), (0.3, 25, 95), (0.37, 10, 60), (0.4, 10, 58), (0.7, 0, 25), (0.5, 5, 25), (0.9, 0, 5)]
    assert shown(stored, [0.37]) == [0.3, 0.37, 0.5]


@pytest.mark.parametrize("roundest", [0.1, 0.2, 0.5])
def test_one_two_and_five_are_the_roundest_digits(roundest):
    assert shown([(0.03, 5, 25), (0.055, 5, 25), (roundest, 5, 25)]) == [roundest]


def test_the_table_follows_the_whole_roc_curve_but_its_two_ends():
    # The sums of both rates are 2, 1.5, 1.25, 1, 0.5, 0.25 and 0.
    stored = [(0, 100, 100), (0.1, 50, 100), (0.2, 50, 75), (0.3, 25, 75), (0.4, 25, 25), (0.6, 25, 0), (1, 0, 0)]
    assert shown(stored) == [0.1, 0.2, 0.3, 0.4, 0.6]
