"""How the lab's code names and reads a table. It holds no answer, so a statement has it too."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.results import Results

R_KEYWORDS = "function repeat next TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ NA_character_ NA_complex_"
RESERVED = {*keyword.kwlist, *R_KEYWORDS.split(), "Intercept"}
READ_AS_MISSING = {"na", "n/a", "nan", "null", "none"}  # by read.csv or read_csv
READ_AS_VALUES = {"true", "false", "t", "f", "inf", "infinity"}  # when a column holds nothing else
WIDEST_SCALES = 1e7  # beyond this ratio, the default solvers take a small term for a null one
NEGLIGIBLE_RISK = 1e-6


@dataclass(frozen=True)
class Program:
    names: dict[str, str]  # for each column and each term, a name that R's formulas and Python's both take
    target: str
    predictors: list[str]  # the variables or, if `delicate`, the terms
    columns: list[str]  # the target and the variables
    renamed: dict[str, str]
    as_text: list[str]  # the columns whose cells a reader would otherwise convert
    recoded: bool  # the target is not already 1 for the positive class and 0 for the other
    factors: list[Variable]
    aliased: list[str]  # the terms that the holdout's model leaves out
    several_terms: bool  # in that model
    delicate: bool  # some fit may have to leave out a term, or the units are extreme
    rounded: bool  # rounding noise could break a tie between probabilities
    grouped: bool  # the file lacks the groups, so the code cannot draw


def identifiers(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A name that is already valid is kept."""

    def plain(name: str) -> str:
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        word = re.sub(r"\W+", "_", letters, flags=re.ASCII).strip("_")
        return word if word[:1].isalpha() else f"x{word}"

    words = {name: plain(name) for name in names}
    found = {name: word for name, word in words.items() if word == name and word not in RESERVED}
    used = {*RESERVED, *taken, *found}
    for name, word in words.items():
        if name not in found:
            while word in used:
                word += "_"
            used.add(found.setdefault(name, word))
    return found


def needs_reading_as_text(cells: Sequence[str]) -> bool:
    words = {cell.lower() for cell in cells}
    return bool(words & READ_AS_MISSING) or words <= READ_AS_VALUES or not any(word[:1].isalpha() for word in words)


def has_extreme_units(results: Results) -> bool:
    profiles = [each for variable in results.data.variables.values() for each in (variable.negative, variable.positive)]
    scales = [1.0, *(each.sd for each in profiles if each.sd)]
    return max(*scales, *(abs(each.mean or 0) for each in profiles)) / min(scales) > WIDEST_SCALES


def may_lose_a_level(dataset: Dataset, results: Results) -> bool:
    """Whether one of the other seeds is at all likely to hold out every row of a rare level."""
    settings = results.settings
    if not settings.seeds:
        return False
    held_out = max(1 - settings.split, 1 / settings.folds)
    counts = (np.bincount(codes.astype(int)) for variable, codes in dataset.columns() if variable.levels)
    return any(held_out ** each.min() > NEGLIGIBLE_RISK for each in counts)


def program_of(dataset: Dataset, results: Results, added_columns: Sequence[str]) -> Program:
    variables, classes = dataset.variables, (dataset.classes.negative, dataset.classes.positive)
    columns = [dataset.target, *(variable.name for variable in variables)]
    names = identifiers([*columns, *dataset.terms], taken=[*dataset.also, *added_columns])
    factors = [variable for variable in variables if len(variable.levels) > 1]
    recoded = classes != ("0", "1")
    cells = {variable.name: variable.levels for variable in factors} | ({dataset.target: classes} if recoded else {})

    aliasing = [notice for notice in results.notices if notice["code"] == "aliased"]
    aliased = [term for notice in aliasing if "folds" not in notice for term in notice["terms"]]
    delicate = bool(aliasing) or has_extreme_units(results) or may_lose_a_level(dataset, results)
    terms = [term for variable in variables if len(variable.levels) != 1 for term in variable.terms]
    return Program(
        names=names,
        target=names[dataset.target],
        predictors=[names[name] for name in (terms if delicate else columns[1:])],
        columns=[names[name] for name in columns],
        renamed={name: names[name] for name in columns if names[name] != name},
        as_text=[name for name in cells if needs_reading_as_text(cells[name])],
        recoded=recoded,
        factors=factors,
        aliased=aliased,
        several_terms=len(dataset.terms) - len(aliased) > 1,
        delicate=delicate,
        rounded=len(terms) > 2 or bool(factors),
        grouped=dataset.groups is not None,
    )
