"""Deciding, on the development rows, how each predictor of an evaluation enters the model.

That is its levels and its reference, what fills its gaps, whether they get a term, and where its spline would bend.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import disclosure
from reportgen.analysis.common import Flags, Floats, quantiles
from reportgen.analysis.dataset import AND_OTHER, OTHER, Dataset, Subgroups, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.model import LevelsPooled, NearlyConstant, RareLevels, ReferencePassedOver, UnseenLevels
from reportgen.threads import in_threads

KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)  # Harrell (2015), table 2.3
FEWEST_KNOTS = 3
FEWEST_VALUES_TO_CURVE = 10


def prepare(dataset: Dataset, settings: AnalysisSettings) -> Dataset:
    """The dataset, ready for `run`. The lab's needs nothing: it has complete rows, and keeps all its levels."""
    if settings.edition != "evaluation":
        return dataset
    preparer = Preparer(dataset, settings)
    disclosure.require_enough_people(dataset, preparer.people)
    columns = list(dataset.columns() if settings.scores else preparer.predictors())
    subgroups = tuple(map(preparer.subgroups, dataset.subgroups))
    pooled = [LevelsPooled(columns=list(dict.fromkeys(preparer.pooled)))] if preparer.pooled else []
    levels = {name: sorted(levels) for name, levels in preparer.rare.items()}
    rare = [RareLevels(levels=levels, fewest=dataset.people.fewest, counted=dataset.people.counted)] if levels else []
    return replace(
        dataset,
        variables=tuple(variable for variable, _ in columns),
        values=tuple(values for _, values in columns),
        subgroups=subgroups,
        missing=dataset.missing | preparer.hidden_gaps,
        notices=(*dataset.notices, *pooled, *preparer.notices),
        private_notices=(*dataset.private_notices, *rare),
    )


