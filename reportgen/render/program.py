"""What the lab's R and Python listings need to know about a table.

None of it is an answer, so the templates get it, as `program`, for the students' statement as well as for the solution.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from reportgen.analysis.dataset import Dataset, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.analysis.models.logistic import fit_all_rows
from reportgen.analysis.results import Results
from reportgen.text import without_accents

# R's own words, then two names that statsmodels' formulas use.
RESERVED = "if else for while in break function repeat next TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ Intercept Q"
# R's read.csv or pandas's read_csv takes these cells for missing values.
READ_AS_MISSING = {"na", "n/a", "nan", "null", "none"}
# They take a column that holds only these for booleans or numbers.
READ_AS_VALUES = {"true", "false", "t", "f", "inf", "infinity"}
WIDEST_SCALES = 1e7  # Beyond this ratio between two columns, the default solvers take the smaller one for zero.
QUIZ_TERMS = 3
NEGLIGIBLE_RISK = 1e-6  # Below this probability that a fit lacks a level, the code takes no precaution.


@dataclass(frozen=True)
class ListingPlan:
    """The names that the listings use, and the precautions that this table makes them take.

    Teachers keep edited copies of the listings, so these fields keep their names from one release to the next.
    """

    names: dict[str, str]  # For each column, a name that R accepts.
    target: str
    predictors: list[str]  # The right side of the formula.
    left_out: list[str]  # The variables that it lacks, since they are constant or follow from earlier ones.
    columns: list[str]  # The target, then the variables.
    renamed: dict[str, str]  # The columns whose name in the code differs from the table's.
    as_text: list[str]  # The columns to read as text, since R or pandas would otherwise convert their cells.
    recoded: bool  # The code must recode the target as 1 for the positive class and 0 for the other.
    factors: list[Variable]  # The categorical variables, without the levels that are merged.
    merged: dict[str, list[str]]  # The levels that follow from earlier terms, and so count as the reference.
    rare: dict[str, list[str]]  # The levels that some training rows may lack.
    binary: list[str]  # The variables that hold only 0 and 1.
    aliased: list[str]  # The terms that the holdout's model leaves out, as linear combinations of earlier ones.
    several_terms: bool  # That model has more than one term.
    quiz_terms: list[str]  # The few terms that a quiz asks about.
    delicate: bool  # The units lie so far apart that the default solvers would fail.
    # The code rounds probabilities to 10 decimals. With more than two terms, identical rows may otherwise differ in
    # their last bits, which breaks their tie in the AUC.
    rounded: bool
    grouped: bool  # Rows are drawn by groups, which the students' file lacks, so the code cannot draw them again.


def make_identifiers(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """Give each name an identifier that is valid in R, and unlike those `taken`.

    A name that is already valid is kept. Any other loses its accents and signs, and gets underscores until it is free.
    """

    def to_ascii_word(name: str) -> str:
        word = re.sub(r"[^\w.]+", "_", without_accents(name), flags=re.ASCII)
        word = word if word == name else word.strip("_.")
        return word if word[:1].isalpha() else f"x{word}"

    words = {name: to_ascii_word(name) for name in names}
    found = {name: word for name, word in words.items() if word == name and word not in RESERVED.split()}
    used = {*RESERVED.split(), *taken, *found}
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


def rare_levels(dataset: Dataset, settings: AnalysisSettings) -> dict[str, list[str]]:
    """By column, the levels that the training rows of some draw may lack.

    A level of k rows, or of k groups, is held out whole with a probability of about (held-out share) ** k.
    """
    held_out, rare = max(1 - settings.split, 1 / settings.folds), {}
    for variable, codes in dataset.columns():
        if variable.levels[1:]:
            drawn = codes if dataset.groups is None else np.unique([codes, dataset.groups], axis=1)[0]
            counts = zip(variable.levels, np.bincount(drawn.astype(int)), strict=False)
            rare[variable.name] = [level for level, count in counts if held_out**count > NEGLIGIBLE_RISK]
    return {name: levels for name, levels in rare.items() if levels}


def plan_listings(dataset: Dataset, results: Results, added_columns: Sequence[str]) -> ListingPlan:
    """Work out how the listings must name, read and fit this table. `added_columns` are the split's and the folds'."""
    assert results.holdout
    variables, classes = dataset.variables, astuple(dataset.classes)
    columns = [dataset.target, *(variable.name for variable in variables)]
    names = make_identifiers(columns, taken=[*dataset.also, *added_columns])
    recoded = classes != ("0", "1")
    cells = {each.name: each.levels for each in variables if each.levels} | (
        {dataset.target: classes} if recoded else {}
    )

    aliased = [term for term in dataset.terms if term not in results.holdout.coefficients]
    # R and statsmodels disagree on a term that no fit can estimate, so the code never gives them one.
    redundant = set(fit_all_rows(dataset).aliased if aliased else ())
    kept = [each for each in variables if not redundant.issuperset(each.terms)]
    merged = {each.name: [level for level in each.levels if f"{each.name}={level}" in redundant] for each in kept}
    factors = [
        replace(each, levels=tuple(level for level in each.levels if level not in merged[each.name]))
        for each in kept
        if each.levels
    ]
    return ListingPlan(
        names=names,
        target=names[dataset.target],
        predictors=[names[each.name] for each in kept],
        left_out=[names[each.name] for each in variables if each not in kept],
        columns=[names[name] for name in columns],
        renamed={name: names[name] for name in columns if names[name] != name},
        as_text=[name for name in cells if needs_reading_as_text(cells[name])],
        recoded=recoded,
        factors=factors,
        merged=merged,
        rare=rare_levels(dataset, results.settings),
        binary=[name for name, each in results.data.variables.items() if each.overall.counts and not each.levels],
        aliased=aliased,
        several_terms=len(dataset.terms) - len(aliased) > 1,
        quiz_terms=[term for term in dataset.terms if term not in aliased][:QUIZ_TERMS],
        delicate=has_extreme_units(results),
        rounded=len(dataset.terms) > 2 or bool(factors),
        grouped=dataset.groups is not None,
    )
