"""Derive titanic.csv from the public training table. Usage: python data/derive.py TRAIN.csv"""

import sys
from pathlib import Path

import pandas as pd

COLUMNS = ["Survived", "Pclass", "Sex", "Age", "Fare", "Embarked", "Fam"]


def derive(passengers: pd.DataFrame) -> pd.DataFrame:
    paying = passengers[passengers["Fare"] > 0]
    return paying.assign(Fam=paying["SibSp"] + paying["Parch"])[COLUMNS]


if __name__ == "__main__":
    table = derive(pd.read_csv(sys.argv[1]))
    table.to_csv(Path(__file__).with_name("titanic.csv"), index=False, float_format="%.10g", lineterminator="\n")
