"""Each conclusion, from values worked by hand."""

from types import SimpleNamespace

import pytest

from reportgen.analysis.findings import verdicts
from reportgen.analysis.findings.warnings import lacks_benefit
from reportgen.analysis.metrics.calibration import CalibrationCurve
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.curves import DecisionCurve, Roc
from reportgen.analysis.metrics.summary import metrics_of
from reportgen.analysis.models.logistic import Coefficient


@pytest.mark.parametrize(
    ("auc", "interval", "unseen", "out_of_fold"),
    [
        (None, None, "undefined", "undefined"),
        (0.8, None, "unknown", "unknown"),
        (1, (1, 1), "perfect", "perfect"),
        (0, (0, 0), "inverse", "not_shown"),
        (0.6, (0.501, 0.7), "better", "better"),
        (0.6, (0.5, 0.7), "not_shown", "not_shown"),
        (0.4, (0.3, 0.5), "not_shown", "not_shown"),
        (0.4, (0.3, 0.499), "backwards", "not_shown"),
    ],
)
def test_against_chance(auc, interval, unseen, out_of_fold):
    roc = Roc(auc, interval, [], [])
    assert (verdicts.against_chance(roc), verdicts.against_chance(roc, True)) == (unseen, out_of_fold)
    assert verdicts.is_informative(roc) == (unseen in ("perfect", "inverse", "better", "backwards"))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((50, 10, 5, 35), "better"),
        ((55, 5, 33, 7), "not_shown"),
        ((60, 0, 40, 0), "no_gain"),
        ((0, 6, 4, 0), "no_gain"),
    ],
)
def test_against_the_majority(counts, expected):
    assert verdicts.against_majority(metrics_of(Confusion(*counts))) == expected


def calibration(slope=(1, 0.9, 1.1), intercept=(0, -0.1, 0.1), band=None):
    return SimpleNamespace(
        slope=slope and slope[0],
        slope_ci=(slope and slope[1:]) or None,
        intercept=intercept and intercept[0],
        intercept_ci=(intercept and intercept[1:]) or None,
        curve=band and CalibrationCurve(3, [0.1, 0.5], [0.1, sum(band) / 2], [0.05, band[0]], [0.15, band[1]]),
    )


@pytest.mark.parametrize(
    ("slope", "expected"),
    [
        (None, "unknown"),
        ((0.7,), "unknown"),
        ((0.9, 0.8, 1), "consistent"),
        ((1.2, 1, 1.5), "consistent"),
        ((0.9, 2 / 3, 1.2), "consistent"),
        ((0.85, 0.66, 1.04), "imprecise"),
        ((1.2, 0.9, 1.51), "imprecise"),
        ((0.91, 0.89, 0.93), "slight"),
        ((1.09, 1.07, 1.11), "slight"),
        ((0.89, 0.79, 0.99), "too_extreme"),
        ((-0.2, -0.4, 0), "too_extreme"),
        ((1.11, 1.01, 1.21), "too_timid"),
        ((-1, -1.5, -0.01), "backwards"),
    ],
)
def test_the_slope(slope, expected):
    assert verdicts.slope_verdict(calibration(slope)) == expected
    assert verdicts.slope_verdict(calibration(slope), True) == expected.replace("backwards", "too_extreme")


@pytest.mark.parametrize(
    ("intercept", "expected"),
    [
        (None, "unknown"),
        ((0.7,), "unknown"),
        ((-0.25, -0.5, 0), "consistent"),
        ((0.2, 0, 0.4), "consistent"),
        ((0.2, -0.11, 0.51), "imprecise"),
        ((-0.2, -0.51, 0.11), "imprecise"),
        ((-0.1, -0.12, -0.08), "slight"),
        ((-0.11, -0.2, -0.02), "too_high"),
        ((0.11, 0.02, 0.2), "too_low"),
    ],
)
def test_the_level(intercept, expected):
    assert verdicts.level_verdict(calibration(intercept=intercept)) == expected
    assert verdicts.level_verdict(calibration(intercept=intercept), out_of_fold=True) == "no_evidence"


