"""Every declared notice has its two wordings, and its line in the manual."""

import re
import typing

import pytest
from support import ROOT

from reportgen.notices import Notice, by_place, model, table, verdicts

KINDS = Notice.__subclasses__()


def example(hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return parts[0]
    if origin in (list, tuple):
        return [example(parts[0])]
    if origin is dict:
        return {example(parts[0]): example(parts[1])}
    return example(parts[0]) if parts else {int: 7, float: 0.25, str: "age", bool: True}[hint]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind.text])
def test_a_notice_is_worded_in_english_from_its_declared_values(kind):
    values = {key: example(hint) for key, hint in typing.get_type_hints(kind).items() if key in kind.__annotations__}
    assert re.fullmatch(r"[^{}]{20,}", kind(**values).message())


def test_every_notice_of_a_report_is_worded_in_french():
    wording = "".join(path.read_text("utf-8") for path in (ROOT / "templates" / "macros").glob("*notices.html"))
    worded = set(re.findall(r'n\.code == "(\w+)"', wording))
    assert worded == {kind.code for kind in KINDS if kind.place != "terminal"}


def test_every_notice_is_in_the_manual():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [kind.code for kind in KINDS if f"`{kind.code}`" not in manual] == []


def test_warnings_come_first_by_gravity_and_scores_share_one():
    hidden, leak = table.HiddenRows(rows=3), model.TargetLeak(columns=["x"], auc=0.99)
    backwards = [verdicts.ProbabilityBackwards(column=name) for name in "ab"]
    places = by_place([hidden, *backwards, leak], warnings_first=True)
    assert [(each.code, each["columns"]) for each in places["summary"]] == [
        ("target_leak", ["x"]),
        ("probability_backwards", ["a", "b"]),
    ]
    assert (places["data"], places["model"]) == ([hidden], [])
    assert by_place([leak], warnings_first=False)["model"] == [leak]
