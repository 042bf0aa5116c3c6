"""What a template may do with the values that it is given.

A project may come from anyone, so its templates must not reach files, modules or, in the students' statement, the
answers. Jinja's sandbox allows any attribute that it does not know to be dangerous. This one allows only those of
plain data.
"""

import dataclasses
import datetime
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.environment import TemplateModule
from jinja2.runtime import BlockReference, LoopContext
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Cycler, Namespace, missing
from markupsafe import Markup

from reportgen.render.mistakes import suggest_name

# Nothing that these types offer can change a value, or lead to an object that is not plain data.
IMMUTABLE_TYPES = (str, int, float, tuple, frozenset, range, datetime.date)
READABLE: dict[type, list[str]] = {
    **{kind: dir(kind) for kind in IMMUTABLE_TYPES},
    list: ["copy", "count", "index"],
    dict: ["copy", "get", "items", "keys", "values"],
    set: dir(frozenset),
    Enum: ["name", "value"],
    Markup: ["striptags", "unescape"],
    LoopContext: [*dir(LoopContext), "depth0"],
    Cycler: ["current", "next", "reset"],
    BlockReference: ["super"],
}
# The attributes of these are whatever a template put in them.
FILLED_BY_TEMPLATES = (Namespace, TemplateModule)


def is_reportgen_data(kind: type) -> bool:
    """Tell whether this is one of reportgen's classes of data: a frozen dataclass, or a kind of text, tuple or dict."""
    is_frozen = dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return kind.__module__.startswith("reportgen.") and (is_frozen or issubclass(kind, str | tuple | dict))


@cache
def readable_attributes(kind: type) -> frozenset[str]:
    """Name the attributes that a template may read on a value of this type.

    Each class that the type inherits from adds some. So numpy's float, which is a float, can be rounded, but its
    `tofile` is out of reach.
    """
    names: list[str] = []
    for base in kind.__mro__:
        names += READABLE.get(base, [])
        if is_reportgen_data(base):
            names += getattr(base, "__dataclass_fields__", [])
            names += [name for name, member in vars(base).items() if not isinstance(member, classmethod | staticmethod)]
    return frozenset(name for name in names if not name.startswith("_"))


def as_plain_function(call: Callable[..., Any]) -> Callable[..., Any]:
    """Hide a method or a `partial` in a function. When printed, they would show the objects that they hold."""
    return lambda *args, **options: call(*args, **options)


class Undefined(jinja2.StrictUndefined):
    """What a misspelt name gives. Any use of it fails with that name, inside a filter or a figure too."""

    def _fail(self, *_: object) -> NoReturn:
        self._fail_with_undefined_error()

    __abs__ = __format__ = __index__ = __repr__ = __round__ = _fail

    @property
    def _undefined_message(self) -> str:
        name, parent = self._undefined_name, self._undefined_obj
        if self._undefined_hint or parent is missing or not isinstance(name, str):
            return super()._undefined_message
        if parent is None:
            return f"there is no {name!r} in a value that is none for this report. Test it with {{% if %}} first."
        kind: type = type(parent)
        known = parent if isinstance(parent, Mapping) else sorted(readable_attributes(kind))
        return f"there is no {name!r} here.{suggest_name(name, known)}"


class CheckedAssignments(CodeGenerator):
    """Jinja lets `{% set a.b = … %}` change only a namespace, but lets `{% set a.b %}…{% endset %}` change any dict.

    A template could then alter the results. So the second form is preceded by the first, which makes the check.
    """

    def visit_AssignBlock(self, node: nodes.AssignBlock, frame: Frame) -> None:
        for target in (node.target, *node.target.find_all(nodes.NSRef)):
            if isinstance(target, nodes.NSRef):
                self.newline(node)
                self.visit_Assign(nodes.Assign(target, nodes.Const(""), lineno=node.lineno), frame)
        super().visit_AssignBlock(node, frame)


class Sandbox(SandboxedEnvironment):
    code_generator_class = CheckedAssignments

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        kind: type = type(obj)
        if kind in FILLED_BY_TEMPLATES:
            return not attr.startswith("_")
        return attr in readable_attributes(kind)
