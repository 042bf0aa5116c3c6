"""What a column means. The first of RULES that recognises its cells decides, or stops with the cause."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.table.columns.cells import Cells, as_booleans
from reportgen.table.columns.identifiers import words_of
from reportgen.table.columns.kinds import EXAMINED_LEVELS, FEW_VALUES, Column, Levels, Numbers, Unusable, plain_spelling
from reportgen.table.columns.numbers import ANY_NUMBER, SAMPLE_ROWS, first, matching
from reportgen.text import class_key, without_zero_decimals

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
TIMES = (r"\d\d?:\d\d", r"(-?\d+ days?,? \+?)?\d+:\d\d:[\d.]+")
DATE = rf"(?i)^(({'|'.join(DAYS)})([T ]\d\d?:\d\d.*)?|{'|'.join(PERIODS + TIMES)})$"
FIRST_SERIAL_DAY = 10_000  # as a spreadsheet, SAS or Stata counts days, this is 1927 or 1987

WITH_UNIT = r"^[-+−]?[€$£][\pZ]?[\d.,\pZ]+$|^[-+−]?\d[\d.,\pZ]*([%€$£°]\pL?|\pZ[\pL/²³]{1,6}|[kcm]?[gml]|ans)$"
CHOICES = r"^\d\d?( ?[,;|] ?\d\d?)*$"
MOST_CHOICES = 20
BOUND = r"(?i)^([<>]=?|[≤≥]) ?-?[\d.,]+$|^\d+ ?(\+|(ou|et|or|and)? ?(plus|more|over|moins|less|\+))$"
RANGE = r"^\d+ ?(-|–|à|to) ?\d+$"
UNDETECTED = r"(?i)^(< ?)?(lod|l?loq|ld|lq|blq|bql|bdl)$|^< ?seuil$"
CODE = r"^[0-9A-Z.]*[A-HJ-NP-Z][0-9A-Z.]*$"  # an I or an O alone is more likely a slip for 1 or 0
CORSICA = r"^2[AB]\d{0,3}$"
LEAVE_OUT = "leave the column out with --exclude"


def share(flags: pa.Array | pa.ChunkedArray) -> float:
    return pc.mean(flags).as_py() or 0.0


def all_match(text: pa.Array, pattern: str) -> bool:
    return share(matching(text, pattern)) == 1


def words_among(cells: Cells) -> pa.Array:
    """The different values that are not numbers."""
    return cells.distinct.filter(pc.invert(matching(cells.distinct, ANY_NUMBER)))


def lists_or_bytes(cells: Cells) -> Column | None:
    kind = cells.raw.type
    is_opaque = pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    return Unusable(cells.name, "unsupported") if is_opaque else None


def declared_levels(cells: Cells) -> Column | None:
    if cells.is_categorical:
        return cells.labels()
    return words(cells) if cells.kind == "levels" else None


def stored_dates(cells: Cells) -> Column | None:
    return Unusable(cells.name, "date") if pa.types.is_temporal(cells.raw.type) else None


def declared_quantity(cells: Cells) -> Column | None:
    if cells.kind not in ("quantity", "probability", "marker"):
        return None
    return as_quantity(cells, f"the column's kind is {cells.kind}")


def lists_of_choices(cells: Cells) -> Column | None:
    """1,3 may be two answers to one question. With a third answer, or another separator, it is no number."""
    if not cells.opens_with(r"^\s*\d\d? ?[,;|] ?\d") or cells.numbers.decimal == ",":
        return None
    if not all_match(cells.sample, CHOICES) or not all_match(cells.distinct, CHOICES):
        return None
    if len(words_among(cells)) > 1:
        return words(cells)
    answers = [[int(part) for part in re.findall(r"\d+", cell)] for cell in cells.distinct.to_pylist()]
    pairs = [answer for answer in answers if len(answer) > 1]
    could_be = len({part for answer in answers for part in answer}) <= MOST_CHOICES
    could_be &= all(pair[0] != pair[1] for pair in pairs)
    # Half marks, such as 1,5 and 2,5, are in order too, but all end alike.
    are_in_order = all(pair[0] < pair[1] and [pair[1]] in answers for pair in pairs)
    are_in_order &= len({pair[1] for pair in pairs}) > 1
    if not could_be or not (are_in_order or "." in cells.numbers.habits):
        return None
    remedy = cells.setting('kind = "quantity"')
    raise cells.fault(
        first(matching(cells.text, "[,;|]")) or 0,
        "may be a list of choices or a decimal number. For choices, name the column in --categorical. "
        f"For numbers, {remedy}.",
    )


def padded_codes(cells: Cells) -> Column | None:
    """Nobody writes a quantity as 06."""
    if not cells.opens_with(r"^\s*\d+\s*$") or cells.opens_with(r"\d[.,]\d"):
        return None
    text = pc.ascii_trim_whitespace(cells.raw)
    if not pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))).as_py():
        return None
    is_padded = share(matching(cells.distinct, r"^0\d")) and all_match(cells.distinct, rf"^\d+$|{CODE}")
    return words(cells) if is_padded else None


def plain_numbers(cells: Cells) -> Column | None:
    numbers = cells.plain_numbers()
    return None if numbers is None else quantity_or_dates(cells, numbers)


def written_dates(cells: Cells) -> Column | None:
    return Unusable(cells.name, "date") if share(matching(cells.sample, DATE)) > 0.5 else None


def stored_levels(cells: Cells) -> Column | None:
    """A factor, a pandas categorical or labelled values."""
    return words(cells) if pa.types.is_dictionary(cells.raw.type) else None


def text_without_digits(cells: Cells) -> Column | None:
    """The usual case, which the slower rules below need not see."""
    is_wordy = len(cells.sample) and not share(matching(cells.sample, r"\d"))
    return words(cells) if is_wordy else None


def written_numbers(cells: Cells) -> Column | None:
    numbers = cells.written_numbers()
    return None if numbers is None else quantity_or_dates(cells, numbers)


def numbers_with_units(cells: Cells) -> Column | None:
    """A few values, such as 10 mg and 20 mg, are levels."""
    if len(cells.sample) <= FEW_VALUES or share(matching(cells.sample, WITH_UNIT)) <= 0.9:
        return None
    if column := in_one_unit(cells):
        return column
    row = first(matching(cells.text, WITH_UNIT)) or 0
    raise cells.fault(row, f"has a unit that other cells do not. Keep the number alone in each cell, or {LEAVE_OUT}.")


def classes_of_a_count(cells: Cells) -> Column | None:
    """Such as 0, 1, 2 and 3+, or 1, 2-4 and 5 ou plus."""
    are_classes = len(cells.distinct) <= FEW_VALUES + 2 and all_match(cells.distinct, rf"^\d+$|{RANGE}|{BOUND}")
    return words(cells) if are_classes else None


def detection_limits(cells: Cells) -> Column | None:
    """Calling these cells missing would drop the lowest or the highest rows, and bias the model."""
    beyond = f"{BOUND}|{UNDETECTED}"
    if len(cells.distinct) - len(words_among(cells)) <= FEW_VALUES and share(matching(cells.text, ANY_NUMBER)) < 0.5:
        return None
    if (row := first(matching(cells.text, beyond))) is None:
        return None
    raise cells.fault(
        row,
        "is a detection limit or a ceiling, not a measurement. Put a number in such cells (the limit, or half of a "
        f"lower limit), or {LEAVE_OUT}. They are not missing: dropping their rows would bias the model.",
    )


def codes_with_letters(cells: Cells) -> Column | None:
    """2A004 among the codes of communes, or V57 and E909 among diagnoses."""
    others = words_among(cells)
    widths = pc.unique(pc.utf8_length(cells.distinct)).to_pylist()
    is_a_system = len(others) > FEW_VALUES or (len(widths) == 1 and widths[0] > 3) or "code" in words_of(cells.name)
    are_codes = all_match(others, CORSICA) or (is_a_system and all_match(others, CODE) and all_match(others, r"\d"))
    return words(cells) if are_codes else None


def stray_words(cells: Cells) -> Column | None:
    """Many different words make codes, such as ticket numbers, and a few numbers among words are levels."""
    others = words_among(cells)
    wordy = len(others) - pc.sum(matching(others, r"^\(.*\d\)$|\d-$")).as_py()  # (53) and 53- are meant as numbers
    numeric = len(cells.distinct) - len(others)
    least = 0.9 if wordy > FEW_VALUES else 0.5 if numeric <= FEW_VALUES else 0
    if not numeric or share(matching(cells.text, ANY_NUMBER)) < least:
        return None
    raise cells.fault(
        cells.first_word(),
        f"is not a number. Mend it, name it in --missing if it means unknown, {LEAVE_OUT}, "
        "or name the column in --categorical if its values are levels.",
    )


RULES: tuple[Callable[[Cells], Column | None], ...] = (
    lists_or_bytes,
    declared_levels,
    stored_dates,
    declared_quantity,
    lists_of_choices,
    padded_codes,
    plain_numbers,
    written_dates,
    stored_levels,
    text_without_digits,
    written_numbers,
    numbers_with_units,
    classes_of_a_count,
    detection_limits,
    codes_with_letters,
    stray_words,
)


def understand(cells: Cells) -> Column:
    return next(filter(None, (rule(cells) for rule in RULES)), None) or words(cells)


def as_quantity(cells: Cells, because: str, allow_unit: bool = True) -> Numbers:
    """For a column that must hold numbers."""
    for read in (cells.plain_numbers, cells.written_numbers):
        if (numbers := read()) is not None:
            return cells.quantity(numbers)
    if allow_unit and (column := in_one_unit(cells)):
        return column
    detection_limits(cells)
    problem = f"is not a number, and {because}. Mend it, or name it in --missing if it means unknown."
    raise cells.fault(cells.first_word(), problem)


def in_one_unit(cells: Cells) -> Numbers | None:
    """Such as 12 % or $5, if every cell has the same unit."""
    unit, *others = pc.unique(pc.replace_substring_regex(cells.distinct, r"[-+−\d.,\pZ]", "")).to_pylist()
    if others or not all_match(cells.distinct, WITH_UNIT):
        return None
    digits = pc.utf8_trim_whitespace(pc.replace_substring(cells.text, unit, ""))
    if not all_match(digits, ANY_NUMBER):
        return None
    return replace(cells.quantity(cells.numbers.read(cells.index, digits)), unit=unit)


def quantity_or_dates(cells: Cells, numbers: pa.ChunkedArray) -> Column:
    """A date may be a number: 20260301 or, where the name says so, a count of days or seconds."""
    column = cells.quantity(numbers)
    opening = column.values[:SAMPLE_ROWS]
    days = np.unique(opening[~np.isnan(opening)])
    if len(days) <= 2 or days[0] < FIRST_SERIAL_DAY:
        return column
    are_compact = all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", f"{day:.15g}") for day in days)
    return Unusable(cells.name, "date") if are_compact or "date" in words_of(cells.name) else column


def words(cells: Cells) -> Levels:
    """Male, male and MALE. are one level, under the commonest spelling. Short codes such as Aa and aa may differ."""
    column = cells.labels()
    if len(column.levels) > EXAMINED_LEVELS:
        return column
    column = as_booleans(column)
    spellings = defaultdict(list)
    for position in np.argsort(-column.counts(), kind="stable"):
        spellings[class_key(plain_spelling(column.levels[position]))].append(column.levels[position])
    if len(spellings) == len(column.levels):
        return column
    for word, forms in spellings.items() if len(spellings) <= limits.LEVELS.most else ():
        slips = {word, word.upper(), word.title(), word.capitalize()} if len(word) > 2 else set()
        usual, *others = (without_zero_decimals(plain_spelling(form)) for form in forms)
        for form, other in zip(forms[1:], others, strict=True):
            if other not in {usual, *slips}:
                raise cells.fault(
                    column.first_row(form),
                    f"and {forms[0]!r} differ only by letter case. Spell them alike, or name the column in "
                    "--categorical if they are different levels.",
                )
    return replace(column.renamed(lambda level: spellings[class_key(plain_spelling(level))][0]), respelled=True)
