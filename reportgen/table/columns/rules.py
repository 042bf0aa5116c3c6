"""What a column means.

Each rule looks at the cells and does one of three things: it gives the column, stops with the cause, or returns None to
leave the column to the next rule. A column that no rule claims is a set of levels.
"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.table.columns.cells import MOST_MARKERS, SPREADSHEET_ERROR, Cells, ColumnError, as_booleans
from reportgen.table.columns.dates import DATE, looks_like_dates
from reportgen.table.columns.identifiers import split_words, thin_out
from reportgen.table.columns.kinds import (
    EXAMINED_LEVELS,
    FEW_VALUES,
    Column,
    Levels,
    Numbers,
    Unusable,
    Usable,
    plain_spelling,
)
from reportgen.table.columns.numbers import ANY_NUMBER, any_true, first_true, matching
from reportgen.text import class_key, without_zero_decimals

WITH_UNIT = r"^[-+−]?[€$£][\pZ]?[\d.,\pZ]+$|^[-+−]?\d[\d.,\pZ]*([%€$£°]\pL?|\pZ[\pL/²³]{1,8}|[kcm]?[gml]|ans?)$"
CHOICES = r"^\d\d?( ?[,;|] ?\d\d?)*$"
MOST_CHOICES = 20  # that a question offers
BOUND = r"(?i)^([<>]=?|[≤≥]) ?-?[\d.,]+$|^\d+ ?(\+|(ou|et|or|and)? ?(plus|more|over|moins|less|\+))$"
RANGE = r"^\d+ ?(-|–|à|to) ?\d+$"
UNDETECTED = r"(?i)^(< ?)?(lod|l?loq|ld|lq|blq|bql|bdl)$|^< ?seuil$"
CODE = r"^[0-9A-Za-z.]*[A-HJ-NP-Za-hjkmnp-z][0-9A-Za-z.]*$"  # an I, an l or an O alone is more likely a slip for 1 or 0
CORSICA = r"^2[ABab]\d{0,3}$"
ACRONYM = re.compile(r"(?!(YES|NO|OUI|NON|TRUE|VRAI|FAUX|[IV]+)$)[A-Z]{2,4}")  # NA could be one more of these
FEWEST_TICKS = 5  # and as many blanks. With fewer, the column is a constant or a stray note.
LEAVE_OUT = "leave the column out with --exclude"


def share(flags: pa.Array | pa.ChunkedArray) -> float:
    """Give the share of the flags that are true, among those that are not missing."""
    return pc.mean(flags).as_py() or 0.0


def all_match(text: pa.Array, pattern: str) -> bool:
    return share(matching(text, pattern)) == 1


def words_among(cells: Cells) -> pa.Array:
    """Give the different values that are not numbers."""
    return cells.distinct.filter(pc.invert(matching(cells.distinct, ANY_NUMBER)))


def reject_lists_or_bytes(cells: Cells) -> Column | None:
    """Leave out a column of lists, records or bytes."""
    kind = cells.raw.type
    is_opaque = pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    return Unusable(cells.name, "unsupported") if is_opaque else None


def read_declared_levels(cells: Cells) -> Column | None:
    """Read as levels a column that the user declared so."""
    if cells.is_categorical:
        return cells.labels()
    return read_levels(cells) if cells.kind == "levels" else None


def reject_stored_dates(cells: Cells) -> Column | None:
    """Leave out a column whose type is a date, a time or a duration."""
    return Unusable(cells.name, "date") if pa.types.is_temporal(cells.raw.type) else None


def read_declared_quantity(cells: Cells) -> Column | None:
    """Read as numbers a column that the user declared so."""
    if cells.kind != "quantity":
        return None
    return read_quantity(cells, f"the column's kind is {cells.kind}")


def read_lists_of_choices(cells: Cells) -> Column | None:
    """Recognise several answers to one question, such as 1,2,4 or 1;3.

    A cell such as 1,3 could also be a decimal number, so stop if the column has nothing longer to settle it.
    """
    if not cells.has_text_like(r"^\d\d? ?[,;|] ?\d") or cells.numbers.decimal == ",":
        return None
    if not all_match(cells.sample, CHOICES) or not all_match(cells.distinct, CHOICES):
        return None
    if len(words_among(cells)) > 1:
        return read_levels(cells)
    answers = [[int(part) for part in re.findall(r"\d+", cell)] for cell in cells.distinct.to_pylist()]
    pairs = [answer for answer in answers if len(answer) > 1]
    could_be_choices = len({part for answer in answers for part in answer}) <= MOST_CHOICES
    could_be_choices &= all(pair[0] != pair[1] for pair in pairs)
    # Half marks, such as 1,5 and 2,5, are in order too, but all end alike.
    are_in_order = all(pair[0] < pair[1] and [pair[1]] in answers for pair in pairs)
    are_in_order &= len({pair[1] for pair in pairs}) > 1
    if not could_be_choices or not (are_in_order or "." in cells.numbers.table_marks):
        return None
    raise cells.fault(
        first_true(matching(cells.text, "[,;|]")) or 0,
        "may be a list of choices or a decimal number. For choices, name the column in --categorical. "
        'For numbers, give it kind = "quantity" in a project file.',
        kind="levels",
    )


def read_padded_codes(cells: Cells) -> Column | None:
    """Read whole numbers as levels if some start with a zero, as 06 does, unless they are spread like a measurement."""
    if not cells.has_text_like(r"^\d+$") or cells.has_text_like(r"\d[.,]\d"):
        return None
    text = pc.ascii_trim_whitespace(cells.raw)
    if not any_true(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))):
        return None
    is_padded = share(matching(cells.distinct, r"^0\d")) and all_match(cells.distinct, rf"^\d+$|{CODE}")
    return read_levels(cells) if is_padded and not is_padded_measurement(cells) else None


def is_padded_measurement(cells: Cells) -> bool:
    """Some programs write an age as 045. Unlike codes, such numbers fill their range and grow rare at its ends."""
    if len(cells.distinct) <= FEW_VALUES or (numbers := cells.numbers.plain(cells.text)) is None:
        return False
    values = numbers.drop_null().to_numpy()
    return bool(len(cells.distinct) > np.ptp(values) / 2) and thin_out(values)


def read_plain_numbers(cells: Cells) -> Column | None:
    """Read numbers that are stored as such, or written without separators."""
    return quantity_or_dates(cells, cells.plain_numbers())


def reject_written_dates(cells: Cells) -> Column | None:
    """Leave out text that is mostly dates or times."""
    return Unusable(cells.name, "date") if share(matching(cells.sample, DATE)) > 0.5 else None


def read_plain_levels(cells: Cells) -> Column | None:
    """Read as levels a factor, labelled values, or text without digits, which need not go through the slower rules."""
    is_wordy = len(cells.sample) and not share(matching(cells.sample, r"\d"))
    return read_levels(cells) if is_wordy or pa.types.is_dictionary(cells.raw.type) else None


def read_written_numbers(cells: Cells) -> Column | None:
    """Read numbers as people write them, such as 1 234,5, with markers of missing values among them."""
    return quantity_or_dates(cells, cells.written_numbers())


def read_numbers_with_units(cells: Cells) -> Column | None:
    """Read numbers that all have one unit, and stop if units differ. A few values, such as doses, stay levels."""
    if len(cells.sample) <= FEW_VALUES or share(matching(cells.sample, WITH_UNIT)) <= 0.9:
        return None
    if column := read_in_one_unit(cells):
        return column
    row = first_true(matching(cells.text, WITH_UNIT)) or 0
    raise cells.fault(row, f"has a unit that other cells do not. Keep the number alone in each cell, or {LEAVE_OUT}.")


def read_ranges(cells: Cells) -> Column | None:
    """Read as levels a few classes such as 0, 1, 2-4 and 5+, which may have a word such as "never" among them."""
    if len(cells.distinct) > FEW_VALUES + 2 or share(matching(cells.distinct, r"^-?\d*[.,]\d+$")):
        return None  # many values, or decimals, are measurements
    are_classes = share(matching(words_among(cells), f"{RANGE}|{BOUND}")) >= 0.5
    return read_levels(cells) if are_classes else None


def stop_on_detection_limits(cells: Cells) -> Column | None:
    """Stop on a cell such as <3 among measurements. Calling it missing would lose the lowest rows."""
    beyond = f"{BOUND}|{UNDETECTED}"
    if len(cells.distinct) - len(words_among(cells)) <= FEW_VALUES and share(matching(cells.text, ANY_NUMBER)) < 0.5:
        return None
    if (row := first_true(matching(cells.text, beyond))) is None:
        return None
    raise cells.fault(
        row,
        "is a detection limit or a ceiling, not a measurement. Put a number in such cells (the limit, or half of a "
        f"lower limit), or {LEAVE_OUT}. They are not missing: dropping their rows would bias the model.",
    )


def read_codes_with_letters(cells: Cells) -> Column | None:
    """Read as levels numbers among which some have a letter: 2A004 among communes, or V57 among diagnoses."""
    others = words_among(cells)
    widths = pc.unique(pc.utf8_length(cells.distinct)).to_pylist()
    # A few odd cells are more likely slips, unless all the cells have one width or the name says that they are codes.
    is_a_system = len(others) > FEW_VALUES or (len(widths) == 1 and widths[0] > 3) or "code" in split_words(cells.name)
    mix_digits_and_letters = all_match(others, CODE) and all_match(others, r"\d") and not all_match(others, WITH_UNIT)
    are_codes = all_match(others, CORSICA) or (is_a_system and mix_digits_and_letters)
    return read_levels(cells) if are_codes else None


def stop_on_stray_words(cells: Cells) -> Column | None:
    """Stop on a word among numbers. Many different words make codes, and a few numbers among words are levels."""
    others = words_among(cells)
    wordy = len(others) - pc.sum(matching(others, r"^\(.*\d\)$|\d-$")).as_py()  # (53) and 53- are meant as numbers
    numeric = len(cells.distinct) - len(others)
    # The more different words there are, or the fewer different numbers, the more of the rows must be numbers.
    least = 0.9 if wordy > FEW_VALUES else 0.5 if numeric <= FEW_VALUES else 0
    if not numeric or share(matching(cells.text, ANY_NUMBER)) < least:
        return None
    raise explain_word(
        cells,
        f"is not a number. Mend it, name it in --missing if it means unknown, {LEAVE_OUT}, "
        "or name the column in --categorical if its values are levels.",
    )


def explain_word(cells: Cells, problem: str) -> ColumnError:
    """Make the error for the first word among numbers. If there are only a few words, the remedy calls them missing."""
    row, words = first_true(pc.invert(matching(cells.text, ANY_NUMBER))) or 0, words_among(cells).to_pylist()
    if SPREADSHEET_ERROR.fullmatch(cell := cells.text[row].as_py()):
        return cells.spreadsheet_error(row, cell)
    if len(cells.distinct) <= FEW_VALUES and re.fullmatch(r"\d+[A-Za-z]+", cell):  # such as 2b beside 1, 2 and 3
        return cells.fault(row, problem, kind="levels")
    are_few = len(words) <= MOST_MARKERS and len(words) < len(cells.distinct)
    return cells.fault(row, problem, missing=words if are_few else ())


# The settings and the stored type come first, then the quick tests for usual columns, then numbers mixed with text.
RULES: tuple[Callable[[Cells], Column | None], ...] = (
    reject_lists_or_bytes,
    read_declared_levels,
    reject_stored_dates,
    read_declared_quantity,
    read_lists_of_choices,
    read_padded_codes,
    read_plain_numbers,
    reject_written_dates,
    read_plain_levels,
    read_written_numbers,
    read_numbers_with_units,
    read_ranges,
    stop_on_detection_limits,
    read_codes_with_letters,
    stop_on_stray_words,
)


def read_column(cells: Cells) -> Column:
    """Give what the first rule that claims the column makes of it."""
    return next(filter(None, (rule(cells) for rule in RULES)), None) or read_levels(cells)


def read_quantity(cells: Cells, because: str, allow_unit: bool = True) -> Numbers:
    """Read a column that must hold numbers. `because` says why it must, for the message if it does not."""
    for read in (cells.plain_numbers, cells.written_numbers):
        if (numbers := read()) is not None:
            return cells.quantity(numbers)
    if allow_unit and (column := read_in_one_unit(cells)):
        return column
    stop_on_detection_limits(cells)
    problem = f"is not a number, and {because}. Mend it, or name it in --missing if it means unknown."
    raise explain_word(cells, problem)


def read_in_one_unit(cells: Cells) -> Numbers | None:
    """Read cells such as 12 %, $5 or 3 ans. Return None unless they all have the same unit."""
    units = pc.unique(pc.replace_substring_regex(cells.distinct, r"[-+−\d.,\pZ]", "")).to_pylist()
    singular, unit = min(units, key=len), max(units, key=len)
    is_a_plural = len(singular) > 1 and unit == f"{singular}s"  # as ans is of an, but not ms of m
    if len(units) > 1 + is_a_plural or not all_match(cells.distinct, WITH_UNIT):
        return None
    digits = pc.replace_substring(pc.replace_substring(cells.text, unit, ""), singular, "")
    digits = pc.utf8_trim_whitespace(digits)
    if not all_match(digits, ANY_NUMBER):
        return None
    return replace(cells.quantity(cells.numbers.read(cells.index, digits)), unit=unit)


def quantity_or_dates(cells: Cells, numbers: pa.ChunkedArray | None) -> Column | None:
    if numbers is None:
        return None
    column = cells.quantity(numbers)
    return Unusable(cells.name, "date") if looks_like_dates(column) else column


def is_tick_box(column: Usable) -> bool:
    """Whether the column has one value and blanks, as a question with a box to tick does."""
    if min(column.filled, len(column.missing) - column.filled) < FEWEST_TICKS:
        return False
    if isinstance(column, Levels):
        return len(column.levels) == 1
    return bool(np.nanmin(column.values) == np.nanmax(column.values))


def read_with_ticks(cells: Cells) -> Column:
    """Read a predictor. If it is a tick box, its blanks are an answer and not gaps, so they become a level."""
    column = read_column(cells)
    if isinstance(column, Unusable) or cells.kind == "quantity" or not is_tick_box(column):
        return column
    return (column if isinstance(column, Levels) else read_levels(cells)).with_blank_level()


def read_levels(cells: Cells) -> Levels:
    """Read the cells as levels, and merge the spellings of one level."""
    column = cells.labels()
    if len(column.levels) > EXAMINED_LEVELS:
        return column
    column = merge_spellings(as_booleans(column), cells)
    acronyms = [level for level in column.levels if ACRONYM.fullmatch(level)]
    if len(acronyms) > max(len(column.levels) / 2, 1) and column.missing.any() and cells.has_na_read_as_missing():
        return replace(column, na_may_be_a_level=True)
    return column


def merge_spellings(column: Levels, cells: Cells) -> Levels:
    """Make Male, male and MALE. one level, under the commonest spelling.

    Short codes such as Aa and aa may be meant to differ. They stop the build, or stay apart if the kind is declared.
    """
    commonest: dict[str, str] = {}
    names: dict[str, str] = {}
    for position in np.argsort(-column.counts(), kind="stable"):
        level = column.levels[position]
        usual = commonest.setdefault(class_key(plain_spelling(level)), level)
        names[level] = usual if level == usual or is_slip(level, usual) else level
    for level, name in names.items():
        usual = commonest[class_key(plain_spelling(level))]
        if name != usual and cells.kind != "levels" and len(commonest) <= limits.LEVELS.most:
            problem = (
                f"and {usual!r} differ only by letter case. Spell them alike, or name the column in --categorical if "
                "they are different levels."
            )
            raise cells.fault(column.first_row(level), problem, kind="levels")
    merged = column.renamed(names.__getitem__)
    return replace(merged, respelled=len(merged.levels) < len(column.levels))


def is_slip(level: str, usual: str) -> bool:
    """Whether a level that differs from the `usual` one only by case or a final period is surely the same level."""
    level, usual = (without_zero_decimals(plain_spelling(each)) for each in (level, usual))
    word = class_key(level)
    if level == usual or " " in word or len(word) > 6 or word[:1].isdigit():  # the last is for 2a beside 2A
        return True
    return (len(word) > 2 or word == "no") and level in (word, word.upper(), word.title(), word.capitalize())
