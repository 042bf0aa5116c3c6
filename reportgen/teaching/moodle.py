"""Moodle XML, as question/format/xml and question/type/multianswer read it."""

import base64
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from xml.dom.minidom import Document, Element

from reportgen.errors import RenderError
from reportgen.render.templating.questions import Question

FIELD = "<input>"  # where a template wants an answer's field
SIGNIFICANT_DIGITS = 3
# Rounding moves the last digit by up to a half. The rest is for the difference between R's fit and Python's.
SLACK = 0.6
SMALLEST_TOLERANCE = 1e-12

xml = Document()


def weights_of(questions: Sequence[Question]) -> list[int]:
    """Answers share their question's points. Moodle takes whole weights only, so fractions scale them all."""
    shares = [Fraction(f"{each.points:.2f}") / len(each.answers) for each in questions for _ in each.answers]
    scale = math.lcm(*(share.denominator for share in shares))
    return [int(share * scale) for share in shares]


def accepted(value: float, tolerance: float | None) -> str:
    """The answer and its absolute margin."""
    if tolerance is not None:
        return f"{value:.15g}:{tolerance:g}"
    if isinstance(value, int):
        return f"{value}:0"
    last_digit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - SIGNIFICANT_DIGITS) if value else 0
    return f"{value:.6g}:{max(SLACK * last_digit, SMALLEST_TOLERANCE):g}"


def with_fields(html: str, questions: Sequence[Question]) -> str:
    answers = [accepted(answer.value or 0, each.tolerance) for each in questions for answer in each.answers]
    fields = [
        f"{{{weight}:NUMERICAL:={answer}}}" for weight, answer in zip(weights_of(questions), answers, strict=True)
    ]
    # Outside a field Cloze has no escape, and a name such as {1:SA:x} or {#1} would become one.
    pieces = html.replace("{", "&#123;").split(FIELD)
    if len(pieces) != len(fields) + 1:
        raise RenderError(f"The quiz needs one {FIELD} for each answer, from quiz/question.html, and no other.")
    return "".join(piece + field for piece, field in zip(pieces, [*fields, ""], strict=True))


def element(tag: str, *children: Element, **attributes: str) -> Element:
    made = xml.createElement(tag)
    for name, value in attributes.items():
        made.setAttribute(name, value)
    for child in children:
        made.appendChild(child)
    return made


def text(content: str) -> Element:
    made = element("text")
    made.appendChild(xml.createCDATASection(content.replace("]]>", "]]&gt;")))
    return made


def embedded_file(name: str, content: bytes) -> Element:
    """A text beside it links to it as @@PLUGINFILE@@/name."""
    made = element("file", name=name, path="/", encoding="base64")
    made.appendChild(xml.createTextNode(base64.b64encode(content).decode()))
    return made


def cloze(name: str, html: str, feedback: str, file: Element) -> bytes:
    question = element(
        "question",
        element("name", text(name)),
        element("questiontext", text(html), file, format="html"),
        element("generalfeedback", text(feedback), format="html"),
        type="cloze",
    )
    return question.toprettyxml("  ").encode()


def quiz(category: str, questions: Iterable[bytes]) -> bytes:
    path = "$course$/top/" + category.replace("/", "//")
    heading = element("question", element("category", text(path)), type="category").toprettyxml("  ").encode()
    return b"".join([b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', heading, *questions, b"</quiz>\n"])
