"""A chunk of rows as text columns. Both classes are immutable, so a step shares whatever it leaves alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import IntEnum, IntFlag
from functools import reduce
from operator import or_
from typing import Any

import polars as pl

from pipeline.core.names import fold

# Joins the members of a LIST cell. Readers, configs and expressions remove NULs, so no text holds one.
MEMBER_SEPARATOR = "\x00"
ROW_NUMBER = pl.UInt32
_CANONICAL_LITERAL = re.compile(r"-?\d+(\.\d+)?( [a-z]{1,2})?|\d{4}-\d\d-\d\d", re.ASCII)

Scalar = str | bool | int | float | None


class Kind(IntEnum):
    """How a cell's text is to be understood. The numbers are stored in step results."""

    RAW = 0  # as typed, read under the source settings; null is an empty cell
    CANONICAL = 1  # `1234.5`, `2026-03-30`, `400 mm` or an option's key, whatever the source settings
    NUMBER = 2  # canonical, and a number rather than a string to later expressions
    BOOLEAN = 3  # `true` or `false` in any case: a text property stores it as typed
    LIST = 4  # members joined by MEMBER_SEPARATOR
    REFUSED = 5  # had a value that was not accepted; null, and never clears a stored value
    ABSENT = 6  # the file says nothing; null, and never clears a stored value
    TYPED = 7  # a spreadsheet's or JSON's number or date, not read yet: `1.5`, `750 g`, `9.5 USD`, `2026-03-30`


class Mark(IntFlag):
    """What later steps must know about where a cell came from. The numbers are stored in step results."""

    NONE = 0
    FALLBACK = 1  # a default for something the file lacks: stored only where the entity has no value
    OWN_CASE = 2  # a rule chose its letter case
    DAYS_FROM_1904 = 4  # from a workbook that counts its days from 1904
    FILLED_DOWN = 8  # taken from a row above, by fillDown
    FROM_HEADING = 16  # taken from the heading above


def uniform(value: int, height: int) -> pl.Series:
    return pl.Series([int(value)], dtype=pl.UInt8).new_from_index(0, height)


def repeated(text: str | None, height: int) -> pl.Series:
    return pl.Series([text], dtype=pl.String).new_from_index(0, height)


def number_text(number: Decimal | float) -> str:
    """The one spelling of a finite number: no exponent, no grouping and no needless zeros."""
    text = format(number if isinstance(number, Decimal) else Decimal(repr(number)), "f")
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def literal_cell(value: Scalar) -> tuple[str | None, Kind]:
    """A value from a rule or a default. Its numbers and dates do not depend on the file's notation."""
    if value is None or value == "":
        return None, Kind.RAW
    if isinstance(value, bool):
        return str(value).lower(), Kind.BOOLEAN
    if isinstance(value, str):
        return value, Kind.CANONICAL if _CANONICAL_LITERAL.fullmatch(value) else Kind.RAW
    return number_text(value), Kind.NUMBER


def cell_value(text: str | None, kind: int) -> Any:
    """A cell as JSON shows it."""
    if text is None:
        return None
    if kind == Kind.BOOLEAN:
        return text.lower() == "true"
    if kind == Kind.LIST:
        return text.split(MEMBER_SEPARATOR)
    if kind == Kind.NUMBER:
        return float(text) if "." in text else int(text)
    return text


def is_one_of(series: pl.Series, values: pl.Series | Iterable[Any]) -> pl.Series:
    """A null-free mask."""
    wanted = values if isinstance(values, pl.Series) else pl.Series(values=list(values), dtype=series.dtype)
    if wanted.is_empty():
        return (uniform(0, len(series)) != 0).alias(series.name)
    return series.is_in(wanted.implode()).fill_null(False)


def any_of(masks: Iterable[pl.Series]) -> pl.Series:
    """The rows that any of the masks selects. There must be at least one."""
    return reduce(or_, masks)


def distinct_texts(text: pl.Series) -> pl.Series:
    return (text.drop_nulls() if text.has_nulls() else text).unique()


def map_distinct(text: pl.Series, convert: Callable[[str], str | None]) -> pl.Series:
    """Give Python each distinct text once and spread the answers over the column. Nulls stay null."""
    distinct = distinct_texts(text)
    if distinct.is_empty():
        return text
    answers = pl.Series([convert(value) for value in distinct.to_list()], dtype=pl.String)
    return spread(text, distinct, answers)


