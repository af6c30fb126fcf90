"""A record, and the entries of those of its lists that a reading looks into."""

from collections.abc import Iterable
from typing import Any

from pipeline.core.names import fold
from pipeline.formats.clean import clean_name

# Bytes are a number's digits.
Value = str | bytes | bool | list[Any] | None
ABSENT: Any = object()
_CELL_BYTES = 8  # what even an empty one costs


class Entry:
    """A record or a part of one. All names are those of the record's columns, such as `variants.sku`."""

    __slots__ = ("in_array", "lists", "path", "values")

    def __init__(self, path: str, values: dict[str, Value], lists: "Lists", in_array: bool = False) -> None:
        self.path = path
        self.values = values
        self.lists = lists
        self.in_array = in_array

    def column(self, name: str) -> str | None:
        """The column that a rule means: exactly, or else ignoring case and spacing."""
        if name in self.values:
            return name
        folded = fold(name)
        return next((own for own in self.values if fold(own) == folded), None)

    def texts(self, name: str) -> list[str]:
        """A column's values as a test compares them."""
        column = self.column(name)
        return texts_of(self.values[column]) if column else []

    def add_to(self, lists: "Lists") -> None:
        """Enter this entry, and all within it, among the lists of what holds it."""
        lists.setdefault(fold(self.path), []).append(self)
        for path, entries in self.lists.items():
            lists.setdefault(path, []).extend(entries)


# By folded path, the entries at any depth below a record or an entry.
Lists = dict[str, list[Entry]]


class EveryPath(frozenset[str]):
    """The paths of a reading that looks into all lists."""

    def __contains__(self, path: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def texts_of(value: Value) -> list[str]:
    if type(value) is str:
        return [clean_name(value)]
    if type(value) is bytes:
        return [value.decode()]
    if type(value) is list:
        return [text for member in value for text in texts_of(member)]
    return [""] if value is None else [str(value).lower()]


def size_of(values: Iterable[Value]) -> int:
    """About how many bytes these take in a row."""
    sizes = (size_of(one) if type(one) is list else len(one) if isinstance(one, str | bytes) else 0 for one in values)
    return sum(size + _CELL_BYTES for size in sizes)


def enclosing_paths(path: str) -> list[str]:
    """`a` and `a.b` for `a.b.c`."""
    return [path[:at] for at, letter in enumerate(path) if letter == "." and at]
