"""The notes of a sheet in an ods, with its number formats spelled as an xlsx would have them."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, product, takewhile

from .links import link_formula
from .notes import Fault, Notes, is_telling
from .parts import END, START, TEXT, Event, events, part_names, whole_rows

_DATA_STYLES = ("number-style", "percentage-style", "currency-style", "text-style")
_MOST_DIGITS = 30
_CONTENT = "content.xml"
_CELLS = ("table-cell", "covered-table-cell")
_NUMBERS = ("float", "percentage", "currency")
_SHEET_COLUMNS = 16_384
# Without any of these, and without a telling style, there is nothing to note and the cells are not parsed again.
_SIGNS = (
    re.compile(rb'-spanned="(?!1")'),
    re.compile(rb'href="(?i:http)|HYPERLINK'),
    re.compile(rb'visibility="(?:collapse|filter)"'),
    re.compile(rb'value-type="(?:percentage|currency)"'),
    re.compile(rb':formula="[^"]*"(?![^<>]*value-type=)'),
    re.compile(rb":null-date "),
)


@dataclass
class _DataStyle:
    code: str = ""
    others: list[tuple[str, str]] = field(default_factory=list)  # a condition, and the style for values that meet it


def telling_formats(stream: Iterable[Event]) -> dict[str, str]:
    """The formats that say more than the value, by the name of each cell style that has one."""
    data_styles: dict[str, _DataStyle] = {}
    cell_styles: dict[str, dict[str, str]] = {}
    remaining = iter(stream)
    for event, tag, attributes in remaining:
        name = attributes.get("style:name", "")
        if event == START and tag in _DATA_STYLES:
            data_styles[name] = _read_data_style(tag, remaining)
        elif event == START and tag == "style" and attributes.get("style:family") == "table-cell":
            cell_styles[name] = attributes
    codes = {name: _code(_data_style_name(name, cell_styles), data_styles) for name in cell_styles}
    return {name: code for name, code in codes.items() if is_telling(code)}


def _data_style_name(name: str, cell_styles: dict[str, dict[str, str]]) -> str:
    """A cell style's own data style, else the one that it inherits."""
    seen = set()
    while name in cell_styles and name not in seen:
        if own := cell_styles[name].get("style:data-style-name"):
            return own
        seen.add(name)
        name = cell_styles[name].get("style:parent-style-name", "")
    return ""


def _code(name: str, data_styles: dict[str, _DataStyle]) -> str:
    style = data_styles.get(name, _DataStyle())
    sections = [f"[{test}]{data_styles[other].code}" for test, other in style.others if other in data_styles]
    return ";".join([*sections, style.code])


def _read_data_style(kind: str, remaining: Iterator[Event]) -> _DataStyle:
    style = _DataStyle()
    for event, tag, attributes in remaining:
        if (event, tag) == (END, kind):
            break
        if event != START:
            continue
        if tag == "number":
            style.code += _digits(attributes, remaining)
        elif tag == "text":
            literal = _literal(_text(tag, remaining))
            style.code += literal.replace("\\%", "%", 1) if kind == "percentage-style" else literal
        elif tag == "currency-symbol":
            style.code += f"[${_text(tag, remaining)}]"
        elif tag == "map":
            test = attributes.get("style:condition", "").removeprefix("value()").replace("!=", "<>")
            style.others.append((test, attributes.get("style:apply-style-name", "")))
        else:
            style.code += {"scientific-number": "0.00E+00", "fraction": "# ?/?", "text-content": "@"}.get(tag, "")
    return style


def _digits(number: dict[str, str], remaining: Iterator[Event]) -> str:
    """The placeholders of a `number` element, with the texts that it has between them."""
    embedded = {}
    for event, tag, attributes in remaining:
        if (event, tag) == (END, "number"):
            break
        if (event, tag) == (START, "embedded-text"):
            embedded[_count(attributes.get("number:position"))] = _literal(_text(tag, remaining))
    zeros = _count(number.get("number:min-integer-digits"))
    whole = ""
    for position in range(max([zeros, *(position + 1 for position in embedded), 1])):
        whole = ("0" if position < zeros else "#") + embedded.get(position, "") + whole
    if number.get("number:grouping") == "true":
        whole = "#," + whole
    decimals = "0" * _count(number.get("number:decimal-places"))
    thousands = number.get("number:display-factor", "").count("000")
    return whole + ("." + decimals if decimals else "") + "," * thousands


def _count(stated: str | None) -> int:
    return min(int(stated or 0), _MOST_DIGITS)


def _text(tag: str, remaining: Iterator[Event]) -> str:
    text = ""
    for event, content, _ in remaining:
        if (event, content) == (END, tag):
            break
        if event == TEXT:
            text += content
    return text


def _literal(text: str) -> str:
    return "".join(f"\\{character}" for character in text)


@dataclass
class _Cell:
    places: range
    attributes: dict[str, str]
    has_text: bool = False
    link: str = ""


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
        row, place = rows.start, cell.places.start
        height, width = (int(cell.attributes.get(f"table:number-{what}-spanned", 1)) for what in ("rows", "columns"))
        self._notes.add_merge(row, row + height - 1, place, place + width - 1)
        self._notes.add_link(rows, cell.places, cell.link)
        if formula := link_formula(cell.attributes.get("table:formula", ""), (row, place)):
            self._notes.link_formulas += [formula._replace(cell=at) for at in product(rows, cell.places)]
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
        elif event == START and tag == "a":
            cell.link = cell.link or attributes.get("xlink:href", "")
        elif event == END and tag == "table-row":
            break
    return cells


def _repeats(attributes: dict[str, str], what: str) -> int:
    return int(attributes.get(f"table:number-{what}-repeated", 1))
