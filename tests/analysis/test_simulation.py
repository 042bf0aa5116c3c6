import runpy

from support import ROOT


def test_the_headline_errs_far_less_than_one_holdout():
    simulate = runpy.run_path(ROOT / "benchmarks" / "simulation.py")["simulate"]
    _, holdout, headline, covered = simulate(250, 8, 1.2, -0.5, tables=60, population=20_000)
    assert headline <= 0.65 * holdout
    assert covered >= 0.85
