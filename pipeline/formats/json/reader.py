"""JSON: an array of objects, JSON Lines, or one object wrapped around such an array."""

import re
from collections.abc import Collection, Iterator, Set
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Any

from pipeline.core.codes import NOT_RECORDS, REPEATED_HEADER
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import fold, quote
from pipeline.core.selectors import outer_name
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_name
from pipeline.formats.document import (
    DocumentReading,
    Record,
    check_entries,
    check_nested_name,
    half_character,
    has_half_character,
    too_deep,
)
from pipeline.formats.json.cursor import JsonCursor
from pipeline.formats.nested.cells import Value
from pipeline.formats.nested.entries import ListEntry, Lists, add_lists, enclosing_paths
from pipeline.formats.nested.places import Group, Keys, field_name, main_group, report_places, row_places
from pipeline.formats.reading import FileStart, too_many_columns

_JSON_START = re.compile(rb'(\[\s*)*\{\s*("(?:[^"\\]|\\.)*"\s*:|\})|\[\s*\]\s*\Z')
_NESTED = frozenset([tuple, list])  # an object and an array
_SAMPLE = 200  # the records of a list that show its fields


class JsonReading(DocumentReading):
    """JSON whose objects are the rows. What is nested in them becomes columns with dots in their names."""

    format = "json"
    title = "JSON"
    suffixes = (".json", ".jsonl", ".ndjson")

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        may_be_json = b"{" in start.text or start.text[:1] in b"["
        return bool(_JSON_START.match(start.text)) or (start.suffix in cls.suffixes and may_be_json)

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        self._folded = {fold(form) for name in known for form in (name, outer_name(name))}
        self._row = 0
        self._entries = 0  # in the record that is being read
        self._repeated: dict[str, str] = {}

    def _records(self, report: Report, paths: Set[str]) -> Iterator[Record]:
        around = {outer for path in paths for outer in enclosing_paths(path)}
        cursor = JsonCursor(self.pieces(), self.limits)
        starts = _record_starts(cursor)
        if places := self._wrapped_lists():
            report_places(list(places), report)
            starts = _wrapped_starts(cursor, places, {path[:end] for path in places for end in range(len(path))})
        for self._row, depth in enumerate(starts, 1):
            cursor.row = self._row
            record, size = cursor.value()
            cursor.row = None
            self.progress = self._file.share_read
            if type(record) is tuple:
                values = self._flatten(record, "", depth + 1)
                self._entries = 0
                yield self._row, values, size, self._lists_within(record, "", paths, around) if paths else None
            elif record is not None:
                message = f"The record is not an object with named values. {NOT_RECORDS.advice}"
                raise StopLoad(NOT_RECORDS, message, row=self._row)
        for copy, name in self._repeated.items():
            message = f"The name {quote(name)} is repeated in a record, so its next value is called {quote(copy)}."
            report.add(REPEATED_HEADER, message, column=copy)

    def _wrapped_lists(self) -> dict[Keys, None]:
        """Where the rows are, in order, if the file is one object that is not itself a row."""
        cursor = JsonCursor(self.pieces(), self.limits)
        if cursor.ahead() != "{":
            return {}
        groups: dict[Group, tuple[int, int]] = {}
        root = self._survey(cursor, (), groups)
        if cursor.ahead():
            return {}
        own_names = groups.get(root, (0, 0))[0]
        best = max((group for group in groups if group.is_list), key=groups.__getitem__, default=root)
        if own_names and groups[best][0] <= own_names:
            best = root
        best = main_group(best, [*sorted(groups, key=groups.__getitem__, reverse=True), root], self._known)
        if best == root:
            return {}
        others = [group for group in groups if group.is_list or groups[group][0] or group == best]
        return dict.fromkeys(row_places(best, sorted(others, key=lambda group: len(group.path)), self._known))

    def _survey(self, cursor: JsonCursor, keys: Keys, groups: dict[Group, tuple[int, int]]) -> Group:
        """Note the known names and the length of each object and list of objects. Returns the object ahead."""
        if len(keys) >= self.limits.document_depth:
            raise too_deep(self.limits, None)
        own_names = 0
        fields = set()
        for place, key in enumerate(cursor.members(), 1):
            if place > self.limits.columns:
                raise too_many_columns(self.limits, 1)
            fields.add(field_name(key))
            if cursor.ahead() == "{":
                self._survey(cursor, (*keys, key), groups)
            elif cursor.ahead() == "[":
                items = (cursor.value()[0] for _ in cursor.items("]"))
                first = next(items, ())
                names = _names(first)
                known_names, length = len(self._folded.intersection(map(fold, names))), 1
                for item in islice(items, _SAMPLE):
                    names |= _names(item)
                    length += 1
                length += sum(1 for _ in items)
                if type(first) is tuple or names:
                    groups[Group((*keys, key), frozenset(map(field_name, names)), True)] = known_names, length
            else:
                cursor.value()
                own_names += fold(key) in self._folded
        group = Group(keys, frozenset(fields), False)
        if own_names or group.is_like_a_product or (len(keys) == 1 and not self._folded.isdisjoint(fields)):
            groups[group] = own_names, 1
        return group

    def _lists_within(self, pairs: Any, name: str, paths: Set[str], around: set[str]) -> Lists:
        """The entries at `paths` within an object. The way to them leads through `around`."""
        lists: Lists = {}
        for key, value in pairs:
            column = _column_name(name, key) or ""
            is_wanted = fold(column) in paths
            if not is_wanted and fold(column) not in around:
                continue
            for item in _items(value):
                inner = self._lists_within(item, column, paths, around) if type(item) is tuple else {}
                if is_wanted:
                    self._entries += 1
                    check_entries(self._entries, self.limits, self._row)
                    values = self._flatten(item, column, 1) if type(item) is tuple else {column: item}
                    ListEntry(column, values, inner, in_array=type(value) is list).add_to(lists)
                else:
                    add_lists(inner, lists)
        return lists

    def _flatten(self, value: Any, name: str, depth: int) -> dict[str, Value]:
        """An object's or array's values by column. The objects of an array give one list for each of their names."""
        if depth > self.limits.document_depth:
            raise too_deep(self.limits, self._row)
        check_nested_name(name, self.limits, self._row)
        values: dict[str, Any] = {}
        most_columns = self.limits.columns
        if type(value) is list:
            if len(self._lists) < most_columns:
                self._lists.add(name)
            for item in value:
                inner = self._flatten(item, name, depth + 1) if type(item) in _NESTED else {name: item}
                for inner_column, member in inner.items():
                    values.setdefault(inner_column, []).append(member)
                if len(values) > most_columns:
                    raise too_many_columns(self.limits, self._row)
            return values if value else {name: None}
        # Most objects are flat, and have the same keys as many others.
        keys, items = zip(*value, strict=True) if value else ((), ())
        if len(keys) <= most_columns and _NESTED.isdisjoint(map(type, items)) and (own := _own_columns(name, keys)):
            return dict(zip(own, items, strict=True))
        for key, item in value:
            if (column := _column_name(name, key)) is None:
                raise half_character(self._row)
            if type(item) in _NESTED:
                for inner_column, member in self._flatten(item, column, depth + 1).items():
                    values[self._free(inner_column, values)] = member
            else:
                values[self._free(column, values) if column in values else column] = item
            if len(values) > most_columns:
                raise too_many_columns(self.limits, self._row)
        return values

    def _free(self, name: str, values: dict[str, Value]) -> str:
        if name not in values:
            return name
        copy = next(copy for number in count(2) if (copy := f"{name} ({number})") not in values)
        self._repeated[copy] = name
        return copy


