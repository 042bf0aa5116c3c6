"""What a reader must be told besides the numbers.

Each kind of notice is one class, in `table`, `model` or `verdicts`. The class declares its code, its values and its
place in the report. Its French wording is in templates/macros/. A notice that calls for some action also has a `text`
in English, which the terminal prints.
"""

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, Literal, Self, dataclass_transform, get_args

from reportgen.errors import listed

Place = Literal["summary", "data", "model", "folds", "roc", "metrics", "fisher", "calibration", "terminal"]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Notice(dict[str, Any]):
    """A notice is the dict that results.json stores: its code, then its values.

    A subclass annotates its values as a dataclass does, so that the type checker holds each caller to them.
    `gravity` makes it a warning. An evaluation gives its warnings on page one, the highest gravity first.
    """

    code: ClassVar[str]
    place: ClassVar[Place]
    gravity: ClassVar[int]
    text: ClassVar[str] = ""

    def __init_subclass__(cls, code: str, place: Place, gravity: int = 0) -> None:
        cls.code, cls.place, cls.gravity = code, place, gravity

    def __init__(self, **values: object) -> None:
        super().__init__({"code": self.code} | values)

    def with_values(self, **values: object) -> Self:
        return type(self)(**{**self, **values})

    def message(self) -> str:
        """The terminal's wording: `text`, filled in."""
        return self.text.format_map(
            {key: listed(each) if isinstance(each, list) else each for key, each in self.items()}
        )

    def shared_wording(self) -> Hashable | None:
        """Warnings on different scores become one sentence if this is the same for them, and is not None."""
        return None


def by_place(notices: Iterable[Notice], warnings_first: bool) -> dict[Place, list[Notice]]:
    """The notices of each part of a report. With `warnings_first`, the warnings move to the summary."""
    places: dict[Place, list[Notice]] = {place: [] for place in get_args(Place)}
    for notice in notices:
        places["summary" if warnings_first and notice.gravity else notice.place].append(notice)
    places["summary"] = merge_warnings(sorted(places["summary"], key=lambda notice: -notice.gravity))
    return places


def merge_warnings(warnings: Iterable[Notice]) -> list[Notice]:
    """Scores that get the same warning share it, and are listed in its `columns`."""
    merged: dict[Hashable, Notice] = {}
    for index, warning in enumerate(warnings):
        if (wording := warning.shared_wording()) is None:
            merged[index] = warning
        else:
            merged.setdefault(wording, warning.with_values(columns=[]))["columns"].append(warning["column"])
    return list(merged.values())
