"""The links in a sheet of an xlsx, which is searched for them as it is for its other notes."""

import html
import posixpath
import re
import zipfile

from .links import link_formula
from .notes import Cell, Notes
from .parts import column_place, events

_FORMULA = re.compile(rb'<c r="([A-Z]++)(\d++)"[^<>]*+(?<!/)>\s*+<f( [^<>]*?)?(?:/>|>([^<]*+)</f>)')
_SHARED = re.compile(rb' si="(\d+)"')
_LINK = re.compile(rb"<(?:\w+:)?hyperlink\s([^<]*)")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*(["'])(.*?)\2""")
_RANGE = re.compile(r"([A-Z]{1,3})(\d{1,8})(?::([A-Z]{1,3})(\d{1,8}))?")


class XlsxLinks:
    """Takes a sheet's XML piece by piece, and adds its links to its notes."""

    def __init__(self, archive: zipfile.ZipFile, sheet_part: str, notes: Notes) -> None:
        folder, name = posixpath.split(sheet_part.replace("\\", "/"))
        related = (attributes for _, _, attributes in events(archive, f"{folder}/_rels/{name}.rels"))
        self._targets = {
            one.get("Id"): one.get("Target", "") for one in related if one.get("Type", "").endswith("/hyperlink")
        }
        self._notes = notes
        self._shared: dict[bytes, tuple[str, Cell]] = {}  # each shared link formula, and the cell that spells it
        self._ending: list[bytes] = []  # what follows the rows

    def search(self, piece: bytes) -> None:
        if self._shared or b"HYPERLINK(" in piece or b"hyperlink(" in piece:
            self._search_formulas(piece)
        # A piece without rows may end anywhere, so these are searched as one.
        if self._targets and (self._ending or b"hyperlink " in piece):
            self._ending.append(piece)

    def _search_formulas(self, piece: bytes) -> None:
        for column, row, attributes, spelled in _FORMULA.findall(piece):
            cell = int(row), column_place(column)
            text, written_for = html.unescape(spelled.decode(errors="replace")), cell
            shared = _SHARED.search(attributes)
            if shared and not text:
                text, written_for = self._shared.get(shared[1], ("", cell))
            if formula := link_formula(text, cell, written_for):
                self._notes.link_formulas.append(formula)
                if shared:
                    self._shared.setdefault(shared[1], (text, cell))

    def finish(self, extent: Cell) -> None:
        """A link may cover whole columns, so it is cut to the sheet's last row and column."""
        for link in _LINK.finditer(b"".join(self._ending)):
            found = _ATTRIBUTE.findall(link[1])
            attributes = {key.decode(): html.unescape(value.decode(errors="replace")) for key, _, value in found}
            target, cells = self._targets.get(attributes.get("id")), _RANGE.fullmatch(attributes.get("ref", ""))
            if not target or not cells:
                continue
            left, top, right, bottom = cells[1], cells[2], cells[3] or cells[1], cells[4] or cells[2]
            rows = range(int(top), min(int(bottom), extent[0]) + 1)
            places = range(column_place(left.encode()), min(column_place(right.encode()), extent[1]) + 1)
            self._notes.add_link(rows, places, "#".join(filter(None, [target, attributes.get("location")])))
