"""A question, declared once in a template. The statement, the solution, the key and the quiz follow from it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any

from jinja2 import TemplateRuntimeError, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from reportgen.analysis.dataset import INTERCEPT
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.results import Results
from reportgen.errors import nearest

EVERY, NAME = "*", "{}"  # in a path, and in its heading
AT_THRESHOLD = re.compile(r"at\((\d*\.?\d+)\)")  # as in holdout.at(0.3).sensitivity


@dataclass(frozen=True)
class Answer:
    heading: str
    path: str
    value: float | None  # an int is a count; None is undefined


@dataclass(frozen=True)
class Question:
    number: int
    text: Markup
    answers: tuple[Answer, ...]  # none where there are no results, as in a statement
    points: float
    tolerance: float | None
    expected: str  # the right answer in words, for what no number marks
    in_quiz: bool


class Questions:
    """The questions of one rendering, in order. With results, each answer has its value."""

    def __init__(self, results: Results | None) -> None:
        self.asked: list[Question] = []
        self._results = results

    @pass_context
    def ask(
        self,
        context: Context,
        text: Markup,
        answers: Mapping[str, str],
        points: float | None,
        tolerance: float | None,
        expected: str,
        quiz: bool,
    ) -> int:
        """Note the question, and return its number."""

        def label(name: str) -> str:
            return str(context["words"]["intercept"] if name == INTERCEPT else context["table"].labels.get(name, name))

        if not isinstance(answers, Mapping) or not all(isinstance(each, str) for each in (*answers, *answers.values())):
            raise TemplateRuntimeError('answers must give each heading its path, as in {"AUC": "holdout.roc.auc"}.')
        if points is not None and not (is_amount(points) and points >= 0.01):
            raise TemplateRuntimeError(f"points must be a number above 0, not {points!r}.")
        if tolerance is not None and not is_amount(tolerance):
            raise TemplateRuntimeError(f"tolerance must be a number, 0 or more, not {tolerance!r}.")
        found = tuple(answers_in(self._results, answers, label)) if self._results else ()
        worth = points or len(found) or 1
        self.asked.append(Question(len(self.asked) + 1, text, found, worth, tolerance, expected, quiz))
        return len(self.asked)


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def answers_in(results: Results, declared: Mapping[str, str], label: Callable[[str], str]) -> Iterator[Answer]:
    for heading, path in declared.items():
        if path.count(EVERY) > 1 or (EVERY in path) != (NAME in heading):
            raise TemplateRuntimeError(f"{heading!r}: a path with one {EVERY} goes with a heading that holds {NAME}.")
        for name, value in follow(results, path.split("."), path):
            yield Answer(heading.replace(NAME, label(name)), path.replace(EVERY, name), value)


def follow(part: Any, steps: Sequence[str], path: str, name: str = EVERY) -> Iterator[tuple[str, float | None]]:
    """Each number that the steps lead to, with the name that * stood for."""
    if part is None and steps and path.startswith("extra."):
        raise TemplateRuntimeError(f"the answer {path!r} needs a Python file that computes it. Name it in `code`.")
    if part is None:
        yield name, None
    elif not steps:
        if type(part) is bool or not isinstance(part, int | float):
            inside = ", ".join(list(parts_of(part))[:12])
            raise TemplateRuntimeError(f"the answer {path!r} is not a number." + (inside and f" It holds {inside}."))
        yield name, part
    elif steps[0] == EVERY:
        for key, each in parts_of(part).items():
            yield from follow(each, steps[1:], path, key)
    else:
        each, rest = step_into(part, steps, path)
        yield from follow(each, rest, path, name)


def step_into(part: Any, steps: Sequence[str], path: str) -> tuple[Any, Sequence[str]]:
    if is_dataclass(part) and not steps[0].startswith("_") and hasattr(part, steps[0]):
        return getattr(part, steps[0]), steps[1:]
    parts = parts_of(part)
    for length in range(len(steps), 0, -1):  # a column's name or a threshold may hold dots
        key = ".".join(steps[:length])
        if key in parts:
            return parts[key], steps[length:]
        if isinstance(part, Evaluation) and (threshold := AT_THRESHOLD.fullmatch(key)):
            return part.at(float(threshold[1])), steps[length:]
    advice = f" The nearest name is {nearest(steps[0], parts)}." if parts else ""
    raise TemplateRuntimeError(f"the answer {path!r} is not in the results, which have no {steps[0]!r} there.{advice}")


def parts_of(part: Any) -> Mapping[str, Any]:
    if isinstance(part, list | tuple):
        return {str(index): each for index, each in enumerate(part)}
    if is_dataclass(part):
        return vars(part)
    return part if isinstance(part, Mapping) else {}
