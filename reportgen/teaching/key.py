"""The teacher's key.xlsx: a row of answers for each student, and a sheet of the questions and their points."""

import datetime
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter

from reportgen.analysis.metrics.confusion import Confusion
from reportgen.render.french import typeset
from reportgen.render.markup.typography import plain_text
from reportgen.render.templating.questions import Question
from reportgen.teaching.roster import Student

ANSWERS_SHEET = "key"
WIDEST_COLUMN = 320  # pixels

Words = Mapping[str, str]
Cell = str | float | None
Column = tuple[int, str, str]  # a question's number, a heading, and the path that tells apart two terms of one label


@dataclass(frozen=True)
class Marking:
    """One student's row."""

    student: Student
    seed: int
    confusion: Confusion
    questions: Sequence[Question]


def answer_cells(questions: Sequence[Question], words: Words) -> dict[Column, Cell]:
    cells: dict[Column, Cell] = {}
    for question in questions:
        for answer in question.answers:
            value = words["undefined"] if answer.value is None else answer.value
            cells[question.number, answer.heading, answer.path] = value
        if question.expected:
            cells[question.number, words["key_expected"], ""] = typeset(question.expected)
    return cells


def answers_table(id_names: Sequence[str], markings: Sequence[Marking], words: Words) -> list[list[Cell]]:
    answers = [answer_cells(each.questions, words) for each in markings]
    # A term may be in one student's model and not in another's.
    columns = sorted(dict.fromkeys(column for cells in answers for column in cells), key=lambda column: column[0])
    headings = [words["key_answer"].format(number=number, heading=typeset(heading)) for number, heading, _ in columns]
    table: list[list[Cell]] = [[*id_names, "seed", "tn", "fp", "fn", "tp", *headings, "folder"]]
    for each, cells in zip(markings, answers, strict=True):
        counts = each.confusion.tn, each.confusion.fp, each.confusion.fn, each.confusion.tp
        table.append([*each.student.cells, each.seed, *counts, *map(cells.get, columns), each.student.folder])
    return table


def scale_table(questions: Sequence[Question], words: Words) -> list[list[Cell]]:
    header: list[Cell] = [words[key] for key in ("key_question", "key_points", "key_tolerance", "key_text")]
    return [
        header,
        *([each.number, each.points, each.tolerance, plain_text(each.text)] for each in questions),
    ]


def add_sheet(book: Any, name: str, table: Sequence[Sequence[Cell]], frozen_columns: int) -> None:
    sheet = book.add_worksheet(name)
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    for row, cells in enumerate(table):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):  # never write(), which would make a formula of =name
                sheet.write_string(row, column, cell, as_text if row else bold)
            elif cell is not None:
                sheet.write_number(row, column, cell)
    sheet.freeze_panes(1, frozen_columns)
    sheet.autofit(WIDEST_COLUMN)


def key_workbook(
    id_names: Sequence[str], markings: Sequence[Marking], questions: Sequence[Question], words: Words
) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same class gives the same bytes
        add_sheet(book, ANSWERS_SHEET, answers_table(id_names, markings, words), len(id_names))
        add_sheet(book, words["key_scale"], scale_table(questions, words), 1)
    return buffer.getvalue()
