"""A record, and the entries of those of its lists that a reading looks into."""

from pipeline.core.names import fold
from pipeline.formats.nested.cells import Value, texts_of


class ListEntry:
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
        add_lists(self.lists, lists)


# By folded path, the entries at any depth below a record or an entry.
Lists = dict[str, list[ListEntry]]


class EveryPath(frozenset[str]):
    """The paths of a reading that looks into all lists."""

    def __contains__(self, path: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def add_lists(inner: Lists, outer: Lists) -> None:
    for path, entries in inner.items():
        outer.setdefault(path, []).extend(entries)


def enclosing_paths(path: str) -> list[str]:
    """`a` and `a.b` for `a.b.c`."""
    return [path[:at] for at, letter in enumerate(path) if letter == "." and at]
