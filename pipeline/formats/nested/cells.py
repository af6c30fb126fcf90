"""A nested file's values, and the cells that they make."""

from collections.abc import Collection
from typing import Any

from pipeline.core.table import MEMBER_SEPARATOR, Kind
from pipeline.formats.clean import clean_name, clean_value

# Bytes are a number's digits or, behind `_JOINED`, a list's text.
Value = str | bytes | bool | list[Any] | None
ABSENT: Any = object()
_JOINED = b"\0"
_CELL_BYTES = 8  # what even an empty one costs


def cell_of(value: Any) -> tuple[str | None, int]:
    """A value's text and `Kind`."""
    if type(value) is bytes:
        return (value.decode(), Kind.TYPED) if value[0] else (value[1:].decode(errors="surrogatepass"), Kind.LIST)
    if type(value) is str:
        return clean_value(value) or None, Kind.RAW
    if value is ABSENT:
        return None, Kind.ABSENT
    if type(value) is bool:
        return str(value).lower(), Kind.BOOLEAN
    if value and (members := [text for text, _ in map(cell_of, value) if text]):
        return MEMBER_SEPARATOR.join(members), Kind.LIST
    return None, Kind.RAW


def joined(members: list[Any]) -> bytes | None:
    """A list as one value, which rows share without joining it again.

    The garbage collector passes over rows of plain values. With lists or a class of their own in them, it took 44% of
    the time for 100,000 variants.
    """
    text = cell_of(members)[0]
    return _JOINED + text.encode(errors="surrogatepass") if text else None


def texts_of(value: Value) -> list[str]:
    """A value, or each of a list's, as a test compares it."""
    if isinstance(value, str):
        return [clean_name(value)]
    if type(value) is bytes:
        return (cell_of(value)[0] or "").split(MEMBER_SEPARATOR)
    if type(value) is list:
        return [text for member in value for text in texts_of(member)]
    return [""] if value is None else [str(value).lower()]


def size_of(values: Collection[Value]) -> int:
    """About how many bytes these take in a row, once their lists are joined."""
    return _CELL_BYTES * len(values) + sum(len(value) for value in values if isinstance(value, str | bytes))