@dataclass(frozen=True, eq=False)
class Column:
    """One column's cells. An empty cell is null, never an empty string."""

    text: pl.Series
    kind: pl.Series
    marks: pl.Series
    header: str | None = None  # the header in the user's file that the values came from
    aliases: tuple[str, ...] = ()  # earlier names, by which rules may still call it
    base: str | None = None  # the column it was made from, by its name before the current step
    links: pl.Series | None = None  # the address behind each cell that is a link, until a rule changes its text

    @classmethod
    def of(cls, text: pl.Series, kind: Kind | pl.Series = Kind.RAW, header: str | None = None) -> Column:
        kinds = kind if isinstance(kind, pl.Series) else uniform(kind, len(text))
        return cls(text, kinds, uniform(Mark.NONE, len(text)), header)

    @classmethod
    def constant(cls, value: Scalar, height: int) -> Column:
        text, kind = literal_cell(value)
        return cls.of(repeated(text, height), kind)

    @classmethod
    def absent(cls, height: int, header: str | None = None) -> Column:
        return cls.of(repeated(None, height), Kind.ABSENT, header)

    def __len__(self) -> int:
        return len(self.text)

    def is_kind(self, *kinds: Kind) -> pl.Series:
        mask = self.kind == int(kinds[0])
        for kind in kinds[1:]:
            mask = mask | (self.kind == int(kind))
        return mask

    def has_mark(self, mark: Mark) -> pl.Series:
        return (self.marks & int(mark)) != 0

    def is_empty(self) -> pl.Series:
        """Cells that the file left empty, as opposed to refused or absent ones."""
        return ~self.is_filled() & ~self.is_kind(Kind.REFUSED, Kind.ABSENT)

    def is_filled(self) -> pl.Series:
        return self.text.is_not_null() if self.text.has_nulls() else self.kind == self.kind

    def put(self, where: pl.Series, text: pl.Series | str | None, kind: Kind | pl.Series | None = None) -> Column:
        """This column with `text`, and `kind` if given, in the cells that the null-free mask selects."""
        if not where.any():
            return self
        texts = text if isinstance(text, pl.Series) else repeated(text, len(self))
        changed = self if texts is self.text else self._with_text(texts.zip_with(where, self.text))
        if kind is None:
            return changed
        kinds = kind if isinstance(kind, pl.Series) else uniform(kind, len(self))
        return replace(changed, kind=kinds.zip_with(where, self.kind))

    def _with_text(self, text: pl.Series) -> Column:
        links = None if self.links is None else only(self.links, text.eq_missing(self.text))
        return replace(self, text=text, links=links)

    def overlay(self, where: pl.Series, other: Column) -> Column:
        """This column with the selected cells taken whole from `other`."""
        if not where.any():
            return self
        has_links = self.links is not None or other.links is not None
        links = other.all_links().zip_with(where, self.all_links()) if has_links else None
        marks = other.marks.zip_with(where, self.marks)
        return replace(self.put(where, other.text, other.kind), marks=marks, links=links)

    def all_links(self) -> pl.Series:
        """Each cell's address, which is null where it is no link."""
        return repeated(None, len(self)) if self.links is None else self.links

    def addresses(self) -> Column:
        """This column with each link's address in place of its text."""
        if self.links is None:
            return self
        return self.put(self.links.is_not_null() & self.is_filled(), self.links, Kind.RAW)

    def marked(self, where: pl.Series, mark: Mark) -> Column:
        return replace(self, marks=(self.marks | int(mark)).zip_with(where, self.marks)) if where.any() else self

    def tidied(self) -> Column:
        """After an edit of the text: a cell that has become empty is of no other kind than RAW."""
        return self.put(self.is_empty() & ~self.is_kind(Kind.RAW), self.text, Kind.RAW)

    def pick(self, choose: Callable[[pl.Series], pl.Series]) -> Column:
        links = None if self.links is None else choose(self.links)
        return replace(self, text=choose(self.text), kind=choose(self.kind), marks=choose(self.marks), links=links)

    def shown(self) -> pl.Series:
        """Each cell as plain text, a list's members separated by commas."""
        if not self.is_kind(Kind.LIST).any():
            return self.text
        return self.text.str.replace_all(MEMBER_SEPARATOR, ", ", literal=True)

    def values(self) -> list[Any]:
        return [cell_value(*cell) for cell in zip(self.text.to_list(), self.kind.to_list(), strict=True)]


