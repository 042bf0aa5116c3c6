"""glm, caret, pROC and MASS, run on generated tables."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import flat, patients, predictions, results_of, rscript

from reportgen.analysis.sampling.rsample import Sampler

DEFAULTS = {"seed": 1234, "split": 0.8, "threshold": 0.5, "folds": 10, "sampling": "simple"}
CASES = {
    "plain": (patients(), {}),
    "other settings": (patients(501, 1), {"seed": -42, "split": 0.5, "threshold": 0.3, "folds": 3}),
    "stratified": (patients(257, 2), {"sampling": "stratified", "split": 0.7, "folds": 7, "seed": 2**31 - 1}),
    "ties": (patients(400, 3).drop(columns="age"), {"threshold": 0.41}),
    "missing values": (patients(300, 4).assign(age=lambda t: t["age"].where(t.index % 11 > 0)), {}),
    "one-class folds": (patients(120, 5), {"folds": 40, "split": 0.6}),
    "a class smaller than k": (patients(90, 6), {"folds": 45, "sampling": "stratified", "split": 0.6}),
    "large enough for threads": (patients(70_000, 7), {"folds": 3, "split": 0.99}),
    "scores": (predictions(), {"scores": ["forest", "boosting", "marker"]}),
}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    jobs = {name: DEFAULTS | options | {"table": str(folder / f"{name}.csv")} for name, (_, options) in CASES.items()}
    for name, (table, _) in CASES.items():
        table.to_csv(jobs[name]["table"], index=False)
    (folder / "jobs.json").write_text(json.dumps(jobs))
    answers = json.loads(rscript(Path(__file__).with_name("reference.R"), folder / "jobs.json"))
    return {name: (job["table"], answers[name]) for name, job in jobs.items()}


@pytest.mark.parametrize("name", CASES)
def test_every_number_is_that_of_r(jobs, name):
    table, answer = jobs[name]
    options = CASES[name][1] | ({} if "scores" in CASES[name][1] else {"edition": "lab", "seeds": 0})
    expected, found = flat(answer), flat(results_of(table, target="y", **options))
    assert len(expected) > 80
    close = {
        path: pytest.approx(value, rel=1e-6) if isinstance(value, float) else value for path, value in expected.items()
    }
    assert {path: found.get(path, "missing") for path in expected} == close


def test_long_streams_of_draws_are_those_of_r():
    sizes = [1, 2, 3, 32768, 32769, 65537, 200_000]
    code = f"set.seed(99); for (n in c({str(sizes)[1:-1]})) cat(sum(as.numeric(sample(n)) * (1:n %% 97)), '')"
    sampler = Sampler(99)
    found = [(sampler.sample(size) + 1) @ (np.arange(1, size + 1) % 97) for size in sizes]
    assert found == list(map(float, rscript("-e", f"options(digits = 20); {code}").split()))
