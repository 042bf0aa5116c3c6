"""Gathering all of a table's problems into one stop, with the lines of a project file that would settle them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, TableError
from reportgen.notices import Notice
from reportgen.table.columns.cells import Cells, ColumnError
from reportgen.table.tables import Table

MOST_ROUNDS = 4  # of problems in one column, each of which the one before was hiding
IGNORED = {"kind": "ignored"}
PICK = "TO CHECK: if this is the answer, remove the first #"

Result = TypeVar("Result")


@dataclass
class Problems:
    """The errors met so far, and the settings that would get past them."""

    errors: list[ReportgenError] = field(default_factory=list)
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)  # by column, keys for its [columns.NAME]
    classes: tuple[str, str] | None = None  # if nothing tells which is positive. The rarer comes first.
    answers: dict[str, list[str]] = field(default_factory=dict)  # by column in doubt: "people", and kinds
    notices: list[Notice] = field(default_factory=list)  # doubts that stop nothing, for the terminal

    def attempt(self, table: Table, index: int, read: Callable[[Cells], Result]) -> Result | None:
        """Call `read` on a column. After a problem, note it, apply its remedy and try again, to find the next one.

        Return None if the only remedy is to leave the column out.
        """
        name, remedies = table.names[index], dict[str, Any]()
        for _ in range(MOST_ROUNDS):
            try:
                return read(table.cells(index, replace(table.settings.column(name), **remedies)))
            except TableError as error:
                self.errors.append(error)
                if not isinstance(error, ColumnError) or not error.remedy:
                    break
                remedies = self.columns[name] = remedies | error.remedy
        self.columns[name] = IGNORED
        return None

    def ask(self, question: str, answers: dict[str, list[str]]) -> None:
        self.errors.append(TableError(question))
        self.answers |= answers

    def add(self, others: "Problems") -> None:
        self.errors += others.errors
        self.columns |= others.columns

    def settle(self, settings: Settings) -> Settings:
        """Give settings with which the table can be read in spite of these problems."""
        columns = {name: replace(settings.column(name), **keys) for name, keys in self.columns.items()}
        positive = self.classes[0] if self.classes else settings.positive
        return replace(settings, positive=positive, columns=settings.columns | columns, asks=False)

    def stop_if_any(self) -> None:
        if not self.errors:
            return
        messages = list(dict.fromkeys(map(str, self.errors)))
        if len(messages) > 1:
            messages = [f"There are {len(messages)} problems.", *(f"- {message}" for message in messages)]
        lines = self.top_lines()
        for name in {**self.columns, **self.answers}:
            if keys := self.column_lines(name):
                lines += ["", column_heading(name), *keys]
        if lines:
            invitation = "If these lines say what you mean, put them in the project file (reportgen init writes one):"
            messages += ["", invitation, *lines]
        raise TableError("\n".join(messages))

    def top_lines(self, classes_too: bool = True) -> list[str]:
        """Each answer to a question is written as a comment, so that none is taken unless the user picks it."""
        lines = [f"# group = {write_toml(name)}  # {PICK}" for name, each in self.answers.items() if "people" in each]
        if self.classes and classes_too:
            lines.append("positive = {}  # or {}".format(*map(write_toml, self.classes)))
        return ["", "# These go above any [heading].", *lines] if lines else []

    def column_lines(self, name: str, remark: str = "") -> list[str]:
        """The column's remedies in TOML, then its possible kinds. Missing values that are whole need no quotes."""
        lines = []
        for key, value in self.columns.get(name, {}).items():
            if key == "missing":
                value = [int(cell) if re.fullmatch(r"-?[1-9]\d{0,17}", cell) else cell for cell in value]
            lines.append(f"{key} = {write_toml(value)}{remark}")
        return lines + [f'# kind = "{kind}"  # {PICK}' for kind in self.answers.get(name, ()) if kind != "people"]


def column_heading(name: str) -> str:
    return f"[columns.{name if re.fullmatch('[A-Za-z0-9_-]+', name) else write_toml(name)}]"


def write_toml(value: object) -> str:
    """Write a string, a number or a list. JSON's way is valid TOML, but for the character DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