def test_calibration_faults():
    faults = verdicts.calibration_faults
    assert faults(calibration()) == faults(calibration(band=(0.54, 0.7))) == faults(calibration(band=(0.3, 0.46))) == []
    assert faults(calibration(band=(0.56, 0.7))) == faults(calibration(band=(0.3, 0.44))) == ["bent"]
    both = calibration((0.5, 0.4, 0.6), (1, 0.8, 1.2), band=(0.6, 0.7))
    assert (faults(both), faults(both, out_of_fold=True)) == (["too_extreme", "too_low"], ["too_extreme"])
    backwards = calibration((-1, -1.2, -0.8))
    assert (faults(backwards), faults(backwards, out_of_fold=True)) == (["backwards"], ["too_extreme"])


@pytest.mark.parametrize(
    ("ours", "everyone", "expected"),
    [
        (0.2, 0.19, "better"),
        (0.01, -0.3, "better"),
        (0.1 + 0.2, 0.3, "everyone_as_good"),
        (0, -0.3, "no_one_as_good"),
        (-0.1, -0.3, "no_one_as_good"),
        (0, 0, "no_one_as_good"),
        (None, 0.1, "unknown"),
        (0.1, None, "unknown"),
    ],
)
def test_the_benefit_at_one_threshold(ours, everyone, expected):
    assert verdicts.benefit_verdict(ours, everyone) == expected


THRESHOLDS, EVERYONE = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], [0.3, 0.2, 0.1, 0, -0.2, -0.5, -1]


def decided(ours, threshold=0.5, roc=(0.8, (0.7, 0.9))):
    at = THRESHOLDS.index(threshold)
    return SimpleNamespace(
        threshold=threshold,
        roc=Roc(*roc, [], []),
        decision=DecisionCurve(THRESHOLDS, ours, EVERYONE),
        metrics=SimpleNamespace(net_benefit=ours[at], net_benefit_all=EVERYONE[at]),
    )


def test_useful_thresholds_are_the_run_round_the_greatest_gain():
    useful = verdicts.useful_thresholds
    assert useful(decided([0.31, 0.2, 0.15, 0.1, 0.05, 0, 0.01])) == (0.3, 0.5)
    assert useful(decided([0.31, 0.25, 0.2, 0.15, 0.1, 0.05, 0.01])) == (0.1, 0.7)
    assert useful(decided([0.3, 0.2, 0.1, 0, 0, 0, 0])) is None
    assert useful(decided([0.31, 0.25, 0.2, 0.15, 0.1, 0.05, 0.01], roc=(0.55, (0.45, 0.65)))) is None
    assert useful(decided([0.4] * 7, roc=(1, (1, 1)))) == (0.1, 0.7)
    assert useful(SimpleNamespace(decision=None)) is None


def test_only_a_chosen_threshold_is_condemned():
    ours = [0.3, 0.25, 0.15, 0, 0, 0, 0]
    assert [lacks_benefit(decided(ours, each)) for each in (0.1, 0.2, 0.4, 0.5)] == [True, False, True, False]
    assert lacks_benefit(decided(ours, 0.2, roc=(0.55, (0.45, 0.65))))
    assert not lacks_benefit(decided(ours, 0.2, roc=(None, None)))


def test_effects():
    found = verdicts.effects_of(
        {
            "(Intercept)": Coefficient(3, p_value=0.001),
            "separated": Coefficient(),
            "untested": Coefficient(2),
            "up": Coefficient(0.2, p_value=0.049),
            "down": Coefficient(-0.2, p_value=0.01),
            "doubtful": Coefficient(5, p_value=0.05),
        }
    )
    assert found == verdicts.Effects(raising=["up"], lowering=["down"], not_shown=["doubtful"])


def test_the_ends_of_the_useful_thresholds_claim_two_digits_at_most():
    def useful(*thresholds):
        curve = DecisionCurve(list(thresholds), [0.1] * len(thresholds), [0] * len(thresholds))
        return verdicts.useful_thresholds(SimpleNamespace(roc=Roc(0.8, (0.7, 0.9), [], []), decision=curve))

    assert useful(0.00123, 0.0013, 0.5, 0.9987, 0.99877) == (0.0013, 0.9987)
    assert useful(0.123, 0.124) == (0.123, 0.124)
