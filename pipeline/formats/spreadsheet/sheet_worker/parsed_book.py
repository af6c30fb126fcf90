"""The sheets of a file that is text, and so is parsed here and not by calamine."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .book import Book
from .notes import Fault, Notes

_PIECE_CHARACTERS = 1 << 16
_LAST_ROW = 1_999_999


def pieces(path: Path, encoding: str) -> Iterator[str]:
    """The file's text. The parent has checked that it decodes."""
    with path.open(encoding=encoding, newline="") as file:
        while piece := file.read(_PIECE_CHARACTERS):
            yield piece.replace("\0", "")


class ParsedSheet:
    """A `Sheet` that is filled cell by cell, with its notes. As in the notes, rows count from 1 and columns from 0."""

    def __init__(self, most_cells: int) -> None:
        self.notes = Notes()
        self.rows: dict[int, list[Any]] = {}
        self.width = 0
        self._last_row = 0
        self._most_cells = most_cells

    def put(self, row: int, place: int, value: Any) -> None:
        if row > self._last_row or place >= self.width:
            self._last_row, self.width = max(row, self._last_row), max(place + 1, self.width)
            if self._last_row * self.width > self._most_cells or row > _LAST_ROW:
                raise Fault("cells")
        cells = self.rows.setdefault(row, [])
        cells += [""] * (place + 1 - len(cells))
        cells[place] = value

    @property
    def start(self) -> tuple[int, int] | None:
        return (0, 0) if self.rows else None

    @property
    def end(self) -> tuple[int, int] | None:
        return (self._last_row - 1, self.width - 1) if self.rows else None

    def iter_rows(self) -> Iterator[list[Any]]:
        return (self.rows.get(row, []) for row in range(1, self._last_row + 1))


class ParsedBook(Book):
    """Sheets that are all in memory."""

    def __init__(self) -> None:
        self.names = self.worksheets = []
        self.visible = []
        self._sheets: dict[str, ParsedSheet] = {}

    def add(self, name: str, sheet: ParsedSheet, is_visible: bool = True) -> None:
        while name in self._sheets:
            name = f"{name} {len(self._sheets) + 1}"
        self._sheets[name] = sheet
        self.names.append(name)
        if is_visible:
            self.visible.append(name)

    def sheet(self, name: str) -> ParsedSheet:
        return self._sheets[name]

    def merges(self, name: str) -> list[tuple[int, int, int, int]]:
        return self._sheets[name].notes.merges

    def notes(self, name: str) -> Notes:
        return self._sheets[name].notes
