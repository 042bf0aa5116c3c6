"""The names that a report shows for columns, levels, terms and classes: the settings' labels, else their own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple

from reportgen.analysis.dataset import AND_OTHER, BLANK, INTERCEPT, MISSING, OTHER, Dataset, Subgroups, Variable
from reportgen.config.settings import Settings
from reportgen.render.french import Typed, typeset
from reportgen.text import caseless, class_key

LevelLabels = dict[str, dict[str, Typed]]  # by column, then by level


def class_labels(settings: Settings, dataset: Dataset) -> tuple[Typed, Typed]:
    """For the negative class, then the positive one."""
    given = {class_key(value): label for value, label in settings.classes.items()}
    negative, positive = (Typed(given.get(class_key(name)) or name) for name in astuple(dataset.classes))
    return negative, positive


def level_label(level: str, given: Mapping[str, str], words: Mapping[str, str]) -> str:
    if level.endswith(AND_OTHER):
        return words["or_other"].format(level=level_label(level.removesuffix(AND_OTHER), given, words))
    in_another_case = (label for typed, label in given.items() if class_key(typed) == class_key(level))
    usual = {OTHER: words["other"], BLANK: words["blank"], MISSING: words["no_level"]}.get(level, level)
    return given.get(level) or next(in_another_case, "") or usual


def level_labels(settings: Settings, dataset: Dataset, words: Mapping[str, str]) -> LevelLabels:
    """For the predictors and the subgroups. A column that is both may have other levels pooled in each role."""
    labels: LevelLabels = {}
    columns: list[Variable | Subgroups] = [*dataset.variables, *dataset.subgroups]
    for column in columns:
        given = settings.column(column.name).levels
        own = {level: Typed(level_label(level, given, words)) for level in column.levels}
        labels.setdefault(column.name, {}).update(own)
    return labels


def column_labels(
    settings: Settings, dataset: Dataset, levels: LevelLabels, words: Mapping[str, str]
) -> dict[str, Typed]:
    """A label for each column and each term. Predictors or scores that would share one show their own name too."""
    given = {caseless(name): label for name, label in settings.labels.items()} | settings.labels
    columns = [dataset.target, *filter(None, [dataset.group]), *levels, *dataset.also]
    labels = {name: given.get(name) or given.get(caseless(name)) or name for name in columns}
    uses = Counter(labels[variable.name] for variable in dataset.variables)
    terms = {INTERCEPT: typeset(words["intercept"])}
    for variable in dataset.variables:
        name = variable.name
        if uses[labels[name]] > 1 and labels[name] != name:
            labels[name] += f" ({name})"
        for term, level in zip(variable.terms, variable.levels[1:], strict=False):
            terms[term] = f"{labels[name]} = {levels[name][level]}"
        if variable.has_gap_term:
            together = [labels[each.name] for each in dataset.variables if name in (each.name, each.gaps_with)]
            terms[variable.gap_term] = f"{', '.join(together)} = {words['missing']}"
        if variable.knots:
            terms |= {f"{name}'": f"{labels[name]}′", f"{name}''": f"{labels[name]}″"}
    return {name: Typed(text) for name, text in (terms | labels).items()}
