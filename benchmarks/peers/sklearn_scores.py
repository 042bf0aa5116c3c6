"""Only the two AUCs, with scikit-learn. Usage: sklearn_scores.py SCORES.csv"""

import sys

import pandas as pd
from sklearn.metrics import roc_auc_score

table = pd.read_csv(sys.argv[1])
print(roc_auc_score(table["y"], table["a"]), roc_auc_score(table["y"], table["b"]))
