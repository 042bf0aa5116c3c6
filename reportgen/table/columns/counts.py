"""Cross-tables, in which each row stands for a count of cases."""

from collections.abc import Collection

import pyarrow.compute as pc

from reportgen.errors import TableError
from reportgen.table.columns.cells import row_codes, value_codes
from reportgen.table.columns.identifiers import words_of
from reportgen.table.columns.kinds import text_of
from reportgen.table.columns.numbers import matching
from reportgen.table.tables import Table

COUNTS = {"freq", "frequency", "frequence", "count", "counts", "effectif", "effectifs", "n", "nb", "nombre", "number"}
WEIGHTS = {"weight", "weights", "wt", "poids"}
OF_CASES = {"de", "d", "of", "cas", "cases", "patients", "personnes", "individus", "obs"}
LARGEST_CROSS_TABLE = 1_000_000  # cells


def refuse_counts(table: Table, target: int, chosen: Collection[str]) -> None:
    """`chosen` are the columns that the user insists on as predictors."""
    if len(table.names) * table.rows > LARGEST_CROSS_TABLE:
        return
    for index, name in enumerate(table.names):
        words = words_of(name) - OF_CASES
        is_named_so = len(words) == 1 and words <= COUNTS | WEIGHTS
        if is_named_so and index != target and name not in chosen and is_cross_table(table, target, index):
            raise TableError(
                f"{table.title}: each row seems to stand for a count, in {name!r}, and would be taken for one case. "
                f"Repeat each row that many times; in R, d[rep(seq_len(nrow(d)), d[[{name!r}]]), ]. "
                f"If {name!r} is a predictor like any other, name it in --features."
            )


def is_cross_table(table: Table, target: int, count: int) -> bool:
    """No combination of categories repeats within a class, and half of the rows have a twin in the other class."""
    texts = [text_of(table.grid.cells(index)) for index in range(len(table.names))]
    codes = [value_codes(text.combine_chunks()) for text in texts]
    is_a_flag = codes[count].max() < 2
    if is_a_flag or not pc.all(matching(texts[count], r"^\d[\d\pZ]*([.,]0+)?$")).as_py():
        return False
    # Matched pairs would pass for a cross-table, and a weight is more often a body's.
    most = table.rows * (0.25 if words_of(table.names[count]) & WEIGHTS else 0.6)
    categories = [each for index, each in enumerate(codes) if index not in (target, count) and each.max() < most]
    if not categories:
        return False
    combinations = row_codes(categories)
    are_distinct = row_codes([combinations, codes[target]]).max() + 1 == table.rows
    return bool(are_distinct and combinations.max() + 1 <= 0.75 * table.rows)
