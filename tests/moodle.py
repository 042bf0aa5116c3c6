"""Reads and marks a Moodle XML quiz by the rules of Moodle's importer, and of its Cloze and numerical types."""

import base64
import html
import re
from dataclasses import dataclass
from xml.etree import ElementTree

NUMBER = r"-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
# Anything that starts like this is a field to Moodle, wherever it stands.
FIELD = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", re.S)


@dataclass
class Field:
    question: int
    heading: str
    weight: int
    answer: float
    tolerance: float
    options: tuple = ()  # for a choice, whose `answer` lists the right ones

    def accepts(self, typed):
        """As a site displayed in French reads it."""
        if self.options:
            assert typed in self.options
            return typed in self.answer
        value = float(typed.replace(" ", "").replace(",", "."))
        return abs(value - self.answer) <= self.tolerance + 1e-14 * max(1, abs(self.answer))


@dataclass
class Cloze:
    name: str
    text: str
    feedback: str
    files: dict
    fields: list

    @property
    def seed(self):
        return int(re.search(r"graine (\d+)", self.name)[1])

    def grade(self, typed):
        earned = sum(field.weight for field, each in zip(self.fields, typed, strict=True) if field.accepts(each))
        return earned / sum(field.weight for field in self.fields)


def read_options(field):
    """Each option as a student sees it, and whether it is right."""
    for option in re.split(r"(?<!\\)~", field):
        assert not re.search(r"(?<!\\)#|^%", option)  # these would start a feedback, or a share of the mark
        markup = html.unescape(option.removeprefix("=")).replace("\\}", "}").replace("\\#", "#")
        assert "<" not in markup
        yield " ".join(html.unescape(markup).split()), option.startswith("=")


def read_fields(text):
    assert "{#" not in text  # Moodle's own mark for a field's place
    for found in FIELD.finditer(text):
        before = html.unescape(text[: found.start()])
        question = int(re.findall(r"<h4>Question\s(\d+)", before)[-1])
        heading = " ".join(before.rpartition("<li>")[2].split())[:-2]
        if found[2] == "MULTICHOICE":
            shown = list(read_options(found[3]))
            right = [option for option, is_right in shown if is_right]
            assert right
            assert len(shown) > 1
            yield Field(question, heading, int(found[1]), right, 0, tuple(option for option, _ in shown))
        else:
            assert found[2] == "NUMERICAL"
            answer, tolerance = re.fullmatch(f"=({NUMBER}):({NUMBER})", found[3]).groups()
            yield Field(question, heading, int(found[1]), float(answer), float(tolerance))


def read_quiz(path="quiz/moodle.xml"):
    """The category's path, and the questions."""
    root = ElementTree.parse(path).getroot()
    category, *questions = root
    assert (root.tag, category.get("type"), {each.get("type") for each in questions}) == ("quiz", "category", {"cloze"})
    clozes = []
    for question in questions:
        text = question.findtext("questiontext[@format='html']/text")
        files = {file.get("name"): base64.b64decode(file.text) for file in question.iterfind("questiontext/file")}
        assert set(re.findall(r'"@@PLUGINFILE@@/([^"?]+)', text)) == set(files)
        feedback = question.findtext("generalfeedback/text")
        clozes.append(Cloze(question.findtext("name/text"), text, feedback, files, list(read_fields(text))))
    names = re.split("(?<!/)/(?!/)", category.findtext("category/text"))
    return [name.replace("//", "/") for name in names], clozes
