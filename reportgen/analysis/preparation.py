"""Deciding, on the development rows, how each predictor of an evaluation enters the model.

That is its levels and its reference, what fills its gaps, whether they get a term, its bounds and its knots.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis import disclosure
from reportgen.analysis.common import Flags, Floats, count_true, quantiles
from reportgen.analysis.dataset import AND_OTHER, OTHER, Dataset, Subgroups, Variable
from reportgen.analysis.inputs import AnalysisSettings
from reportgen.errors import SettingsError
from reportgen.notices import Notice
from reportgen.notices.model import LevelsPooled, NearlyConstant, RareLevels, ReferencePassedOver, UnseenLevels
from reportgen.threads import in_threads

KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)  # Harrell (2015), table 2.3
FEWEST_KNOTS = 3
MANY_VALUES = 10  # With fewer different values, a quantity has neither a curve nor bounds.
FEWEST_TO_BOUND = 100  # On fewer rows, bounds cost more than stray values do.


def prepare(dataset: Dataset, settings: AnalysisSettings) -> Dataset:
    """The dataset, ready for `run`. The lab's needs nothing: it has complete rows, and keeps all its levels."""
    if not settings.is_evaluation:
        return dataset
    preparer = Preparer(dataset, settings)
    disclosure.require_enough_people(dataset, preparer.people)
    columns = list(dataset.columns() if settings.scores else preparer.predictors())
    subgroups = tuple(map(preparer.subgroups, dataset.subgroups))
    pooled = [LevelsPooled(columns=list(dict.fromkeys(preparer.pooled)))] if preparer.pooled else []
    rare = [
        RareLevels(column=name, levels=sorted(levels), fewest=dataset.people.fewest, counted=dataset.people.counted)
        for name, levels in preparer.rare.items()
    ]
    return replace(
        dataset,
        variables=tuple(variable for variable, _ in columns),
        values=tuple(values for _, values in columns),
        subgroups=subgroups,
        notices=(*dataset.notices, *pooled, *preparer.notices),
        private_notices=(*dataset.private_notices, *rare),
    )


class Preparer:
    """Prepares one column after another, and collects what a reader must be told of them."""

    def __init__(self, dataset: Dataset, settings: AnalysisSettings) -> None:
        self._dataset, self._settings = dataset, settings
        self._development = np.ones_like(dataset.truth) if dataset.given_test is None else ~dataset.given_test
        self._gaps_with_a_term: dict[str, Flags] = {}
        self.people = dataset.people
        self.notices: list[Notice] = []
        self.pooled: list[str] = []  # the columns that have a pooled level
        self.rare: dict[str, set[str]] = {}  # by column, the levels that only the terminal may name

    def predictors(self) -> list[tuple[Variable, Floats]]:
        columns = []
        for variable, values in in_threads(self._measured, self._dataset.columns(), self._dataset.cells):
            variable, values = self._text(variable, values) if variable.levels else self._quantity(variable, values)
            columns.append((self._with_gap_term(variable, values), values))
        return columns

    def subgroups(self, column: Subgroups) -> Subgroups:
        test = self._dataset.given_test
        evaluated = self._development if test is None else test
        pooled = disclosure.pool_subgroups(column, evaluated, self.people)
        present = [column.levels[code] for code in np.unique(column.codes[evaluated]) if code >= 0]
        self._note_pooling(column.name, present, pooled.levels)
        return pooled

    def _measured(self, column: tuple[Variable, Floats]) -> tuple[Variable, Floats]:
        """Give a quantity its median, its bounds and its knots."""
        variable, values = column
        if variable.levels:
            return column
        rows = self._development & ~np.isnan(values)
        if not len(known := np.sort(values.compress(rows))):
            return column
        median, distinct = float(quantiles(known, [0.5])[0]), 1 + np.count_nonzero(np.diff(known))
        variable = replace(variable, filled_with=median, span=float(np.ptp(known)) if distinct == 2 else 0.0)
        if distinct >= MANY_VALUES and len(known) >= FEWEST_TO_BOUND and not self._settings.no_penalty:
            people = self.people.for_estimates.take(rows)
            # Without groups, the values are already in the order of the people.
            ranked = (known, np.arange(len(known))) if people.ids is None else (values[rows], values[rows].argsort())
            low, high = people.inner_range(*ranked)
            variable = replace(variable, bounds=(low, high) if low < high else None)
        if distinct >= MANY_VALUES or self._settings.column(variable.name).shape == "curve":
            # A quantity that is mostly 0 has its curve among its other values.
            for each in (known, known[known != median]):
                if len(each) and len(knots := np.unique(quantiles(each, KNOT_QUANTILES))) >= FEWEST_KNOTS:
                    return replace(variable, knots=tuple(knots.tolist())), values
        return variable, values

    def _quantity(self, variable: Variable, values: Floats) -> tuple[Variable, Floats]:
        if self._settings.column(variable.name).shape == "curve" and not variable.knots:
            raise SettingsError(f'{variable.name!r} has too few different values to be curved. Remove shape = "curve".')
        safe = disclosure.without_rare_exceptions(values, variable.filled_with, self._development, self.people)
        if safe is values:
            return variable, values
        self.notices.append(NearlyConstant(column=variable.name))
        return replace(variable, knots=(), bounds=None), safe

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
        """The first level. Without a penalty it must have both classes, or no other has a finite odds ratio."""
        rows, positives = self._tally(variable, codes), self._tally(variable, codes, self._dataset.truth)
        mixed = (level for index, level in enumerate(variable.levels) if 0 < positives[index] < rows[index])
        return next((level for level in mixed if level != OTHER and self._settings.no_penalty), variable.levels[0])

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
        count = sum(count_true(rows) for rows in unseen.values())
        self.notices.append(UnseenLevels(column=read.name, rows=count, levels=named, counted_as=counted_as))
        if rare := unseen.keys() - named:
            self.rare.setdefault(read.name, set()).update(rare)

    def _with_gap_term(self, variable: Variable, values: Floats) -> Variable:
        """Enough people's gaps get a term. Those that go with an earlier variable's share its term."""
        gaps, are_enough = np.isnan(values) & self._development, self.people.for_estimates.are_enough
        if not (are_enough(gaps) and are_enough(self._development & ~gaps)):
            return variable
        # Without a penalty, gaps of one class would have no finite estimate.
        if self._settings.no_penalty and not all(are_enough(gaps & (self._dataset.truth == each)) for each in (0, 1)):
            return variable
        for name, earlier in self._gaps_with_a_term.items():
            if not are_enough(gaps ^ earlier):  # Two terms would describe the few people in whom they differ.
                return replace(variable, gaps_with=name)
        self._gaps_with_a_term[variable.name] = gaps
        # For text, the gaps are then one more level, compared with the reference.
        return replace(variable, has_gap_term=True, filled_with=0.0 if variable.levels else variable.filled_with)
