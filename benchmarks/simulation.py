"""How far the headline AUC falls from the truth, beside one holdout's. Usage: python benchmarks/simulation.py"""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import reportgen

POPULATION = 100_000
# Rows, terms, the standard deviation of the true log-odds, and the intercept.
SETTINGS = [(250, 8, 1.2, -0.5), (250, 3, 0.6, -0.5), (250, 8, 0.0, -0.5), (500, 10, 1.2, -0.5), (2000, 10, 1.0, -4.3)]


def draw(random, rows, terms, signal, intercept):
    x = random.normal(size=(rows, terms))
    return x, random.logistic(size=rows) < intercept + x.sum(axis=1) * signal / terms**0.5


def simulate(rows, terms, signal, intercept, tables, population=POPULATION):
    """The truth is the AUC, on new rows, of the model that each report shows."""
    random = np.random.default_rng(0)
    new_x, new_y = draw(random, population, terms, signal, intercept)
    records = []
    for _ in range(tables):
        x, y = draw(random, rows, terms, signal, intercept)
        results = reportgen.analyse(pd.DataFrame(x).add_prefix("x").assign(y=y), target="y").results
        _, *slopes = (each.estimate for each in results.model.coefficients.values())
        true, (low, high) = roc_auc_score(new_y, new_x @ slopes), results.validation.roc.auc_ci
        records.append(
            (true, results.validation.roc.auc - true, (results.holdout.roc.auc or np.nan) - true, low <= true <= high)
        )
    true, headline, holdout, covered = np.array(records).T
    return true.mean(), np.nanmean(holdout**2) ** 0.5, np.mean(headline**2) ** 0.5, covered.mean()


if __name__ == "__main__":
    print("| Rows | Terms | True AUC | Error, one holdout | Error, out of fold | Ratio | The interval covers |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for setting in SETTINGS:
        true, holdout, headline, covered = simulate(*setting, tables=400)
        cells = f"{true:.2f} | {holdout:.3f} | {headline:.3f} | {headline / holdout:.2f} | {100 * covered:.0f} %"
        print(f"| {setting[0]:,} | {setting[1]} | {cells} |", flush=True)
