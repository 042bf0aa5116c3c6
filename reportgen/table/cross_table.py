"""Cross-tables, in which each row stands for a count of cases and not for one case."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.analysis.common import Ints
from reportgen.errors import TableError
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.kinds import FEW_VALUES, to_text
from reportgen.table.columns.numbers import matching
from reportgen.table.problems import Problems
from reportgen.table.tables import Table

MOST_COLUMNS, MOST_ROWS = 20, 20_000
MOST_CATEGORIES = 0.6  # for each row. A full cross-table has at most 0.5, and its empty cells may be left out.
MOST_COMBINATIONS = 0.75  # for each row. It is reached when half of the rows have no twin in the other class.
COUNT = r"^\d[\d\pZ]*([.,]0+)?$"
NAMED_A_COUNT = re.compile(r"(?i)fr[eé]q|count|effectif|^n$")


def check_for_counts(table: Table, target: int, chosen: Collection[str], problems: Problems) -> None:
    """Note a problem if one column counts the cases of each row. The `chosen` columns are known to be predictors."""
    if len(table.names) > MOST_COLUMNS or table.rows > MOST_ROWS:
        return
    try:
        texts = [to_text(table.grid.cells(index)) for index in range(len(table.names))]
    except TableError:  # a column that is not used may be unreadable
        return
    codes = [value_codes(text.combine_chunks()) for text in texts]
    # Doses or years could pass for counts too, but counts have more different values.
    for index in sorted(range(len(codes)), key=lambda index: (-codes[index].max(), -index)):
        name = table.names[index]
        if index == target or not name or not looks_like_counts(texts[index], codes[index]):
            continue
        others = [each for position, each in enumerate(codes) if position not in (target, index)]
        if has_one_row_for_each_combination(others, codes[target], bool(NAMED_A_COUNT.search(name))):
            if name not in chosen:
                question = (
                    f"{table.title}: each row seems to stand for a count, in {name!r}, and would be taken for one "
                    f"case. Repeat each row that many times; in R, d[rep(seq_len(nrow(d)), d[[{name!r}]]), ]. "
                    f"If {name!r} is a predictor like any other, name it in --features."
                )
                problems.ask(question, {name: ["quantity"]})
            return


def looks_like_counts(text: pa.ChunkedArray, codes: Ints) -> bool:
    """Whether these are whole numbers that vary, and do not merely number the rows."""
    if codes.max() < 2 or text.null_count or not pc.all(matching(text, COUNT)).as_py():
        return False
    return not any(text.to_pylist() == list(map(str, range(first, first + len(text)))) for first in (0, 1))


def has_one_row_for_each_combination(columns: list[Ints], classes: Ints, is_named_a_count: bool) -> bool:
    """Whether no combination of categories repeats within a class, and most of them occur in both classes.

    A column that differs on most rows, such as a percentage, is no category.
    """
    rows = len(classes)
    categories = [codes for codes in columns if 0 < codes.max() < MOST_CATEGORIES * rows]
    if not categories:
        return False
    combinations = row_codes(categories)
    if row_codes([combinations, classes]).max() + 1 < rows or combinations.max() + 1 > MOST_COMBINATIONS * rows:
        return False
    # Patients who were matched on their age also have one row in each class, but an age has more values than a
    # category does. Only the name then tells the two apart.
    return is_named_a_count or all(codes.max() < FEW_VALUES for codes in categories)
