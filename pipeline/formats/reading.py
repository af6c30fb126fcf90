"""What every format's reader offers, and what it recognises its files by."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from pipeline.core.codes import OTHER_COLUMNS, OVER_LIMIT, UNSUPPORTED_FILE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.core.sheets import Sheets
from pipeline.core.table import Table
from pipeline.definitions.source import Source

_OTHER_FILES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"\{\\rtf": "a text document",
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|table)[\s>]", re.IGNORECASE)
Row = tuple[int, list[str]]  # a row's number and its cells


class FileStart:
    """A file's first bytes, and the ending of its name."""

    def __init__(self, path: Path, filename: str) -> None:
        self.path = path
        self.suffix = PurePath(filename).suffix.lower()
        with path.open("rb") as file:
            self.data = file.read(4096)

    @cached_property
    def text(self) -> bytes:
        """The bytes from the first visible one, without NULs. Raises `StopLoad` unless they may be a table's text."""
        for signature, what in _OTHER_FILES.items():
            if re.match(signature, self.data, re.DOTALL):
                raise unsupported(what)
        if _is_binary(self.data):
            raise unsupported("binary data")
        text = self.data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        is_xml_table = self.suffix == ".xml" and text.lower().startswith(b"<table")
        if _WEB_PAGE.match(text) and not is_xml_table:
            raise unsupported("a web page (HTML)")
        return text


def unsupported(what: str) -> StopLoad:
    return StopLoad(UNSUPPORTED_FILE, f"The file is {what}, not a table. {UNSUPPORTED_FILE.advice}")


def _is_binary(start: bytes) -> bool:
    """Control bytes all over. UTF-16 has them too, but only in every other place or behind its byte order mark."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    return all(len(_CONTROL_BYTES.findall(half)) > 2 + len(half) // 30 for half in (start[::2], start[1::2]))


@dataclass(frozen=True)
class Peek:
    """A file's first rows, and the settings with which it is read."""

    grid: list[Row]  # in JSON and XML, row 0 holds the column names
    used: dict[str, Any]
    sheets: list[str] = field(default_factory=list)
    # The rest is of CSV and spreadsheets alone.
    header_rows: list[int] = field(default_factory=list)  # none, one or two
    unit_row: int | None = None
    names: list[str] = field(default_factory=list)  # of the columns by place, joined from two rows; '' for none
    units: list[str] = field(default_factory=list)  # by place, from the row of units
    added: list[str] = field(default_factory=list)  # the columns that only other sheets or the settings give
    tops: dict[str, "Peek"] = field(default_factory=dict)  # the filled rows at the top of each sheet that was tried

    @property
    def data_rows(self) -> list[Row]:
        """The rows of the grid below the header and its units."""
        last_row = max([0, *self.header_rows, self.unit_row or 0])
        return [row for row in self.grid if row[0] > last_row]


class Reading(ABC):
    """One open file. A format is a subclass, and its place in `files.FORMATS`."""

    format: str
    title: str  # as a message names the format
    suffixes: tuple[str, ...]
    size_limit: str  # a field of `Limits`
    names_its_encoding = False
    sheets = Sheets()

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        self.limits = limits
        self._source = source
        self._known = known
        self.columns: list[str] = []  # final once `chunks` is exhausted
        self.units: dict[str, str] = {}  # by column, where a row of units gives one
        self.used: dict[str, Any] = {"format": self.format}
        self.progress = 0.0
        self._general = Report()

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        """The data rows in order, with their issues. A fault that ends the load raises StopLoad."""
        count = 0
        for table, report in self._read():
            if not count:
                report.extend(self._general.frame())
            count += table.height
            if count > self.limits.rows:
                raise over_limit("The file has more rows", f"{self.limits.rows:,} rows")
            yield table, report
        if not count:
            raise self._no_data()
        self.progress = 1.0

    @classmethod
    @abstractmethod
    def recognises(cls, start: FileStart) -> bool: ...

    @abstractmethod
    def peek(self, rows: int) -> Peek: ...

    @abstractmethod
    def _read(self) -> Iterator[tuple[Table, Report]]: ...

    @abstractmethod
    def _no_data(self) -> StopLoad: ...


def over_limit(
    what: str, limit: str, advice: str = "Split the file.", *, row: int | None = None, column: str | None = None
) -> StopLoad:
    return StopLoad(OVER_LIMIT, f"{what} than the limit of {limit}. {advice}", row=row, column=column)


def other_columns(row: int) -> StopLoad:
    message = f"The row is a header, with other columns than the first. {OTHER_COLUMNS.advice}"
    return StopLoad(OTHER_COLUMNS, message, row=row)


def too_many_columns(limits: Limits, row: int | None) -> StopLoad:
    advice = "Remove the columns that are not needed."
    return over_limit("The file has more columns", f"{limits.columns:,} columns", advice, row=row)


def cell_too_large(limits: Limits, row: int, column: str | None = None, advice: str = "Shorten it.") -> StopLoad:
    return over_limit("A cell is larger", size_text(limits.cell_bytes), advice, row=row, column=column)
