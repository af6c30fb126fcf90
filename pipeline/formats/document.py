"""What JSON and XML share: records of named values, whose columns appear as the file goes on."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.core.codes import BROKEN_FILE, NESTED_RECORDS, NO_DATA, SEVERAL_LISTS
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits, size_text
from pipeline.core.names import fold, listing, quote
from pipeline.core.table import MEMBER_SEPARATOR, ROW_NUMBER, Column, Kind, Table
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_text, clean_value
from pipeline.formats.header import id_names
from pipeline.formats.reading import Peek, Reading, Row, cell_too_large, over_limit, too_many_columns
from pipeline.formats.text import TextFile, choose_encoding, declared_encoding

# Bytes are a number's digits.
Value = str | bytes | bool | list[Any] | None
Record = tuple[int, dict[str, Value], int]  # its number from 1, its values, and its size in the file

_ABSENT = object()
Keys = tuple[str, ...]

# A record of any kind may have these, so they do not show it to be a product.
_COMMON_FIELD = re.compile(
    "_?id|uu?id|guid|key|code|number|no|nr|slug|handle|name|title|label|description|url|link|image|picture|"
    "active|enabled|status|type|position|currency|language|date|version"
)
_COMMON_RECORD = re.compile("(?:item|row|record|element|node|object|value|result|list)s?|entry|entries|data")
_WITHDRAWN = re.compile("delet|remov|discontinu|archiv|inactive|obsolete")
_MOSTLY = 0.75


class DocumentReading(Reading):
    """A file of records. A format hands over each record's values by column."""

    size_limit = "document_bytes"

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        self._file = TextFile(path, choose_encoding(path, source.encoding or declared_encoding(path), self._general))
        self.used["encoding"] = self._file.encoding

    def pieces(self) -> Iterator[str]:
        """The file's text from its start."""
        return self._file.pieces(min(MIB, self.limits.chunk_bytes))

    @abstractmethod
    def _records(self, report: Report) -> Iterator[Record]:
        """`report` takes general warnings."""

    def peek(self, rows: int) -> Peek:
        records = list(islice(self._records(Report()), rows))
        names = list(dict.fromkeys(name for _, values, _ in records for name in values))
        grid: list[Row] = [(0, names)]
        for number, values, _ in records:
            texts = [_cell(values.get(name))[0] or "" for name in names]
            grid.append(
                (number, [text.replace(MEMBER_SEPARATOR, ", ").encode(errors="replace").decode() for text in texts])
            )
        return Peek(grid, self.used)

    def _read(self) -> Iterator[tuple[Table, Report]]:
        general = Report()
        names: dict[str, Value] = {}
        batch: list[Record] = []
        size = 0
        for record in self._records(general):
            number, values, record_size = record
            if not any(_cell(value)[0] for value in values.values()):
                continue
            names |= values
            if len(names) > self.limits.columns:
                raise too_many_columns(self.limits, number)
            full = len(batch) >= self.limits.rows_per_chunk(len(names)) or size + record_size > self.limits.chunk_bytes
            if batch and full:
                yield self._table(batch), Report()
                batch, size = [], 0
            if len(names) > len(self.columns):
                self.columns = list(names)
            batch.append(record)
            size += record_size
        if batch:
            yield self._table(batch), general

    def _table(self, batch: list[Record]) -> Table:
        rows = pl.Series(values=[number for number, _, _ in batch], dtype=ROW_NUMBER)
        columns = {}
        # Row by row, since a pass over all the records for each column keeps missing the processor's cache.
        absent = repeat(_ABSENT)
        by_column = zip(*(tuple(map(record.get, self.columns, absent)) for _, record, _ in batch), strict=True)
        for name, values in zip(self.columns, by_column, strict=True):
            try:
                column = columns[name] = _column(name, values)
            except (UnicodeError, TypeError):
                row = next(row for row, value in zip(rows, values, strict=True) if has_half_character(_cell(value)[0]))
                raise half_character(row, name) from None
            too_large = column.text.str.len_bytes() > self.limits.cell_bytes
            if too_large.any():
                raise cell_too_large(self.limits, rows.filter(too_large)[0], name)
        return Table(rows, columns)

    def _no_data(self) -> StopLoad:
        return StopLoad(NO_DATA, "The file has no data rows. Check that it holds at least one record with values.")


def too_deep(limits: Limits, row: int | None) -> StopLoad:
    return over_limit("The file nests deeper", f"{limits.document_depth} levels", "Export it flatter.", row=row)


def record_too_large(limits: Limits, row: int | None) -> StopLoad:
    return over_limit("A record is larger", size_text(limits.record_bytes), "Leave its largest values out.", row=row)


