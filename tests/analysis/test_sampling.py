import numpy as np
import pandas as pd
import pytest
from support import patients, refusal, results_of

import reportgen
from reportgen.analysis.sampling.partition import simple
from reportgen.analysis.sampling.rsample import Sampler


@pytest.mark.parametrize(
    ("seed", "size", "count", "from_r"),
    [
        (1234, 876, 701, [284, 848, 101, 623, 645, 400, 98, 103]),
        (-7, 100_000, 5, [12885, 75529, 22569, 52507, 93169]),
    ],
)
def test_draws_are_those_of_r(seed, size, count, from_r):
    assert (Sampler(seed).sample(size, count) + 1).tolist()[: len(from_r)] == from_r


def test_folds_are_those_of_r():
    assert (simple(876, 1234, 0.8, 10).fold[:12] + 1).tolist() == [4, 8, 1, 3, 5, 10, 8, 3, 6, 2, 6, 9]


def test_half_a_row_rounds_to_even_as_in_r():
    assert simple(876, 1, 0.375, 10).train.sum() == 328


@pytest.mark.parametrize("sampling", ["simple", "stratified"])
def test_a_group_stays_on_one_side_and_in_one_fold(sampling):
    table = patients().assign(home=np.random.default_rng(1).integers(70, size=300))
    reportgen.analyse(table, target="y", group="home", sampling=sampling, edition="statement").save(".", ["html"])
    drawn = pd.read_csv("donnees.csv")
    assert "home" not in drawn
    assert (drawn[["partie", "pli"]].groupby(table["home"]).nunique() == 1).all(axis=None)
    assert drawn["pli"].nunique() == 10
    assert 0.7 < (drawn["partie"] == "apprentissage").mean() < 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 31}, "--folds must be from 2 to 30"),
        ({"folds": 1}, "--folds must be from 2 to 30"),
        ({"split": 0.99}, "--split 0.99 leaves the test set empty. Lower it."),
        ({"split": 0.01}, "leaves the training set empty"),
        ({"seed": 2**31}, "--seed must be a whole number from -2147483647 to 2147483647"),
        ({"split": 0.03}, "Try --sampling stratified"),
    ],
)
def test_an_impossible_draw_names_the_option(options, message):
    assert message in refusal(patients(30), target="y", edition="lab", **options)


def test_the_study_of_seeds_repeats_whole_builds():
    table = patients()
    study = results_of(table, target="y", edition="lab", seeds=3)["seed_study"]
    builds = [results_of(table, target="y", edition="lab", seed=seed, seeds=0) for seed in (1, 2, 3)]
    assert study["holdout"]["accuracy"] == [build["holdout"]["metrics"]["accuracy"] for build in builds]
    assert study["cross_validation"]["accuracy"] == [build["cross_validation"]["accuracy"] for build in builds]


def test_a_long_permutation_and_the_next_draw_are_those_of_r():
    # set.seed(7); a <- sample(200000); b <- sample(50, 3)
    sampler = Sampler(7)
    a, b = sampler.sample(200_000) + 1, sampler.sample(50, 3) + 1
    found = [*a[[0, 16_384, 99_999, 199_998, 199_999]], *b, a @ (np.arange(1, 200_001) % 7)]
    assert found == [91603, 171315, 172501, 16551, 17272, 27, 39, 26, 59968272387]
