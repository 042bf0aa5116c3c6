"""Gathering all of a table's problems into one stop, with the lines of a project file that would settle them."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from reportgen.config.settings import Settings
from reportgen.errors import ReportgenError, SettingsError, TableError
from reportgen.table.columns.cells import Cells, ColumnError
from reportgen.table.tables import Table

MOST_ROUNDS = 4  # of problems in one column, each of which the one before was hiding
IGNORED = {"kind": "ignored"}

Result = TypeVar("Result")


@dataclass
class Problems:
    """The errors met so far, and the settings that would get past them."""

    errors: list[ReportgenError] = field(default_factory=list)
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)  # by column, keys for its [columns.NAME]
    classes: tuple[str, str] | None = None  # if nothing tells which is positive. The rarer comes first.
    count_column: str | None = None  # if the table is a cross-table, which no setting can mend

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

    def add(self, others: "Problems") -> None:
        self.errors += others.errors
        self.columns |= others.columns

    def settle(self, settings: Settings) -> Settings:
        """Give settings with which the table can be read in spite of these problems."""
        remedies = self.columns | ({self.count_column: {"kind": "quantity"}} if self.count_column else {})
        columns = {name: replace(settings.column(name), **keys) for name, keys in remedies.items()}
        positive = self.classes[0] if self.classes else settings.positive
        return replace(settings, positive=positive, columns=settings.columns | columns)

    def stop_if_any(self) -> None:
        if not self.errors:
            return
        messages = list(dict.fromkeys(map(str, self.errors)))
        if len(messages) > 1:
            messages = [f"There are {len(messages)} problems.", *(f"- {message}" for message in messages)]
        if lines := list(self._remedy_lines()):
            invitation = "If these lines say what you mean, put them in the project file (reportgen init writes one):"
            messages += ["", invitation, *lines]
        are_settings = all(isinstance(error, SettingsError) for error in self.errors)
        raise (SettingsError if are_settings else TableError)("\n".join(messages))

    def _remedy_lines(self) -> Iterator[str]:
        if self.classes:
            rarer, commoner = map(write_toml, self.classes)
            yield from ("", f"positive = {rarer}  # or {commoner}. This line goes above any [heading].")
        for name, keys in self.columns.items():
            yield from ("", column_heading(name), *key_lines(keys))


def column_heading(name: str) -> str:
    return f"[columns.{name if re.fullmatch('[A-Za-z0-9_-]+', name) else write_toml(name)}]"


def key_lines(keys: dict[str, Any]) -> Iterator[str]:
    """Write a column's settings in TOML. Missing values that are whole numbers need no quotes."""
    for key, value in keys.items():
        if key == "missing":
            value = [int(cell) if re.fullmatch(r"-?[1-9]\d{0,17}", cell) else cell for cell in value]
        yield f"{key} = {write_toml(value)}"


def write_toml(value: object) -> str:
    """Write a string, a number or a list. JSON's way is valid TOML, but for the character DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
