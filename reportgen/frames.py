"""Results as pandas DataFrames, for work in Python."""

from collections.abc import Mapping

import pandas as pd

from reportgen.analysis.dataset import Dataset
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.results import Results
from reportgen.analysis.run import out_of_fold_probabilities
from reportgen.errors import SettingsError


def with_bounds(record: Mapping[str, object]) -> dict[str, object]:
    """An interval, `x_ci`, takes two columns: `x_low` and `x_high`."""
    columns = {}
    for key, value in record.items():
        if key.endswith("_ci"):
            name = key.removesuffix("_ci")
            columns[f"{name}_low"], columns[f"{name}_high"] = value if isinstance(value, tuple) else (None, None)
        else:
            columns[key] = value
    return columns


def coefficients(results: Results) -> pd.DataFrame:
    model = results.model or results.holdout
    if not model:
        raise SettingsError("Score columns have no coefficients, since no model was fitted.")
    rows = [{"term": term, **with_bounds(vars(each))} for term, each in model.coefficients.items()]
    return pd.DataFrame(rows).set_index("term").astype(float)


def measures(evaluation: Evaluation) -> dict[str, object]:
    """The single numbers and the verdicts of an evaluation, without its curves."""
    found = {key: getattr(evaluation, key) for key in ("kind", "direction", "rows", "positives", "threshold")}
    found |= {"auc": evaluation.roc.auc, "auc_ci": evaluation.roc.auc_ci}
    if evaluation.calibration:
        found |= {key: value for key, value in vars(evaluation.calibration).items() if key not in ("bins", "curve")}
    if evaluation.confusion and evaluation.metrics:
        found |= vars(evaluation.confusion) | vars(evaluation.metrics)
    if verdicts := evaluation.verdicts:
        found |= {"discriminates": verdicts.discriminates, "calibration": verdicts.calibration}
        found["useful_low"], found["useful_high"] = verdicts.useful or (None, None)
        found["unequal"] = verdicts.unequal
    return with_bounds(found)


def performance(results: Results) -> pd.DataFrame:
    fitted = results.validation or results.holdout
    evaluations = {"model": fitted} if fitted else results.scores or {}
    return pd.DataFrame([{"name": name, **measures(each)} for name, each in evaluations.items()]).set_index("name")


def comparison(results: Results) -> pd.DataFrame:
    if not results.score_comparisons:
        raise SettingsError("A comparison needs two score columns or more. Name them in scores.")
    rows = [with_bounds(vars(pair)) for pair in results.score_comparisons]
    return pd.DataFrame(rows).set_index(["first", "second"]).astype(float)


def out_of_fold(dataset: Dataset, results: Results, index: pd.Index | None) -> pd.Series:
    """`index` is that of the table, if it was a DataFrame. A row that was not cross-validated gets NaN."""
    if not results.model:
        raise SettingsError("Only the model of an evaluation has out-of-fold probabilities.")
    found = pd.Series(out_of_fold_probabilities(dataset, results.settings), dataset.development().places)
    rows = found.index.max() + 1 if results.settings.test else results.data.rows_read
    index = pd.RangeIndex(rows) if index is None else index
    return found.reindex(range(len(index))).set_axis(index).rename("probability")
