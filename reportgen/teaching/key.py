"""The teacher's key.xlsx: a row of answers for each student, and a sheet of the questions and their points."""

import datetime
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xlsxwriter
from python_calamine import CalamineError, CalamineWorkbook

from reportgen.analysis.metrics.confusion import Confusion
from reportgen.render.french import typeset
from reportgen.render.markup.typography import plain_text
from reportgen.render.templating.answers import Answer
from reportgen.render.templating.questions import Question
from reportgen.teaching.roster import Roster, Student
from reportgen.text import caseless

ANSWERS_SHEET = "key"
SCALE_HEADINGS = ("key_question", "key_points", "key_tolerance", "key_text", "key_name")  # keys of words.toml
WIDEST_COLUMN = 320  # pixels

Words = Mapping[str, str]
Cell = str | float | None
Column = tuple[int, str, str]  # a question's number, a heading, and the path that tells apart two terms of one label


@dataclass(frozen=True)
class KeyRow:
    """What the key says of one student."""

    student: Student
    seed: int
    confusion: Confusion
    questions: Sequence[Question]


def answer_cell(answer: Answer, words: Words) -> Cell:
    """Give a number as a number, and a choice in words."""
    if not answer.is_defined:
        return words["undefined"]
    return f" {words['or']} ".join(answer.right) if answer.options else answer.value


def answer_cells(questions: Sequence[Question], words: Words) -> dict[Column, Cell]:
    """Return one student's answers, by the column of the key that each goes in."""
    cells: dict[Column, Cell] = {}
    for question in questions:
        for answer in question.answers:
            cells[question.number, answer.heading, answer.path] = answer_cell(answer, words)
        if question.expected:
            cells[question.number, words["key_expected"], ""] = typeset(question.expected)
    return cells


def answers_table(roster: Roster, rows: Sequence[KeyRow], words: Words) -> list[list[Cell]]:
    """Make the first sheet: each student's identity, seed and answers, then the class list's other columns."""
    answers = [answer_cells(row.questions, words) for row in rows]
    # A term may be in one student's model and not in another's.
    columns = sorted(dict.fromkeys(column for cells in answers for column in cells), key=lambda column: column[0])
    headings = [words["key_answer"].format(number=number, heading=typeset(heading)) for number, heading, _ in columns]
    header = [*roster.id_names, "seed", "tn", "fp", "fn", "tp", *headings]
    taken = set(map(caseless, [*header, "folder"]))
    others = {
        name: words["key_from_list"].format(name=name) if caseless(name) in taken else name
        for name in roster.other_names
    }

    table: list[list[Cell]] = [[*header, *others.values(), "folder"]]
    for row, cells in zip(rows, answers, strict=True):
        student, counts = row.student, row.confusion
        # A student who has left the list was read from the last key, so their cells go by its headings.
        own = student.other_cells
        from_list = [own.get(heading, own.get(name)) or None for name, heading in others.items()]
        draw = [row.seed, counts.tn, counts.fp, counts.fn, counts.tp]
        table.append([*student.cells, *draw, *map(cells.get, columns), *from_list, student.folder])
    return table


def scale_table(questions: Sequence[Question], words: Words) -> list[list[Cell]]:
    """Make the second sheet, the marking scale: each question with its points."""
    header: list[Cell] = [words[key] for key in SCALE_HEADINGS]
    return [
        header,
        *([each.number, each.points, each.tolerance, plain_text(each.text), each.name] for each in questions),
    ]


def read_question_texts(path: Path) -> list[str]:
    """Read the questions back from a key's second sheet. There are none if the key is gone, or has no such sheet."""
    try:
        _, *rows = CalamineWorkbook.from_path(str(path)).get_sheet_by_index(1).to_python()
        return [str(row[SCALE_HEADINGS.index("key_text")]) for row in rows]
    except (OSError, CalamineError, IndexError, ValueError):
        return []


def add_sheet(book: Any, name: str, table: Sequence[Sequence[Cell]], frozen_columns: int) -> None:
    sheet = book.add_worksheet(name)
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    for row, cells in enumerate(table):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):  # write() would make a formula of a name that starts with =
                sheet.write_string(row, column, cell, as_text if row else bold)
            elif cell is not None:
                sheet.write_number(row, column, cell)
    sheet.freeze_panes(1, frozen_columns)
    sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
    sheet.autofit(WIDEST_COLUMN)


def key_workbook(roster: Roster, rows: Sequence[KeyRow], questions: Sequence[Question], words: Words) -> bytes:
    """Return the content of key.xlsx."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # so that the same class gives the same bytes
        add_sheet(book, ANSWERS_SHEET, answers_table(roster, rows, words), len(roster.id_names))
        add_sheet(book, words["key_scale"], scale_table(questions, words), 1)
    return buffer.getvalue()