def check_nested_name(name: str, limits: Limits, row: int | None) -> None:
    """Every column below it repeats the name, so a long one would make a small file fill the memory."""
    if len(name) > limits.nested_name_length:
        raise over_limit("A nested name is longer", f"{limits.nested_name_length:,} characters", "Shorten it.", row=row)


def has_half_character(text: str | None) -> bool:
    return any("\ud800" <= character <= "\udfff" for character in text or "")


def half_character(row: int, column: str | None = None) -> StopLoad:
    message = "A text holds half a character (a lone \\ud800 to \\udfff escape). Remove or complete it."
    return StopLoad(BROKEN_FILE, message, row=row, column=column)


def _column(name: str, values: tuple[Any, ...]) -> Column:
    if set(map(type, values)) == {str}:
        return Column.of(clean_text(pl.Series(values=values, dtype=pl.String)), header=name)
    texts, kinds = zip(*map(_cell, values), strict=True)
    return Column.of(pl.Series(values=texts, dtype=pl.String), pl.Series(values=kinds, dtype=pl.UInt8), name)


def _cell(value: Any) -> tuple[str | None, int]:
    if type(value) is bytes:
        return value.decode(), Kind.TYPED
    if type(value) is str:
        return clean_value(value) or None, Kind.RAW
    if value is _ABSENT:
        return None, Kind.ABSENT
    if type(value) is bool:
        return str(value).lower(), Kind.BOOLEAN
    if value and (members := [text for text, _ in map(_cell, value) if text]):
        return MEMBER_SEPARATOR.join(members), Kind.LIST
    return None, Kind.RAW


@dataclass(frozen=True)
class Group:
    """The records at one place in the file."""

    path: Keys
    fields: frozenset[str]  # folded
    is_list: bool


def row_places(rows: Group, groups: Iterable[Group], known: Collection[str]) -> list[Keys]:
    """Where `rows` and its like are. Outer groups must come first. Raises `StopLoad` where one is in doubt."""
    ids, names = _outer_names(id_names(known)), _outer_names(known)
    found: dict[Keys, bool] = {}
    for group in groups:
        path = group.path
        if path == rows.path:
            found[path] = True
        elif path == rows.path[: len(path)] or any(path[:end] in found for end in range(len(path))):
            continue  # a wrapper around the rows, or a part of one such as its variants
        elif (is_alike := _is_alike(group, rows, ids & rows.fields, names)) is not None:
            found[path] = is_alike
    if not all(found.values()):
        message = f"The records in {_places(list(found))} may all be products, but do not seem to be of one kind."
        raise StopLoad(SEVERAL_LISTS, f"{message} {SEVERAL_LISTS.advice}")
    return list(found)


def _is_alike(group: Group, rows: Group, ids: set[str], known: set[str]) -> bool | None:
    """None for records of another kind, and False for a doubt. Without `ids` there is no load yet to put in doubt."""
    shared = group.fields & rows.fields
    is_same = group.fields == rows.fields
    # A list that shares only the id refers to products, and holds none.
    if not shared or (ids and not ids & shared) or (len(shared) == 1 and not is_same):
        return None
    telling = {name for name in (shared & known if ids else shared) if not _COMMON_FIELD.fullmatch(name)}
    name = fold(group.path[-1])
    is_namesake = name == fold(rows.path[-1]) and bool(telling or not _COMMON_RECORD.fullmatch(name))
    is_close = bool(telling & ids) and len(shared) >= _MOSTLY * len(group.fields | rows.fields)
    if is_namesake or is_close or (is_same and telling):
        is_withdrawn = any(_WITHDRAWN.search(fold(key)) for key in {*group.path} ^ {*rows.path})
        return None if is_withdrawn and not ids else not is_withdrawn
    return False if ids and (telling or (is_same and group.is_list)) else None


def _outer_names(names: Iterable[str]) -> set[str]:
    """As a record's own fields: `cost.net` lies in `cost`, and `@id` and `g:id` are `id`."""
    return {form for name in names for form in (fold(name), field_name(name.partition(".")[0]))}


def field_name(name: str) -> str:
    return fold(name.rpartition(":")[2].removeprefix("@"))


def report_places(paths: Sequence[Keys], report: Report) -> None:
    lists = "list" if len(paths) == 1 else "lists"
    report.add(NESTED_RECORDS, f"The rows are taken from the {lists} {_places(paths)}, and the rest is passed over.")


def _places(paths: Sequence[Keys]) -> str:
    return listing([quote(".".join(path).encode(errors="replace").decode()) for path in paths])
