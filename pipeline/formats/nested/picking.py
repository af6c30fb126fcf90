"""Finds what selectors pick. They share one tree, so a record costs by its entries and not by the selectors."""

from collections.abc import Iterable
from functools import lru_cache

from pipeline.core.names import CURRENCY_HEADER, caseless, fold
from pipeline.core.selectors import Pick, Selector, parent_and_last
from pipeline.formats.nested.cells import Value
from pipeline.formats.nested.entries import ListEntry
from pipeline.formats.nested.units import unit_columns

# An entry without a text of its own stands for one of these.
_OWN_VALUES = ("value", "#text")


class Picker:
    """What selectors do with the entries that their brackets so far have left."""

    def __init__(self, path: str = "") -> None:
        self._path = path  # folded
        self._ending: list[Selector] = []
        self._positions: dict[tuple[str, int], Picker] = {}
        self._tests: dict[tuple[str, str], _Tests] = {}

    @classmethod
    def of(cls, selectors: Iterable[Selector]) -> "Picker":
        root = cls()
        for selector in selectors:
            picker = root
            for pick in selector.picks:
                picker = picker._after(pick)
            picker._ending.append(selector)
        return root

    def _after(self, pick: Pick) -> "Picker":
        path = fold(pick.path)
        if pick.position:
            return self._positions.setdefault((path, pick.position), Picker(path))
        return self._tests.setdefault((path, f"{pick.path}.{pick.field}"), _Tests()).add(pick.value, Picker(path))

    def pick(self, entries: list[ListEntry], found: dict[str, Value]) -> None:
        """Adds the selectors' cells to `found`. One with no match adds none."""
        for selector in self._ending:
            _take(selector, entries, found)
        for (path, position), picker in self._positions.items():
            if chosen := self._list_at(path, entries)[position - 1 : position]:
                picker.pick(chosen, found)
        for (path, field), tests in self._tests.items():
            for picker, chosen in tests.matches(self._list_at(path, entries), field).items():
                picker.pick(chosen, found)

    def _list_at(self, path: str, entries: list[ListEntry]) -> list[ListEntry]:
        return entries if path == self._path else [inner for entry in entries for inner in entry.lists.get(path, ())]


class _Tests:
    """The values for which one field is tested. An entry's goes to the test that spells it exactly, if one does."""

    def __init__(self) -> None:
        self._exact: dict[str, Picker] = {}
        self._in_any_case: dict[str, list[Picker]] = {}

    def add(self, value: str, picker: Picker) -> Picker:
        if value not in self._exact:
            self._exact[value] = picker
            self._in_any_case.setdefault(caseless(value), []).append(picker)
        return self._exact[value]

    def matches(self, entries: list[ListEntry], field: str) -> dict[Picker, list[ListEntry]]:
        exactly: dict[Picker, list[ListEntry]] = {}
        loosely: dict[Picker, list[ListEntry]] = {}
        for entry in entries:
            for text in entry.texts(field):
                if picker := self._exact.get(text):
                    exactly.setdefault(picker, []).append(entry)
                    continue
                pickers = self._in_any_case.get(caseless(text), ())
                if len(pickers) == 1:
                    loosely.setdefault(pickers[0], []).append(entry)
        return loosely | exactly


def _take(selector: Selector, entries: list[ListEntry], found: dict[str, Value]) -> None:
    first = entries[0]
    if len(entries) > 1 and any(entry.values != first.values for entry in entries):
        columns = ((entry, _column_of(selector, entry)) for entry in entries)
        if members := [entry.values[column] for entry, column in columns if column]:
            found[selector.name] = members
    elif column := _column_of(selector, first):
        found[selector.name] = first.values[column]
        # The value's unit and currency come along, so that they count as they do beside a plain column.
        for other, name in _companions(selector, first.path, column, tuple(first.values)):
            found.setdefault(name, first.values[other])


def _column_of(selector: Selector, entry: ListEntry) -> str | None:
    if column := entry.column(selector.path):
        return column
    if selector.path != selector.picks[-1].path:
        return None
    return next(filter(None, (entry.column(f"{selector.path}.{name}") for name in _OWN_VALUES)), None)


@lru_cache(maxsize=4096)
def _companions(selector: Selector, path: str, column: str, columns: tuple[str, ...]) -> list[tuple[str, str]]:
    """Those of an entry's columns that give the unit or the currency of `column`, each with its selector."""
    tested = {fold(f"{pick.path}.{pick.field}") for pick in selector.picks}
    owners = (column, parent_and_last(column)[0])
    companions = []
    for other in columns:
        is_currency = CURRENCY_HEADER.search(other) and parent_and_last(other)[0] in owners
        if other != column and (fold(other) in unit_columns(column) or (is_currency and fold(other) not in tested)):
            companions.append((other, selector.entry + other.removeprefix(path)))
    return companions
