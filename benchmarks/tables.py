"""Seeded tables for the benchmark."""

import numpy as np
import pandas as pd


def with_outcome(table, log_odds, random):
    return table.assign(y=(random.random(len(table)) < 1 / (1 + np.exp(-log_odds))).astype(int))


def mixed(rows, columns=9, seed=0):
    """Correlated numbers on scales from 0.01 to 10,000, and a text column of four levels."""
    random = np.random.default_rng(seed)
    shared = random.normal(scale=0.5, size=rows)
    table, log_odds = {}, np.full(rows, -1.0)
    for index, scale in enumerate(np.geomspace(0.01, 10_000, columns)):
        values = shared + random.normal(size=rows)
        table[f"x{index}"] = scale * values
        log_odds += random.normal(scale=1.5 / columns**0.5) * values
    region = random.integers(4, size=rows)
    table["region"] = pd.Categorical.from_codes(region, ["Bretagne", "Corse", "Occitanie", "Savoie"])
    return with_outcome(pd.DataFrame(table), log_odds + 0.3 * region, random)


def many_levels(rows, levels=100):
    """The rarest levels have a few rows, so that some are separated or missing from a fit."""
    random = np.random.default_rng(1)
    weights = np.geomspace(1, 1e-3, levels)
    level = random.choice(levels, rows, p=weights / weights.sum())
    table = pd.DataFrame({"site": [f"site {index}" for index in level], "x": random.normal(size=rows)})
    return with_outcome(table, table["x"] + random.normal(size=levels)[level], random)


def separated(rows):
    table = mixed(rows, seed=2)
    return table.assign(y=(100 * table["x0"] + table["x8"] / 10_000 > 0).astype(int))


def scores(rows):
    random = np.random.default_rng(3)
    signal = random.normal(size=rows)
    noisy = {name: 1 / (1 + np.exp(-signal - random.normal(scale=noise, size=rows))) for name, noise in NOISES}
    return with_outcome(pd.DataFrame(noisy), 1.5 * signal, random)


NOISES = (("a", 0.5), ("b", 1.0))


def class_list(size):
    return pd.DataFrame({"Numéro": [f"{number:08}" for number in range(size)], "Nom": "Étudiant"})


def save(table, path):
    """In the form that the file's name gives."""
    if path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".xlsx":
        table.to_excel(path, index=False, engine="xlsxwriter")
    elif path.name.endswith(".fr.csv"):
        french = table.rename(columns={"region": "région"})
        french.to_csv(path, index=False, float_format="%.6g", sep=";", decimal=",", encoding="cp1252")
    else:
        table.to_csv(path, index=False, float_format="%.6g", sep="\t" if path.suffix == ".tsv" else ",")
