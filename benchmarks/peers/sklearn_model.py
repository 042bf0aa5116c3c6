"""Holdout, ROC, ten folds, LDA and PCA with scikit-learn. Usage: sklearn_model.py TABLE.csv"""

import sys

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, confusion_matrix, roc_auc_score, roc_curve
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
y = table.pop("y").to_numpy()
x = pd.get_dummies(table, drop_first=True, dtype=float).to_numpy()
x_train, x_test, y_train, y_test = train_test_split(x, y, train_size=0.8, random_state=1234)

model = make_pipeline(StandardScaler(), LogisticRegression(C=float("inf")))
score = model.fit(x_train, y_train).predict_proba(x_test)[:, 1]
roc_curve(y_test, score)
print(confusion_matrix(y_test, score > 0.5), roc_auc_score(y_test, score))
print(average_precision_score(y_test, score), brier_score_loss(y_test, score))
print(cross_val_score(model, x, y, cv=KFold(10, shuffle=True, random_state=1234)).mean())

fisher = LinearDiscriminantAnalysis().fit(x_train, y_train)
print(confusion_matrix(y_test, fisher.predict(x_test)), roc_auc_score(y_test, fisher.decision_function(x_test)))
print(PCA(1).fit(x_train).components_)
