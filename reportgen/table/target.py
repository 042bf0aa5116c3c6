"""The target column: two classes, one of them positive."""

from reportgen.analysis.dataset import Classes
from reportgen.errors import SettingsError, TableError, listed
from reportgen.table.columns import Levels
from reportgen.text import class_key, without_zero_decimals

KNOWN_PAIRS = (("0", "1"), ("non", "oui"), ("no", "yes"), ("faux", "vrai"), ("false", "true"))


def two_classes(column: Levels, positive: str | None) -> tuple[Levels, Classes]:
    spelling: dict[str, str] = {}
    for _, level in sorted(zip(-column.counts(), column.levels, strict=True)):
        spelling.setdefault(class_key(level), without_zero_decimals(level))
    column = column.renamed(lambda level: spelling[class_key(level)])
    if len(spelling) != 2:
        counted = sorted(zip(-column.counts(), column.levels, strict=True))
        values = ", ".join(f"{level!r} ({-count} row{'s' * int(count < -1)})" for count, level in counted[:10])
        raise TableError(
            f"The target {column.name!r} must have exactly two values, but has {len(counted)}: {values or 'none'}"
            f"{', …' * (len(counted) > 10)}. Mend or group its values, or choose another --target."
        )
    choices = listed(sorted(column.levels))
    if positive is None:
        positive = next((pair[1] for pair in KNOWN_PAIRS if set(pair) == set(spelling)), None)
        if positive is None:
            raise SettingsError(
                f"Say which value of {column.name!r} is the positive class, with --positive: {choices}."
            )
    if class_key(positive) not in spelling:
        raise SettingsError(f"--positive {positive!r} is not a value of {column.name!r}. Choose one of {choices}.")
    chosen = spelling.pop(class_key(positive))
    return column, Classes(negative=spelling.popitem()[1], positive=chosen)
