"""The right answers to a question, found in the results by the paths that its template declares."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any

from jinja2 import TemplateRuntimeError

from reportgen.analysis.evaluation import Evaluation
from reportgen.errors import listed, nearest

WILDCARD = "*"  # in a path, it stands for each name at that place, such as each term
PLACEHOLDER = "{}"  # in the heading of such a path, it becomes that name
AT_THRESHOLD = re.compile(r"at\((\d*\.?\d+)\)")  # as in holdout.at(0.3).sensitivity


@dataclass(frozen=True)
class Answer:
    """One thing that is marked: a number or, if there are `options`, a choice among them."""

    heading: str
    path: str
    value: float | None = None  # an int is a count, and None is undefined
    options: tuple[str, ...] = ()
    right: tuple[str, ...] = ()  # the accepted options: several if the numbers are too close to call

    @property
    def is_defined(self) -> bool:
        return bool(self.right) or self.value is not None


@dataclass(frozen=True)
class AnswerFinder:
    """Looks answers up in `sources`, which holds the parts of the results by name. `label` gives a term's French."""

    sources: Mapping[str, object]
    label: Callable[[str], str]

    def find_numbers(self, heading: str, path: str) -> Iterator[Answer]:
        """Yield the numeric answer that a path leads to, or one for each name if the path has a wildcard."""
        for expanded_heading, expanded_path, value in self._expand(heading, path):
            if value is not None and (type(value) is bool or not isinstance(value, int | float)):
                inside = ", ".join(list(read_members(value))[:12])
                raise TemplateRuntimeError(
                    f"the answer {path!r} is not a number." + (inside and f" It holds {inside}.")
                )
            yield Answer(expanded_heading, expanded_path, value)

    def find_choices(self, heading: str, path: str, wording: Mapping[object, str | None]) -> Iterator[Answer]:
        """Yield the choice that a path leads to, or one for each name if the path has a wildcard.

        `wording` gives the option for each value that the path may lead to, or None if no option is right then.
        """
        options = tuple(dict.fromkeys(filter(None, wording.values())))
        for expanded_heading, expanded_path, found in self._expand(heading, path):
            values = [] if found is None else found if isinstance(found, list) else [found]
            if not all(isinstance(value, str | int | float) for value in values):
                raise TemplateRuntimeError(f"the choice {path!r} is not a word or a number.")
            if unworded := [value for value in values if value not in wording]:
                raise TemplateRuntimeError(
                    f"the choice {path!r} can be {unworded[0]!r}, but has options only for {listed(wording)}."
                )
            right = tuple(dict.fromkeys(filter(None, map(wording.get, values))))
            yield Answer(expanded_heading, expanded_path, options=options, right=right)

    def _expand(self, heading: str, path: str) -> Iterator[tuple[str, str, Any]]:
        """Give the heading, the path and the value of an answer, or of each answer that a wildcard stands for."""
        if path.count(WILDCARD) > 1 or (WILDCARD in path) != (PLACEHOLDER in heading):
            raise TemplateRuntimeError(
                f"{heading!r}: a path with one {WILDCARD} goes with a heading that holds {PLACEHOLDER}."
            )
        if path.startswith("extra.") and self.sources["extra"] is None:
            raise TemplateRuntimeError(f"the answer {path!r} needs a Python or R file that computes it. Set `code`.")
        for name, value in follow_path(self.sources, path.split("."), path):
            yield heading.replace(PLACEHOLDER, self.label(name)), path.replace(WILDCARD, name), value


def follow_path(part: Any, steps: Sequence[str], path: str, name: str = WILDCARD) -> Iterator[tuple[str, Any]]:
    """Give each value that the steps lead to from a part of the results, with the name that the wildcard stood for."""
    if part is None or not steps:
        yield name, part
    elif steps[0] == WILDCARD:
        for key, inner in read_members(part).items():
            yield from follow_path(inner, steps[1:], path, key)
    else:
        inner, remaining = step_into(part, steps, path)
        yield from follow_path(inner, remaining, path, name)


def step_into(part: Any, steps: Sequence[str], path: str) -> tuple[Any, Sequence[str]]:
    """Go one level down, and return what is there with the steps that remain.

    A column's name or a threshold may hold dots, so one level may use up several steps.
    """
    if is_dataclass(part) and not steps[0].startswith("_") and hasattr(part, steps[0]):
        return getattr(part, steps[0]), steps[1:]
    parts = read_members(part)
    for length in range(len(steps), 0, -1):
        key = ".".join(steps[:length])
        if key in parts:
            return parts[key], steps[length:]
        if isinstance(part, Evaluation) and (threshold := AT_THRESHOLD.fullmatch(key)):
            return part.at(float(threshold[1])), steps[length:]
    advice = f" The nearest name is {nearest(steps[0], parts)}." if parts else ""
    raise TemplateRuntimeError(f"the answer {path!r} is not in the results, which have no {steps[0]!r} there.{advice}")


def read_members(part: Any) -> Mapping[str, Any]:
    """Give what a list, a dataclass or a dict holds, by the names that a path uses."""
    if isinstance(part, list | tuple):
        return {str(index): each for index, each in enumerate(part)}
    if is_dataclass(part):
        return vars(part)
    return part if isinstance(part, Mapping) else {}