@dataclass(frozen=True, eq=False)
class Table:
    """Some of a file's rows, by column."""

    rows: pl.Series  # each row's number in the user's file, ascending
    columns: Mapping[str, Column] = field(default_factory=dict)

    @classmethod
    def from_text(cls, rows: Iterable[int], columns: Mapping[str, Iterable[str | None]]) -> Table:
        texts = {name: pl.Series(values=list(cells), dtype=pl.String) for name, cells in columns.items()}
        numbers = pl.Series(values=list(rows), dtype=ROW_NUMBER)
        return cls(numbers, {name: Column.of(text, header=name) for name, text in texts.items()})

    @property
    def height(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def names(self) -> list[str]:
        """Every name by which a rule can call a column."""
        return [alias for name, column in self.columns.items() for alias in (name, *column.aliases)]

    def find(self, name: str) -> str | None:
        """The column that a rule means: by its name, else an earlier one, else either ignoring case and spacing."""
        if name in self.columns:
            return name
        folded = fold(name)
        tests: list[Callable[[str, Column], bool]] = [
            lambda _, column: name in column.aliases,
            lambda own, _: fold(own) == folded,
            lambda _, column: any(fold(alias) == folded for alias in column.aliases),
        ]
        return next((own for test in tests for own, column in self.columns.items() if test(own, column)), None)

    def matching(self, pattern: str) -> dict[str, pl.Series]:
        """For each column in which a regular expression matches any cell, the mask of those cells."""
        texts = pl.DataFrame({str(index): column.text for index, column in enumerate(self.columns.values())})
        masks = texts.select(pl.all().str.contains(pattern).fill_null(False))
        return {name: mask for name, mask in zip(self.columns, masks, strict=True) if mask.any()}

    def with_columns(self, changed: Mapping[str, Column]) -> Table:
        return Table(self.rows, {**self.columns, **changed})

    def without(self, names: Iterable[str]) -> Table:
        unwanted = set(names)
        return Table(self.rows, {name: column for name, column in self.columns.items() if name not in unwanted})

    def renamed(self, new_names: Mapping[str, str]) -> Table:
        columns = {}
        for name, column in self.columns.items():
            new_name = new_names.get(name, name)
            columns[new_name] = column if new_name == name else replace(column, aliases=(*column.aliases, name))
        return Table(self.rows, columns)

    def pick(self, choose: Callable[[pl.Series], pl.Series]) -> Table:
        return Table(choose(self.rows), {name: column.pick(choose) for name, column in self.columns.items()})

    def filter(self, keep: pl.Series) -> Table:
        return self.pick(lambda series: series.filter(keep))

    def slice(self, offset: int, length: int) -> Table:
        return self.pick(lambda series: series.slice(offset, length))

    def records(self) -> list[dict[str, Any]]:
        """Each row as JSON shows it. An absent cell has no key."""
        records: list[dict[str, Any]] = [{} for _ in range(self.height)]
        for name, column in self.columns.items():
            for record, text, kind in zip(records, column.text.to_list(), column.kind.to_list(), strict=True):
                if kind != Kind.ABSENT:
                    record[name] = cell_value(text, kind)
        return records


def concatenated(tables: Sequence[Table]) -> Table:
    """The rows of tables that have the same columns."""

    def joined(name: str, part: str) -> pl.Series:
        return pl.concat([getattr(table[name], part) for table in tables], rechunk=True)

    columns = {}
    for name, column in tables[0].columns.items():
        has_links = any(table[name].links is not None for table in tables)
        links = pl.concat([table[name].all_links() for table in tables], rechunk=True) if has_links else None
        text, kind, marks = (joined(name, part) for part in ("text", "kind", "marks"))
        columns[name] = replace(column, text=text, kind=kind, marks=marks, links=links)
    return Table(pl.concat([table.rows for table in tables], rechunk=True), columns)


def spread(text: pl.Series, distinct: pl.Series, answers: pl.Series) -> pl.Series:
    """Each cell's answer, given those of the distinct texts."""
    if not answers.has_nulls() and answers.equals(distinct):
        return text
    return text.replace_strict(distinct, answers, default=None, return_dtype=pl.String)


def only(text: pl.Series, where: pl.Series) -> pl.Series:
    """The selected cells, with null in the others."""
    return text if where.all() else text.zip_with(where, repeated(None, len(text)))
