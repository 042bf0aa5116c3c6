"""What the lab's R and Python listings need to know about a table. It holds no answer, so a statement has it too."""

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
# R's read.csv or pandas's read_csv takes the first of these for gaps, and a column of the second for numbers.
READ_AS_MISSING = {"na", "n/a", "nan", "null", "none"}
READ_AS_VALUES = {"true", "false", "t", "f", "inf", "infinity"}
WIDEST_SCALES = 1e7  # Beyond this ratio between two columns, the default solvers take the smaller one for zero.
NEGLIGIBLE_RISK = 1e-6


@dataclass(frozen=True)
class Program:
    """The names that the listings use, and the precautions that this table makes them take."""

    names: dict[str, str]  # for each column and each term, a name that R's formulas and Python's both take
    target: str
    predictors: list[str]  # the right side of the formula: the variables or, if `delicate`, the terms
    columns: list[str]  # the target and the variables
    renamed: dict[str, str]  # the columns whose name in the code is not their own
    as_text: list[str]  # the columns whose cells a reader would otherwise convert
    recoded: bool  # the target is not already 1 for the positive class and 0 for the other
    factors: list[Variable]
    binary: list[str]  # the variables that hold only 0 and 1
    aliased: list[str]  # the terms that the holdout's model leaves out
    several_terms: bool  # that model has more than one
    delicate: bool  # the code picks each fit's terms itself, as one may be redundant or have extreme units
    rounded: bool  # the code rounds probabilities, since their last bits could break a tie between identical rows
    grouped: bool  # rows are drawn by groups, which the students' file lacks, so the code cannot draw them again


def make_identifiers(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Give each name an identifier that is valid in R and in Python, and unlike those `taken`.

    A name that is already valid is kept. Any other loses its accents and signs, and gets underscores until it is free.
    """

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
    """Tell whether R or pandas, left to guess, would read some of these levels as gaps, numbers or booleans."""
    words = {cell.lower() for cell in cells}
    return bool(words & READ_AS_MISSING) or words <= READ_AS_VALUES or not any(word[:1].isalpha() for word in words)


def has_extreme_units(results: Results) -> bool:
    """Tell whether the predictors' sizes, or a mean and a spread, lie too far apart for the default solvers."""
    profiles = [each for variable in results.data.variables.values() for each in (variable.negative, variable.positive)]
    scales = [1.0, *(each.sd for each in profiles if each.sd)]
    return max(*scales, *(abs(each.mean or 0) for each in profiles)) / min(scales) > WIDEST_SCALES


def may_lose_a_level(dataset: Dataset, results: Results) -> bool:
    """Tell whether one of the other seeds is at all likely to hold out every row of a rare level."""
    settings = results.settings
    if not settings.seeds:
        return False
    held_out = max(1 - settings.split, 1 / settings.folds)
    counts = (np.bincount(codes.astype(int)) for variable, codes in dataset.columns() if variable.levels)
    return any(held_out ** each.min() > NEGLIGIBLE_RISK for each in counts)


def program_of(dataset: Dataset, results: Results, added_columns: Sequence[str]) -> Program:
    """Work out how the listings must name, read and fit this table. `added_columns` are the split's and the folds'."""
    variables, classes = dataset.variables, (dataset.classes.negative, dataset.classes.positive)
    columns = [dataset.target, *(variable.name for variable in variables)]
    names = make_identifiers([*columns, *dataset.terms], taken=[*dataset.also, *added_columns])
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
        binary=[name for name, each in results.data.variables.items() if each.overall.counts and not each.levels],
        aliased=aliased,
        several_terms=len(dataset.terms) - len(aliased) > 1,
        delicate=delicate,
        rounded=len(terms) > 2 or bool(factors),
        grouped=dataset.groups is not None,
    )
