"""The target column: two classes, one of them positive."""

from collections.abc import Mapping

from reportgen.analysis.dataset import Classes
from reportgen.errors import SettingsError, TableError, listed
from reportgen.table.columns.kinds import Levels
from reportgen.table.tables import Tables
from reportgen.text import class_key, without_zero_decimals

KNOWN_PAIRS = (("0", "1"), ("non", "oui"), ("no", "yes"), ("faux", "vrai"), ("false", "true"), ("n", "o"), ("n", "y"))


def read_target(tables: Tables) -> tuple[Levels, Classes]:
    settings = tables.main.settings
    cells = tables.main.named(settings.target)
    column = two_values(cells.labels())
    positive = positive_level(column, settings.positive, cells.codes)
    classes = Classes(negative=next(level for level in column.levels if level != positive), positive=positive)
    if tables.test:
        cells = tables.test.named(column.name)
        more = cells.spelled_like(column)
        for level in (level for level in more.levels if level not in column.levels):
            raise cells.fault(
                more.first_row(level),
                f"is not one of the classes of {tables.main.title}: {listed(sorted(column.levels))}. "
                "Write the target alike in both tables.",
            )
    return tables.extended_levels(column), classes


def two_values(column: Levels) -> Levels:
    """Each class under its commonest spelling."""
    spelling: dict[str, str] = {}
    for _, level in sorted(zip(-column.counts(), column.levels, strict=True)):
        spelling.setdefault(class_key(level), without_zero_decimals(level))
    column = column.renamed(lambda level: spelling[class_key(level)])
    if len(column.levels) == 2:
        return column
    counted = sorted(zip(-column.counts(), column.levels, strict=True))
    values = [f"{level!r} ({-count} {'row' if count == -1 else 'rows'})" for count, level in counted[:10]]
    if len(counted) > 10:
        values.append("…")
    unknown = ", name in --missing those that mean unknown" if 2 < len(counted) <= 10 else ""
    raise TableError(
        f"The target {column.name!r} must have exactly two values, but has {len(counted)}: "
        f"{', '.join(values) or 'none'}. Mend or group its values{unknown}, or choose another --target."
    )


def positive_level(column: Levels, positive: str | None, codes: Mapping[str, str]) -> str:
    """A labelled value is known by its label, then by its code."""
    by_label = {class_key(level): level for level in column.levels}
    by_code = {class_key(codes[level]): level for level in column.levels if level in codes}
    choices = listed(sorted(column.levels))
    if positive is not None:
        if level := (by_code | by_label).get(class_key(positive)):
            return level
        raise SettingsError(f"--positive {positive!r} is not a value of {column.name!r}. Choose one of {choices}.")
    for levels in (by_label, by_code):
        for pair in KNOWN_PAIRS:
            if set(pair) == set(levels):
                return levels[pair[1]]
    raise SettingsError(f"Say which value of {column.name!r} is the positive class, with --positive: {choices}.")
