"""Ten folds and a final fit with scikit-learn, without any interval, curve or description of the table.

Usage: sklearn_model.py TABLE.csv SOLVER JOBS READER
BLAS is held to one thread, which is faster here. JOBS is the number of folds that are fitted at once, in threads.
READER is the engine of pandas.read_csv.
"""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import joblib
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

path, solver, jobs, reader = sys.argv[1:]
x = pd.read_csv(path, engine=reader)
y = x.pop("y").to_numpy()
# The penalty's weight is not tuned, and the columns are scaled once for all the folds, which spares the peer some work.
x = scale(pd.get_dummies(x, drop_first=True, dtype=float).to_numpy(), copy=False)

model = LogisticRegression(solver=solver)
folds = StratifiedKFold(10, shuffle=True, random_state=1234)
with joblib.parallel_config(backend="threading", n_jobs=int(jobs)):
    unseen = cross_val_predict(model, x, y, cv=folds, method="predict_proba")[:, 1]
print(confusion_matrix(y, unseen > 0.5), roc_auc_score(y, unseen), model.fit(x, y).coef_)