@lru_cache(maxsize=4096)
def _column_name(parent: str, key: str) -> str | None:
    if has_half_character(key):
        return None
    name = clean_name(key) or "(no name)"
    return f"{parent}.{name}" if parent else name


@lru_cache(maxsize=256)
def _own_columns(parent: str, keys: tuple[str, ...]) -> list[str] | None:
    """Each key's column, if each has one to itself."""
    columns = list(filter(None, (_column_name(parent, key) for key in keys)))
    return columns if len(set(columns)) == len(keys) else None


def _items(value: Any) -> list[Any]:
    """The items of an array and of the arrays in it, or else the value alone."""
    return [inner for item in value for inner in _items(item)] if type(value) is list else [value]


def _names(item: Any) -> set[str]:
    return {name for name, _ in item} if type(item) is tuple else set()


def _record_starts(cursor: JsonCursor) -> Iterator[int]:
    """Stop before each record, saying how deep it lies."""
    while mark := cursor.ahead():
        yield from (1 for _ in cursor.items("]")) if mark == "[" else [0]


def _wrapped_starts(
    cursor: JsonCursor, places: Collection[Keys], wrappers: set[Keys], keys: Keys = ()
) -> Iterator[int]:
    """The same for the records at `places`, which lie within the objects at `wrappers`."""
    for key in cursor.members():
        path, mark = (*keys, key), cursor.ahead()
        if mark == "[":
            for _ in cursor.items("]"):
                if path in places:
                    yield len(path) + 1
                else:
                    cursor.value()
        elif mark == "{" and path in wrappers:
            yield from _wrapped_starts(cursor, places, wrappers, path)
        elif mark == "{" and path in places:
            yield len(path)
        else:
            cursor.value()
