"""A nested file's values, and the cells that they make."""

from collections.abc import Collection
from typing import Any

from pipeline.core.table import MEMBER_SEPARATOR, Kind
from pipeline.formats.clean import clean_name, clean_value

# Bytes are a number's digits.
Value = str | bytes | bool | list[Any] | None
ABSENT: Any = object()
_CELL_BYTES = 8  # what even an empty one costs


class Joined(str):
    """A list as its cell's text. Rows share it without joining it again, and the garbage collector passes it over."""

    __slots__ = ()


def cell_of(value: Any) -> tuple[str | None, int]:
    """A value's text and `Kind`."""
    if type(value) is bytes:
        return value.decode(), Kind.TYPED
    if type(value) is str:
        return clean_value(value) or None, Kind.RAW
    if value is ABSENT:
        return None, Kind.ABSENT
    if type(value) is bool:
        return str(value).lower(), Kind.BOOLEAN
    if type(value) is Joined:
        return str(value), Kind.LIST
    if value and (members := [text for text, _ in map(cell_of, value) if text]):
        return MEMBER_SEPARATOR.join(members), Kind.LIST
    return None, Kind.RAW


def joined(members: list[Any]) -> Joined | None:
    text = cell_of(members)[0]
    return Joined(text) if text else None


def texts_of(value: Value) -> list[str]:
    """A value, or each of a list's, as a test compares it."""
    if isinstance(value, str):
        return [clean_name(value)]
    if type(value) is bytes:
        return [value.decode()]
    if type(value) is list:
        return [text for member in value for text in texts_of(member)]
    return [""] if value is None else [str(value).lower()]


def size_of(values: Collection[Value]) -> int:
    """About how many bytes these take in a row, once their lists are joined."""
    return _CELL_BYTES * len(values) + sum(len(value) for value in values if isinstance(value, str | bytes))
