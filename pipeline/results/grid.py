"""A few rows as a page draws them: each cell beside what it was, with its issues. `steps/grid.html` draws one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import polars as pl

from pipeline.core.issues import ERROR
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table
from pipeline.results.manifest import ColumnEntry

# A cell may hold a megabyte, and a page thousands of cells.
_MOST_CHARACTERS = 5_000
_FITTING_CHARACTERS = 28
_FILLED: dict[int, str] = {Kind.BOOLEAN: "boolean", Kind.LIST: "list"}
_BLANK: dict[int, str] = {Kind.REFUSED: "refused", Kind.ABSENT: "absent"}


class CellValue(NamedTuple):
    """A cell as a page shows it."""

    form: str  # text, boolean, list, empty, absent or refused
    text: str = ""
    members: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str | None, kind: int) -> Self:
        if text is None:
            return cls(_BLANK.get(kind, "empty"))
        if len(text) > _MOST_CHARACTERS:
            text = f"{text[:_MOST_CHARACTERS]}… ({len(text):,} characters in all)"
        members = tuple(text.split(MEMBER_SEPARATOR)) if kind == Kind.LIST else ()
        return cls(_FILLED.get(kind, "text"), ", ".join(members) or text, members)

    @classmethod
    def first_of(cls, column: Column) -> Self:
        return cls.of(column.text[0], column.kind[0])

    @property
    def is_long(self) -> bool:
        return len(self.text) > _FITTING_CHARACTERS or "\n" in self.text


def differs(old: Column | None, new: Column) -> bool:
    """Whether two columns' first cells look different. A `CellValue` alone would not do: it cuts a long text short."""
    return old is None or old.text[0] != new.text[0] or CellValue.first_of(old).form != CellValue.first_of(new).form


class Note(NamedTuple):
    """An issue, as it stands beside a cell or a row."""

    severity: str
    message: str


class Heading(NamedTuple):
    name: str
    renamed_from: str | None = None
    is_new: bool = False


@dataclass
class Cell:
    """A cell with what it was before, and its issues."""

    row: int
    column: str
    value: CellValue
    changed: bool = False
    old: CellValue | None = None  # None in a column that is new
    notes: list[Note] = field(default_factory=list)

    @property
    def state(self) -> str:
        """The gravest of error, warning and changed, or nothing."""
        if self.notes:
            return ERROR if any(note.severity == ERROR for note in self.notes) else self.notes[0].severity
        return "changed" if self.changed else ""


@dataclass
class Row:
    number: int
    cells: list[Cell]
    notes: list[Note]  # about the row, or about a column that is not drawn
    skipped: bool


@dataclass
class Grid:
    headings: list[Heading]
    rows: list[Row]

    @classmethod
    def of(
        cls, after: Table, before: Table, issues: pl.DataFrame, skipped: Set[int], sources: Mapping[str, str | None]
    ) -> Self:
        """The grid of `after`. `sources` names each column's predecessor in `before`."""
        notes: dict[tuple[int, str | None], list[Note]] = defaultdict(list)
        headers = {name: column.header for name, column in after.columns.items()}
        for issue in placed(issues, headers).iter_rows(named=True):
            subject = f"{issue['column']}: " if issue["column"] and not issue["place"] else ""
            notes[issue["row"], issue["place"]].append(Note(issue["severity"], subject + issue["message"]))
        rows = [Row(number, [], notes[number, None], number in skipped) for number in after.rows]
        for name, column in after.columns.items():
            source = sources[name]
            old = None if source is None else before.columns.get(source, column)
            for row, value, (changed, was) in zip(rows, _values(column), _changes(old, column), strict=True):
                row.cells.append(Cell(row.number, name, value, changed, was, notes.get((row.number, name), [])))
        return cls([heading(name, sources[name]) for name in after.columns], rows)


def heading(name: str, source: str | None) -> Heading:
    return Heading(name, None if source == name else source, source is None)


def placed(issues: pl.DataFrame, headers: Mapping[str, str | None]) -> pl.DataFrame:
    """The issues with a field `place`: the column that each names, else one with the same header."""
    by_header = {header: name for name, header in headers.items() if header}
    named = pl.when(pl.col("name").is_in(list(headers))).then("name")
    return issues.with_columns(
        place=named.otherwise(pl.col("column").replace_strict(by_header, default=None, return_dtype=pl.String))
    )


def _values(column: Column) -> list[CellValue]:
    return list(map(CellValue.of, column.text.to_list(), column.kind.to_list()))


def _changes(old: Column | None, new: Column) -> list[tuple[bool, CellValue | None]]:
    mask = changed_cells(old, new)
    if mask is None:
        return [(False, None)] * len(new)
    was = [None] * len(new) if old is None else _values(old)
    return [(changed, value if changed else None) for changed, value in zip(mask.to_list(), was, strict=True)]


def predecessors(before: Collection[str], after: Mapping[str, Column | ColumnEntry]) -> dict[str, str | None]:
    """Each column's name before a step: its own, or the one that it was renamed from. A copy has none."""
    renamed = {name: column.base for name, column in after.items() if column.base not in after}
    return {name: name if name in before else renamed.get(name) for name in after}


def changed_cells(old: Column | None, new: Column) -> pl.Series | None:
    """The mask of the cells that look different. None where the two share their cells, as they usually do."""
    if old is None:
        return new.is_filled()
    if new.text is old.text and new.kind is old.kind:
        return None
    became_boolean = new.is_kind(Kind.BOOLEAN) != old.is_kind(Kind.BOOLEAN)
    return became_boolean if new.text is old.text else became_boolean | new.text.ne_missing(old.text)
