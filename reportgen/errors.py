"""Errors meant for users. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportgenError(Exception):
    """Bad input or usage. The command prints the message and exits with status 2."""


class SettingsError(ReportgenError):
    """An option or a project file is wrong, or does not suit the table."""


class TableError(ReportgenError):
    """A table cannot be read without guessing, or is past a limit."""


class RenderError(ReportgenError):
    """A template has a mistake, or the PDF cannot be made."""


class OutputError(ReportgenError):
    """Files cannot be written without losing something."""


class CheckError(ReportgenError):
    """A reference cannot be compared."""


def flag(key: str) -> str:
    """Turn an option's key into its flag, which is how messages name it: test_where gives --test-where."""
    return "--" + key.replace("_", "-")


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote the values and join them with commas. Past the first `most`, only count them."""
    shown = [repr(value) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def nearest(word: str, choices: Iterable[str], count: int = 1) -> str:
    """List the `count` choices that look most like a misspelt word, whatever their case."""
    by_fold = {choice.casefold(): choice for choice in choices}
    return listed(by_fold[match] for match in get_close_matches(word.casefold(), by_fold, count, cutoff=0))
