"""What the lab's R and Python listings need to know about a table.

None of it is an answer, so the templates get it, as `program`, for the students' statement as well as for the solution.
"""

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
# R's read.csv or pandas's read_csv takes these cells for missing values.
READ_AS_MISSING = {"na", "n/a", "nan", "null", "none"}
# They take a column that holds only these for booleans or numbers.
READ_AS_VALUES = {"true", "false", "t", "f", "inf", "infinity"}
WIDEST_SCALES = 1e7  # Beyond this ratio between two columns, the default solvers take the smaller one for zero.
NEGLIGIBLE_RISK = 1e-6  # Below this probability that a fit lacks a level, the code takes no precaution.


@dataclass(frozen=True)
class ListingPlan:
    """The names that the listings use, and the precautions that this table makes them take.

    A variable is a predictor's column. A term is a column of the design matrix: a quantity, or one level's indicator.
    Teachers keep edited copies of the listings, so these fields keep their names from one release to the next.
    """

    names: dict[str, str]  # For each column and each term, a name that R's formulas and Python's both accept.
    target: str
    predictors: list[str]  # The right side of the formula: the variables or, if `delicate`, the terms.
    columns: list[str]  # The target, then the variables.
    renamed: dict[str, str]  # The columns whose name in the code differs from the table's.
    as_text: list[str]  # The columns to read as text, since R or pandas would otherwise convert their cells.
    recoded: bool  # The code must recode the target as 1 for the positive class and 0 for the other.
    factors: list[Variable]  # The categorical variables.
    binary: list[str]  # The variables that hold only 0 and 1.
    aliased: list[str]  # The terms that the holdout's model leaves out, as linear combinations of earlier ones.
    several_terms: bool  # That model has more than one term.
    # The code builds the indicators itself, and leaves aliased terms out of each fit. R and statsmodels would otherwise
    # disagree when a term is aliased, when a rare level is missing from the training rows, or when units are extreme.
    delicate: bool
    # The code rounds probabilities to 10 decimals. With more than two terms, identical rows may otherwise differ in
    # their last bits, which breaks their tie in the AUC.
    rounded: bool
    grouped: bool  # Rows are drawn by groups, which the students' file lacks, so the code cannot draw them again.


def make_identifiers(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Give each name an identifier that is valid in R and in Python, and unlike those `taken`.

    A name that is already valid is kept. Any other loses its accents and signs, and gets underscores until it is free.
    """

    def to_ascii_word(name: str) -> str:
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        word = re.sub(r"\W+", "_", letters, flags=re.ASCII).strip("_")
        return word if word[:1].isalpha() else f"x{word}"

    words = {name: to_ascii_word(name) for name in names}
    found = {name: word for name, word in words.items() if word == name and word not in RESERVED}
    used = {*RESERVED, *taken, *found}
    for name, word in words.items():
        if name not in found:
            while word in used:
                word += "_"
            used.add(found.setdefault(name, word))
    return found


def needs_reading_as_text(cells: Sequence[str]) -> bool:
    """Tell whether R or pandas, left to guess, would read some of these levels as missing, numbers or booleans."""
    words = {cell.lower() for cell in cells}
    return bool(words & READ_AS_MISSING) or words <= READ_AS_VALUES or not any(word[:1].isalpha() for word in words)


def has_extreme_units(results: Results) -> bool:
    """Tell whether the predictors' sizes, or a mean and a spread, lie too far apart for the default solvers."""
    profiles = [each for variable in results.data.variables.values() for each in (variable.negative, variable.positive)]
    scales = [1.0, *(each.sd for each in profiles if each.sd)]
    return max(*scales, *(abs(each.mean or 0) for each in profiles)) / min(scales) > WIDEST_SCALES


def has_level_too_rare_to_redraw(dataset: Dataset, results: Results) -> bool:
    """Tell whether the question on seeds could draw training rows that lack some level of a categorical variable.

    That question draws the split and the folds again. A level with k rows is then held out whole with a probability
    of about (held-out share) ** k.
    """
    settings = results.settings
    if not settings.seeds:
        return False
    held_out = max(1 - settings.split, 1 / settings.folds)
    counts = (np.bincount(codes.astype(int)) for variable, codes in dataset.columns() if variable.levels)
    return any(held_out ** each.min() > NEGLIGIBLE_RISK for each in counts)


def plan_listings(dataset: Dataset, results: Results, added_columns: Sequence[str]) -> ListingPlan:
    """Work out how the listings must name, read and fit this table. `added_columns` are the split's and the folds'."""
    variables, classes = dataset.variables, (dataset.classes.negative, dataset.classes.positive)
    columns = [dataset.target, *(variable.name for variable in variables)]
    names = make_identifiers([*columns, *dataset.terms], taken=[*dataset.also, *added_columns])
    factors = [variable for variable in variables if len(variable.levels) > 1]
    recoded = classes != ("0", "1")
    cells = {variable.name: variable.levels for variable in factors} | ({dataset.target: classes} if recoded else {})

    aliasing = [notice for notice in results.notices if notice["code"] == "aliased"]
    aliased = [term for notice in aliasing if "folds" not in notice for term in notice["terms"]]
    delicate = bool(aliasing) or has_extreme_units(results) or has_level_too_rare_to_redraw(dataset, results)
    terms = [term for variable in variables if len(variable.levels) != 1 for term in variable.terms]
    return ListingPlan(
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
