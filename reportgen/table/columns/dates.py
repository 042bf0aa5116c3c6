"""Recognising dates, times and periods that are written as text or as numbers."""

import re

import numpy as np

from reportgen.table.columns.identifiers import split_words
from reportgen.table.columns.kinds import Numbers

LETTER = "[a-zà-ÿ]"
MONTH = "(janv?|f[eé][bv]r?|mars?|a[pv]r|ma[iy]|jui?n|jui?l|aug|ao[uû]t|sept?|oct|nov|d[eé]c)"
DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",  # 2026-03-01
    r"\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})",  # 1/3/26
    rf"({LETTER}+,? )?\d\d?(er)?[- ]{LETTER}{{3,9}}\.?[- ]\d{{2,4}}",  # dimanche 1er mars 2026
    rf"({LETTER}+,? )?{LETTER}{{3,9}}\.? \d\d?, \d{{4}}",  # March 1, 2026
    rf"\d\d{LETTER}{{3}}\d{{4}}",  # 01MAR2026
)
PERIODS = (
    r"\d{4}-(0\d|1[0-2])|\d\d?/\d{4}",  # 2026-03, 3/2026
    rf"{MONTH}\.?[- ]\d\d|\d\d?[- ]{MONTH}\.?",  # mars-26, 01-mars
    rf"{MONTH}{LETTER}*\.?[- ](19|20)\d\d",  # janvier 2026
    r"\d{4}-?([qt][1-4]|w\d\d)",  # 2026Q1
)
TIMES = (r"\d\d?:\d\d", r"(-?\d+ days?,? \+?)?\d+:\d\d:[\d.]+", r"PT\d+H\d+M[\d.]+S")  # the last is ODS's long duration
DATE = rf"(?i)^(({'|'.join(DAYS)})([T ]\d\d?:\d\d.*)?|{'|'.join(PERIODS + TIMES)})$"
FIRST_SERIAL_DAY = 10_000  # as a spreadsheet, SAS or Stata counts days, this is 1927 or 1987
COMPACT_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")  # 20260301


def looks_like_dates(column: Numbers) -> bool:
    """Whether numbers are dates: either 20260301, or a count of days or seconds in a column that is named a date.

    A count of days has the time of day for its fraction, which seldom stops at two decimals as an amount's cents do.
    """
    if not np.fmin.reduce(column.values) >= FIRST_SERIAL_DAY:
        return False
    days = np.unique(column.values[~column.missing])
    if len(days) <= 2:
        return False
    if all(COMPACT_DAY.fullmatch(f"{day:.15g}") for day in days):
        return True
    have_cents = not column.are_whole and np.abs(days.round(2) - days).max() < 1e-6
    return "date" in split_words(column.name) and not have_cents
