"""An xlsx whose sheets calamine is given a slice at a time, since it holds all that it is given in memory."""

import pickle
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineSheet, CalamineWorkbook

from .notes import Cell, Fault
from .parts import PIECE_BYTES, errors_as_text
from .xlsx_notes import sheet_parts, usual_pieces

_SPOOLED_CELLS = 50_000


class SpooledSheet:
    """A sheet whose rows wait in a temporary file. It answers as a `CalamineSheet` does."""

    def __init__(self) -> None:
        self.start: Cell | None = None
        self.end: Cell | None = None
        self.merged_cell_ranges: list[tuple[Cell, Cell]] = []
        self._file = _temporary_file()
        # Of each run of rows: its first row and column, and its place in the file.
        self._runs: list[tuple[int, int, int]] = []

    @property
    def height(self) -> int:
        return self.end[0] - self.start[0] + 1 if self.start and self.end else 0

    @property
    def width(self) -> int:
        return self.end[1] - self.start[1] + 1 if self.start and self.end else 0

    def add(self, part: CalamineSheet) -> None:
        """Add the next slice."""
        self.merged_cell_ranges += part.merged_cell_ranges or ()
        if part.start is None or part.end is None:
            return
        (top, left), (bottom, right) = part.start, part.end
        if self.end and top <= self.end[0]:
            raise Fault("damaged")
        self.start = (self.start[0], min(self.start[1], left)) if self.start else (top, left)
        self.end = (bottom, max(self.end[1], right) if self.end else right)
        rows = islice(part.iter_rows(), top, None)
        while run := list(islice(rows, max(1, _SPOOLED_CELLS // part.width))):
            self._runs.append((top, left, self._file.tell()))
            pickle.dump(run, self._file)
            top += len(run)

    def iter_rows(self) -> Iterator[list[Any]]:
        given = 0
        for top, left, offset in self._runs:
            assert self.start
            self._file.seek(offset)
            run = pickle.load(self._file)
            before = [""] * (left - self.start[1])
            after = [""] * (self.width - len(before) - len(run[0]))
            yield from repeat([], top - given)
            yield from (before + row + after for row in run)
            given = top + len(run)


class LargeXlsx:
    """Answers as a `CalamineWorkbook` does. Each slice is a workbook of its own, with the same texts and styles."""

    def __init__(self, path: Path, most_cells: int, slice_bytes: int) -> None:
        self._path = path
        self._most_cells = most_cells
        self._without_sheets = _temporary_file()
        with zipfile.ZipFile(path) as archive:
            self._parts = sheet_parts(archive)
            names = [name for name in archive.namelist() if name.lower().endswith((".xml", ".rels"))]
            with zipfile.ZipFile(self._without_sheets, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
                for name in dict.fromkeys(name for name in names if name not in self._parts):
                    with archive.open(name) as original, copy.open(name, "w") as written:
                        shutil.copyfileobj(original, written)
            shared_bytes = sum(archive.getinfo(name).file_size for name in names if "sharedstrings" in name.lower())
        # The shared texts are parsed again for each slice, so the more there are, the fewer slices.
        self._slice_bytes = min(max(slice_bytes, shared_bytes // 2), 3 * slice_bytes)
        with _opened(self._without_sheets) as book:
            self.sheets_metadata, self.sheet_names = book.sheets_metadata, book.sheet_names
        self._sheets: dict[str, SpooledSheet] = {}

    def get_sheet_by_name(self, name: str) -> SpooledSheet:
        if name not in self._sheets:
            sheet = self._sheets[name] = SpooledSheet()
            for content in self._slices(self._parts[self.sheet_names.index(name)]):
                with content, _opened(content) as book:
                    sheet.add(book.get_sheet_by_name(name))
                if sheet.height * sheet.width > self._most_cells:
                    raise Fault("cells", [name])
        return self._sheets[name]

    def _slices(self, part: str) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(self._path) as archive, archive.open(part) as original:
            xml = bytearray()
            for piece in usual_pieces(original, min(PIECE_BYTES, self._slice_bytes)):
                xml += errors_as_text(piece)
                if len(xml) >= self._slice_bytes and xml.endswith(b"</row>"):
                    xml += b"</sheetData></worksheet>"
                    content, xml = self._with_sheet(part, xml), bytearray(b"<worksheet><sheetData>")
                    yield content
            yield self._with_sheet(part, xml)

    def _with_sheet(self, part: str, xml: bytearray) -> IO[bytes]:
        content = _temporary_file()
        self._without_sheets.seek(0)
        shutil.copyfileobj(self._without_sheets, content)
        with zipfile.ZipFile(content, "a") as copy:
            copy.writestr(part, xml)
        return content


def _temporary_file() -> IO[bytes]:
    """One without a name, of which nothing is left when this process is killed."""
    return tempfile.TemporaryFile(prefix="loader-admin-")


def _opened(file: IO[bytes]) -> CalamineWorkbook:
    """By a path, since calamine would copy a file object into memory."""
    file.seek(0)
    return CalamineWorkbook.from_path(f"/dev/fd/{file.fileno()}")
