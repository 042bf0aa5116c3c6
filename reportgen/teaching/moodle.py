"""Moodle XML, as Moodle's question/format/xml and question/type/multianswer read it."""

import base64
import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from reportgen.errors import RenderError
from reportgen.render.french import CONTROL
from reportgen.render.students_table import TABLE_FILE
from reportgen.render.templating.answers import Answer
from reportgen.render.templating.questions import Question

FIELD = "<input>"  # A template writes this where it wants an answer's field.
SIGNIFICANT_DIGITS = 3
# Rounding moves the last digit by up to a half. The rest is for the difference between R's fit and Python's.
SLACK = 0.6
SMALLEST_TOLERANCE = 1e-12
LARGEST_TOTAL_WEIGHT = 50_000  # Moodle stores the sum of the weights with five digits before the point.
CLOZE_SYNTAX = re.compile(r"[&<>{}~#\\]|^[=%]")


def field_weights(questions: Sequence[Question]) -> list[int]:
    """Share each question's points equally among its answers.

    Moodle takes whole weights only, so all are multiplied by one factor, which leaves the grade as it is. If the
    factor that makes them exact is too large, they are rounded.
    """
    marked = [question for question in questions if question.answers]
    shares = [Fraction(round(100 * question.points), 100 * len(question.answers)) for question in marked]
    exact_factor = math.lcm(*(share.denominator for share in shares))
    factor = min(exact_factor, int(LARGEST_TOTAL_WEIGHT / sum(question.points for question in marked)))
    weights = [max(round(share * factor), 1) for share in shares]
    return [weight for weight, question in zip(weights, marked, strict=True) for _ in question.answers]


def accepted_number(value: float, tolerance: float | None) -> str:
    """Write a number and its absolute margin. Without a tolerance, a count is exact and the rest has three digits."""
    if tolerance is not None:
        return f"{value:.15g}:{tolerance:g}"
    if isinstance(value, int):
        return f"{value}:0"
    last_digit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - SIGNIFICANT_DIGITS) if value else 0
    return f"{value:.6g}:{max(SLACK * last_digit, SMALLEST_TOLERANCE):g}"


def escaped_option(text: str) -> str:
    """Write a choice's option so that it stays text.

    Moodle gives some signs a meaning in a field, and then shows the option as HTML. So these signs become character
    references, whose own # takes the backslash that Moodle removes.
    """
    return CLOZE_SYNTAX.sub(lambda sign: rf"&\#{ord(sign[0])};", CONTROL.sub("", text))


def cloze_field(answer: Answer, weight: int, tolerance: float | None) -> str:
    """Write a numerical field, or a drop-down list in which = marks the right options."""
    if not answer.options:
        return f"{{{weight}:NUMERICAL:={accepted_number(answer.value or 0, tolerance)}}}"
    options = (("=" if option in answer.right else "") + escaped_option(option) for option in answer.options)
    return f"{{{weight}:MULTICHOICE:{'~'.join(options)}}}"


def with_fields(markup: str, questions: Sequence[Question]) -> str:
    """Replace each <input> in a variant's text with the Cloze field of the next answer."""
    answers = [(answer, question.tolerance) for question in questions for answer in question.answers]
    fields = [
        cloze_field(answer, weight, tolerance)
        for (answer, tolerance), weight in zip(answers, field_weights(questions), strict=True)
    ]
    # Outside a field Cloze has no escape, and a name such as {1:SA:x} or {#1} would become one.
    pieces = markup.replace("{", "&#123;").split(FIELD)
    if len(pieces) != len(fields) + 1:
        raise RenderError(f"The quiz needs one {FIELD} for each answer, from quiz/question.html, and no other.")
    return "".join(piece + field for piece, field in zip(pieces, [*fields, ""], strict=True))


def text_element(content: str) -> str:
    """Any text that comes from a user goes through here. Only ]]> would end the section, so nothing else is escaped."""
    return f"<text><![CDATA[{content.replace(']]>', ']]&gt;')}]]></text>"


def cloze_question(name: str, markup: str, feedback: str, table: bytes) -> bytes:
    """Write one variant as a Cloze question: a text that holds its own fields, and links to the attached table."""
    return f"""\
<question type="cloze">
  <name>{text_element(name)}</name>
  <questiontext format="html">
    {text_element(markup)}
    <file name="{TABLE_FILE}" path="/" encoding="base64">{base64.b64encode(table).decode()}</file>
  </questiontext>
  <generalfeedback format="html">{text_element(feedback)}</generalfeedback>
</question>
""".encode()


def quiz_file(category: str, questions: Iterable[bytes]) -> bytes:
    """Write the whole file, whose questions go into one category.

    The category's path names no context, so it is made in the bank that the teacher imports into. With `$course$`,
    Moodle 5 may move the questions to the course's system bank instead.
    """
    path = text_element(category.replace("/", "//"))  # a single slash would part two categories
    heading = f'<question type="category"><category>{path}</category></question>\n'.encode()
    return b"".join([b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', heading, *questions, b"</quiz>\n"])