class Preparer:
    """Prepares one column after another, and collects what a reader must be told of them."""

    def __init__(self, dataset: Dataset, settings: AnalysisSettings) -> None:
        self._dataset, self._settings = dataset, settings
        self._development = np.ones_like(dataset.truth) if dataset.given_test is None else ~dataset.given_test
        self._gaps_with_a_term: list[Flags] = []
        self.people = dataset.people
        self.notices: list[Notice] = []
        self.pooled: list[str] = []  # the columns that have a pooled level
        self.rare: dict[str, set[str]] = {}  # by column, the levels that only the terminal may name
        self.hidden_gaps: dict[str, int] = {}  # by column, the gaps that were filled here as they are so few

    def predictors(self) -> list[tuple[Variable, Floats]]:
        columns = []
        for variable, values in in_threads(self._with_median_and_knots, self._dataset.columns(), self._dataset.cells):
            variable, values = self._text(variable, values) if variable.levels else self._quantity(variable, values)
            columns.append(self._with_gaps_settled(variable, values))
        return columns

    def subgroups(self, column: Subgroups) -> Subgroups:
        test = self._dataset.given_test
        evaluated = self._development if test is None else test
        pooled = disclosure.pool_subgroups(column, evaluated, self.people)
        present = [column.levels[code] for code in np.unique(column.codes[evaluated]) if code >= 0]
        self._note_pooling(column.name, present, pooled.levels)
        return pooled

    def _with_median_and_knots(self, column: tuple[Variable, Floats]) -> tuple[Variable, Floats]:
        variable, values = column
        if variable.levels:
            return column
        ordered = np.sort(values if self._dataset.given_test is None else values[self._development])
        if not len(known := ordered[: np.searchsorted(ordered, np.nan)]):  # gaps sort last
            return column
        knots = tuple(dict.fromkeys(quantiles(known, KNOT_QUANTILES).tolist()))
        must_curve = self._settings.column(variable.name).shape == "curve"
        has_enough_values = must_curve or 1 + np.count_nonzero(np.diff(known)) >= FEWEST_VALUES_TO_CURVE
        can_curve = has_enough_values and len(knots) >= FEWEST_KNOTS
        median = float(quantiles(known, [0.5])[0])
        return replace(variable, filled_with=median, knots=knots if can_curve else ()), values

    def _quantity(self, variable: Variable, values: Floats) -> tuple[Variable, Floats]:
        if self._settings.column(variable.name).shape == "curve" and not variable.knots:
            raise SettingsError(f'{variable.name!r} has too few different values to be curved. Remove shape = "curve".')
        safe = disclosure.without_rare_exceptions(values, variable.filled_with, self._development, self.people)
        if safe is values:
            return variable, values
        self.notices.append(NearlyConstant(column=variable.name))
        return replace(variable, knots=()), safe

    def _text(self, read: Variable, codes: Floats) -> tuple[Variable, Floats]:
        seen = [level for level, rows in zip(read.levels, self._tally(read, codes), strict=True) if rows]
        levels = disclosure.pool_levels(read.levels, codes, self._development, self.people) or [OTHER]
        self._note_pooling(read.name, seen, levels)
        pooled = replace(read, levels=tuple(levels))
        reference = self._reference(pooled, pooled.recode(codes, read.levels))
        if self._settings.column(read.name).reference and reference.removesuffix(AND_OTHER) != read.levels[0]:
            self.notices.append(ReferencePassedOver(column=read.name, reference=reference))

        variable = replace(read, levels=(reference, *(level for level in levels if level != reference)))
        values = variable.recode(codes, read.levels)
        self._note_unseen_levels(read, codes, seen, counted_as=variable.levels[variable.default_level])
        return replace(variable, filled_with=float(np.argmax(self._tally(variable, values)))), values

    def _tally(self, variable: Variable, codes: Floats, rows: Flags | bool = True) -> list[int]:
        """The number of development rows at each level, among `rows`."""
        counted = codes[self._development & rows & ~np.isnan(codes)].astype(int)
        return list(np.bincount(counted, minlength=len(variable.levels)))

    def _reference(self, variable: Variable, codes: Floats) -> str:
        """The first level that has both classes. Against a level of one class, no other has a finite odds ratio."""
        rows, positives = self._tally(variable, codes), self._tally(variable, codes, self._dataset.truth)
        mixed = (level for index, level in enumerate(variable.levels) if 0 < positives[index] < rows[index])
        return next((level for level in mixed if level != OTHER), variable.levels[0])

    def _note_pooling(self, name: str, present: Sequence[str], published: Sequence[str]) -> None:
        if present and any(level.endswith(OTHER) for level in published):
            self.pooled.append(name)
        if rare := set(present) - {level.removesuffix(AND_OTHER) for level in published}:
            self.rare.setdefault(name, set()).update(rare)

    def _note_unseen_levels(self, read: Variable, codes: Floats, seen: Sequence[str], counted_as: str) -> None:
        unseen = {level: codes == index for index, level in enumerate(read.levels) if level not in seen}
        unseen = {level: rows for level, rows in unseen.items() if rows.any()}
        if not unseen:
            return
        named = sorted(level for level, rows in unseen.items() if self.people.are_enough(rows))
        count = sum(int(rows.sum()) for rows in unseen.values())
        self.notices.append(UnseenLevels(column=read.name, rows=count, levels=named, counted_as=counted_as))
        if rare := unseen.keys() - named:
            self.rare.setdefault(read.name, set()).update(rare)

    def _with_gaps_settled(self, variable: Variable, values: Floats) -> tuple[Variable, Floats]:
        gaps = np.isnan(values)
        if self.people.are_exposed(gaps):
            # Were they left out of the variable's description, each class's count would give their outcome.
            self.hidden_gaps[variable.name] = int(gaps.sum())
            return variable, np.where(gaps, variable.filled_with, values)
        if not self._deserve_a_term(gaps & self._development):
            return variable, values
        self._gaps_with_a_term.append(gaps & self._development)
        # For text, the gaps are then one more level, compared with the reference.
        filled_with = 0.0 if variable.levels else variable.filled_with
        return replace(variable, has_gap_term=True, filled_with=filled_with), values

    def _deserve_a_term(self, gaps: Flags) -> bool:
        """Gaps need five people of each class. Those that go with an earlier variable's share its term."""
        truth, are_enough = self._dataset.truth, self.people.for_estimates.are_enough
        if not (are_enough(gaps & truth) and are_enough(gaps & ~truth) and are_enough(self._development & ~gaps)):
            return False
        return all(are_enough(gaps ^ earlier) for earlier in self._gaps_with_a_term)
