"""Store a scikit-learn pipeline, or score a table with it, without any warning on the rows.

Usage: sklearn_predict.py TABLE.csv to fit and store it, then sklearn_predict.py TABLE.csv OUT.csv WRITER.
WRITER is pandas or pyarrow, which is much the faster.
"""

import pickle
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

STORED = Path("pipeline.pickle")
table = pd.read_csv(sys.argv[1], engine="pyarrow")

if len(sys.argv) == 2:
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = list(table.filter(like="x"))
    columns = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(sparse_output=False), ["region"]))
    STORED.write_bytes(pickle.dumps(make_pipeline(columns, LogisticRegression()).fit(table, table["y"])))
else:
    table["probability"] = pickle.loads(STORED.read_bytes()).predict_proba(table)[:, 1]
    if sys.argv[3] == "pandas":
        table.to_csv(sys.argv[2], index=False)
    else:
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), sys.argv[2])
