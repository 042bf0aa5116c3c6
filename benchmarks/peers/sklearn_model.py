"""An evaluation's numbers with scikit-learn, without any interval. Usage: sklearn_model.py TABLE.csv"""

import sys

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.calibration import calibration_curve
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, confusion_matrix, roc_auc_score, roc_curve
from sklearn.model_selection import KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler


def regression(*steps):
    return make_pipeline(*steps, LogisticRegression(C=float("inf")))


def judge(truth, score):
    """The matrix, the curves and the calibration. Returns the ROC curve."""
    print(confusion_matrix(truth, score > 0.5), roc_auc_score(truth, score))
    print(average_precision_score(truth, score), brier_score_loss(truth, score))
    print(calibration_curve(truth, score, n_bins=10, strategy="quantile"))
    print(regression().fit(logit(score)[:, None], truth)[-1].coef_)
    return roc_curve(truth, score)


table = pd.read_csv(sys.argv[1])
print(table.groupby("y").describe())
y = table.pop("y").to_numpy()
x = pd.get_dummies(table, drop_first=True, dtype=float).to_numpy()

model = regression(StandardScaler())
print(model.fit(x, y)[-1].coef_, roc_auc_score(y, model.decision_function(x)))
unseen = cross_val_predict(model, x, y, cv=KFold(10, shuffle=True, random_state=1234), method="predict_proba")[:, 1]
false_rate, true_rate, cuts = (values[1:] for values in judge(y, unseen))
print((true_rate * y.mean() - false_rate * (1 - y.mean()) * cuts / (1 - cuts)).max())
smooth = regression(SplineTransformer(4, knots="quantile")).fit(logit(unseen)[:, None], y)
print(smooth.predict_proba(logit(np.arange(1, 100) / 100)[:, None])[:, 1])

x_train, x_test, y_train, y_test = train_test_split(x, y, train_size=0.8, random_state=1234)
judge(y_test, model.fit(x_train, y_train).predict_proba(x_test)[:, 1])
fisher = LinearDiscriminantAnalysis().fit(x_train, y_train)
print(confusion_matrix(y_test, fisher.predict(x_test)), roc_auc_score(y_test, fisher.decision_function(x_test)))
print(PCA(1).fit(x_train).components_)
