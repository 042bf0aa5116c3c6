"""The default model beside R's glm and two kinds of boosting, on the same folds of public tables."""

import subprocess

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from timing import heading, row

import reportgen

MODELS = ("Default", "No penalty", "Boosting", "CatBoost")
SMALL = 500


def out_of_fold(make_model, x, y, folds):
    probabilities = np.empty(len(y))
    for fold in np.unique(folds):
        model = make_model().fit(x[folds != fold], y[folds != fold])
        probabilities[folds == fold] = model.predict_proba(x[folds == fold])[:, 1]
    return probabilities


def peers_probabilities(x, y, folds, text):
    """Each peer is given every column, with its gaps, and its text as categories. Neither is tuned."""
    from catboost import CatBoostClassifier

    boosting = {"max_depth": 4, "learning_rate": 0.05, "early_stopping": True, "random_state": 0}
    catboost = {"iterations": 300, "cat_features": text, "verbose": False, "allow_writing_files": False}
    return [
        out_of_fold(
            lambda: HistGradientBoostingClassifier(**boosting), x.astype(dict.fromkeys(text, "category")), y, folds
        ),
        out_of_fold(lambda: CatBoostClassifier(**catboost), x.fillna(dict.fromkeys(text, "")), y, folds),
    ]


def auc_within_folds(y, probabilities, folds):
    each = [(y[folds == fold], probabilities[folds == fold]) for fold in np.unique(folds)]
    pairs = [truth.sum() * (1 - truth).sum() for truth, _ in each]
    return np.average(
        [roc_auc_score(*both) if count else 0 for both, count in zip(each, pairs, strict=True)], weights=pairs
    )


def measure(path):
    """The rows, the default's calibration slope, then each model's AUC, then its scaled Brier score."""
    x = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y, folds = x.pop("y").to_numpy(), np.loadtxt(path.with_suffix(".folds"), dtype=int)
    # Grouping would draw other folds than the peers'.
    options = {"target": "y", "features": list(x), "no_group": True, "format": "json"}
    options["categorical"] = text = list(x.select_dtypes(exclude=["number", "bool"]))
    slope = reportgen.analyse(path, **options).results.validation.calibration.slope
    own = [
        reportgen.analyse(path, repeats=1, no_penalty=each, **options).out_of_fold().to_numpy()
        for each in (False, True)
    ]
    models = [*own, *peers_probabilities(x, y, folds, text)]
    aucs = [auc_within_folds(y, each, folds) for each in models]
    return [len(y), slope or np.nan, *aucs, *(1 - np.mean((each - y) ** 2) / y.var() for each in models)]


def compare(folder):
    subprocess.run(["Rscript", "public_tables.R"], cwd=folder, check=True)
    heading("Table", "Rows", "Slope", *(f"AUC: {each}" for each in MODELS), *(f"Brier: {each}" for each in MODELS))
    measures = []
    for path in sorted(folder.glob("public/*.csv")):
        measures.append(found := measure(path))
        row(path.stem.replace("-", "::"), f"{found[0]:,}", *(f"{each:.3f}" for each in found[1:]))
    measures = np.array(measures)
    for name, part in (("under", measures[measures[:, 0] < SMALL]), ("over", measures[measures[:, 0] >= SMALL])):
        sound = f"{np.sum((part[:, 1] >= 0.8) & (part[:, 1] <= 1.25))} from 0.8 to 1.25"
        row(
            f"Mean of {len(part)} tables",
            f"{name} {SMALL}",
            sound,
            *(f"{each:.3f}" for each in part[:, 2:].mean(axis=0)),
        )
