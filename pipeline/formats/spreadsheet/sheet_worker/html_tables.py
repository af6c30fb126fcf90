"""A web page's tables of data, each as a sheet. Programs save such pages under the name of a workbook."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .notes import Fault
from .parsed_book import ParsedBook, ParsedSheet

_WIDEST_SPAN = 1000  # as in browsers
_TO_THE_END = 10**7
_UNSEEN = {"script", "style", "title", "select", "textarea", "button", "template"}
_LINE_BREAKS = {"br", "p", "div", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6"}
_SECTIONS = {"thead", "tbody", "tfoot"}
_BREAK = "\0"  # no text holds one
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(f"[ {_BREAK}]*{_BREAK}[ {_BREAK}]*")
_DIGITS = re.compile(r"\s*(\d{1,9})")
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
# What Excel shows of a number that does not fit its column. It saves the number beside it.
_CUT_SHORT = re.compile(r"#+|\d[.,]?\d*E\+\d+")
_TAIL_CHARACTERS = 4096
_ROW_END_LAST = re.compile(r"(?is)</t(?:r|able)\b(?!.*<t[dhr]\b)")
_ROWS_BESIDE_A_LOGIN = 5

_Attributes = Mapping[str, str]


def html_book(pieces: Iterable[str], most_cells: int) -> ParsedBook:
    from lxml import etree  # type: ignore[import-untyped]  # other formats need not wait for it

    page = _Page(most_cells)
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)
    tail = ""
    for piece in pieces:
        parser.feed(piece.encode())
        tail = (tail + piece)[-_TAIL_CHARACTERS:]
    # Closing the parser ends what is open, but may also give it the last tags that it was fed.
    page.is_ending_early = not _ROW_END_LAST.search(tail)
    parser.close()
    book = ParsedBook()
    for table in page.tables:
        if table.holds_data(page.has_login):
            if table.is_cut_off:
                raise Fault("cut off")
            book.add(f"Table {len(book.names) + 1}", table.sheet)
    if not book.names:
        raise Fault("web page")
    return book


@dataclass
class _OpenCell:
    place: int
    attributes: _Attributes
    texts: list[str] = field(default_factory=list)
    link: str = ""
    picture: str = ""


class _HtmlTable:
    """One table. A row or a cell ends where the next begins, since end tags may be left out."""

    def __init__(self, most_cells: int) -> None:
        self.sheet = ParsedSheet(most_cells)
        self.cell: _OpenCell | None = None
        self.has_login = False
        self.has_header_cells = False
        self.is_cut_off = False
        self.cells_within = 0  # the filled ones of the tables inside it
        self._row = 0
        self._is_in_row = False
        self._next_place = 0
        self._covered: dict[int, int] = {}  # by column, the last row that a cell from above spans
        self._open_merges: list[int] = []  # of this section, by their position in the notes

    def begin_row(self, attributes: _Attributes) -> None:
        self.end_row()
        self._row += 1
        self._is_in_row = True
        self._next_place = 0
        if _HIDDEN.search(attributes.get("style", "")):
            self.sheet.notes.hidden_rows.add(self._row)

    def end_row(self) -> None:
        self.end_cell()
        self._is_in_row = False

    def end_section(self) -> None:
        """No cell spans beyond its `thead` or `tbody`."""
        self.end_row()
        self._covered.clear()
        merges = self.sheet.notes.merges
        for index in self._open_merges:
            first_row, last_row, first_place, last_place = merges[index]
            merges[index] = first_row, min(last_row, self._row), first_place, last_place
        self._open_merges.clear()

    def begin_cell(self, attributes: _Attributes) -> None:
        self.end_cell()
        if not self._is_in_row:
            self.begin_row({})
        place = self._next_place
        while self._covered.get(place, 0) >= self._row:
            place += 1
        self.cell = _OpenCell(place, attributes)
        self._next_place = place + 1
        if "colspan" in attributes or "rowspan" in attributes:
            self._span(place, attributes)

    def _span(self, place: int, attributes: _Attributes) -> None:
        self._next_place = place + min(_number(attributes.get("colspan")) or 1, _WIDEST_SPAN)
        last_row = self._row + (_number(attributes.get("rowspan")) or _TO_THE_END) - 1
        self.sheet.notes.add_merge(self._row, last_row, place, self._next_place - 1)
        if last_row > self._row:
            self.sheet.put(self._row, self._next_place - 1, "")  # so that what it covers counts towards the limit
            self._covered.update(dict.fromkeys(range(place, self._next_place), last_row))
            self._open_merges.append(len(self.sheet.notes.merges) - 1)

    def end_cell(self) -> None:
        cell, self.cell = self.cell, None
        if cell is None:
            return
        text = _shown("".join(cell.texts)) or cell.picture
        if not text:
            return
        saved = cell.attributes.get("x:num", "")
        is_cut_short = saved.isdecimal() and _CUT_SHORT.fullmatch(text)
        self.sheet.put(self._row, cell.place, float(saved) if is_cut_short else text)
        if cell.link:
            self.sheet.notes.add_link(range(self._row, self._row + 1), range(cell.place, cell.place + 1), cell.link)

    def filled_cells(self) -> list[int]:
        """How many each row has."""
        return [len(cells) - cells.count("") for cells in self.sheet.rows.values()]

    def holds_data(self, page_has_login: bool) -> bool:
        """Unlike a table that lays out a page or a form."""
        filled = self.filled_cells()
        full_rows = sum(count > 1 for count in filled)
        if page_has_login:
            return not self.has_login and full_rows >= _ROWS_BESIDE_A_LOGIN
        if self.cells_within > sum(filled):
            return full_rows > 1 and self.has_header_cells
        return full_rows > 1 or (self.has_header_cells and any(filled))


class _Page:
    """Takes the parser's events. A table inside a cell is a table of its own, and part of that cell's text too."""

    def __init__(self, most_cells: int) -> None:
        self.tables: list[_HtmlTable] = []
        self.has_login = False
        self.is_ending_early = False  # whatever ends from then on, the file has left open
        self._most_cells = most_cells
        self._open: list[_HtmlTable] = []
        self._unseen: str | None = None

    def start(self, tag: str, attributes: _Attributes) -> None:
        if tag == "input" and attributes.get("type", "").lower() == "password":
            self.has_login = True
            for table in self._open:
                table.has_login = True
        elif tag in _UNSEEN:
            self._unseen = self._unseen or tag
        elif tag == "table":
            self.tables.append(_HtmlTable(self._most_cells))
            self._open.append(self.tables[-1])
        elif self._open:
            self._start_in(self._open[-1], tag, attributes)

    def _start_in(self, table: _HtmlTable, tag: str, attributes: _Attributes) -> None:
        if tag in ("td", "th"):
            self._unseen = None
            if len(self._open) > 1:
                self.data(" ")
            table.begin_cell(attributes)
            table.has_header_cells |= tag == "th"
        elif tag in _LINE_BREAKS:
            self.data(_BREAK)
            if tag == "tr":
                table.begin_row(attributes)
        elif tag in _SECTIONS:
            table.end_section()
        elif tag == "a" and table.cell:
            table.cell.link = table.cell.link or attributes.get("href", "")
        elif tag == "img" and table.cell and attributes.get("src", "").startswith(("http://", "https://")):
            table.cell.picture = table.cell.picture or attributes["src"]

    def data(self, text: str) -> None:
        if self._unseen:
            return
        for table in self._open:
            if table.cell:
                table.cell.texts.append(text)

    def end(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = None
        if not self._open:
            return
        table = self._open[-1]
        if tag in ("td", "th"):
            table.is_cut_off |= self.is_ending_early
            table.end_cell()
        elif tag == "tr":
            table.is_cut_off |= self.is_ending_early
            table.end_row()
        elif tag in _LINE_BREAKS:
            self.data(_BREAK)
        elif tag in _SECTIONS:
            table.end_section()
        elif tag == "table":
            self._open.pop().end_section()
            if self._open:
                self._open[-1].cells_within += table.cells_within + sum(table.filled_cells())

    def close(self) -> None:
        while self._open:
            self.end("table")


def _number(stated: str | None) -> int:
    digits = _DIGITS.match(stated or "")
    return int(digits[1]) if digits else 1


def _shown(text: str) -> str:
    """A cell's text as a browser lays it out."""
    if text.isalnum():
        return text
    text = _SPACES.sub(" ", text)
    return (_BREAKS.sub("\n", text) if _BREAK in text else text).strip()
