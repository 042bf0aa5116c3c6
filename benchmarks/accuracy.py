"""The default model's out-of-fold AUC beside that of gradient boosting, on the same folds of ten public tables."""

import subprocess

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from timing import heading, row

import reportgen


def boosting_auc(path):
    """Boosting is given every column, with its gaps, and its text as categories."""
    x = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = x.pop("y")
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude=["number", "bool"]), "category"))
    model = HistGradientBoostingClassifier(max_depth=4, learning_rate=0.05, early_stopping=True, random_state=0)
    folds = PredefinedSplit(np.loadtxt(path.with_suffix(".folds"), dtype=int))
    return roc_auc_score(y, cross_val_predict(model, x, y, cv=folds, method="predict_proba")[:, 1])


def compare(folder):
    subprocess.run(["Rscript", "public_tables.R"], cwd=folder, check=True)
    heading(
        "Table", "Rows", "Rows lost", "Default model", "Straight, complete rows", "Boosting", "Default less boosting"
    )
    aucs, lost = [], {}
    for path in sorted(folder.glob("public/*.csv")):
        # Grouping would draw other folds than boosting's.
        options = {"target": "y", "no_group": True, "format": "json"}
        default = reportgen.analyse(path, **options).results.validation
        plain = reportgen.analyse(path, complete_rows=True, straight=True, **options).results.validation
        rows = len(pd.read_csv(path))
        lost[path.stem] = rows - default.rows
        aucs.append([default.roc.auc, plain.roc.auc, boosting_auc(path)])
        row(path.stem.replace("-", "::"), f"{rows:,}", lost[path.stem], *auc_cells(aucs[-1]))
    row("Mean", "", "", *auc_cells(np.mean(aucs, axis=0)))
    if any(lost.values()):
        raise SystemExit(f"The default model lost rows that have a target: {lost}")


def auc_cells(aucs):
    default, _, boosting = aucs
    return [*(f"{auc:.3f}" for auc in aucs), f"{default - boosting:+.3f}"]
