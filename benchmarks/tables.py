"""Seeded tables for the benchmark."""

import csv

import numpy as np
import pandas as pd
import pyreadstat
import xlwt

STATISTICAL = {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta, ".xpt": pyreadstat.write_xport}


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


def intensive_care(rows=9_105):
    """Shaped like the SUPPORT study: two factors, ten quantities, most of them bad at either end, and some gaps."""
    random = np.random.default_rng(7)
    table = pd.DataFrame(
        {
            "sex": random.choice(["female", "male"], rows),
            "ca": random.choice(["metastatic", "no", "yes"], rows, p=[0.2, 0.65, 0.15]),
        }
    )
    log_odds = -2.2 + 0.4 * (table["ca"] == "yes")
    for index, name in enumerate(["age", "meanbp", "hrt", "resp", "temp", "wblc", "sod", "crea", "alb", "bili"]):
        values = random.normal(size=rows)
        table[name] = (100 + 12 * values).round(1)
        log_odds += 0.2 * values + (0.15 * values**2 if 1 <= index <= 7 else 0)
    for name, share in {"wblc": 0.02, "crea": 0.01, "alb": 0.37, "bili": 0.29}.items():
        table.loc[random.random(rows) < share, name] = np.nan
    return with_outcome(table, log_odds, random).rename(columns={"y": "hospdead"})


def many_levels(rows, levels=100):
    """The rarest levels have a few rows, so that some are separated or missing from a fit."""
    random = np.random.default_rng(1)
    weights = np.geomspace(1, 1e-3, levels)
    level = random.choice(levels, rows, p=weights / weights.sum())
    table = pd.DataFrame({"site": [f"site {index}" for index in level], "x": random.normal(size=rows)})
    return with_outcome(table, table["x"] + random.normal(size=levels)[level], random)


def with_pure_level(rows):
    """Four rows, all positive, have a level of their own."""
    table = mixed(rows, columns=2, seed=4).astype({"region": str})
    table.loc[table.index[table["y"] == 1][:4], "region"] = "Vendée"
    return table


def cohort(rows):
    """Patients with four visits each, in 20 centres, over two years."""
    table = mixed(rows, seed=5)
    patient = table.index // 4
    return table.assign(patient_id=patient, centre=[f"centre {each % 20}" for each in patient], year=2025 + patient % 2)


def too_wide(rows, columns=600):
    return (
        pd.DataFrame(np.random.default_rng(6).normal(size=(rows, columns)))
        .add_prefix("x")
        .assign(y=np.arange(rows) % 2)
    )


def separated(rows):
    table = mixed(rows, seed=2)
    return table.assign(y=(100 * table["x0"] + table["x8"] / 10_000 > 0).astype(int))


def scores(rows, count=2):
    random = np.random.default_rng(3)
    signal = random.normal(size=rows)
    noises = dict(zip("abcdefghijkl", np.linspace(0.5, 1, count), strict=False))
    noisy = {name: 1 / (1 + np.exp(-signal - random.normal(0, noise, rows))) for name, noise in noises.items()}
    return with_outcome(pd.DataFrame(noisy), 1.5 * signal, random)


def class_list(size):
    return pd.DataFrame({"Numéro": [f"{number:08}" for number in range(size)], "Nom": "Étudiant"})


def save_xls(table, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([list(table), *table.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def save(table, path):
    """Write the table in the format that the file's name gives."""
    if path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".xlsx":
        table.to_excel(path, index=False, engine="xlsxwriter")
    elif path.suffix == ".ods":
        table.to_excel(path, index=False)
    elif path.suffix == ".xls":
        save_xls(table, path)
    elif path.suffix in STATISTICAL:
        STATISTICAL[path.suffix](table.astype({"region": str}), path)
    elif path.suffix == ".txt":  # as R's write.table
        table.round(6).to_csv(path, sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)
    elif path.name.endswith(".fr.csv"):
        french = table.rename(columns={"region": "région"})
        french.to_csv(path, index=False, float_format="%.6g", sep=";", decimal=",", encoding="cp1252")
    else:
        table.to_csv(path, index=False, float_format="%.6g", sep="\t" if path.suffix == ".tsv" else ",")
