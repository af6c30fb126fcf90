"""The notes of a sheet in an ods."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, takewhile

from .notes import Fault, Notes
from .ods_formats import telling_formats
from .parts import END, START, Event, events, part_names, whole_rows

_CONTENT = "content.xml"
_CELLS = ("table-cell", "covered-table-cell")
_NUMBERS = ("float", "percentage", "currency")
_SHEET_COLUMNS = 16_384
# Without any of these, and without a telling style, there is nothing to note and the cells are not parsed again.
_SIGNS = (
    re.compile(rb'rows-spanned="(?!1")'),
    re.compile(rb'visibility="(?:collapse|filter)"'),
    re.compile(rb'value-type="(?:percentage|currency)"'),
    re.compile(rb':formula="[^"]*"(?![^<>]*value-type=)'),
    re.compile(rb":null-date "),
)


@dataclass
class _Cell:
    places: range
    attributes: dict[str, str]
    has_text: bool = False


def ods_notes(archive: zipfile.ZipFile, sheet_place: int, most_cells: int) -> Notes:
    notes = Notes()
    content = events(archive, _CONTENT)
    above_body = takewhile(lambda event: event[:2] != (START, "body"), content)
    formats = telling_formats(chain(events(archive, "styles.xml"), above_body))
    if not formats and not _has_signs(archive):
        return notes
    tables = 0
    for event, tag, attributes in content:
        if (event, tag) == (START, "null-date"):
            notes.days_from_1904 = attributes.get("table:date-value", "").startswith("1904")
        elif (event, tag) == (START, "table"):
            if tables == sheet_place:
                _Table(notes, formats, most_cells).read(content)
                break
            tables += 1
    return notes


def _has_signs(archive: zipfile.ZipFile) -> bool:
    with archive.open(part_names(archive)[_CONTENT]) as part:
        return any(sign.search(piece) for piece in whole_rows(part) for sign in _SIGNS)


class _Table:
    """Notes one table's rows. A row, a column or a cell may stand for a run of equal ones."""

    def __init__(self, notes: Notes, formats: dict[str, str], most_cells: int) -> None:
        self._notes = notes
        self._formats = formats
        self._cells_left = most_cells
        self._column_styles: list[str] = []
        self._next_row = 1

    def read(self, content: Iterator[Event]) -> None:
        for event, tag, attributes in content:
            if (event, tag) == (END, "table"):
                return
            if (event, tag) == (START, "table-column"):
                count = min(_repeats(attributes, "columns"), _SHEET_COLUMNS - len(self._column_styles))
                self._column_styles += [attributes.get("table:default-cell-style-name", "")] * count
            elif (event, tag) == (START, "table-row"):
                self._note_row(attributes, _filled_cells(content))

    def _note_row(self, attributes: dict[str, str], cells: list[_Cell]) -> None:
        rows = range(self._next_row, self._next_row + _repeats(attributes, "rows"))
        self._next_row = rows.stop
        self._cells_left -= len(rows) * sum(len(cell.places) for cell in cells)
        if self._cells_left < 0:
            raise Fault("cells")
        if cells and attributes.get("table:visibility") in ("collapse", "filter"):
            self._notes.hidden_rows.update(rows)
        for cell in cells:
            self._note_cell(cell, rows, attributes.get("table:default-cell-style-name"))

    def _note_cell(self, cell: _Cell, rows: range, row_style: str | None) -> None:
        if spanned := cell.attributes.get("table:number-rows-spanned"):
            self._notes.add_merge(rows.start, rows.start + int(spanned) - 1, cell.places.start)
        value_type = cell.attributes.get("office:value-type")
        if value_type in _NUMBERS:
            for place in cell.places:
                if code := self._format(cell.attributes, row_style, place):
                    for row in rows:
                        self._notes.formats[row][place] = code
        elif "table:formula" in cell.attributes and not value_type and not cell.has_text:
            self._notes.add_uncalculated(rows, cell.places, len(rows) * len(cell.places))

    def _format(self, attributes: dict[str, str], row_style: str | None, place: int) -> str | None:
        column_style = self._column_styles[place] if place < len(self._column_styles) else ""
        if code := self._formats.get(attributes.get("table:style-name") or row_style or column_style):
            return code
        if attributes["office:value-type"] == "percentage":
            return "0%"
        currency = attributes.get("office:currency")
        return f"0 [${currency}]" if currency else None


def _filled_cells(content: Iterator[Event]) -> list[_Cell]:
    """The cells with a value or a formula, up to the end of the row."""
    cells: list[_Cell] = []
    cell = _Cell(range(0), {})
    for event, tag, attributes in content:
        if event == START and tag in _CELLS:
            cell = _Cell(range(cell.places.stop, cell.places.stop + _repeats(attributes, "columns")), attributes)
            if "office:value-type" in attributes or "table:formula" in attributes:
                cells.append(cell)
        elif event == START and tag == "p":
            cell.has_text = True
        elif event == END and tag == "table-row":
            break
    return cells


def _repeats(attributes: dict[str, str], what: str) -> int:
    return int(attributes.get(f"table:number-{what}-repeated", 1))
