"""The evaluation edition's statistics against glm, pROC, sandwich and splines, on generated tables."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import flat, patients, predictions, results_of, rscript

PLAIN = {"straight": True, "no_penalty": True, "sampling": "simple", "repeats": 1}
MODEL = {"features": ["age", "dose", "ward"], "columns": {"age": {"unit": 10}}} | PLAIN
SCORES = {"scores": ["forest", "boosting", "marker"]}


def with_sites(table):
    return table.assign(site=np.array(["est", "nord", "sud"])[table.index % 3], year=2025 + (table.index % 5 > 2))


def with_people(table):
    """One to four rows each, often alike and sometimes of both classes."""
    random = np.random.default_rng(0)
    repeated = table.loc[table.index.repeat(random.integers(1, 5, len(table)))].rename_axis("id").reset_index()
    return repeated.assign(y=abs(repeated["y"] - (random.random(len(repeated)) < 0.15)))


LOW_IS_BAD = predictions(400, 1).assign(marker=lambda table: 150 - table["marker"])
CASES = {
    "out of fold": (with_sites(patients(400, 1)), MODEL | {"threshold": 0.2}),
    "few events": (with_sites(patients(150, 2)), MODEL | {"threshold": 0.5}),
    "given test set": (with_sites(patients(600, 3)), MODEL | {"threshold": 0.325, "test_where": "year=2026"}),
    "groups": (with_sites(with_people(patients(200, 4))), MODEL | {"threshold": 0.4, "group": "id"}),
    "scores": (with_sites(LOW_IS_BAD), SCORES | {"threshold": 0.3}),
    "grouped scores": (with_sites(with_people(LOW_IS_BAD)), SCORES | {"threshold": 0.3, "group": "id"}),
    "few groups": (with_sites(LOW_IS_BAD.assign(id=np.arange(400) // 50)), SCORES | {"threshold": 0.3, "group": "id"}),
    "many rows": (with_sites(patients(52_000, 5)), MODEL | {"threshold": 0.5}),
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder, jobs, ours = tmp_path_factory.mktemp("r"), {}, {}
    for name, (table, options) in CASES.items():
        table.to_csv(folder / f"{name}.csv", index=False)
        ours[name] = results_of(folder / f"{name}.csv", target="y", by=["site"], **options)
        judged = ours[name].get("validation") or ours[name]["scores"]["boosting"]
        # R is told only where the curves are read.
        grid = {"curve": judged["calibration"]["curve"]["predicted"], "decision": judged["decision"]["thresholds"]}
        jobs[name] = options | {"table": str(folder / f"{name}.csv"), "grid": grid}
    (folder / "jobs.json").write_text(json.dumps(jobs))
    return ours, json.loads(rscript(Path(__file__).with_name("validation.R"), folder / "jobs.json"))


@pytest.mark.parametrize("name", CASES)
def test_every_number_is_that_of_r(both, name):
    found, expected = (flat(side[name]) for side in both)
    assert len(expected) > 120
    close = {
        path: pytest.approx(value, rel=1e-6, abs=1e-10) if not isinstance(value, str) else value
        for path, value in expected.items()
    }
    assert {path: found.get(path, "missing") for path in expected} == close
