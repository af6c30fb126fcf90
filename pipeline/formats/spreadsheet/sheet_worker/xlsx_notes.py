"""The notes of a sheet in an xlsx or xlsm.

The small parts are parsed. The sheet itself is searched for the few cells that matter, since parsing it again would
take longer than the whole load: see docs/reference/files.md.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

from .notes import BUILT_IN_FORMATS, Cell, Notes, is_telling
from .parts import END, PIECE_BYTES, START, column_place, events, part_names, whole_rows
from .xlsx_links import XlsxLinks

_YES = ("1", "true")

# These patterns are for the usual spelling, which `_Respeller` gives every sheet.
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^<>]* hidden="(?:1|true)"')
_FORMULA_CELL = re.compile(
    rb'<c r="(?P<column>[A-Z]++)(?P<row>\d++)"(?P<attributes>[^<>]*+)(?<!/)>\s*+'
    rb"<f(?P<formula_attributes> [^<>]*?)?(?:/>|>[^<]*</f>)\s*"
    rb"(?:(?P<saved><v ?/>|<v>\s*(?P<zero>0(?:\.0*)?)?\s*</v>)\s*)?</c>"
)
_ARRAY_END = re.compile(rb' ref="[A-Z]+\d+:([A-Z]+)(\d+)"')

_PREFIXED_TAG = re.compile(rb"<(/?)\w+:")
_ROW_OR_CELL = re.compile(rb"<(row|c)(\s[^<>]*?)?(/?)>")
_ATTRIBUTE = re.compile(rb"""([\w:]+)\s*=\s*(["'])(.*?)\2""")
_USUAL_START = re.compile(rb'<row r="\d+"[^<>]*>\s*<c r="[A-Z]')
_UNUSUAL_TAGS = (re.compile(rb'<c(?! r="[A-Z])[\s/>]'), re.compile(rb'<row(?! r=")[\s/>]'))
_REFERENCE = re.compile(rb"([A-Z]+)(\d+)")


@dataclass
class _Book:
    sheet_ids: list[str] = field(default_factory=list)
    days_from_1904: bool = False
    awaits_calculation: bool = False


def xlsx_notes(archive: zipfile.ZipFile, sheet_place: int, most_cells: int, extent: Cell) -> Notes:
    """`extent` is the sheet's last row and column."""
    book = _read_book(archive)
    formats = _telling_formats(archive)
    notes = Notes(days_from_1904=book.days_from_1904)
    name = _sheet_part(archive, book.sheet_ids[sheet_place])
    links = XlsxLinks(archive, name, notes)
    with archive.open(name) as part:
        for piece in usual_pieces(part):
            links.search(piece)
            if b" hidden=" in piece:
                notes.hidden_rows.update(map(int, _HIDDEN_ROW.findall(piece)))
            if b"<f" in piece:
                for rows, places in _uncalculated(piece, book.awaits_calculation):
                    notes.add_uncalculated(rows, places, most_cells)
            if formats:
                for column, row, style in _styled_cells(tuple(formats)).findall(piece):
                    notes.formats[int(row)][column_place(column)] = formats[style]
    links.finish(extent)
    return notes


def _read_book(archive: zipfile.ZipFile) -> _Book:
    book = _Book()
    for event, tag, attributes in events(archive, "xl/workbook.xml"):
        if event != START:
            continue
        if tag == "sheet":
            book.sheet_ids += [value for name, value in attributes.items() if name.endswith(":id")]
        elif tag == "workbookPr" and attributes.get("date1904") in _YES:
            book.days_from_1904 = True
        elif tag == "calcPr" and attributes.get("fullCalcOnLoad") in _YES:
            book.awaits_calculation = True
    return book


def sheet_parts(archive: zipfile.ZipFile) -> list[str]:
    """The part of each sheet, in their order. It is empty for one that has none."""
    found = []
    for sheet_id in _read_book(archive).sheet_ids:
        try:
            found.append(_sheet_part(archive, sheet_id))
        except (KeyError, StopIteration):
            found.append("")
    return found


def _sheet_part(archive: zipfile.ZipFile, sheet_id: str) -> str:
    links = events(archive, "xl/_rels/workbook.xml.rels")
    target = next(attributes["Target"] for _, _, attributes in links if attributes.get("Id") == sheet_id)
    name = target.lstrip("/") if target.startswith(("/", "xl/")) else f"xl/{target}"
    return part_names(archive)[posixpath.normpath(name).lower()]


def _telling_formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The formats that say more than the value, by the number of each style that has one."""
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    format_ids = []
    inside = None
    for event, tag, attributes in events(archive, "xl/styles.xml"):
        if event in (START, END) and tag in ("numFmts", "cellXfs"):
            inside = tag if event == START else None
        elif event == START and (inside, tag) == ("numFmts", "numFmt"):
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif event == START and (inside, tag) == ("cellXfs", "xf"):
            format_ids.append(attributes.get("numFmtId", "0"))
    styles = {b"%d" % style: codes.get(format_id, "") for style, format_id in enumerate(format_ids)}
    telling = {style: code for style, code in styles.items() if is_telling(code)}
    # A cell that names no style has the first.
    return telling | {b"": telling[b"0"]} if b"0" in telling else telling


@lru_cache(maxsize=1)
def _styled_cells(styles: tuple[bytes, ...]) -> re.Pattern[bytes]:
    """Finds the column, row and style of each cell that has one of these styles, and is not empty."""
    numbers = b"|".join(filter(None, styles))
    style = rb'(?: (?!s=)\w+="[^"]*")*+' + (rb'(?: s="(%b)"|(?=\s*>))' if b"" in styles else rb' s="(%b)"') % numbers
    return re.compile(rb'<c r="([A-Z]++)(\d++)"' + style + rb"[^<>/]*+>")


def _uncalculated(piece: bytes, awaits_calculation: bool) -> Iterator[tuple[range, range]]:
    """The rows and columns of each formula that has no result. Programs that cannot calculate write none, or a 0."""
    for cell in _FORMULA_CELL.finditer(piece):
        is_text = b' t="str"' in cell["attributes"]
        is_number = b' t="' not in cell["attributes"] or b' t="n"' in cell["attributes"]
        if cell["zero"] and not (is_number and awaits_calculation):
            continue
        if cell["saved"] and is_text:
            continue
        last_column, last_row = cell["column"], cell["row"]
        formula = cell["formula_attributes"] or b""
        if b' t="array"' in formula and (end := _ARRAY_END.search(formula)):
            last_column, last_row = end.groups()
        yield (
            range(int(cell["row"]), int(last_row) + 1),
            range(column_place(cell["column"]), column_place(last_column) + 1),
        )


def usual_pieces(part: IO[bytes], size: int = PIECE_BYTES) -> Iterator[bytes]:
    """The sheet's XML as spreadsheet programs spell it: no prefixes, and a position first in each row and cell."""
    respeller = _Respeller()
    for piece in whole_rows(part, size):
        if not _USUAL_START.search(piece) or any(tag.search(piece) for tag in _UNUSUAL_TAGS):
            yield _ROW_OR_CELL.sub(respeller.respell, _PREFIXED_TAG.sub(rb"<\1", piece))
        else:
            respeller.keep_count(piece)
            yield piece


class _Respeller:
    """Counts rows and cells, since a writer may leave out the position of one that follows another."""

    def __init__(self) -> None:
        self._row = 0
        self._place = -1

    def keep_count(self, piece: bytes) -> None:
        """Take up the count from the last row of a piece that needs no respelling."""
        _ROW_OR_CELL.sub(self.respell, piece[piece.rfind(b"<row ") :])

    def respell(self, tag: re.Match[bytes]) -> bytes:
        name, spelled, slash = tag.groups(b"")
        attributes = {key: value for key, _, value in _ATTRIBUTE.findall(spelled)}
        position = attributes.pop(b"r", b"").upper()
        if name == b"row":
            self._row = int(position or self._row + 1)
            self._place = -1
            position = b"%d" % self._row
        elif stated := _REFERENCE.fullmatch(position):
            self._place = column_place(stated[1])
        else:
            self._place += 1
            position = b"%b%d" % (_letters(self._place), self._row)
        others = b"".join(b' %b="%b"' % attribute for attribute in attributes.items())
        return b'<%b r="%b"%b%b>' % (name, position, others, slash)


def _letters(place: int) -> bytes:
    before, last = divmod(place, 26)
    return (_letters(before - 1) if before else b"") + bytes([ord("A") + last])
