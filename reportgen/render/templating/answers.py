"""The right answers to a question, found in the results by the paths that its template declares."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any

from jinja2 import TemplateRuntimeError

from reportgen.analysis.evaluation import Evaluation
from reportgen.errors import listed
from reportgen.render.mistakes import suggest_name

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


def find_answers(
    sources: Mapping[str, object],
    labels: Mapping[str, str],
    numbers: Mapping[str, str],
    choices: Mapping[str, Any],
    among: Collection[str] | None,
) -> Iterator[Answer]:
    """Yield a question's numbers, then its choices. A path that has a wildcard gives an answer for each name.

    `sources` holds the parts of the results by name, and `labels` the report's word for each term. If `among` is given,
    a wildcard stands only for those names.
    """
    declared = [(heading, (path, None)) for heading, path in numbers.items()] + list(choices.items())
    for heading, (path, wording) in declared:
        if path.count(WILDCARD) > 1 or (WILDCARD in path) != (PLACEHOLDER in heading):
            raise TemplateRuntimeError(
                f"{heading!r}: a path with one {WILDCARD} goes with a heading that holds {PLACEHOLDER}."
            )
        if path.startswith("extra.") and sources["extra"] is None:
            raise TemplateRuntimeError(f"the answer {path!r} needs a Python or R file that computes it. Set `code`.")
        for name, found in follow_path(sources, path.split("."), path):
            if among is not None and name not in (WILDCARD, *among):
                continue
            named = heading.replace(PLACEHOLDER, labels.get(name, name)), path.replace(WILDCARD, name)
            yield make_choice(*named, found, wording) if wording else make_number(*named, found)


def make_number(heading: str, path: str, found: Any) -> Answer:
    if found is not None and (type(found) is bool or not isinstance(found, int | float)):
        inside = ", ".join(list(read_members(found))[:12])
        raise TemplateRuntimeError(f"the answer {path!r} is not a number." + (inside and f" It holds {inside}."))
    return Answer(heading, path, found)


def make_choice(heading: str, path: str, found: Any, wording: Mapping[object, str | None]) -> Answer:
    """`wording` gives the option for each value that may be found, or None if no option is right then."""
    values = [] if found is None else found if isinstance(found, list) else [found]
    for value in values:
        if not isinstance(value, str | int | float):
            raise TemplateRuntimeError(f"the choice {path!r} is not a word or a number.")
        if value not in wording:
            raise TemplateRuntimeError(
                f"the choice {path!r} can be {value!r}, but has options only for {listed(wording)}."
            )
    options = tuple(dict.fromkeys(filter(None, wording.values())))
    right = tuple(dict.fromkeys(filter(None, map(wording.get, values))))
    return Answer(heading, path, options=options, right=right)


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
    advice = suggest_name(steps[0], parts)
    raise TemplateRuntimeError(f"the answer {path!r} is not in the results, which have no {steps[0]!r} there.{advice}")


def read_members(part: Any) -> Mapping[str, Any]:
    """Give what a list, a dataclass or a dict holds, by the names that a path uses."""
    if isinstance(part, list | tuple):
        return {str(index): each for index, each in enumerate(part)}
    if is_dataclass(part):
        return vars(part)
    return part if isinstance(part, Mapping) else {}
