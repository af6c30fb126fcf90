"""Excel 2003 XML (SpreadsheetML), which calamine does not read."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from xml.parsers import expat

from .links import link_formula
from .notes import Fault, is_telling
from .parsed_book import ParsedBook, ParsedSheet
from .parts import local_name, refuse_entity

_NAMED_FORMATS = {"Percent": "0.00%", "Scientific": "0.00E+00", "Euro Currency": "[$€]0.00"}
_PLAIN_FORMATS = {"General Number", "Fixed", "Standard", "Currency", "Yes/No", "True/False", "On/Off"}
_YES = ("1", "true")
# The day on which a cell stands that holds only a time.
_NO_DAY = "1899-12-31T"

_Attributes = dict[str, str]


def excel_xml_book(pieces: Iterable[str], most_cells: int) -> ParsedBook:
    reader = _WorkbookXml(most_cells)
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    parser.EntityDeclHandler = refuse_entity
    is_first = True
    for piece in pieces:
        # Programs that write this format often put a blank line before its declaration.
        parser.Parse(piece.lstrip("\ufeff \t\r\n") if is_first else piece)
        is_first = False
    parser.Parse("", True)
    return reader.book


class _WorkbookXml:
    """Fills a book from the parser's events. A row or a cell follows the one before it, unless it has an `Index`."""

    def __init__(self, most_cells: int) -> None:
        self.book = ParsedBook()
        self._most_cells = most_cells
        self._formats: dict[str, str] = {}  # by style
        self._style = ""
        self._days_from_1904 = False
        self._in_comment = False
        self._cell: _Attributes = {}
        self._type = ""
        self._texts: list[str] | None = None  # of the element whose text is wanted
        self._row = self._row_span = self._place = 0
        self._begin_sheet({})

    def start(self, tag: str, spelled: _Attributes) -> None:
        attributes = {local_name(name): value for name, value in spelled.items()}
        match local_name(tag):
            case "Cell":
                self._cell = attributes
                self._place = _index(attributes, self._place + 1) - 1
            case "Data" if not self._in_comment:
                self._type, self._texts = attributes.get("Type", ""), []
            case "Row":
                self._begin_row(attributes)
            case "Comment":
                self._in_comment = True
            case "Column":
                self._note_column(attributes)
            case "Worksheet":
                self._begin_sheet(attributes)
            case "Visible":
                self._texts = []
            case "Style":
                self._style = attributes.get("ID", "")
                self._formats[self._style] = self._formats.get(attributes.get("Parent", ""), "")
            case "NumberFormat":
                code = attributes.get("Format", "")
                self._formats[self._style] = "" if code in _PLAIN_FORMATS else _NAMED_FORMATS.get(code, code)
            case "Date1904":
                self._days_from_1904 = True

    def text(self, text: str) -> None:
        if self._texts is not None:
            self._texts.append(text)

    def end(self, tag: str) -> None:
        match local_name(tag):
            case "Data" if self._texts is not None:
                self._put("".join(self._texts))
                self._texts = None
            case "Cell":
                self._end_cell()
            case "Comment":
                self._in_comment = False
            case "Row":
                self._row += self._row_span
            case "Visible":
                self._is_visible = "Hidden" not in "".join(self._texts or ())
                self._texts = None
            case "Worksheet":
                self._sheet.notes.days_from_1904 = self._days_from_1904
                self.book.add(self._name, self._sheet, self._is_visible)
                self._begin_sheet({})

    def _begin_sheet(self, attributes: _Attributes) -> None:
        self._sheet = ParsedSheet(self._most_cells)
        self._name = attributes.get("Name") or f"Sheet{len(self.book.names) + 1}"
        self._is_visible = True
        self._column_styles: list[tuple[range, str]] = []
        self._row = self._row_span = self._place = 0
        self._row_style = ""

    def _note_column(self, attributes: _Attributes) -> None:
        following = self._column_styles[-1][0].stop if self._column_styles else 0
        first = _index(attributes, following + 1) - 1
        self._column_styles.append(
            (range(first, first + 1 + _count(attributes, "Span")), attributes.get("StyleID", ""))
        )

    def _begin_row(self, attributes: _Attributes) -> None:
        self._row = _index(attributes, self._row + 1)
        self._row_span = _count(attributes, "Span")
        self._row_style = attributes.get("StyleID", "")
        self._place = 0
        if attributes.get("Hidden") in _YES:
            self._sheet.notes.hidden_rows.add(self._row)

    def _put(self, text: str) -> None:
        if not text or not self._row:
            return
        value = _value(text, self._type)
        self._sheet.put(self._row, self._place, value)
        if isinstance(value, float) and is_telling(code := self._format()):
            self._sheet.notes.formats[self._row][self._place] = code

    def _format(self) -> str:
        of_column = (style for places, style in self._column_styles if self._place in places)
        style = self._cell.get("StyleID") or self._row_style or next(of_column, "") or "Default"
        return self._formats.get(style, "")

    def _end_cell(self) -> None:
        cell, notes, row, place = self._cell, self._sheet.notes, self._row, self._place
        has_value, self._type = bool(self._type), ""
        self._place += 1
        if not cell or not row:
            return
        self._place += _count(cell, "MergeAcross")
        notes.add_merge(row, row + _count(cell, "MergeDown"), place, self._place - 1)
        notes.add_link(range(row, row + 1), range(place, place + 1), cell.get("HRef", ""))
        if formula := link_formula(cell.get("Formula", ""), (row, place), r1c1=True):
            notes.link_formulas.append(formula)
        if "Formula" in cell and not has_value:
            self._sheet.put(row, place, "")
            notes.add_uncalculated(range(row, row + 1), range(place, place + 1), self._most_cells)


def _index(attributes: _Attributes, following: int) -> int:
    """Where a row, a column or a cell stands, from 1. One that goes back would overwrite another."""
    index = int(attributes.get("Index", following))
    if index < following:
        raise Fault("damaged")
    return index


def _count(attributes: _Attributes, name: str) -> int:
    return max(0, int(attributes.get(name) or 0))


def _value(text: str, stated_type: str) -> Any:
    """A cell as calamine would give it. One that is not of its stated type is text."""
    with suppress(ValueError):
        if stated_type == "Number" and "_" not in text:
            # A program that calls `00420` a number has still written the code.
            return text if text[0] == "0" and text.isdigit() and len(text) > 1 else float(text)
        if stated_type == "DateTime":
            moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
            return moment.time() if text.startswith(_NO_DAY) else moment
    return text.strip().lower() in _YES if stated_type == "Boolean" else text
