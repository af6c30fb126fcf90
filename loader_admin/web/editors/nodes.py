"""Posted fields as a tree by their dotted names, and how a value is spelt in one so that it reads back as itself."""

import json
import math
from dataclasses import dataclass, field

from pipeline.core.table import Scalar
from pipeline.expressions import is_expression

_DEEPEST_NAME = 12


@dataclass
class FieldNode:
    """One field, or a group of them."""

    name: str = ""
    text: str = ""
    errors: list[str] = field(default_factory=list)
    children: dict[str, "FieldNode"] = field(default_factory=dict)

    def at(self, path: str) -> "FieldNode":
        """The node at a dotted path below this one. It is added, blank, if it was not there."""
        node = self
        for part in path.split(".", _DEEPEST_NAME) if path else ():
            node = node.children.setdefault(part, FieldNode(f"{node.name}.{part}".removeprefix(".")))
        return node

    @property
    def is_filled(self) -> bool:
        return bool(self.text) or any(child.is_filled for child in self.children.values())

    def filled_rows(self) -> list["FieldNode"]:
        return [row for row in self.children.values() if row.is_filled]

    def holding(self, part: str) -> list["FieldNode"]:
        """The outermost groups below this one that have such a field."""
        if part in self.children:
            return [self]
        return [group for child in self.children.values() for group in child.holding(part)]


def read_value(text: str, *, typed: bool) -> Scalar:
    """The value that a text box spells. `"12"` is text, and where the field is `typed`, `12` is a number."""
    if is_expression(text) or text.lstrip().startswith("["):
        return text
    try:
        value: Scalar = json.loads(text)
    except ValueError:
        return text
    if _as_json(value) != text or (isinstance(value, float) and not math.isfinite(value)):
        return text
    return value if typed or isinstance(value, str) else text


def spell_value(value: Scalar, *, typed: bool) -> str:
    """The text that `read_value` reads as this value."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return _as_json(value) if typed else _as_json(value).removesuffix(".0")
    # A blank box means "not given", and browsers rewrite carriage returns.
    reads_back = value and "\r" not in value and read_value(value, typed=typed) == value
    return value if reads_back or is_expression(value) else _as_json(value)


def _as_json(value: Scalar) -> str:
    return json.dumps(value, ensure_ascii=False)
