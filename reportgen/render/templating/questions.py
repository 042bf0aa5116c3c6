"""A question is declared once, in a template. The statement, the solution, the key and the quiz follow from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from jinja2 import TemplateRuntimeError
from markupsafe import Markup

from reportgen.analysis.findings.lab import lab_findings
from reportgen.config.values import is_finite_number
from reportgen.errors import SettingsError, listed
from reportgen.render.document import Document
from reportgen.render.templating.answers import Answer, find_answers

# A project's [questions] table may name these even when their section is left out.
SHIPPED_QUESTIONS = (
    *("data", "classifier", "holdout", "coefficients", "metrics", "confusion", "majority", "thresholds"),
    *("roc", "cross-validation", "seeds", "fisher", "weights"),
)


@dataclass(frozen=True)
class Planned:
    """What the introduction and the durations may know of a question. It holds no answer."""

    name: str  # its key in a project's [questions] table
    section: str
    minutes: int
    points: float
    is_further: bool


@dataclass(frozen=True)
class Question:
    plan: Planned
    number: int
    text: Markup
    answers: tuple[Answer, ...]  # the numbers, then the choices
    tolerance: float | None
    expected: str  # the right answer in words, for what a teacher marks
    in_quiz: bool

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def points(self) -> float:
        return self.plan.points


class Questions:
    """Collects the questions that one rendering asks, and finds their answers in the results.

    Templates get `ask` alone, which returns no answer, so the students' statement cannot show one. The answers are
    looked up even there, so that a wrong path is reported.
    """

    def __init__(self, document: Document) -> None:
        self.asked: list[Question] = []
        self._document = document
        self._declared: list[str] = []  # the names of all questions, the dropped ones included
        self._unnamed = count(1)

    def ask(
        self,
        text: Markup,
        *,
        name: str,
        answers: Mapping[str, str],
        choices: Mapping[str, Any],
        points: float | None,
        tolerance: float | None,
        expected: str,
        quiz: bool,
        section: str = "",
        minutes: int = 0,
        further: bool = False,
        among: Collection[str] | None = None,
    ) -> tuple[int, float | None] | None:
        """Note a question. Return its number and the points to print beside it, or None if the project drops it."""
        validate_arguments(answers, choices, points, tolerance)
        if type(minutes) is not int or minutes < 0:
            raise TemplateRuntimeError(f"minutes must be a whole number, 0 or more, not {minutes!r}.")
        name = name or f"own-{next(self._unnamed)}"
        if name in self._declared:
            raise TemplateRuntimeError(f"two questions are named {name!r}. Give this one another name.")
        self._declared.append(name)
        points = self._document.report.questions.get(name, points)
        if points == 0:
            return None
        found = tuple(find_answers(self._sources, self._document.table.labels, answers, choices, among))
        number = len(self.asked) + 1
        plan = Planned(name, section, minutes, points or len(found) or 1, further)
        # Students are told that they may skip a further question, so it counts only if the project gives it points.
        in_quiz = quiz and (not further or name in self._document.report.questions)
        self.asked.append(Question(plan, number, text, found, tolerance, expected, in_quiz))
        return number, points

    def refuse_unknown_names(self) -> None:
        """Once every question is declared, check that the project's [questions] table names only those."""
        known = dict.fromkeys([*SHIPPED_QUESTIONS, *self._declared])
        if unknown := [name for name in self._document.report.questions if name not in known]:
            raise SettingsError(f"[questions]: there is no question {listed(unknown)}. Use {listed(known, 50)}.")

    @cached_property
    def _sources(self) -> dict[str, object]:
        """What a path may start with: a part of the results or, in a lab, the findings."""
        results = self._document.marking
        is_lab = not results.settings.is_evaluation
        return vars(results) | ({"findings": lab_findings(results)} if is_lab else {})


def validate_arguments(answers: Any, choices: Any, points: Any, tolerance: Any) -> None:
    """Refuse a question whose arguments are not of the documented kinds."""
    if not isinstance(answers, Mapping) or not all(isinstance(each, str) for each in (*answers, *answers.values())):
        raise TemplateRuntimeError('answers must give each heading its path, as in {"AUC": "holdout.roc.auc"}.')
    if not isinstance(choices, Mapping) or not all(is_choice(*each) for each in choices.items()):
        raise TemplateRuntimeError(
            "choices must give each heading a path and two options or more, as in "
            '{"Meilleur modèle": ["extra.second_wins", {0: "le premier", 1: "le second"}]}.'
        )
    if points is not None and not (is_finite_number(points) and 0.01 <= points <= 100):
        raise TemplateRuntimeError(f"points must be a number above 0 and at most 100, not {points!r}.")
    if tolerance is not None and not (is_finite_number(tolerance) and tolerance >= 0):
        raise TemplateRuntimeError(f"tolerance must be a number, 0 or more, not {tolerance!r}.")


def is_choice(heading: object, declared: object) -> bool:
    """Tell whether an entry of `choices` has a heading, a path and at least two different options."""
    match heading, declared:
        case str(), [str(), Mapping() as wording]:
            options = [words for words in wording.values() if words is not None]
            return all(isinstance(words, str) and words.strip() for words in options) and len(set(options)) > 1
    return False
